// Providers follow `#` and `#/$defs/NAME`, and no other kind of reference.
import { getOwn, isJsonObject, type JsonObject, type JsonValue, setOwn } from '../../json/index.js';
import type { Warn } from '../provider.js';
import { mapSubschemas, objectAt, without } from './subschemas.js';

const DEFINITIONS = '#/$defs/';
const ROOT_BASE = 'https://schema.invalid/root';
const ADDRESSING = ['$schema', '$id', '$anchor', '$dynamicAnchor', '$dynamicRef', '$defs', 'definitions'];
const DRAFT_07_ONLY = ['additionalItems', 'dependencies'];

interface Target {
  schema: JsonObject | boolean;
  /** The name that its definition would like to have. */
  hint: string;
}

/**
 * The same schema in 2020-12, with whatever it refers to under the root's `$defs`. References by pointer, anchor
 * and `$id` all become `#/$defs/NAME`; definitions that nothing uses are left out.
 */
export function withLocalReferences(root: JsonObject, warn: Warn): JsonObject {
  const targets = findTargets(root);
  const referenced = new Map([...targets.values()].map((target) => [target.schema, target]));
  const names = new Map<Target['schema'], string>();
  const taken = new Set<string>();

  const refer = ({ schema, hint }: Target): string => {
    let name = names.get(schema);
    if (name === undefined) {
      name = hint.replace(/[^\w.-]/g, '_') || 'schema';
      while (taken.has(name)) name = `${name}_${taken.size}`;
      taken.add(name);
      names.set(schema, name);
    }
    return DEFINITIONS + name;
  };

  const copy = (schema: JsonObject, inDefinition: boolean): JsonObject => {
    const copied = mapSubschemas(without(fromDraft07(schema), ADDRESSING), (subschema) => {
      // Definitions that lie inside each other would otherwise be repeated once for each level.
      const shared = inDefinition ? referenced.get(subschema) : undefined;
      return shared ? { $ref: refer(shared) } : copy(subschema, inDefinition);
    });
    const reference = referenceOf(schema);
    if (reference === undefined) return copied;
    const target = targets.get(schema);
    if (target) return { ...copied, $ref: refer(target) };
    warn(
      `the reference ${JSON.stringify(reference)} leads outside the schema, so any value is offered there.`,
    );
    return without(copied, ['$ref']);
  };

  const result = copy(root, false);
  const definitions: JsonObject = {};
  // Copying one definition may name more, which this loop then reaches.
  for (const [schema, name] of names) {
    setOwn(definitions, name, isJsonObject(schema) ? copy(schema, true) : schema ? {} : { not: {} });
  }
  return names.size === 0 ? result : { ...result, $defs: definitions };
}

/** The name in a reference that `withLocalReferences` wrote. */
export function definitionName({ $ref }: JsonObject): string | undefined {
  return typeof $ref === 'string' ? $ref.slice(DEFINITIONS.length) : undefined;
}

/** Drops the definitions that a rewrite has left unused. */
export function withUsedDefinitions(schema: JsonObject): JsonObject {
  return schema.$defs === undefined ? schema : withLocalReferences(schema, () => {});
}

function referenceOf({ $ref, $dynamicRef }: JsonObject): string | undefined {
  const reference = $ref ?? $dynamicRef;
  return typeof reference === 'string' ? reference : undefined;
}

/** Maps each schema that holds a reference to what it refers to. */
function findTargets(root: JsonObject): Map<JsonObject, Target> {
  const addresses = new Map([[ROOT_BASE, root]]);
  const references = new Map<JsonObject, string>();
  const seen = new Set<JsonObject>();

  const index = (schema: JsonObject, outerBase: string): JsonObject => {
    if (seen.has(schema)) return schema;
    seen.add(schema);
    const id = typeof schema.$id === 'string' ? absolute(schema.$id, outerBase).replace(/#$/, '') : undefined;
    const base = id === undefined ? outerBase : id.replace(/#.*/s, '');
    if (id !== undefined) addresses.set(id, schema);
    for (const anchor of [schema.$anchor, schema.$dynamicAnchor]) {
      if (typeof anchor === 'string') addresses.set(`${base}#${anchor}`, schema);
    }
    const reference = referenceOf(schema);
    if (reference !== undefined) references.set(schema, absolute(reference, base));
    return mapSubschemas(schema, (subschema) => index(subschema, base));
  };
  index(root, ROOT_BASE);

  const targets = new Map<JsonObject, Target>();
  for (const [holder, address] of references) {
    const [base = '', fragment = ''] = address.split('#');
    const steps = decode(fragment).split('/');
    const schema = steps[0] === '' ? follow(addresses.get(base), steps.slice(1)) : addresses.get(address);
    if (!isJsonObject(schema) && typeof schema !== 'boolean') continue;
    targets.set(holder, { schema, hint: steps.at(-1) || (base.split('/').at(-1) ?? '') });
    // A pointer may lead under a keyword that is not known to hold schemas, such as `components`.
    if (isJsonObject(schema)) index(schema, base);
  }
  return targets;
}

function absolute(reference: string, base: string): string {
  if (reference.startsWith('#')) return base + reference;
  return URL.canParse(reference, base) ? new URL(reference, base).href : reference;
}

function decode(fragment: string): string {
  try {
    return decodeURIComponent(fragment);
  } catch {
    return fragment;
  }
}

function follow(start: JsonValue | undefined, steps: string[]): JsonValue | undefined {
  return steps.reduce<JsonValue | undefined>((value, step) => {
    if (Array.isArray(value)) return value[Number(step)];
    return isJsonObject(value) ? getOwn(value, step.replaceAll('~1', '/').replaceAll('~0', '~')) : undefined;
  }, start);
}

/** Anthropic checks schemas against 2020-12, where tuples and dependencies are spelled differently. */
function fromDraft07(schema: JsonObject): JsonObject {
  const { items, additionalItems, dependencies } = schema;
  if (!Array.isArray(items) && dependencies === undefined) return schema;
  const upgraded = without(schema, DRAFT_07_ONLY);
  if (Array.isArray(items)) Object.assign(upgraded, { prefixItems: items, items: additionalItems ?? {} });
  const entries = Object.entries(objectAt(schema, 'dependencies'));
  const lists = entries.filter(([, dependency]) => Array.isArray(dependency));
  const schemas = entries.filter(([, dependency]) => !Array.isArray(dependency));
  if (lists.length > 0) upgraded.dependentRequired = Object.fromEntries(lists);
  if (schemas.length > 0) upgraded.dependentSchemas = Object.fromEntries(schemas);
  return upgraded;
}
