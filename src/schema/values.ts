import {
  ExactNumber,
  entriesOf,
  isJsonObject,
  type JsonObject,
  type JsonValue,
  setOwn,
} from '../json/index.js';
import { isInteger, isNumber, numberKey } from './numbers.js';
import type { Effort, Work } from './work.js';

export const TYPE_NAMES = ['string', 'number', 'integer', 'boolean', 'object', 'array', 'null'] as const;
export type TypeName = (typeof TYPE_NAMES)[number];

export type Container = JsonObject | JsonValue[];
export type Scalar = Exclude<JsonValue, Container>;

export function isContainer(value: JsonValue): value is Container {
  return typeof value === 'object' && value !== null && !(value instanceof ExactNumber);
}

/** The narrowest type of a value: a whole number is an `integer`. */
export function typeOf(value: JsonValue): TypeName {
  if (typeof value === 'string') return 'string';
  if (typeof value === 'boolean') return 'boolean';
  if (value === null) return 'null';
  if (isNumber(value)) return isInteger(value) ? 'integer' : 'number';
  return Array.isArray(value) ? 'array' : 'object';
}

export function admitsType(types: readonly TypeName[], type: TypeName): boolean {
  return types.includes(type) || (type === 'integer' && types.includes('number'));
}

export function scalarKey(value: Scalar): string {
  return isNumber(value) ? numberKey(value) : JSON.stringify(value);
}

/** The same text for values that JSON Schema calls equal, so that comparing many is a look-up. */
export function* equalityKey(value: JsonValue, effort: Effort): Work<string> {
  if (effort.spend(2)) yield effort.pause();
  if (!isContainer(value)) {
    const key = scalarKey(value);
    effort.read(key.length);
    return key;
  }
  const parts: string[] = [];
  if (Array.isArray(value)) {
    for (const item of value) parts.push(yield* equalityKey(item, effort));
  } else {
    for (const key of Object.keys(value).sort()) {
      parts.push(`${JSON.stringify(key)}:${yield* equalityKey(value[key] ?? null, effort)}`);
    }
  }
  const members = parts.join();
  effort.read(members.length);
  return isJsonObject(value) ? `{${members}}` : `[${members}]`;
}

export function membersOf(container: Container): Iterable<[string | number, JsonValue]> {
  return Array.isArray(container) ? container.entries() : entriesOf(container);
}

/** A copy with these members set, or left out where `undefined`. With no changes, the container itself. */
export function withChanges(
  container: Container,
  changes: ReadonlyMap<string | number, JsonValue | undefined>,
): Container {
  if (changes.size === 0) return container;
  if (Array.isArray(container)) return container.map((item, index) => changes.get(index) ?? item);
  const copy = { ...container };
  for (const [key, value] of changes) {
    if (value === undefined) delete copy[key];
    else setOwn(copy, String(key), value);
  }
  return copy;
}
