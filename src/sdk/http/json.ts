import { isJsonObject, mapExactNumbers, parseStored } from '../../json/index.js';

/** `JSON.parse`, except that an integer beyond 2^53 becomes a `bigint`. */
export function parse<Value = unknown>(text: string): Value {
  return mapExactNumbers(parseStored(text), ({ isInteger, digits }) =>
    isInteger ? BigInt(digits) : Number(digits),
  ) as Value;
}

/** For what goes on to a provider's package, whose `JSON.stringify` would throw on a `bigint`. */
export function withoutBigints<Value>(value: Value, convert: (integer: bigint) => unknown): Value {
  if (typeof value === 'bigint') return convert(value) as Value;
  if (Array.isArray(value)) return value.map((item) => withoutBigints(item, convert)) as Value;
  if (!isJsonObject(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => [key, withoutBigints(item, convert)]);
  return Object.fromEntries(entries);
}
