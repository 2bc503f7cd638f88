import { invalidField } from '../../../contract/problem.js';
import {
  getOwn,
  isJsonObject,
  type JsonObject,
  JsonSyntaxError,
  type JsonValue,
  parseJson,
} from '../../../json/index.js';
import { parseYaml } from '../../../json/yaml.js';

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
    // Published descriptions do repeat keys, and nobody here can correct them. The last one counts, as in JSON.
    return isJson ? parseJson(text) : (parseYaml(text, { uniqueKeys: false })[0]?.value ?? null);
  } catch (error) {
    if (!(error instanceof JsonSyntaxError)) throw error;
    throw invalidField(
      pointer,
      `The document cannot be read as ${isJson ? 'JSON' : 'YAML'}: ${error.message}.`,
    );
  }
}
