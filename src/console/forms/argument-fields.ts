// Arguments as text fields and back. A field that was not touched keeps its value exactly.
import type { FieldError } from '../../contract/problem.js';
import {
  ExactNumber,
  getOwn,
  isJsonObject,
  type JsonObject,
  type JsonValue,
  parseJson,
  setOwn,
  stringifyJson,
} from '../../json/index.js';

export interface ArgumentField {
  name: string;
  /** All but `text` are written as JSON, which keeps a number's every digit. */
  kind: 'text' | 'number' | 'choice' | 'json';
  choices: JsonValue[];
  required: boolean;
  hint?: string;
}

function isNumber(value: unknown): boolean {
  return typeof value === 'number' || value instanceof ExactNumber;
}

function typeOf(value: unknown): string {
  return isNumber(value) ? 'number' : typeof value;
}

/** One field for each property of the schema, and for each argument that it does not name. */
export function fieldsOf(schema: unknown, values: JsonObject, fixed: string[] = []): ArgumentField[] {
  const { properties, required }: JsonObject = isJsonObject(schema) ? schema : {};
  const described = isJsonObject(properties) ? properties : {};
  const names = new Set([...Object.keys(described), ...Object.keys(values)]);
  return [...names]
    .filter((name) => !fixed.includes(name))
    .map((name) => {
      const [property, value] = [getOwn(described, name), getOwn(values, name)];
      const { type, enum: listed, description }: JsonObject = isJsonObject(property) ? property : {};
      const actual = value === undefined ? type : typeOf(value);
      const choices = Array.isArray(listed) ? listed : actual === 'boolean' ? [true, false] : [];
      const plain =
        actual === 'string' ? 'text' : actual === 'number' || actual === 'integer' ? 'number' : 'json';
      return {
        name,
        kind: choices.length > 0 ? 'choice' : plain,
        choices,
        required: Array.isArray(required) && required.includes(name),
        hint: typeof description === 'string' ? description : undefined,
      };
    });
}

export function textOf({ name, kind }: ArgumentField, values: JsonObject): string {
  const value = getOwn(values, name);
  if (value === undefined) return '';
  return kind === 'text' ? String(value) : stringifyJson(value, kind === 'json' ? 2 : undefined);
}

export interface Edited {
  value: JsonObject;
  faults: Map<string, FieldError[]>;
}

export function withEdits(fields: ArgumentField[], values: JsonObject, texts: Map<string, string>): Edited {
  const edited: Edited = { value: { ...values }, faults: new Map() };
  for (const field of fields) {
    const { name, kind, required } = field;
    const text = texts.get(name);
    if (text === undefined || text === textOf(field, values)) continue;
    try {
      if (kind === 'text' && (text !== '' || required)) setOwn(edited.value, name, text);
      else if (text.trim() === '') delete edited.value[name];
      else setOwn(edited.value, name, parseJson(text));
    } catch (error) {
      const detail =
        kind === 'number' ? 'Enter a number, such as 12.5.' : `Not valid JSON: ${(error as Error).message}.`;
      edited.faults.set(name, [{ pointer: '', detail }]);
    }
  }
  return edited;
}
