import { mapExactNumbers, parseStored } from '../../json/index.js';

/** `JSON.parse`, except that an integer beyond 2^53 becomes a `bigint`. */
export function parse<Value = unknown>(text: string): Value {
  return mapExactNumbers(parseStored(text), ({ isInteger, digits }) =>
    isInteger ? BigInt(digits) : Number(digits),
  ) as Value;
}
