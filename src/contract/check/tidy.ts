import type { TSchema } from '@sinclair/typebox';
import { ExactNumber, getOwn, isJsonObject, type JsonObject, pointerTo } from '../../json/index.js';
import { KEEPS_NULL } from '../shapes.js';
import { isTooWide } from '../width.js';
import { intendedVariant, matchWord, wordsOf } from './variants.js';

/** It gathers its pointer on the way out, so that a request that is in order pays nothing for one. */
export class TooWide extends Error {
  pointer = '';
}

/**
 * Brings a request into the form its shape states: an optional null is absent, and a word has its own
 * case. With `fromText`, as for a query, it also reads numbers, booleans and lists. Users' JSON is not entered.
 */
export function tidy(schema: TSchema, value: unknown, fromText: boolean): unknown {
  const words = wordsOf(schema);
  if (words) return matchWord(words, value) ?? value;
  if (schema.anyOf) {
    const variant = intendedVariant(schema, value);
    return variant ? tidy(variant, value, fromText) : value;
  }
  if (schema.type && isTooWide(value)) throw new TooWide();
  switch (schema.type) {
    case 'object':
      return isJsonObject(value) ? tidyObject(schema, value, fromText) : value;
    case 'array': {
      const items = fromText ? [value].flat().flatMap(splitAtCommas) : value;
      return Array.isArray(items)
        ? items.map((item, index) => tidyMember(index, schema.items, item, fromText))
        : items;
    }
    case 'number':
    case 'integer':
      if (value instanceof ExactNumber) return Number(value.digits);
      return fromText && typeof value === 'string' && /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : value;
    case 'boolean':
      return fromText && /^(true|false)$/i.test(String(value)) ? /^t/i.test(String(value)) : value;
    case 'string':
      // The plus of an offset that was not escaped in a URL arrives as a space.
      if (fromText && schema.format === 'date-time') return String(value).replace(/ (?=\d\d:\d\d$)/, '+');
      // Such a string goes into a column, where half a surrogate pair cannot be.
      return schema.pattern && typeof value === 'string' ? value.toWellFormed() : value;
    default:
      return value;
  }
}

/** Most objects are tidy as they come, and are then returned as they are. */
function tidyObject(schema: TSchema, object: JsonObject, fromText: boolean): unknown {
  const everyValue: TSchema | undefined =
    schema.patternProperties && Object.values(schema.patternProperties)[0];
  if (!schema.properties && !everyValue) return object;
  let tidied: Record<string, unknown> | undefined;
  for (const key of Object.keys(object)) {
    const field = (schema.properties && getOwn<TSchema>(schema.properties, key)) ?? everyValue;
    if (!field) continue;
    const value = object[key];
    const keepsNull = field[KEEPS_NULL] || schema.required?.includes(key) || (everyValue && !everyValue.type);
    const next = value === null && !keepsNull ? undefined : tidyMember(key, field, value, fromText);
    if (next === value) continue;
    tidied ??= { ...object };
    if (next === undefined) delete tidied[key];
    else tidied[key] = next;
  }
  return tidied ?? object;
}

function tidyMember(key: string | number, schema: TSchema, value: unknown, fromText: boolean): unknown {
  try {
    return tidy(schema, value, fromText);
  } catch (error) {
    if (error instanceof TooWide) error.pointer = pointerTo('', key) + error.pointer;
    throw error;
  }
}

function splitAtCommas(text: unknown): unknown[] {
  return typeof text === 'string' ? text.split(',').map((part) => part.trim()) : [text];
}
