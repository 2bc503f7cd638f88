// The building blocks of the built-in tools' schemas and of the config file's.
import {
  Kind,
  type ObjectOptions,
  type SchemaOptions,
  type TObject,
  type TProperties,
  type TUnsafe,
  Type,
  TypeRegistry,
} from '@sinclair/typebox';

export function closed<Fields extends TProperties>(fields: Fields, options?: ObjectOptions): TObject<Fields> {
  return Type.Object(fields, { additionalProperties: false, ...options });
}

/** Published as a plain `enum`, which every provider takes. */
export function oneOf<const Word extends string>(
  words: readonly Word[],
  options?: SchemaOptions,
): TUnsafe<Word> {
  TypeRegistry.Set<{ enum: unknown[] }>('OneOf', (shape, value) => shape.enum.includes(value));
  return Type.Unsafe<Word>({ [Kind]: 'OneOf', type: 'string', enum: [...words], ...options });
}
