import { ExactNumber, isJsonObject, type JsonValue } from './value.js';

export const MAX_JSON_DEPTH = 128;

export class JsonSyntaxError extends Error {
  override readonly name = 'JsonSyntaxError';
}

interface Span {
  start: number;
  end: number;
}

const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;

/**
 * Parses JSON without losing a digit: a number that a double would alter becomes an `ExactNumber`.
 * The native parser does the work, after one scan that measures depth and finds those numbers.
 */
export function parseJson(source: string, maxDepth: number = MAX_JSON_DEPTH): JsonValue {
  const text = source.startsWith('\uFEFF') ? source.slice(1) : source;
  const inexact = scan(text, maxDepth);
  const value = parseNatively(text);
  return inexact.length === 0 ? value : parseKeeping(text, inexact);
}

/** For text that may not be JSON, in which case it gives `undefined`. */
export function tryParseJson(text: string): JsonValue | undefined {
  try {
    return parseJson(text);
  } catch (error) {
    return ignoreSyntaxError(error);
  }
}

/** As a handler of a failure to read, it gives `undefined` for text that is not JSON and throws anything else. */
export function ignoreSyntaxError(error: unknown): undefined {
  if (!(error instanceof JsonSyntaxError)) throw error;
}

/** What `stringifyJson` would write of this text's value, several times sooner. Undefined if it has an exact number. */
export function compactNatively(text: string): string | undefined {
  return scan(text, MAX_JSON_DEPTH).length === 0 ? JSON.stringify(parseNatively(text)) : undefined;
}

/** Parses text that Toolbooth itself wrote, whose shape is known and which may wrap a value of full depth. */
export function parseStored<Shape = JsonValue>(text: string): Shape {
  return parseJson(text, Number.POSITIVE_INFINITY) as Shape;
}

/** The number that JSON digits denote: a double where that loses nothing. */
export function numberFromDigits(digits: string): number | ExactNumber {
  return survivesAsDouble(digits) ? Number(digits) : new ExactNumber(digits);
}

function parseNatively(text: string): JsonValue {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new JsonSyntaxError(describeSyntaxError(text, error));
  }
}

/** Says where the text breaks without quoting it, because it may hold a secret. */
function describeSyntaxError(text: string, error: unknown): string {
  const message = error instanceof Error ? error.message : '';
  const located = /^(.*?)(?: in JSON)? at position (\d+)/.exec(message);
  if (!located) return /^Unexpected token '.'/su.exec(message)?.[0] ?? 'Unexpected end of JSON';
  const before = text.slice(0, Number(located[2]));
  const line = before.split('\n').length;
  return `${located[1]} at line ${line}, column ${before.length - before.lastIndexOf('\n')}`;
}

function parseKeeping(text: string, numbers: Span[]): JsonValue {
  const marker = `${crypto.randomUUID()}:`;
  let marked = '';
  let position = 0;
  for (const { start, end } of numbers) {
    marked += `${text.slice(position, start)}"${marker}${text.slice(start, end)}"`;
    position = end;
  }
  const unmark = (value: JsonValue): JsonValue => {
    if (typeof value === 'string')
      return value.startsWith(marker) ? new ExactNumber(value.slice(marker.length)) : value;
    if (Array.isArray(value)) return value.map(unmark);
    // The key is already the object's own, so even `__proto__` is set as a member.
    if (isJsonObject(value)) for (const [key, item] of Object.entries(value)) value[key] = unmark(item);
    return value;
  };
  return unmark(JSON.parse(marked + text.slice(position)));
}

function scan(text: string, maxDepth: number): Span[] {
  const inexact: Span[] = [];
  let depth = 0;
  for (let index = 0; index < text.length; index++) {
    const char = text[index] as string;
    if (char === '"') {
      index = closingQuote(text, index);
    } else if (char === '{' || char === '[') {
      if (++depth > maxDepth) throw new JsonSyntaxError(`JSON is nested more than ${maxDepth} levels deep`);
    } else if (char === '}' || char === ']') {
      depth--;
    } else if (char === '-' || (char >= '0' && char <= '9')) {
      const end = endOfPlainDigits(text, index + 1);
      // Most numbers are short and have no exponent, and every such number survives.
      if (end - index < 16 && text[end] !== 'e' && text[end] !== 'E') {
        index = end - 1;
        continue;
      }
      NUMBER.lastIndex = index;
      const digits = NUMBER.exec(text)?.[0];
      if (digits === undefined) continue;
      if (!survivesAsDouble(digits)) inexact.push({ start: index, end: index + digits.length });
      index += digits.length - 1;
    }
  }
  return inexact;
}

function endOfPlainDigits(text: string, start: number): number {
  const limit = start + 16;
  let end = start;
  for (let unit = text.charCodeAt(end); end < limit && (unit === 0x2e || (unit >= 0x30 && unit <= 0x39)); ) {
    unit = text.charCodeAt(++end);
  }
  return end;
}

function closingQuote(text: string, opening: number): number {
  let index = text.indexOf('"', opening + 1);
  if (index === -1) return text.length;
  if (!isEscaped(text, index)) return index;
  // Where one quote is escaped there may be millions, and a search for each costs more than reading on.
  for (index++; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    if (unit === 0x22) return index;
    if (unit === 0x5c) index++;
  }
  return text.length;
}

export function isEscaped(text: string, index: number): boolean {
  let backslashes = 0;
  while (text[index - 1 - backslashes] === '\\') backslashes++;
  return backslashes % 2 === 1;
}

function survivesAsDouble(digits: string): boolean {
  if (digits.length < 16 && !/[eE]/.test(digits)) return true;
  const double = Number(digits);
  if (!/[.eE]/.test(digits)) return Number.isSafeInteger(double);
  // A double of normal size keeps any 15 digits.
  if (digits.length < 16 && Math.abs(double) > 1e-300) return Number.isFinite(double);
  if (String(double) === digits) return true;
  return Number.isFinite(double) && significantDigits(digits) === significantDigits(String(double));
}

function significantDigits(number: string): string {
  const digits = (number.split(/[eE]/)[0] ?? '').replace(/[-.]/g, '');
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  return digits.slice(0, end).replace(/^0+/, '');
}
