import { getOwn, isJsonObject, type JsonObject, type JsonValue } from '../../../json/index.js';

const MAX_REFERENCE_CHAIN = 32;

/** Why one operation cannot become a tool. The message is the reason that the import reports. */
export class Unimportable extends Error {
  override readonly name = 'Unimportable';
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
