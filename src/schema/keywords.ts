import { didYouMean } from '../contract/nearest.js';
import type { FieldError } from '../contract/problem.js';
import { getOwn, isJsonObject, type JsonObject, type JsonValue, pointerTo } from '../json/index.js';
import { compareNumbers, isInteger, isNumber } from './numbers.js';
import { type Container, membersOf, TYPE_NAMES, type TypeName } from './values.js';
import { quote, quoteAll, wrongType } from './wording.js';

export type Dialect = '2020-12' | 'draft-07';

/** The dialect that a `$schema` or a `$ref` to a metaschema names. */
export function dialectNamed(uri: string): Dialect | undefined {
  const path = /^https?:\/\/json-schema\.org\/(.*)\/schema#?$/.exec(uri)?.[1];
  if (path === 'draft/2020-12') return '2020-12';
  return path === 'draft-07' ? 'draft-07' : undefined;
}

/** What a metaschema asks of one keyword, and where that keyword keeps subschemas. */
interface Keyword {
  fault?: (value: JsonValue) => string | undefined;
  holds?: 'one' | 'many' | 'one or many' | 'many or names';
}

const FOREIGN_TYPES: Record<string, TypeName> = {
  dict: 'object',
  map: 'object',
  list: 'array',
  tuple: 'array',
  float: 'number',
  double: 'number',
  decimal: 'number',
  long: 'integer',
  int32: 'integer',
  int64: 'integer',
  text: 'string',
  none: 'null',
};

function rule(accepts: (value: JsonValue) => boolean, fault: string): Keyword {
  return { fault: (value) => (accepts(value) ? undefined : fault) };
}

function ofType(type: TypeName, accepts: (value: JsonValue) => boolean): Keyword {
  return { fault: (value) => (accepts(value) ? undefined : wrongType([type], value)) };
}

function isNameList(value: JsonValue): boolean {
  return (
    Array.isArray(value) &&
    value.every((name) => typeof name === 'string') &&
    new Set(value).size === value.length
  );
}

function isFilledList(value: JsonValue): boolean {
  return Array.isArray(value) && value.length > 0;
}

function typeFault(value: JsonValue): string | undefined {
  const words = Array.isArray(value) ? value : [value];
  const word = words.find((candidate) => !TYPE_NAMES.includes(candidate as TypeName));
  if (word === undefined) {
    return isFilledList(words) && isNameList(words) ? undefined : 'Expected one or more types, each once.';
  }
  const typed = typeof word === 'string' ? word : quote(word);
  const meant = getOwn(FOREIGN_TYPES, typed.toLowerCase()) ?? typed;
  const hint = typed === 'any' ? ' Leave "type" out to allow any value.' : didYouMean(meant, TYPE_NAMES);
  return `${quote(word)} is not a type. Expected one of ${quoteAll(TYPE_NAMES)}.${hint}`;
}

function each(names: string, keyword: Keyword): [string, Keyword][] {
  return names.split(' ').map((name) => [name, keyword]);
}

const text = ofType('string', (value) => typeof value === 'string');
const flag = ofType('boolean', (value) => typeof value === 'boolean');
const count = rule(
  (value) => isInteger(value) && compareNumbers(value, 0) >= 0,
  'Expected an integer of 0 or more.',
);
const subschema: Keyword = { holds: 'one' };
const schemaList: Keyword = {
  ...rule(isFilledList, 'Expected a list of one or more schemas.'),
  holds: 'many',
};
const schemaMap: Keyword = { ...ofType('object', isJsonObject), holds: 'many' };

const SHARED = [
  ...each('$schema $ref $comment title description format pattern contentEncoding contentMediaType', text),
  ...each('uniqueItems readOnly writeOnly', flag),
  ...each('minLength maxLength minItems maxItems minProperties maxProperties', count),
  ...each('minimum maximum', ofType('number', isNumber)),
  ...each('enum examples', ofType('array', Array.isArray)),
  ...each('not if then else contains additionalProperties propertyNames', subschema),
  ...each('allOf anyOf oneOf', schemaList),
  ...each('properties patternProperties definitions', schemaMap),
  ...each('const default', {}),
  ...each('type', { fault: typeFault }),
  ...each(
    'exclusiveMinimum exclusiveMaximum',
    rule(isNumber, 'Expected a number: the bound itself, in place of "minimum" or "maximum".'),
  ),
  ...each(
    'multipleOf',
    rule((value) => isNumber(value) && compareNumbers(value, 0) > 0, 'Expected a number above 0.'),
  ),
  ...each(
    'required',
    rule(isNameList, 'Expected a list of property names, each once, beside the "properties" that it names.'),
  ),
  ...each('dependencies', {
    ...rule(
      (value) => isJsonObject(value) && Object.values(value).filter(Array.isArray).every(isNameList),
      'Expected an object whose values are schemas or lists of property names.',
    ),
    holds: 'many or names',
  }),
];

