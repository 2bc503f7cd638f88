import { parseStored } from './parse.js';
import { ExactNumber, JsonText } from './value.js';

interface Style {
  /** Sorts keys, also within `JsonText`. */
  canonical: boolean;
  indent: string;
  /** The texts of large values that were written ahead. */
  known: WeakMap<object, string>;
}

const COMPACT: Style = { canonical: false, indent: '', known: new WeakMap() };
const CANONICAL: Style = { canonical: true, indent: '', known: new WeakMap() };

/** From now on the value is written as these texts, also amid indented JSON. It must never change. */
export function rememberTexts(value: object, compact: string, canonical: string): void {
  COMPACT.known.set(value, compact);
  CANONICAL.known.set(value, canonical);
}

export function isWrittenAhead(value: object): boolean {
  return COMPACT.known.has(value);
}

/** `JSON.stringify` that writes an `ExactNumber` or a `bigint` digit for digit, and splices in `JsonText`. */
export function stringifyJson(value: unknown, indent?: number): string {
  const style = indent ? { ...COMPACT, indent: ' '.repeat(indent) } : COMPACT;
  try {
    return write(value, style, indent ? '\n' : '') ?? 'null';
  } catch (cause) {
    throw cause instanceof RangeError
      ? new TypeError('The value is circular, or too large', { cause })
      : cause;
  }
}

/** The same text for equal values, whatever the order of their keys. For digests and comparisons. */
export function canonicalJson(value: unknown): string {
  return write(value, CANONICAL, '') ?? 'null';
}

/** `margin` starts each line of this value. Like `JSON.stringify`, it gives `undefined` for what JSON lacks. */
function write(value: unknown, style: Style, margin: string): string | undefined {
  if (typeof value === 'string') return quote(value);
  if (typeof value === 'bigint') return value.toString();
  if (value === null) return 'null';
  if (typeof value === 'boolean' || Number.isFinite(value)) return `${value}`;
  if (typeof value !== 'object') return JSON.stringify(value);
  if (value instanceof ExactNumber) return value.digits;
  const known = style.known.get(value);
  if (known !== undefined) return known;
  if (value instanceof JsonText)
    return style.canonical ? write(parseStored(value.text), style, margin) : value.text;
  if ('toJSON' in value && typeof value.toJSON === 'function') return write(value.toJSON(), style, margin);

  const inner = margin + style.indent;
  let members = '';
  if (Array.isArray(value)) {
    // The native writer is many times faster on a long list of numbers.
    if (value.length > 64 && !style.indent && value.every(isPlainScalar)) return JSON.stringify(value);
    for (const item of value) members += (members ? ',' : '') + inner + (write(item, style, inner) ?? 'null');
    return members ? `[${members}${margin}]` : '[]';
  }
  const keys = Object.keys(value);
  for (const key of style.canonical ? keys.sort() : keys) {
    const text = write((value as Record<string, unknown>)[key], style, inner);
    if (text === undefined) continue;
    members += `${members ? ',' : ''}${inner}${quote(key)}${style.indent ? ': ' : ':'}${text}`;
  }
  return members ? `{${members}${margin}}` : '{}';
}

function isPlainScalar(value: unknown): boolean {
  return value === null || (typeof value !== 'object' && typeof value !== 'bigint');
}

const NEEDS_NO_ESCAPE = /^[ !#-[\]-~]{0,128}$/;

function quote(text: string): string {
  return NEEDS_NO_ESCAPE.test(text) ? `"${text}"` : JSON.stringify(text);
}
