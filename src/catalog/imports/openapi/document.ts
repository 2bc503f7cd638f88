import { parse as parseYaml } from 'yaml';
import { invalidField } from '../../../contract/problem.js';
import {
  getOwn,
  isJsonObject,
  type JsonObject,
  type JsonValue,
  MAX_JSON_DEPTH,
  numberFromDigits,
  parseJson,
  setOwn,
} from '../../../json/index.js';

const YAML_OPTIONS = {
  merge: true,
  uniqueKeys: false,
  intAsBigInt: true,
  logLevel: 'error',
  // Real documents use one anchor thousands of times. An alias bomb needs far more.
  maxAliasCount: 100_000,
} as const;

const MAX_REFERENCE_CHAIN = 32;

/** Why one operation cannot become a tool. The message is the reason that the import reports. */
export class Unimportable extends Error {
  override readonly name = 'Unimportable';
}

/** `pointer` is the field of the request that the text came from. */
export function readDocument(text: string, pointer: string): JsonObject {
  const document = parseText(text.replace(/^\uFEFF/, ''), pointer);
  const version = isJsonObject(document) ? (document.openapi ?? document.swagger) : undefined;
  if (!isJsonObject(document) || version === undefined) {
    const hint = /^https?:\/\/\S+$/.test(text.trim())
      ? ' To fetch a document, send its address as "url".'
      : '';
    throw invalidField(
      pointer,
      `This is not an API description: it has no "openapi" or "swagger" field.${hint}`,
    );
  }
  if (!(isSwagger(document) ? /^2(?:\.|$)/ : /^3(?:\.|$)/).test(textOf(version))) {
    throw invalidField(
      pointer,
      `Version "${textOf(version)}" is not supported. Use Swagger 2.0 or OpenAPI 3.`,
    );
  }
  return document;
}

export function isSwagger(document: JsonObject): boolean {
  return document.openapi === undefined;
}

/** What a `$ref` points at. Nothing outside the document is ever fetched. */
export function lookUp(document: JsonObject, reference: string): JsonValue {
  if (!reference.startsWith('#/')) {
    throw new Unimportable(
      `It refers to ${reference}, which is not fetched. Bundle the document into one file.`,
    );
  }
  let value: JsonValue | undefined = document;
  for (const step of stepsOf(reference)) {
    if (Array.isArray(value)) value = /^\d+$/.test(step) ? value[Number(step)] : undefined;
    else value = isJsonObject(value) ? getOwn(value, step) : undefined;
  }
  if (value === undefined) throw new Unimportable(`It refers to ${reference}, which the document lacks.`);
  return value;
}

export function stepsOf(reference: string): string[] {
  return reference
    .slice(2)
    .split('/')
    .map((step) => unescapeUrl(step).replaceAll('~1', '/').replaceAll('~0', '~'));
}

/** The object itself, or what its chain of references ends at. What stands beside a `$ref` wins. */
export function resolved(document: JsonObject, value: JsonValue | undefined): JsonObject {
  let object = isJsonObject(value) ? value : {};
  for (let links = 0; typeof object.$ref === 'string'; links++) {
    const { $ref, ...beside } = object;
    if (links === MAX_REFERENCE_CHAIN) throw new Unimportable(`${$ref} refers to itself.`);
    const target = lookUp(document, $ref);
    object = { ...(isJsonObject(target) ? target : {}), ...beside };
  }
  return object;
}

/** A field that should be text. YAML reads `version: 2.0` and `name: 404` as numbers. */
export function textOf(value: JsonValue | undefined): string {
  return typeof value === 'string' || typeof value === 'number' ? String(value) : '';
}

function unescapeUrl(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function parseText(text: string, pointer: string): JsonValue {
  // Broken JSON is often valid YAML with another meaning, so what starts as JSON is read only as JSON.
  const isJson = /^\s*\{\s*"/.test(text);
  try {
    return isJson ? parseJson(text) : asJson(parseYaml(text, YAML_OPTIONS), 0);
  } catch (error) {
    const fault = (error as Error).message.split('\n', 1)[0]?.replace(/:$/, '');
    throw invalidField(pointer, `The document cannot be read as ${isJson ? 'JSON' : 'YAML'}: ${fault}.`);
  }
}

function asJson(value: unknown, depth: number): JsonValue {
  if (depth > MAX_JSON_DEPTH) throw new Error(`it is nested more than ${MAX_JSON_DEPTH} levels deep`);
  if (typeof value === 'bigint') return numberFromDigits(value.toString());
  if (typeof value === 'number') return Number.isFinite(value) ? value : null;
  if (value instanceof Date) return value.toISOString();
  if (Array.isArray(value)) return value.map((item) => asJson(item, depth + 1));
  if (!isJsonObject(value)) return (value ?? null) as JsonValue;
  const object: JsonObject = {};
  for (const [key, member] of Object.entries(value)) setOwn(object, key, asJson(member, depth + 1));
  return object;
}