const KEYWORDS: Record<Dialect, ReadonlyMap<string, Keyword>> = {
  '2020-12': new Map([
    ...SHARED,
    ...each('$dynamicRef', text),
    ...each('deprecated', flag),
    ...each('minContains maxContains', count),
    ...each('unevaluatedItems unevaluatedProperties contentSchema', subschema),
    ...each('prefixItems', schemaList),
    ...each('$defs dependentSchemas', schemaMap),
    ...each('$vocabulary', ofType('object', isJsonObject)),
    ...each(
      '$id',
      rule(
        (value) => typeof value === 'string' && /^[^#]*#?$/.test(value),
        'Expected a URI with no fragment. Use "$anchor" to name a subschema.',
      ),
    ),
    ...each(
      '$anchor $dynamicAnchor',
      rule(
        (value) => typeof value === 'string' && /^[A-Za-z_][\w.-]*$/.test(value),
        'Expected a name of letters, digits, "-", "_" and ".", starting with a letter or "_".',
      ),
    ),
    ...each(
      'dependentRequired',
      rule(
        (value) => isJsonObject(value) && Object.values(value).every(isNameList),
        'Expected an object whose values are lists of property names.',
      ),
    ),
    ...each('items', {
      ...rule(
        (value) => !Array.isArray(value),
        'Expected one schema. For a tuple, use "prefixItems", or declare draft-07 in "$schema".',
      ),
      holds: 'one',
    }),
  ]),
  'draft-07': new Map([
    ...SHARED,
    ...each('$id', text),
    ...each('additionalItems', subschema),
    ...each('items', {
      ...rule((value) => !Array.isArray(value) || value.length > 0, 'Expected one or more schemas.'),
      holds: 'one or many',
    }),
  ]),
};

export interface Reading {
  /** The dialect's keywords that are well formed. Anything else in a schema is an annotation. */
  keywords: JsonObject;
  faults: FieldError[];
}

/** Checks one level of a schema against its dialect's metaschema. */
export function readKeywords(schema: JsonValue, dialect: Dialect, pointer: string): Reading {
  const reading: Reading = { keywords: {}, faults: [] };
  if (!isJsonObject(schema)) {
    const detail = 'Expected a schema: an object such as {"type": "string"}, or true or false.';
    if (typeof schema !== 'boolean') reading.faults.push({ pointer, detail });
    return reading;
  }
  for (const name of Object.keys(schema)) {
    const keyword = KEYWORDS[dialect].get(name);
    const value = schema[name];
    if (!keyword || value === undefined) continue;
    const detail = keyword.fault?.(value);
    if (detail === undefined) reading.keywords[name] = value;
    else reading.faults.push({ pointer: `${pointer}/${name}`, detail });
  }
  return reading;
}

/** The subschemas that well-formed keywords hold, one at a time: there can be hundreds of thousands. */
export function* subschemasOf(
  keywords: JsonObject,
  dialect: Dialect,
  pointer: string,
): Generator<{ schema: JsonValue; pointer: string }> {
  for (const [name, value] of Object.entries(keywords)) {
    const holds = KEYWORDS[dialect].get(name)?.holds;
    if (!holds) continue;
    const here = `${pointer}/${name}`;
    if (holds === 'one' || (holds === 'one or many' && !Array.isArray(value))) {
      yield { schema: value, pointer: here };
      continue;
    }
    for (const [key, member] of membersOf(value as Container)) {
      if (holds !== 'many or names' || !Array.isArray(member))
        yield { schema: member, pointer: pointerTo(here, key) };
    }
  }
}
