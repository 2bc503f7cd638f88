import {
  isJsonObject,
  type JsonObject,
  type JsonValue,
  mapExactNumbers,
  pointerSteps,
} from '../json/index.js';
import { DEFAULT_BASE, resolveUri, stepInto } from './references.js';
import { isContainer } from './values.js';

const MOST_COPIES = 16;

/**
 * The schema as a model should see it when the top-level properties `names` are fixed.
 * It is only a view: calls are checked against the stored schema.
 */
export function withoutProperties(schema: JsonObject, names: string[]): JsonObject {
  return names.length === 0 ? schema : new View(copyOf(schema), new Set(names)).build();
}

class View {
  /** Each subschema with a local `$ref`, and its target. */
  private readonly links = new Map<JsonObject, JsonValue>();
  private readonly uses = new Map<JsonValue, number>();
  private readonly anchors = new Map<string, JsonObject>();
  private readonly added = new Map<JsonValue, string>();
  private serial = 0;

  constructor(
    private readonly root: JsonObject,
    private readonly hidden: ReadonlySet<JsonValue>,
  ) {}

  build(): JsonObject {
    this.addLinks(this.root);
    const parts = new Set([this.root]);
    const copies = new Map<JsonObject, JsonObject>();
    for (const part of parts) {
      const target = this.links.get(part);
      if (isJsonObject(target) && !parts.has(target)) {
        // Nested values that share a definition keep the property, so the top level gets a copy.
        if (this.uses.get(target) !== 1 && !copies.has(target) && copies.size < MOST_COPIES) {
          const { $id, $anchor, $dynamicAnchor, ...copy } = copyOf(target);
          this.addLinks(copy);
          copies.set(target, copy);
        }
        const copy = copies.get(target);
        if (copy) part.$ref = this.define(copy);
        parts.add(copy ?? target);
      }
      for (const branch of [part.allOf, part.anyOf, part.oneOf, part.then, part.else].flat()) {
        if (isJsonObject(branch)) parts.add(branch);
      }
    }
    for (const part of parts) this.hideIn(part);
    // A reference into a hidden property would dangle.
    for (const holder of objectsIn(this.root)) {
      const target = this.links.get(holder);
      if (target !== undefined && this.targetOf(holder) === undefined) holder.$ref = this.define(target);
    }
    return this.root;
  }

  private hideIn(part: JsonObject): void {
    const shown = (names: JsonValue[]): JsonValue[] => names.filter((name) => !this.hidden.has(name));
    if (Array.isArray(part.required)) part.required = shown(part.required);
    for (const members of [part.properties, part.dependentRequired, part.dependencies]) {
      if (!isJsonObject(members)) continue;
      for (const [name, member] of Object.entries(members)) {
        if (this.hidden.has(name)) delete members[name];
        else if (Array.isArray(member)) members[name] = shown(member);
      }
    }
  }

  private addLinks(schema: JsonObject): void {
    const objects = [...objectsIn(schema)];
    for (const object of objects) {
      if (typeof object.$anchor === 'string') this.anchors.set(object.$anchor, object);
    }
    for (const holder of objects) {
      const target = this.targetOf(holder);
      if (target === undefined) continue;
      this.links.set(holder, target);
      this.uses.set(target, (this.uses.get(target) ?? 0) + 1);
    }
  }

  private targetOf({ $ref }: JsonObject): JsonValue | undefined {
    if (typeof $ref !== 'string' || !$ref.startsWith('#')) return undefined;
    const fragment = resolveUri($ref, DEFAULT_BASE)?.fragment ?? '';
    if (fragment !== '' && !fragment.startsWith('/')) return this.anchors.get(fragment);
    return pointerSteps(fragment).reduce<JsonValue | undefined>(stepInto, this.root);
  }

  /** Puts a subschema in `$defs` under a free name, and returns the reference to it. */
  private define(schema: JsonValue): string {
    const known = this.added.get(schema);
    if (known) return known;
    const definitions = isJsonObject(this.root.$defs) ? this.root.$defs : {};
    this.root.$defs = definitions;
    let name: string;
    do name = `part${++this.serial}`;
    while (name in definitions);
    definitions[name] = schema;
    this.added.set(schema, `#/$defs/${name}`);
    return `#/$defs/${name}`;
  }
}

function copyOf(schema: JsonObject): JsonObject {
  return mapExactNumbers(schema, (number) => number) as JsonObject;
}

function* objectsIn(root: JsonObject): Generator<JsonObject> {
  const pending: JsonValue[] = [root];
  for (const value of pending) {
    if (isJsonObject(value)) yield value;
    if (isContainer(value)) for (const member of Object.values(value)) pending.push(member);
  }
}
