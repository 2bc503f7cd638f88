// Small JSON Schemas that know the TypeScript type of their values.
import type { JsonSchema } from './standard-schema.js';

export interface Parameter<Value = unknown, Optional extends boolean = boolean> {
  readonly schema: JsonSchema;
  readonly optional: Optional;
  /** Never set: it only carries the type. */
  readonly value?: { of: Value };
}

export type Fields = Record<string, Parameter>;
export type ValueOf<Given> = Given extends Parameter<infer Value> ? Value : never;

/** One object type, which reads better in an editor than the intersection that made it. */
export type Flat<Shape> = { [Key in keyof Shape]: Shape[Key] } & {};

export type ObjectOf<Given extends Fields> = Flat<
  { [Name in keyof Given as Given[Name]['optional'] extends true ? never : Name]: ValueOf<Given[Name]> } & {
    [Name in keyof Given as Given[Name]['optional'] extends true ? Name : never]?: ValueOf<Given[Name]>;
  }
>;

/** `keywords` are any others of JSON Schema, such as `minimum`, `pattern` or `default`. */
function parameter<Value>(
  base: JsonSchema,
  description?: string,
  keywords?: JsonSchema,
): Parameter<Value, false> {
  return { schema: { ...base, ...(description && { description }), ...keywords }, optional: false };
}

export function string(description?: string, keywords?: JsonSchema): Parameter<string, false> {
  return parameter({ type: 'string' }, description, keywords);
}

export function number(description?: string, keywords?: JsonSchema): Parameter<number, false> {
  return parameter({ type: 'number' }, description, keywords);
}

/** Where values may pass 2^53, as 64-bit ids do, write `integer<number | bigint>()`. */
export function integer<Value extends number | bigint = number>(
  description?: string,
  keywords?: JsonSchema,
): Parameter<NoInfer<Value>, false> {
  return parameter({ type: 'integer' }, description, keywords);
}

export function boolean(description?: string, keywords?: JsonSchema): Parameter<boolean, false> {
  return parameter({ type: 'boolean' }, description, keywords);
}

export function enumOf<const Word extends string>(
  words: readonly Word[],
  description?: string,
  keywords?: JsonSchema,
): Parameter<Word, false> {
  return parameter({ type: 'string', enum: [...words] }, description, keywords);
}

export function array<Item>(
  items: Parameter<Item, false>,
  description?: string,
  keywords?: JsonSchema,
): Parameter<Item[], false> {
  return parameter({ type: 'array', items: items.schema }, description, keywords);
}

export function obj<Given extends Fields>(
  fields: Given,
  description?: string,
  keywords?: JsonSchema,
): Parameter<ObjectOf<Given>, false> {
  const entries = Object.entries(fields);
  const stranger = entries.find(([, field]) => typeof field?.optional !== 'boolean');
  if (stranger) {
    throw new Error(
      `Describe ${stranger[0]} with string(), obj() or the like, or give a whole schema to inputSchema().`,
    );
  }
  const properties = Object.fromEntries(entries.map(([name, { schema }]) => [name, schema]));
  const required = entries.filter(([, field]) => !field.optional).map(([name]) => name);
  return parameter(
    { type: 'object', properties, ...(required.length > 0 && { required }) },
    description,
    keywords,
  );
}

export function optional<Value>({ schema }: Parameter<Value>): Parameter<Value, true> {
  return { schema, optional: true };
}
