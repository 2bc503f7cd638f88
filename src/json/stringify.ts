import { parseStored } from './parse.js';
import { ExactNumber, isJsonObject, JsonText } from './value.js';

const MARKER = `${Math.random().toString(36).slice(2)}${Math.random().toString(36).slice(2)}:`;
const MARKED = new RegExp(`"${MARKER}(\\d+)"`, 'g');

/** `JSON.stringify` that writes an `ExactNumber` or a `bigint` digit for digit, and splices in `JsonText`. */
export function stringifyJson(value: unknown, indent?: number): string {
  const spliced: string[] = [];
  const mark = (text: string): string => MARKER + (spliced.push(text) - 1);
  const text = JSON.stringify(
    value,
    (_key, item: unknown) => {
      if (typeof item === 'bigint') return mark(item.toString());
      if (typeof item !== 'object') return item;
      if (item instanceof JsonText) return mark(item.text);
      return item instanceof ExactNumber ? mark(item.digits) : item;
    },
    indent,
  );
  if (text === undefined) return 'null';
  return spliced.length === 0 ? text : text.replace(MARKED, (_match, index) => spliced[Number(index)] ?? '');
}

/** The same text for equal values, whatever the order of their keys. For digests and comparisons. */
export function canonicalJson(value: unknown): string {
  if (value instanceof JsonText) return canonicalJson(parseStored(value.text));
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(',')}]`;
  if (value instanceof ExactNumber || typeof value === 'bigint') return value.toString();
  if (!isJsonObject(value)) return JSON.stringify(value) ?? 'null';
  const members = Object.keys(value)
    .filter((key) => value[key] !== undefined)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key])}`);
  return `{${members.join(',')}}`;
}
