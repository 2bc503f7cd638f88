import { listAt, mapSubschemas, objectAt, requiredOf, without } from '../../../formats/schemas/subschemas.js';
import { isJsonObject, type JsonObject, type JsonValue, setOwn } from '../../../json/index.js';
import { lookUp, resolved, stepsOf, textOf, Unimportable } from './document.js';
import { modernKeywords, orNull, plainProse } from './keywords.js';
import { plainName, shortDigest } from './operations.js';

export const DEFINITIONS = '#/$defs/';

const FILE_PROPERTIES = {
  base64: { type: 'string', description: "The file's bytes, in base64." },
  text: { type: 'string', description: "The file's text, instead of base64." },
  filename: { type: 'string' },
  content_type: { type: 'string' },
};

export interface Setting {
  /** Whether a binary string is a file, as it is in a multipart or a raw body. */
  files: boolean;
  /** The reference that led to the schema being converted. */
  within?: string;
  /** What the other parts of an enclosing `allOf` mark as read-only. */
  readOnly?: ReadonlySet<string>;
}

/** A document's schemas as they apply to requests. Each that is referred to is converted once. */
export class SchemaLibrary {
  /** By name. Converted schemas refer to these as `#/$defs/NAME`. */
  readonly definitions: JsonObject = {};
  /** The definitions that could not be made. Only a tool that needs one is skipped. */
  readonly broken = new Map<string, Unimportable>();
  private readonly wanted = new Map<string, Setting & { within: string }>();
  private readonly pending: string[] = [];

  constructor(private readonly document: JsonObject) {}

  convert(written: JsonValue | undefined, files: boolean): JsonObject {
    const schema = this.convertLevel(isJsonObject(written) ? written : {}, { files });
    // A work list, because following references by recursion would overflow the stack on a large document.
    for (let name = this.pending.pop(); name !== undefined; name = this.pending.pop()) this.define(name);
    return schema;
  }

  /** The properties that only a response has, whichever part of the schema says so. */
  readOnlyNames(written: JsonValue | undefined, seen = new Set<JsonValue | undefined>()): string[] {
    if (!isJsonObject(written) || seen.has(written)) return [];
    seen.add(written);
    const parts = [...listAt(written, 'allOf')];
    if (typeof written.$ref === 'string') parts.push(lookUp(this.document, written.$ref));
    const own = Object.entries(objectAt(written, 'properties')).filter(([, value]) => this.isReadOnly(value));
    return [...own.map(([name]) => name), ...parts.flatMap((part) => this.readOnlyNames(part, seen))];
  }

  private isReadOnly(property: JsonValue): boolean {
    if (isJsonObject(property) && property.readOnly !== undefined) return property.readOnly === true;
    const schema = resolved(this.document, property);
    return [schema, ...listAt(schema, 'allOf')].some(
      (part) => resolved(this.document, part).readOnly === true,
    );
  }

  private define(name: string): void {
    const setting = this.wanted.get(name);
    if (!setting) return;
    try {
      const target = lookUp(this.document, setting.within);
      setOwn(this.definitions, name, isJsonObject(target) ? this.convertLevel(target, setting) : {});
    } catch (error) {
      if (!(error instanceof Unimportable)) throw error;
      this.broken.set(name, error);
    }
  }

  private convertLevel(written: JsonObject, setting: Setting): JsonObject {
    if (setting.files && isBinary(written)) return fileSchema(written);
    const readOnly = new Set([...(setting.readOnly ?? []), ...this.readOnlyNames(written)]);
    const level = withoutProperties(modernKeywords(written), readOnly);
    const schema = mapSubschemas(level, (subschema, pointer) =>
      pointer.startsWith('/allOf/')
        ? this.convertLevel(this.withoutWayBack(subschema, setting), { ...setting, readOnly })
        : this.convertLevel(subschema, { ...setting, readOnly: undefined }),
    );
    const recursive = written.$recursiveRef ?? written.$dynamicRef;
    const reference = recursive === undefined ? schema.$ref : setting.within;
    if (typeof reference === 'string') schema.$ref = DEFINITIONS + this.request(reference, setting.files);
    return written.nullable === true || written['x-nullable'] === true ? orNull(schema) : schema;
  }

  /** A subtype often extends a parent that lists it among its alternatives. Checking that would never end. */
  private withoutWayBack(part: JsonObject, { within }: Setting): JsonObject {
    if (typeof part.$ref !== 'string' || within === undefined) return part;
    const parent = resolved(this.document, part);
    const alternatives = [...listAt(parent, 'oneOf'), ...listAt(parent, 'anyOf')];
    const leadsBack = alternatives.some(
      (alternative) => isJsonObject(alternative) && alternative.$ref === within,
    );
    return leadsBack ? without(parent, ['oneOf', 'anyOf', 'allOf']) : part;
  }

  private request(reference: string, files: boolean): string {
    const name = definitionName(reference) + (files ? '.form' : '');
    if (!this.wanted.has(name)) {
      this.wanted.set(name, { files, within: reference });
      this.pending.push(name);
    }
    return name;
  }
}

/** A component keeps its name. Anything else gets one that cannot clash with it. */
function definitionName(reference: string): string {
  const [, component] = /^#\/(?:components\/schemas|definitions)\/([\w.-]+)$/.exec(reference) ?? [];
  if (component && !component.endsWith('.form')) return component;
  return `${plainName(stepsOf(reference).at(-1) ?? '')}_${shortDigest(reference)}`;
}

function withoutProperties(schema: JsonObject, names: ReadonlySet<string>): JsonObject {
  if (names.size === 0) return schema;
  const kept = without(schema, ['properties', 'required']);
  if (schema.properties) kept.properties = without(objectAt(schema, 'properties'), [...names]);
  const required = requiredOf(schema).filter((name) => !names.has(name));
  return required.length > 0 ? { ...kept, required } : kept;
}

function isBinary({ type, format, contentMediaType, contentEncoding }: JsonObject): boolean {
  if (type === 'file' || format === 'binary') return true;
  const mediaType = textOf(contentMediaType);
  return contentEncoding === undefined && mediaType !== '' && !/json|^text\//.test(mediaType);
}

export function fileSchema({ description }: JsonObject): JsonObject {
  return {
    type: 'object',
    description: plainProse(textOf(description)) || 'A file.',
    properties: FILE_PROPERTIES,
    required: ['filename'],
    additionalProperties: false,
  };
}
