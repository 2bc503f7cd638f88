import { ExactNumber } from '../json/index.js';
import { TooCostly } from './work.js';

export type JsonNumber = number | ExactNumber;

/** `sign × digits × 10^exponent`, with no zero at either end of `digits`. */
interface Decimal {
  sign: number;
  digits: string;
  exponent: number;
}

const MAX_DIVIDED_DIGITS = 1000;
const decimals = new WeakMap<ExactNumber, Decimal>();

export function isNumber(value: unknown): value is JsonNumber {
  return typeof value === 'number' || value instanceof ExactNumber;
}

export function isInteger(value: unknown): value is JsonNumber {
  return value instanceof ExactNumber ? decimalOf(value).exponent >= 0 : Number.isInteger(value);
}

/** Negative, zero or positive as `a` is below, at or above `b`. */
export function compareNumbers(a: JsonNumber, b: JsonNumber): number {
  if (typeof a === 'number' && typeof b === 'number') return a - b;
  const [x, y] = [decimalOf(a), decimalOf(b)];
  if (x.sign !== y.sign) return x.sign - y.sign;
  const magnitude = x.digits.length + x.exponent - (y.digits.length + y.exponent);
  if (magnitude) return x.sign * magnitude;
  if (x.digits === y.digits) return 0;
  return x.digits < y.digits ? -x.sign : x.sign;
}

/** Divides the digits as written, so that 19.99 is a multiple of 0.01. */
export function isMultipleOf(value: JsonNumber, divisor: JsonNumber): boolean {
  if (Number.isSafeInteger(value) && Number.isSafeInteger(divisor))
    return Number(value) % Number(divisor) === 0;
  const [x, y] = [decimalOf(value), decimalOf(divisor)];
  if (x.sign === 0) return true;
  if (!(x.exponent >= y.exponent)) return false;
  if (Math.max(x.digits.length, y.digits.length) > MAX_DIVIDED_DIGITS) {
    throw new TooCostly(`"multipleOf" takes numbers of at most ${MAX_DIVIDED_DIGITS} significant digits.`);
  }
  // Powers of ten only supply twos and fives, and a divisor has fewer than four of either per digit.
  const shift = Math.min(x.exponent - y.exponent || 0, 4 * y.digits.length);
  return (BigInt(x.digits) * 10n ** BigInt(shift)) % BigInt(y.digits) === 0n;
}

/** The same text for equal numbers, however they were written. */
export function numberKey(value: JsonNumber): string {
  if (Number.isSafeInteger(value)) return String(value);
  const { sign, digits, exponent } = decimalOf(value);
  return `${sign < 0 ? '-' : ''}${digits}e${exponent}`;
}

function decimalOf(value: JsonNumber): Decimal {
  if (typeof value === 'number') return parseDecimal(String(value));
  const decimal = decimals.get(value) ?? parseDecimal(value.digits);
  decimals.set(value, decimal);
  return decimal;
}

function parseDecimal(text: string): Decimal {
  const [mantissa = '', power = '0'] = text.split(/e/i);
  const [whole = '', fraction = ''] = mantissa.split('.');
  const padded = (whole + fraction).replace(/^-?0*/, '');
  let end = padded.length;
  while (padded[end - 1] === '0') end--;
  if (end === 0) return { sign: 0, digits: '', exponent: 0 };
  return {
    sign: text.startsWith('-') ? -1 : 1,
    digits: padded.slice(0, end),
    exponent: Number(power) - fraction.length + padded.length - end,
  };
}
