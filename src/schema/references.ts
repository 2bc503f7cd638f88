import { getOwn, type JsonObject, type JsonValue, pointerSteps } from '../json/index.js';
import type { Resource, SchemaNode } from './node.js';
import { isContainer } from './values.js';
import type { Effort, Work } from './work.js';

/** The base of a schema with no `$id`. Like every URI here, it is a name and is never fetched. */
export const DEFAULT_BASE = 'schema://tool/root';
const LONGEST_URI = 2048;

export function resolveUri(reference: string, base: string): { uri: string; fragment: string } | undefined {
  const hash = reference.includes('#') ? reference.indexOf('#') : reference.length;
  const uri = hash === 0 ? base : absoluteUri(reference.slice(0, hash), base);
  if (uri === undefined || uri.length > LONGEST_URI) return undefined;
  return { uri, fragment: decodeFragment(reference.slice(hash + 1)) };
}

function absoluteUri(reference: string, base: string): string | undefined {
  return URL.canParse(reference, base) ? new URL(reference, base).href : undefined;
}

function decodeFragment(fragment: string): string {
  try {
    return decodeURIComponent(fragment);
  } catch {
    // Generators often leave a "%" in a definition's name unescaped.
    return fragment;
  }
}

export function stepInto(value: JsonValue | undefined, step: string): JsonValue | undefined {
  if (value === undefined || !isContainer(value)) return undefined;
  return Array.isArray(value) && step === 'length' ? undefined : getOwn(value as JsonObject, step);
}

/** What a JSON Pointer leads to, with the resource that encloses it: the way may cross an `$id`. */
export function follow(
  start: Resource,
  pointer: string,
): { schema: JsonValue; resource: Resource } | undefined {
  let resource = start;
  let schema: JsonValue | undefined = start.root;
  for (const step of pointerSteps(pointer)) {
    resource = resource.nodes.get(schema)?.resource ?? resource;
    schema = stepInto(schema, step);
    if (schema === undefined) return undefined;
  }
  return { schema, resource };
}

/** A node that leads back to itself without descending into the value, if there is one. */
export function* findLoop(nodes: SchemaNode[], effort: Effort): Work<SchemaNode | undefined> {
  const cleared = new Set<SchemaNode>();
  const onPath = new Set<SchemaNode>();
  // An explicit stack, because a chain of references can be longer than the call stack is deep.
  const path: { node?: SchemaNode; next: SchemaNode[] }[] = [{ next: nodes.toReversed() }];
  for (let top = path.at(-1); top; top = path.at(-1)) {
    if (effort.spend()) yield effort.pause();
    const node = top.next.pop();
    if (!node) {
      path.pop();
      if (top.node) cleared.add(top.node);
    } else if (node.composition && !cleared.has(node)) {
      if (onPath.has(node)) return top.node;
      onPath.add(node);
      path.push({ node, next: appliedInPlace(node) });
    }
  }
  return undefined;
}

function appliedInPlace(node: SchemaNode): SchemaNode[] {
  const { all, dynamic, unions, not, condition, dependents } = node.compose();
  return [
    ...all,
    ...unions.flatMap(({ branches }) => branches),
    ...dependents.map(([, dependent]) => dependent),
    ...[dynamic?.fallback, not, condition?.test, condition?.met, condition?.unmet],
  ].filter((applied) => applied !== undefined);
}
