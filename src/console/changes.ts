// What differs between two JSON values, part by part.
import { diffArrays } from 'diff';
import { canonicalJson, getOwn, isJsonObject } from '../json/index.js';
import { inWords } from './wording.js';

/** Beyond this many changes in one list or object, it is shown whole, before and after. */
const MOST_PARTS = 100;
export const DIFF_MS = 300;

/** `from` is absent for what was added, and `to` for what was removed. */
export interface Change {
  place: string[];
  from?: unknown;
  to?: unknown;
}

export function isSame(one: unknown, other: unknown): boolean {
  if (one === other) return true;
  return one !== undefined && other !== undefined && canonicalJson(one) === canonicalJson(other);
}

function nameOf(item: unknown): string | undefined {
  return isJsonObject(item) && typeof item.name === 'string' ? item.name : undefined;
}

/** Items are lined up first, so that one put in at the top does not count as a change to all below it. */
function itemChanges(from: unknown[], to: unknown[], place: string[]): Change[] | undefined {
  const runs = diffArrays(from.map(canonicalJson), to.map(canonicalJson), { timeout: DIFF_MS });
  let [before, after] = [0, 0];
  return runs?.flatMap(({ added, removed, count }, index) => {
    if (added && runs[index - 1]?.removed) return [];
    const next = runs[index + 1];
    const taken = added ? 0 : count;
    const put = removed ? (next?.added ? next.count : 0) : count;
    const [old, fresh, first] = [from.slice(before, before + taken), to.slice(after, after + put), after];
    before += taken;
    after += put;
    if (!added && !removed) return [];
    return Array.from({ length: Math.max(taken, put) }, (_, at) =>
      changesOf(old[at], fresh[at], [...place, nameOf(fresh[at] ?? old[at]) ?? String(first + at + 1)]),
    ).flat();
  });
}

export function changesOf(from: unknown, to: unknown, place: string[] = []): Change[] {
  if (isSame(from, to)) return [];
  let parts: Change[] | undefined;
  if (Array.isArray(from) && Array.isArray(to)) parts = itemChanges(from, to, place);
  if (isJsonObject(from) && isJsonObject(to)) {
    parts = [...new Set([...Object.keys(from), ...Object.keys(to)])].flatMap((name) =>
      changesOf(getOwn(from, name), getOwn(to, name), [...place, inWords(name)]),
    );
  }
  return parts && parts.length <= MOST_PARTS ? parts : [{ place, from, to }];
}

/** The part of a form's field that tells which numbers have a unit. */
export interface Units {
  withUnit?(value: number): string;
  fields?: Record<string, Units>;
  item?: Units;
}

/** A value in which each number that its form shows with a unit is that text. It is for reading only. */
export function asWritten(value: unknown, { fields, item, withUnit }: Units = {}): unknown {
  if (typeof value === 'number') return withUnit?.(value) ?? value;
  if (item && Array.isArray(value)) return value.map((one) => asWritten(one, item));
  if (!isJsonObject(value) || !(fields || item)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, member]) => [
      name,
      asWritten(member, (fields && getOwn(fields, name)) ?? item),
    ]),
  );
}
