import type { TSchema } from '@sinclair/typebox';
import { Errors, type ValueError, ValueErrorType } from '@sinclair/typebox/errors';
import { isJsonObject, pointerTo } from '../../json/index.js';
import { didYouMean } from '../nearest.js';
import type { FieldError } from '../problem.js';
import { type Advice, NAME_PATTERN, WHEN_NO_LIST } from '../shapes.js';
import { discriminatorOf, intendedVariant, wordsOf } from './variants.js';

const MAX_ERRORS = 10;

/** What is wrong with a value, one sentence for each field. */
export function fieldErrors(schema: TSchema, value: unknown, base = ''): FieldError[] {
  const byPointer = new Map<string, FieldError>();
  for (const error of Errors(schema, value)) {
    for (const field of explain(error, base + error.path)) {
      if (!byPointer.has(field.pointer)) byPointer.set(field.pointer, field);
    }
    if (byPointer.size >= MAX_ERRORS) break;
  }
  return [...byPointer.values()];
}

function explain(error: ValueError, pointer: string): FieldError[] {
  const { schema, value } = error;
  if (error.type === ValueErrorType.ObjectRequiredProperty)
    return [{ pointer, detail: 'This field is required.' }];
  if (error.type === ValueErrorType.ObjectAdditionalProperties) {
    return [{ pointer, detail: unknownField(pointer, Object.keys(schema.properties ?? {})) }];
  }
  const words = wordsOf(schema);
  if (words) return [{ pointer, detail: expectedWords(words, value) }];
  if (error.type === ValueErrorType.Union) return explainUnion(schema, value, pointer);
  return [{ pointer, detail: describe(error) }];
}

function explainUnion(union: TSchema, value: unknown, pointer: string): FieldError[] {
  const variant = intendedVariant(union, value);
  if (variant) return fieldErrors(variant, value, pointer);
  const variants: TSchema[] = union.anyOf;
  const field = discriminatorOf(union);
  if (field !== undefined && isJsonObject(value)) {
    const words = variants.flatMap(({ properties }) => wordsOf(properties[field]) ?? []);
    return [{ pointer: pointerTo(pointer, field), detail: expectedWords(words, value[field]) }];
  }
  const kinds = new Set(variants.map(({ type }) => type ?? 'object'));
  return [{ pointer, detail: `Expected ${[...kinds].join(' or ')}, in one of the documented forms.` }];
}

function unknownField(pointer: string, known: string[]): string {
  if (known.length === 0) return 'Unknown field. None is taken here.';
  const suggestion = didYouMean(pointer.slice(pointer.lastIndexOf('/') + 1), known);
  return `Unknown field.${suggestion || ` The fields are: ${known.join(', ')}.`}`;
}

function expectedWords(words: string[], value: unknown): string {
  return `Expected one of: ${words.join(', ')}.${typeof value === 'string' ? didYouMean(value, words) : ''}`;
}

function describe({ type, schema, message, value }: ValueError): string {
  if (type === ValueErrorType.Array && WHEN_NO_LIST in schema) return (schema[WHEN_NO_LIST] as Advice)(value);
  if (type === ValueErrorType.Kind) return `Expected ${schema.type}.`;
  if (type === ValueErrorType.StringFormat && schema.format === 'date-time') {
    return 'Expected an RFC 3339 time, such as 2030-01-31T09:00:00Z.';
  }
  if (type === ValueErrorType.StringPattern && schema.pattern === NAME_PATTERN) {
    return 'Expected up to 128 letters, digits, "_", "." or "-", starting with a letter or "_".';
  }
  if (type === ValueErrorType.StringPattern && schema.pattern.includes('\\u001f')) {
    return 'Expected one line of text, without control characters.';
  }
  return `${message}.`;
}
