import { isJsonObject, type JsonObject, type JsonValue } from '../../json/index.js';
import type { Warn } from '../provider.js';
import {
  COMMON_FORMATS,
  isPlainPattern,
  NotStrict,
  type StrictDialect,
  toStrictForm,
  warnOfLoosened,
} from './strict.js';
import { listAt, mapMembers, mapSubschemas, objectAt, requiredOf, typesOf } from './subschemas.js';

const MAX_LEVELS = 10;
const MAX_PROPERTIES = 5000;
const MAX_ENUM_VALUES = 1000;
const BOUNDS = /^(?:(?:min|max)(?:imum|Length|Items)|exclusiveM(?:in|ax)imum|multipleOf)$/;

const OPENAI: StrictDialect = {
  takes(keyword, value) {
    if (keyword === 'format') return COMMON_FORMATS.includes(value);
    return keyword === 'pattern' ? isPlainPattern(value) : BOUNDS.test(keyword);
  },
  /** Every property must be required, so `null` stands for leaving one out. The gate's repairs undo that. */
  finishObject(schema) {
    const required = new Set(requiredOf(schema));
    const properties = mapMembers(objectAt(schema, 'properties'), (property, name) =>
      required.has(name) ? property : orNull(property),
    );
    return { ...schema, properties, required: Object.keys(properties) };
  },
};

export function toOpenAiStrict(portable: JsonObject, warn: Warn): JsonObject {
  const form = toStrictForm(portable, OPENAI);
  checkSize(form.schema);
  warnOfLoosened(form, warn);
  return form.schema;
}

function orNull(schema: JsonValue): JsonValue {
  if (!isJsonObject(schema) || takesNull(schema)) return schema;
  const nothing = { type: 'null' };
  if ('anyOf' in schema) return { ...schema, anyOf: [...listAt(schema, 'anyOf'), nothing] };
  if ('$ref' in schema || 'const' in schema) return { anyOf: [schema, nothing] };
  const values = listAt(schema, 'enum').filter((value) => value !== null);
  const type = [...new Set([...typesOf(schema), 'null'])];
  return { ...schema, type, ...('enum' in schema && { enum: [...values, null] }) };
}

function takesNull(schema: JsonValue): boolean {
  if (!isJsonObject(schema)) return false;
  if ('anyOf' in schema) return listAt(schema, 'anyOf').some(takesNull);
  const listed = !('enum' in schema) || listAt(schema, 'enum').includes(null);
  return typesOf(schema).includes('null') && listed && (schema.const ?? null) === null;
}

function checkSize(root: JsonObject): void {
  let properties = 0;
  let enumValues = 0;
  const count = (schema: JsonObject, outerLevels: number): JsonObject => {
    const levels = outerLevels + ('properties' in schema || 'items' in schema ? 1 : 0);
    if (levels > MAX_LEVELS) throw new NotStrict(`it is nested more than ${MAX_LEVELS} levels deep`);
    properties += Object.keys(objectAt(schema, 'properties')).length;
    enumValues += listAt(schema, 'enum').length;
    return mapSubschemas(schema, (subschema) => count(subschema, levels));
  };
  count(root, 0);
  if (properties > MAX_PROPERTIES) throw new NotStrict(`it has more than ${MAX_PROPERTIES} properties`);
  if (enumValues > MAX_ENUM_VALUES) throw new NotStrict(`it has more than ${MAX_ENUM_VALUES} enum values`);
}
