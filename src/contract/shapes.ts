// The building blocks of every wire shape.
import {
  Kind,
  type ObjectOptions,
  type SchemaOptions,
  type Static,
  type TArray,
  type TNull,
  type TObject,
  type TProperties,
  type TSchema,
  type TString,
  type TUnion,
  type TUnsafe,
  Type,
} from '@sinclair/typebox';
import type { JsonText } from '../json/index.js';

/** Marks a schema that the OpenAPI document lists under `components`. */
export const SCHEMA_NAME = 'x-schema-name';

/** Marks an optional field for which `null` is a value. Elsewhere it counts as absent. */
export const KEEPS_NULL = 'x-keeps-null';

export function named<Schema extends TSchema>(name: string, schema: Schema): Schema {
  return { ...schema, [SCHEMA_NAME]: name };
}

/** An object of a request: an unknown field is refused. Answers use `Type.Object`, so they may grow. */
export function closed<Fields extends TProperties>(fields: Fields, options?: ObjectOptions): TObject<Fields> {
  return Type.Object(fields, { additionalProperties: false, ...options });
}

/** One of some words. Requests may spell it in any case. */
export function choice<const Word extends string>(
  words: readonly Word[],
  options?: SchemaOptions,
): TUnsafe<Word> {
  return Type.Unsafe<Word>({ [Kind]: 'Choice', type: 'string', enum: [...words], ...options });
}

export function nullable<Schema extends TSchema>(
  schema: Schema,
  options?: SchemaOptions,
): TUnion<[Schema, TNull]> {
  return Type.Union([schema, Type.Null()], options);
}

/** Any JSON value. On the server it may hold an `ExactNumber`. */
export function anyJson(options?: SchemaOptions): TUnsafe<unknown> {
  return Type.Unsafe<unknown>({ [Kind]: 'Unknown', ...options });
}

/** A JSON object whose members are the user's own. On the server they may hold an `ExactNumber`. */
export function anyObject(options?: SchemaOptions): TUnsafe<Record<string, unknown>> {
  return Type.Unsafe<Record<string, unknown>>({
    [Kind]: 'AnyObject',
    type: 'object',
    additionalProperties: true,
    ...options,
  });
}

/** A short line that identifies something, such as a subject. It is stored in a column of its own. */
export function label(options?: SchemaOptions): TString {
  return Type.String({ minLength: 1, maxLength: 256, pattern: '^[^\\u0000-\\u001f\\u007f]*$', ...options });
}

/** The option of a list's schema that says what to send in place of something else. */
export const WHEN_NO_LIST = Symbol('when no list');
export type Advice = (given: unknown) => string;

export const NAME_PATTERN = '^[A-Za-z_][A-Za-z0-9_.-]{0,127}$';

/** The name of a tool, a secret or any other configured resource. */
export function resourceName(options?: SchemaOptions): TString {
  return Type.String({ pattern: NAME_PATTERN, ...options });
}

export function timestamp(options?: SchemaOptions): TString {
  return Type.String({ format: 'date-time', ...options });
}

const TEN_YEARS = 10 * 366 * 86_400;

export function seconds(options?: SchemaOptions): TUnsafe<number> {
  return Type.Unsafe<number>(Type.Number({ exclusiveMinimum: 0, maximum: TEN_YEARS, ...options }));
}

export const JsonSchema = named(
  'JsonSchema',
  anyObject({ description: 'JSON Schema 2020-12, or draft-07 where `$schema` declares it.' }),
);

export const NameParams = closed({ name: resourceName() });
export const IdParams = closed({ id: label() });

/** The query fields of every list. */
export const pageQuery = {
  limit: Type.Optional(Type.Integer({ minimum: 1, maximum: 500, default: 50 })),
  cursor: Type.Optional(label({ maxLength: 1024, description: 'The `next_cursor` of the page before.' })),
};
export const PageQuery = closed(pageQuery);
export type PageQuery = Static<typeof PageQuery>;

export interface Page<Item> {
  data: Item[];
  next_cursor: string | null;
}

export function pageOf<Item extends TSchema>(
  item: Item,
): TObject<{ data: TArray<Item>; next_cursor: TUnion<[TString, TNull]> }> {
  const page = Type.Object({ data: Type.Array(item), next_cursor: nullable(Type.String()) });
  return named(`${item[SCHEMA_NAME]}Page`, page);
}

/** A shape as the server builds it: stored JSON text may stand in for any part. */
export type Spliced<Shape> =
  JsonText | (Shape extends object ? { [Key in keyof Shape]: Spliced<Shape[Key]> } : Shape);
