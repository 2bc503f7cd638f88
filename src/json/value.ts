/** A JSON number that a double would alter, such as a 64-bit id, kept as it was written. */
export class ExactNumber {
  constructor(readonly digits: string) {}

  get isInteger(): boolean {
    return /^-?\d+$/.test(this.digits);
  }

  toString(): string {
    return this.digits;
  }
}

/** Well-formed JSON text, which `stringifyJson` splices into its output without parsing it. */
export class JsonText {
  constructor(readonly text: string) {}
}

export type JsonValue = null | boolean | number | string | ExactNumber | JsonValue[] | JsonObject;

export interface JsonObject {
  [key: string]: JsonValue;
}

export function isJsonObject(value: unknown): value is JsonObject {
  return (
    typeof value === 'object' &&
    value !== null &&
    !Array.isArray(value) &&
    !(value instanceof ExactNumber) &&
    !(value instanceof JsonText)
  );
}

export function isObjectOrItsText(value: unknown): boolean {
  return value instanceof JsonText ? value.text.startsWith('{') : isJsonObject(value);
}

const knownKeys = new WeakMap<object, readonly string[]>();

/** `Object.keys`, which takes a tenth of a second over a very wide object. Such an object has them noted as it is made. */
export function keysOf(object: object): readonly string[] {
  return knownKeys.get(object) ?? Object.keys(object);
}

/** How many members it has, or 0 for an object whose keys were not noted. */
export function widthOf(value: object): number {
  return Array.isArray(value) ? value.length : (knownKeys.get(value)?.length ?? 0);
}

/** The object must never change. */
export function rememberKeys(object: object, keys: readonly string[]): void {
  knownKeys.set(object, keys);
}

/** `Object.entries`, one at a time, for an object that may be very wide. */
export function* entriesOf(object: JsonObject): Iterable<[string, JsonValue]> {
  for (const key of keysOf(object)) yield [key, object[key] as JsonValue];
}

/** Reads a key that a user chose, which may be `constructor` or `__proto__`. */
export function getOwn<Value>(object: Readonly<Record<string, Value>>, key: string): Value | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

/** Sets a key that a user chose. Plain assignment to `__proto__` would change the prototype. */
export function setOwn<Value>(object: Record<string, Value>, key: string, value: Value): void {
  Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

/** A copy of `value` in which `convert` has replaced each exact number, and `convertText` any `JsonText`. */
export function mapExactNumbers(
  value: unknown,
  convert: (number: ExactNumber) => unknown,
  convertText?: (text: JsonText) => unknown,
): unknown {
  if (value instanceof ExactNumber) return convert(value);
  if (convertText && value instanceof JsonText) return convertText(value);
  if (Array.isArray(value)) return value.map((item) => mapExactNumbers(item, convert, convertText));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, mapExactNumbers(item, convert, convertText)]),
  );
}

/** Appends one step to a JSON Pointer (RFC 6901). */
export function pointerTo(parent: string, key: string | number): string {
  return `${parent}/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`;
}

/** The keys that a JSON Pointer names. */
export function pointerSteps(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

/** What a path such as `items.0.id` leads to. Null stands for nothing found. */
export function valueAtPath(root: JsonObject, path: string): JsonValue {
  let value: JsonValue | undefined = root;
  for (const key of path.split('.')) {
    if (Array.isArray(value)) value = /^\d+$/.test(key) ? value[Number(key)] : undefined;
    else value = isJsonObject(value) ? getOwn(value, key) : undefined;
  }
  return value ?? null;
}
