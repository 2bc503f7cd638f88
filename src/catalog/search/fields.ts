import { isJsonObject, type JsonObject, type JsonValue } from '../../json/index.js';

export interface SearchableTool {
  name: string;
  description: string;
  category: string;
  inputSchema: JsonObject;
}

/** How much a word counts in each part of a tool. */
export const FIELD_WEIGHTS = {
  name: 3,
  description: 1.5,
  category: 1,
  parameterNames: 0.8,
  parameterDescriptions: 0.6,
  values: 1,
};
export type Field = keyof typeof FIELD_WEIGHTS;
export const FIELDS = Object.keys(FIELD_WEIGHTS) as Field[];

/** Bounds the time and memory that one huge tool can take. */
const FIELD_CHARACTERS = 4000;
const MAX_SCHEMAS = 300;

export function fieldsOf({
  name,
  description,
  category,
  inputSchema,
}: SearchableTool): Record<Field, string> {
  const names: string[] = [];
  const descriptions: string[] = [];
  const values: string[] = [];
  // Breadth first, so that the limits cut the deepest parameters.
  const pending: (JsonValue | undefined)[] = [inputSchema];
  for (let index = 0; index < Math.min(pending.length, MAX_SCHEMAS); index++) {
    const schema = pending[index];
    if (!isJsonObject(schema)) continue;
    const { properties, items, $defs, definitions, anyOf, oneOf, allOf } = schema;
    if (isJsonObject(properties)) names.push(Object.keys(properties).join(' '));
    descriptions.push(textIn([schema.description]));
    values.push(textIn([schema.enum, schema.const, schema.default, schema.examples]));
    const named = [properties, $defs, definitions].filter(isJsonObject).map(Object.values);
    for (const inner of [...named, items, anyOf, oneOf, allOf].flat()) if (inner) pending.push(inner);
  }
  const bounded = (parts: string[]): string => parts.join(' ').slice(0, FIELD_CHARACTERS);
  return {
    name,
    description: bounded([description]),
    category: category === 'custom' ? '' : category,
    parameterNames: bounded(names),
    parameterDescriptions: bounded(descriptions),
    values: bounded(values),
  };
}

function textIn(values: (JsonValue | undefined)[]): string {
  return values
    .flat()
    .filter((value) => typeof value === 'string')
    .join(' ');
}
