// Anthropic refuses a whole request over one top-level argument named like `expand[]` or `año`.
// Such a name goes out with its odd characters spelled `-xHEX-`, and is spelled back in the model's calls.
import { isTooWide } from '../../contract/width.js';
import { isJsonObject, type JsonObject, type JsonValue } from '../../json/index.js';
import type { Warn } from '../provider.js';
import { objectAt, requiredOf, withRemark } from './subschemas.js';

const LONGEST_NAME = 64;
const NEEDS_ESCAPE = /[^\w.-]|-(?=x[0-9a-f]{2,5}[^\w.])/gu;
const ESCAPE = /-x([0-9a-f]{2,5})-/g;

export function escapeArgumentNames(schema: JsonObject, warn: Warn): JsonObject {
  const properties = Object.entries(objectAt(schema, 'properties'));
  if (properties.every(([name]) => escapeName(name) === name && fits(name))) return schema;
  const escaped: [string, JsonValue][] = [];
  for (const [name, property] of properties) {
    const spelled = escapeName(name);
    if (!fits(spelled)) {
      warn(`the argument ${JSON.stringify(name)} is left out, because Anthropic cannot take its name.`);
    } else if (spelled === name) {
      escaped.push([name, property]);
    } else {
      warn(`the argument ${JSON.stringify(name)} is offered as "${spelled}", which batches translate back.`);
      const remark = `(Stands for ${JSON.stringify(name)}.)`;
      escaped.push([spelled, isJsonObject(property) ? withRemark(property, remark) : property]);
    }
  }
  const required = requiredOf(schema).map(escapeName).filter(fits);
  return { ...schema, properties: Object.fromEntries(escaped), required };
}

export function restoreArgumentNames(input: JsonValue | undefined): JsonValue | undefined {
  if (!isJsonObject(input) || isTooWide(input)) return input;
  const restore = (name: string): string =>
    name.replace(ESCAPE, (_escape, hex: string) => String.fromCodePoint(Number.parseInt(hex, 16)));
  if (Object.keys(input).every((name) => restore(name) === name)) return input;
  return Object.fromEntries(Object.entries(input).map(([name, value]) => [restore(name), value]));
}

function escapeName(name: string): string {
  return name.replace(NEEDS_ESCAPE, (odd) => `-x${odd.codePointAt(0)?.toString(16).padStart(2, '0')}-`);
}

function fits(name: string): boolean {
  return name.length > 0 && name.length <= LONGEST_NAME;
}
