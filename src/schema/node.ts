import type { JsonValue } from '../json/index.js';
import type { Assertion } from './assertions.js';
import type { Dialect } from './keywords.js';
import type { Pattern } from './pattern.js';
import type { TypeName } from './values.js';

/** The part of a schema under one `$id`. Resources belong to one compiled schema: there is no registry. */
export interface Resource {
  uri: string;
  dialect: Dialect;
  root: JsonValue;
  pointer: string;
  nodes: Map<JsonValue, SchemaNode>;
  anchors: Map<string, SchemaNode>;
  dynamicAnchors: Map<string, SchemaNode>;
}

/** The values of an `enum` or a `const`, and their equality keys. */
export interface Choices {
  values: JsonValue[];
  keys: Set<string>;
}

export interface ObjectRules {
  properties: Map<string, SchemaNode>;
  patterns: { pattern: Pattern; node: SchemaNode }[];
  additional: SchemaNode | undefined;
  names: SchemaNode | undefined;
  required: string[];
  dependentRequired: [string, string[]][];
  minProperties: number;
  maxProperties: number;
}

export interface ArrayRules {
  prefix: SchemaNode[];
  rest: SchemaNode | undefined;
  contains: { node: SchemaNode; min: number; max: number } | undefined;
  unique: boolean;
}

export interface Union {
  branches: SchemaNode[];
  /** `oneOf`, as against `anyOf`. */
  exclusive: boolean;
}

/** Subschemas that apply to the same value as the schema that holds them. */
export interface Composition {
  /** `allOf`, and the target of `$ref`. */
  all: SchemaNode[];
  dynamic: { anchor: string; fallback: SchemaNode } | undefined;
  unions: Union[];
  not: SchemaNode | undefined;
  condition: { test: SchemaNode; met: SchemaNode | undefined; unmet: SchemaNode | undefined } | undefined;
  dependents: [string, SchemaNode][];
}

/** One subschema, in one form for both dialects, with references resolved. */
export class SchemaNode {
  /** The schema `false`. */
  forbidden = false;
  types: TypeName[] | undefined;
  choices: Choices[] = [];
  assertions: Assertion[] = [];
  pattern: Pattern | undefined;
  object: ObjectRules | undefined;
  array: ArrayRules | undefined;
  composition: Composition | undefined;
  unevaluatedProperties: SchemaNode | undefined;
  unevaluatedItems: SchemaNode | undefined;
  /** Stands for a dialect's metaschema: the value must itself be a schema. */
  metaschema: Dialect | undefined;
  default: { value: JsonValue; size: number } | undefined;
  /** The target of a reference: only such a node can be reached twice with the same value. */
  shared = false;

  constructor(
    readonly resource: Resource,
    readonly pointer: string,
  ) {}

  compose(): Composition {
    this.composition ??= {
      all: [],
      dynamic: undefined,
      unions: [],
      not: undefined,
      condition: undefined,
      dependents: [],
    };
    return this.composition;
  }
}

export interface CompiledSchema {
  root: SchemaNode;
  hasDefaults: boolean;
  hasDynamicRefs: boolean;
}
