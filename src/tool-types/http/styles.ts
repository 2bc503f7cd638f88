// Writes values into URLs, headers and forms, in the styles that OpenAPI defines.
import type { CallParameter } from '../../contract/tool-configs/call.js';
import { isJsonObject, type JsonValue, keysOf, stringifyJson } from '../../json/index.js';
import { isJsonType } from './media-types.js';

export type Writing = Omit<CallParameter, 'in'>;

/** A name and a value of a query or a form, both escaped. */
export type Pair = [name: string, value: string];

type Escape = (text: string) => string;

const DELIMITERS: Partial<Record<string, string>> = {
  spaceDelimited: ' ',
  pipeDelimited: '|',
  tabDelimited: '\t',
};

/** A string as it is, and anything else as JSON. */
export function plainText(value: JsonValue): string {
  return typeof value === 'string' ? value : stringifyJson(value);
}

/** A value as one piece of text, for a path or a header. */
export function writeInline(value: JsonValue, writing: Writing, encode: Escape): string {
  if (isJsonType(writing.content_type)) return encode(stringifyJson(value));
  const { style, explode = false } = writing;
  const items = itemsOf(value, explode ? '=' : delimiterOf(writing, encode), encode);
  if (style === 'label') return `.${items.join(explode ? '.' : ',')}`;
  if (style !== 'matrix') return items.join(delimiterOf(writing, encode));
  const assign = (text: string): string => `;${encode(writing.name ?? '')}${text === '' ? '' : '='}${text}`;
  if (!explode) return assign(items.join(','));
  return items.map((item) => (isJsonObject(value) ? `;${item}` : assign(item))).join('');
}

/**
 * A value as parameters of a query or a form. With no style, a list repeats its name, and whatever is nested
 * is written with brackets: `address[city]=Oslo`. A null is left out.
 */
export function writePairs(name: string, value: JsonValue, writing: Writing, encode: Escape): Pair[] {
  if (isJsonType(writing.content_type)) return [[encode(name), encode(stringifyJson(value))]];
  if (value === null) return [];
  const { style, explode = style === undefined || style === 'form' } = writing;
  if (style === 'deepObject') return bracketed(name, value, true, encode);
  if (!explode) {
    const delimiter = delimiterOf(writing, encode);
    const items = itemsOf(value, delimiter, encode);
    return items.length === 0 ? [] : [[encode(name), items.join(delimiter)]];
  }
  if (style === undefined) return bracketed(name, value, false, encode);
  const members: [string, JsonValue][] = isJsonObject(value) ? Object.entries(value) : [[name, value]];
  return members.flatMap(([key, member]) =>
    (Array.isArray(member) ? member : [member])
      .filter((item) => item !== null)
      .map((item): Pair => [encode(key), encode(plainText(item))]),
  );
}

export function joinPairs(pairs: Pair[], separator = '&'): string {
  return pairs.map(([name, value]) => `${name}=${value}`).join(separator);
}

function delimiterOf({ style }: Writing, encode: Escape): string {
  const delimiter = style && DELIMITERS[style];
  return delimiter ? encode(delimiter) : ',';
}

/** A list's items, or an object's members with `between` after each key. */
function itemsOf(value: JsonValue, between: string, encode: Escape): string[] {
  const write = (item: JsonValue): string => (item === null ? '' : encode(plainText(item)));
  if (Array.isArray(value)) return value.map(write);
  if (!isJsonObject(value)) return [write(value)];
  return Object.entries(value).map(([key, item]) => `${encode(key)}${between}${write(item)}`);
}

function bracketed(name: string, value: JsonValue, numberLists: boolean, encode: Escape): Pair[] {
  if (value === null || (Array.isArray(value) && value.length === 0)) return nothing(encode);
  if (Array.isArray(value)) {
    const numbered = numberLists || value.some((item) => Array.isArray(item) || isJsonObject(item));
    return value.flatMap((item, index) =>
      bracketed(numbered ? `${name}[${index}]` : name, item, numberLists, encode),
    );
  }
  if (!isJsonObject(value)) return [[encode(name), encode(plainText(value))]];
  const keys = keysOf(value);
  if (keys.length === 0) return nothing(encode);
  return keys.flatMap((key) => bracketed(`${name}[${key}]`, value[key] ?? null, true, encode));
}

/** What is left out takes room too, or millions of them could be gone through. */
function nothing(encode: Escape): Pair[] {
  encode('');
  return [];
}
