// What OpenAI's and Anthropic's strict modes share: every object is closed, and few keywords are allowed.
import {
  ExactNumber,
  getOwn,
  isJsonObject,
  type JsonObject,
  type JsonValue,
  pointerTo,
  stringifyJson,
} from '../../json/index.js';
import type { Warn } from '../provider.js';
import { mergeParts } from './merge.js';
import { definitionName, withUsedDefinitions } from './references.js';
import { listAt, mapMembers, objectAt, requiredOf, typesOf, without, withRemark } from './subschemas.js';

/** The schema has no strict form that would still let the model say what it needs to. */
export class NotStrict extends Error {
  override readonly name = 'NotStrict';
}

export interface StrictDialect {
  /** Whether it takes this constraint. Those that it does not are told in the description. */
  takes(keyword: string, value: JsonValue): boolean;
  /** Its last word on an object, which is already closed. */
  finishObject?(schema: JsonObject): JsonObject;
}

export interface StrictForm {
  schema: JsonObject;
  /** The keywords that the provider will not hold the model to. */
  loosened: Set<string>;
}

const MAX_WORK = 25_000;
const MAX_DEPTH = 64;
const LONGEST_REMARK = 200;
const STRUCTURE = ['type', 'enum', 'const', 'title', 'description'];
const CONSTRAINTS = new Set(
  `pattern format minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems
  uniqueItems contains minContains maxContains prefixItems unevaluatedItems minProperties maxProperties propertyNames
  patternProperties dependentRequired dependentSchemas not if then else default contentEncoding contentMediaType`.split(
    /\s+/,
  ),
);
const ANNOTATIONS = new Set(['default', 'format', 'contentEncoding', 'contentMediaType']);

export const COMMON_FORMATS: readonly JsonValue[] =
  'date-time time date duration email hostname ipv4 ipv6 uuid'.split(' ');

