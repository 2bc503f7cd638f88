import type { TSchema } from '@sinclair/typebox';
import { isJsonObject } from '../../json/index.js';

/** The words that a schema allows, if it is a choice, a literal or a union of those. */
export function wordsOf(schema: TSchema | undefined): string[] | undefined {
  if (schema?.enum) return schema.enum;
  if (typeof schema?.const === 'string') return [schema.const];
  const parts: (string[] | undefined)[] | undefined = schema?.anyOf?.map(wordsOf);
  return parts?.every((part) => part !== undefined) ? parts.flat() : undefined;
}

export function matchWord(words: string[], text: unknown): string | undefined {
  if (typeof text !== 'string') return undefined;
  return words.includes(text) ? text : words.find((word) => word.toLowerCase() === text.toLowerCase());
}

/** The field whose word tells a union's objects apart, such as `type`. */
export function discriminatorOf(union: TSchema): string | undefined {
  const variants: TSchema[] = union.anyOf;
  if (variants.length < 2) return undefined;
  return Object.keys(variants[0]?.properties ?? {}).find((field) =>
    variants.every((variant) => variant.required?.includes(field) && wordsOf(variant.properties?.[field])),
  );
}

/** The one variant of a union that the sender must have meant, so that errors can be about that one. */
export function intendedVariant(union: TSchema, value: unknown): TSchema | undefined {
  const field = discriminatorOf(union);
  const candidates = (union.anyOf as TSchema[]).filter((variant) =>
    field !== undefined && isJsonObject(value)
      ? matchWord(wordsOf(variant.properties[field]) ?? [], value[field]) !== undefined
      : takesKindOf(variant, value),
  );
  return candidates.length === 1 ? candidates[0] : undefined;
}

function takesKindOf(schema: TSchema, value: unknown): boolean {
  if (schema.anyOf) return (schema.anyOf as TSchema[]).some((variant) => takesKindOf(variant, value));
  if (value === null) return schema.type === 'null';
  if (Array.isArray(value)) return schema.type === 'array';
  return schema.type === typeof value || (schema.type === 'integer' && typeof value === 'number');
}
