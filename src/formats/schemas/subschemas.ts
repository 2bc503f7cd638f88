import { getOwn, isJsonObject, type JsonObject, type JsonValue, pointerTo } from '../../json/index.js';

/** Keywords that hold a schema or a list of them. */
const HOLD_SCHEMAS = new Set([
  'items',
  'prefixItems',
  'additionalItems',
  'unevaluatedItems',
  'contains',
  'additionalProperties',
  'unevaluatedProperties',
  'propertyNames',
  'allOf',
  'anyOf',
  'oneOf',
  'not',
  'if',
  'then',
  'else',
  'contentSchema',
]);

/** Keywords that hold schemas by name. */
const HOLD_NAMED_SCHEMAS = new Set([
  'properties',
  'patternProperties',
  'dependentSchemas',
  'dependencies',
  '$defs',
  'definitions',
]);

/**
 * A copy of `schema` in which `convert` has replaced each direct subschema. It is given the JSON Pointer from
 * `schema`. Values that only look like schemas, such as a `default`, are left alone.
 */
export function mapSubschemas(
  schema: JsonObject,
  convert: (subschema: JsonObject, pointer: string) => JsonValue,
): JsonObject {
  const visit = (value: JsonValue, pointer: string): JsonValue => {
    if (Array.isArray(value)) return value.map((item, index) => visit(item, pointerTo(pointer, index)));
    return isJsonObject(value) ? convert(value, pointer) : value;
  };
  return mapMembers(schema, (value, keyword) => {
    if (HOLD_SCHEMAS.has(keyword)) return visit(value, `/${keyword}`);
    if (!HOLD_NAMED_SCHEMAS.has(keyword) || !isJsonObject(value)) return value;
    return mapMembers(value, (member, name) => visit(member, pointerTo(`/${keyword}`, name)));
  });
}

export function mapMembers(
  object: JsonObject,
  convert: (value: JsonValue, key: string) => JsonValue,
): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, convert(value, key)]));
}

export function without(schema: JsonObject, keywords: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(schema).filter(([keyword]) => !keywords.includes(keyword)));
}

export function objectAt(schema: JsonObject, keyword: string): JsonObject {
  const value = getOwn(schema, keyword);
  return isJsonObject(value) ? value : {};
}

export function listAt(schema: JsonObject, keyword: string): JsonValue[] {
  const value = getOwn(schema, keyword);
  return Array.isArray(value) ? value : [];
}

export function requiredOf(schema: JsonObject): string[] {
  return listAt(schema, 'required').filter((name) => typeof name === 'string');
}

export function typesOf({ type }: JsonObject): string[] {
  return [type].flat().filter((word) => typeof word === 'string');
}

/** Tells the model in words what its schema cannot say. */
export function withRemark(schema: JsonObject, remark: string): JsonObject {
  const { description } = schema;
  return { ...schema, description: typeof description === 'string' ? `${description} ${remark}` : remark };
}