/** Constrained decoding runs on plain automata: no lookaround, back-reference or word boundary. */
export function isPlainPattern(pattern: JsonValue): boolean {
  return typeof pattern === 'string' && !/\(\?[=!<]|\\[1-9bBkpP]/.test(pattern);
}

export function warnOfLoosened({ loosened }: StrictForm, warn: Warn): void {
  if (loosened.size === 0) return;
  warn(`strict mode cannot express ${[...loosened].join(', ')}. The stored schema is still enforced.`);
}

/** Takes a portable schema. */
export function toStrictForm(root: JsonObject, dialect: StrictDialect): StrictForm {
  const rewrite = new Rewrite(objectAt(root, '$defs'), dialect);
  const schema = rewrite.convert(without(root, ['$defs']), '', 0);
  const definitions = new Map<string, JsonObject>();
  // Converting one definition may name more, which this loop then reaches.
  for (const name of rewrite.referred) {
    definitions.set(name, rewrite.convert(objectAt(rewrite.definitions, name), pointerTo('/$defs', name), 1));
  }
  if (definitions.size > 0) schema.$defs = Object.fromEntries(definitions);
  return { schema: withUsedDefinitions(schema), loosened: rewrite.loosened };
}

class Rewrite {
  readonly referred = new Set<string>();
  readonly loosened = new Set<string>();
  private work = 0;

  constructor(
    readonly definitions: JsonObject,
    private readonly dialect: StrictDialect,
  ) {}

  convert(original: JsonValue, at: string, depth: number): JsonObject {
    if (++this.work > MAX_WORK || depth > MAX_DEPTH) throw new NotStrict('its schema is too large');
    if (!isJsonObject(original)) throw new NotStrict(`${at} may be any value`);
    const schema = this.withoutAllOf(original);
    const referred = definitionName(schema);
    if (referred !== undefined) {
      this.referred.add(referred);
      const reference = { $ref: schema.$ref ?? null };
      const beside = this.keywordsOf(without(schema, ['type']));
      return Object.keys(beside).length === 0 ? reference : { ...beside, anyOf: [reference] };
    }
    if ('anyOf' in schema || 'oneOf' in schema) return this.convertUnion(schema, at, depth);
    const types = typesOf(schema).length > 0 ? typesOf(schema) : impliedTypes(schema);
    if (types.length === 0) throw new NotStrict(`${at} may be any value`);
    const converted = { ...this.keywordsOf(schema), type: types.length === 1 ? (types[0] ?? null) : types };
    if (types.includes('array')) Object.assign(converted, { items: this.convertItems(schema, at, depth) });
    return types.includes('object') ? this.closeObject(converted, schema, at, depth) : converted;
  }

  /** Folds in whatever describes the same value as the schema itself, and cannot stay beside it. */
  private withoutAllOf(schema: JsonObject): JsonObject {
    const parts = listAt(schema, 'allOf');
    const shaped = 'properties' in schema || 'required' in schema;
    const [only] = parts;
    if (parts.length === 1 && isJsonObject(only) && !shaped && !('$ref' in schema)) {
      return this.withoutAllOf({ ...only, ...without(schema, ['allOf']) });
    }
    const mixed = shaped && ['$ref', 'anyOf', 'oneOf'].some((keyword) => keyword in schema);
    if (parts.length === 0 && !mixed) return schema;
    const merged = mergeParts(schema, this.definitions);
    this.work += merged.work;
    if (merged.hadAlternatives) this.loosened.add('alternatives within an object');
    return merged.schema;
  }

  /** What stands beside the union, such as a `type`, moves into each alternative. */
  private convertUnion(schema: JsonObject, at: string, depth: number): JsonObject {
    const keyword = 'anyOf' in schema ? 'anyOf' : 'oneOf';
    const shared = without(schema, ['anyOf', 'oneOf', 'title', 'description', 'default']);
    const anyOf = listAt(schema, keyword).flatMap((alternative, index) => {
      if (alternative === false) return [];
      const whole = isJsonObject(alternative) ? { ...shared, ...alternative } : shared;
      return this.convert(whole, `${at}/${keyword}/${index}`, depth + 1);
    });
    if (anyOf.length === 0) throw new NotStrict(`${at} allows no value`);
    return { ...this.keywordsOf(without(schema, Object.keys(shared))), anyOf };
  }

  private convertItems(schema: JsonObject, at: string, depth: number): JsonObject {
    const { items = true } = schema;
    const positions = listAt(schema, 'prefixItems');
    if (positions.length === 0) return this.convert(items, `${at}/items`, depth + 1);
    const rest = isJsonObject(items) && Object.keys(items).length > 0 ? [items] : [];
    return this.convert({ anyOf: [...positions, ...rest] }, `${at}/prefixItems`, depth + 1);
  }

  private closeObject(converted: JsonObject, schema: JsonObject, at: string, depth: number): JsonObject {
    const declared = Object.entries(objectAt(schema, 'properties')).filter(([, value]) => value !== false);
    const properties = Object.fromEntries(declared);
    const others = schema.additionalProperties ?? schema.unevaluatedProperties;
    const invitesOthers = (others !== undefined && others !== false) || 'patternProperties' in schema;
    // A root that declares nothing is a tool without arguments. Anywhere else it is a free-form map.
    if (declared.length === 0 && (invitesOthers || (others === undefined && depth > 0))) {
      throw new NotStrict(`${at || 'the root'} is an object with free-form keys`);
    }
    if (invitesOthers) this.loosened.add('additionalProperties');
    const required = requiredOf(schema);
    const undeclared = required.find((name) => getOwn(properties, name) === undefined);
    if (undeclared !== undefined) {
      throw new NotStrict(`${pointerTo(`${at}/properties`, undeclared)} is required but not described`);
    }
    const closed = {
      ...converted,
      properties: mapMembers(properties, (property, name) =>
        this.convert(property, pointerTo(`${at}/properties`, name), depth + 1),
      ),
      required,
      additionalProperties: false,
    };
    return this.dialect.finishObject?.(closed) ?? closed;
  }

  private keywordsOf(schema: JsonObject): JsonObject {
    const kept: JsonObject = {};
    const told: string[] = [];
    for (const [keyword, value] of Object.entries(schema)) {
      this.work++;
      if (STRUCTURE.includes(keyword) || (CONSTRAINTS.has(keyword) && this.dialect.takes(keyword, value))) {
        kept[keyword] = value;
      } else if (CONSTRAINTS.has(keyword)) {
        const text = stringifyJson(value);
        if (text.length <= LONGEST_REMARK) told.push(`${keyword}: ${text}`);
        if (!ANNOTATIONS.has(keyword)) this.loosened.add(keyword);
      }
    }
    return told.length === 0 ? kept : withRemark(kept, `(${told.join(', ')})`);
  }
}

function impliedTypes(schema: JsonObject): string[] {
  if ('properties' in schema) return ['object'];
  if ('items' in schema || 'prefixItems' in schema) return ['array'];
  const values = schema.const === undefined ? listAt(schema, 'enum') : [schema.const];
  return [...new Set(values.map(typeOfValue))];
}

function typeOfValue(value: JsonValue): string {
  if (value === null) return 'null';
  if (value instanceof ExactNumber) return 'number';
  return Array.isArray(value) ? 'array' : typeof value;
}
