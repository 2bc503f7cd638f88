// Fastify's own validation would coerce and drop parts of users' JSON, so requests are checked here.

import { FormatRegistry, type Static, type TSchema, TypeRegistry } from '@sinclair/typebox';
import { type TypeCheck, TypeCompiler } from '@sinclair/typebox/compiler';
import { isObjectOrItsText } from '../../json/index.js';
import { startsWithDay } from '../calendar.js';
import { invalidField, invalidFields } from '../problem.js';
import { TOO_WIDE } from '../width.js';
import { fieldErrors } from './field-errors.js';
import { TooWide, tidy } from './tidy.js';

const RFC_3339 = /^[1-9]\d{3}-\d\d-\d\d[Tt]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:\d\d)$/;

TypeRegistry.Set<{ enum: unknown[] }>('Choice', (schema, value) => schema.enum.includes(value));
TypeRegistry.Set('AnyObject', (_schema, value) => isObjectOrItsText(value));
FormatRegistry.Set(
  'date-time',
  (text) => RFC_3339.test(text) && startsWithDay(text) && new Date(text).getUTCFullYear() <= 9999,
);
FormatRegistry.Set('uri', (text) => URL.canParse(text));

const compiled = new WeakMap<TSchema, TypeCheck<TSchema>>();

export interface CheckOptions {
  /** The value came from a URL, where everything is text. */
  fromText?: boolean;
  /** Where the value stands in the request. */
  pointer?: string;
}

/** Returns the value in its tidy form, or throws a 422 that names each wrong field. */
export function checkShape<Schema extends TSchema>(
  schema: Schema,
  value: unknown,
  { fromText = false, pointer = '' }: CheckOptions = {},
): Static<Schema> {
  const checker = compiled.get(schema) ?? TypeCompiler.Compile<TSchema>(schema);
  compiled.set(schema, checker);
  try {
    const tidied = tidy(schema, value, fromText);
    if (checker.Check(tidied)) return tidied;
    throw invalidFields(fieldErrors(schema, tidied, pointer));
  } catch (error) {
    throw error instanceof TooWide ? invalidField(pointer + error.pointer, TOO_WIDE) : error;
  }
}
