import { isCelUint } from '@bufbuild/cel';
import { ExactNumber, type JsonValue, stringifyJson } from '../../json/index.js';
import { libraryText } from './library.js';
import { Failure, originalOf, PlainFailure, type StepAllowance, type Value } from './value.js';

const NOT_JSON = new PlainFailure('its value cannot be written as JSON');
const CHARACTERS_PER_STEP = 4;

/** It pays as it goes, since shared lists can be vast when unfolded. */
export function toJson(value: Value, allowance: StepAllowance): JsonValue | Failure {
  try {
    return convert(value, allowance);
  } catch (error) {
    if (error === NOT_JSON) return NOT_JSON;
    throw error;
  }
}

function convert(value: Value, allowance: StepAllowance): JsonValue {
  allowance.spend(typeof value === 'string' ? 1 + value.length / CHARACTERS_PER_STEP : 4);
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value === 'number') {
    if (!Number.isFinite(value)) throw NOT_JSON;
    return value;
  }
  if (typeof value === 'bigint')
    return Number.isSafeInteger(Number(value)) ? Number(value) : new ExactNumber(String(value));
  const original = originalOf(value);
  if (original) {
    allowance.spend(stringifyJson(original).length / CHARACTERS_PER_STEP);
    return original;
  }
  if (Array.isArray(value)) return value.map((item) => convert(item, allowance));
  if (value instanceof Map) {
    return Object.fromEntries(
      [...value].map(([key, item]) => {
        if (typeof key !== 'string') throw NOT_JSON;
        return [key, convert(item, allowance)];
      }),
    );
  }
  if (isCelUint(value)) return convert(value.value, allowance);
  const text = libraryText(value);
  if (text instanceof Failure) throw NOT_JSON;
  return convert(text, allowance);
}
