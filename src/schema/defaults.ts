import { LIMITS } from '../contract/limits.js';
import {
  isWrittenAhead,
  type JsonObject,
  type JsonValue,
  MAX_JSON_DEPTH,
  mapExactNumbers,
} from '../json/index.js';
import { conditionalParts, memberNodes, partsOf, plausibleBranches } from './applicable.js';
import type { Evaluation } from './evaluation.js';
import type { SchemaNode } from './node.js';
import { type Container, isContainer, membersOf, withChanges } from './values.js';
import { TooCostly, type Work } from './work.js';

type Changes = Map<string | number, JsonValue>;

/** Fills in the defaults that are themselves valid, at any depth, and says whether the result is valid. */
export function* fillDefaults(
  run: Evaluation,
  value: JsonObject,
  valid: boolean,
): Work<{ value: JsonObject; valid: boolean; addedSize: number }> {
  const { root } = run.schema;
  const filling = new Filling(run, false);
  const filled = (yield* filling.fill([root], value, 0)) as JsonObject;
  const { addedSize } = filling;
  if (filled === value) return { value, valid, addedSize };
  if (yield* run.check(root, filled)) return { value: filled, valid: true, addedSize };
  // Rare: a default broke a rule about its neighbours (`oneOf`, `maxProperties`), or the value is invalid anyway.
  const guarded = (yield* new Filling(run, true).fill([root], value, 0)) as JsonObject;
  if (yield* run.check(root, guarded)) return { value: guarded, valid: true, addedSize };
  return { value: valid ? value : guarded, valid, addedSize };
}

class Filling {
  /** The defaults being filled inside of, which a recursive schema would otherwise nest for ever. */
  private readonly open = new Set<SchemaNode>();
  addedSize = 0;

  constructor(
    private readonly run: Evaluation,
    private readonly guarded: boolean,
  ) {}

  *fill(nodes: SchemaNode[], value: JsonValue, depth: number): Work<JsonValue> {
    if (!isContainer(value) || nodes.length === 0 || depth >= MAX_JSON_DEPTH) return value;
    const parts = yield* this.partsInForce(nodes, value);
    const changes: Changes = new Map();
    this.run.descend();
    for (const [key, member] of membersOf(value)) {
      if (this.run.effort.spend(0.25)) yield this.run.effort.pause();
      if (!isContainer(member)) continue;
      const filled = yield* this.fill(yield* memberNodes(this.run, parts, key), member, depth + 1);
      if (filled !== member) changes.set(key, filled);
    }
    if (!Array.isArray(value)) yield* this.addMissing(parts, value, changes, depth);
    this.run.ascend();
    if (!this.guarded || changes.size === 0) return withChanges(value, changes);
    return yield* this.applyHarmless(nodes, parts, value, changes);
  }

  /** A union's defaults count only when it is clear which branch the value belongs to. */
  private *partsInForce(nodes: SchemaNode[], value: Container): Work<SchemaNode[]> {
    const { run } = this;
    if (!nodes.some((node) => node.composition)) return nodes;
    const parts = new Set(partsOf(nodes, run.effort));
    for (const part of parts) {
      const chosen = yield* conditionalParts(run, part, value);
      for (const { branches } of part.composition?.unions ?? []) {
        let fitting: SchemaNode[] = [];
        for (const branch of branches) if (yield* run.check(branch, value)) fitting.push(branch);
        if (fitting.length === 0) fitting = yield* plausibleBranches(run, branches, value);
        if (fitting.length === 1) chosen.push(...fitting);
      }
      for (const node of partsOf(chosen, run.effort)) parts.add(node);
    }
    return [...parts];
  }

  private *addMissing(parts: SchemaNode[], object: JsonObject, changes: Changes, depth: number): Work<void> {
    const { run } = this;
    for (const part of parts) {
      for (const [name, property] of part.object?.properties ?? []) {
        if (run.effort.spend(0.25)) yield run.effort.pause();
        if ((!property.default && !property.composition) || Object.hasOwn(object, name) || changes.has(name))
          continue;
        const holder = partsOf([property], run.effort).find((node) => node.default);
        if (!holder?.default || this.open.has(holder)) continue;
        const nodes = yield* memberNodes(run, parts, name);
        if (!(yield* run.fitsAll(nodes, holder.default.value))) continue;
        changes.set(name, yield* this.instantiate(holder, holder.default, name, nodes, depth));
      }
    }
  }

  private *instantiate(
    holder: SchemaNode,
    { value, size }: NonNullable<SchemaNode['default']>,
    name: string,
    nodes: SchemaNode[],
    depth: number,
  ): Work<JsonValue> {
    this.addedSize += name.length + size;
    if (this.addedSize > LIMITS.bodyBytes) {
      throw new TooCostly("The schema's defaults would make the arguments too large. Send fewer items.");
    }
    if (!isContainer(value)) return value;
    this.run.effort.spend(size);
    this.open.add(holder);
    // Whoever gets the arguments must not be able to change the schema through them.
    const own = isWrittenAhead(value) ? value : (mapExactNumbers(value, (number) => number) as JsonValue);
    const filled = yield* this.fill(nodes, own, depth + 1);
    this.open.delete(holder);
    return filled;
  }

  /** Applies the changes one by one, required properties first, skipping any that turns valid into invalid. */
  private *applyHarmless(
    nodes: SchemaNode[],
    parts: SchemaNode[],
    value: Container,
    changes: Changes,
  ): Work<JsonValue> {
    const { run } = this;
    const whole = withChanges(value, changes);
    if (yield* run.fitsAll(nodes, whole)) return whole;
    let valid = yield* run.fitsAll(nodes, value);
    if (Array.isArray(value)) return valid ? value : whole;
    const required = parts
      .flatMap(({ object }) => object?.required ?? [])
      .filter((name) => changes.has(name));
    const size = Object.keys(value).length + changes.size;
    let current: Container = value;
    for (const key of new Set([...required, ...changes.keys()])) {
      run.effort.spend(size);
      const next = withChanges(current, new Map([[key, changes.get(key)]]));
      const stillValid = yield* run.fitsAll(nodes, next);
      if (valid && !stillValid) continue;
      [current, valid] = [next, stillValid];
    }
    return current;
  }
}
