import { canonicalJson, getOwn, isJsonObject, pointerTo } from '../../json/index.js';
import { DEFAULTS, type Definition } from '../definition.js';

type Fields = Record<string, unknown>;

/**
 * The incoming definition, but for the fields and config entries that an admin has changed since the last
 * import. Of a tool that was never imported, the settings that differ from the defaults count as changed.
 */
export function keepOverrides(
  lastImported: Definition | undefined,
  current: Definition,
  incoming: Definition,
): Definition {
  const { name, description, type, config } = current;
  const base = lastImported ?? { name, description, type, config, ...DEFAULTS };
  return {
    ...(merge({ ...base }, { ...current }, { ...incoming }) as unknown as Definition),
    config: merge(base.config as Fields, current.config as Fields, incoming.config as Fields),
  };
}

function merge(base: Fields, current: Fields, incoming: Fields): Fields {
  const keys = [...new Set([...Object.keys(incoming), ...Object.keys(current)])];
  const merged = keys.map((key) => [key, same(base[key], current[key]) ? incoming[key] : current[key]]);
  return Object.fromEntries(merged.filter(([, value]) => value !== undefined));
}

export interface Difference {
  pointer: string;
  from: unknown;
  to: unknown;
}

export function* differences(from: unknown, to: unknown, pointer = ''): Generator<Difference> {
  if (isJsonObject(from) && isJsonObject(to)) {
    for (const key of new Set([...Object.keys(from), ...Object.keys(to)])) {
      yield* differences(getOwn(from, key), getOwn(to, key), pointerTo(pointer, key));
    }
  } else if (!same(from, to)) {
    yield { pointer, from: from ?? null, to: to ?? null };
  }
}

function same(a: unknown, b: unknown): boolean {
  return canonicalJson(a) === canonicalJson(b);
}
