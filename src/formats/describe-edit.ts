import type { Call } from '../contract/calls.js';
import { canonicalJson, getOwn, isJsonObject, stringifyJson } from '../json/index.js';

/** Tells a model how the arguments that ran differ from those that it wrote. */
export function describeEdit({ arguments: ran, proposed_arguments: sent }: Call): string {
  const proposed = isJsonObject(sent) ? sent : {};
  const changes = [...new Set([...Object.keys(proposed), ...Object.keys(ran)])].flatMap((name) => {
    const [before, after] = [getOwn(proposed, name), getOwn(ran, name)];
    if (canonicalJson(before) === canonicalJson(after)) return [];
    if (after === undefined) return `${name} was removed`;
    if (before === undefined) return `${name} was set to ${stringifyJson(after)}`;
    return `${name} was changed from ${stringifyJson(before)} to ${stringifyJson(after)}`;
  });
  return `[A reviewer edited the arguments${changes.length > 0 ? `: ${changes.join('; ')}` : ''}.]`;
}
