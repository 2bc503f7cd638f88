// The values that a condition computes with, and the allowance that bounds its work.

import { ExactNumber, isJsonObject, isWrittenAhead, type JsonValue, keysOf } from '../../json/index.js';
import { TimeSlice } from '../../runtime/time-slice.js';

/** An int is a `bigint` and a double a `number`. Other objects (timestamps, uints...) are the library's. */
export type Value = null | boolean | bigint | number | string | Value[] | Map<Value, Value> | object;

/** CEL's errors are values, because `||` and `&&` can overrule them. It carries no stack, which is slow. */
export class Failure {
  constructor(readonly message: string) {}
}

/** A failure whose message quotes nothing but the expression, so it can be shown even if the values are secret. */
export class PlainFailure extends Failure {}

export type Outcome = Value | Failure;

/** Thrown rather than returned, so that nothing in the expression can overrule it. */
export const OUT_OF_STEPS = new PlainFailure('it takes too many steps for these arguments');

/** Counts steps, not time, so that a busy server and a back-test reach the same verdict. */
export class StepAllowance {
  private left: number;

  constructor(private granted: number) {
    this.left = granted;
  }

  /** Adds steps, until `most` have been granted in all. */
  earn(steps: number, most: number): void {
    const earned = Math.max(0, Math.min(steps, most - this.granted));
    this.granted += earned;
    this.left += earned;
  }

  get isSpent(): boolean {
    return this.left < 0;
  }

  spend(steps: number): void {
    this.left -= steps;
    if (this.isSpent) throw OUT_OF_STEPS;
  }

  /** Pays for reading all of `value`. It pays as it goes, since shared lists can be vast when unfolded. */
  spendOn(value: Value, stepsPerUnit: number): void {
    const isSized = typeof value === 'string' || value instanceof Uint8Array;
    this.spend(stepsPerUnit * (isSized ? value.length + 1 : 1));
    if (Array.isArray(value) || value instanceof Map) {
      for (const item of value) this.spendOn(item, stepsPerUnit);
    }
  }
}

/** Longer integers become doubles: turning digits into a `bigint` takes more than linear time. */
const LONGEST_EXACT_INTEGER = 100;
const MEMBERS_PER_LOOK = 32;

const convertedAhead = new WeakMap<object, { value: Value; units: number }>();
const originals = new WeakMap<object, JsonValue>();

/**
 * Converts the large ones among these values in time slices, so that `fromJson` need not do it in one. A list that was
 * put together here, such as a fact's several results, may hold large ones too.
 */
export async function convertAhead(values: readonly unknown[]): Promise<void> {
  for (const value of values) {
    if (isLarge(value)) await convertInSlices(value, new TimeSlice());
    else if (Array.isArray(value)) await convertAhead(value.filter(isLarge));
  }
}

function isLarge(value: unknown): value is object {
  return typeof value === 'object' && value !== null && isWrittenAhead(value);
}

/** Large JSON is frozen, so its copy stays true. */
async function convertInSlices(json: object, slice: TimeSlice): Promise<void> {
  if (convertedAhead.has(json)) return;
  const size = { units: 4 };
  const value: Value[] | Map<Value, Value> = Array.isArray(json) ? [] : new Map();
  let count = 0;
  for (const key of Array.isArray(json) ? json.keys() : keysOf(json)) {
    if (++count % MEMBERS_PER_LOOK === 0 && slice.isOver) await slice.next();
    const member = (json as Record<string, unknown>)[key];
    if (isLarge(member)) await convertInSlices(member, slice);
    if (Array.isArray(value)) value.push(fromJson(member, size));
    else value.set(key, fromJson(member, size));
  }
  convertedAhead.set(json, { value, units: size.units });
  originals.set(value, json as JsonValue);
  if (slice.isOver) await slice.next();
}

/** The large JSON that a list or map was converted from, which so need not be converted back. */
export function originalOf(value: Value): JsonValue | undefined {
  return typeof value === 'object' && value !== null ? originals.get(value) : undefined;
}

/** Converts JSON, and adds its items and characters to `size.units`. */
export function fromJson(json: unknown, size: { units: number }): Value {
  size.units += typeof json === 'string' ? json.length + 1 : 4;
  if (typeof json === 'string' || typeof json === 'boolean') return json;
  if (typeof json === 'number') return Number.isSafeInteger(json) ? BigInt(json) : json;
  const known = convertedAhead.get(json as object);
  if (known) {
    size.units += known.units - 4;
    return known.value;
  }
  if (Array.isArray(json)) return json.map((item) => fromJson(item, size));
  if (json instanceof ExactNumber) {
    const isExact = json.digits.length <= LONGEST_EXACT_INTEGER && json.isInteger;
    return isExact ? BigInt(json.digits) : Number(json.digits);
  }
  if (!isJsonObject(json)) return null;
  const map = new Map<Value, Value>();
  for (const key of Object.keys(json)) map.set(key, fromJson(json[key], size));
  return map;
}

export function isNumeric(value: Value): value is bigint | number {
  return typeof value === 'bigint' || typeof value === 'number';
}
