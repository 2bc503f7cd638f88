import type { Repair } from '../contract/calls.js';
import {
  ignoreSyntaxError,
  isJsonObject,
  type JsonValue,
  MAX_JSON_DEPTH,
  pointerTo,
  stringifyJson,
} from '../json/index.js';
import { readJson } from '../json/read.js';
import { canBe, conditionalParts, memberNodes, partsOf, plausibleBranches, wrongTag } from './applicable.js';
import type { Evaluation } from './evaluation.js';
import type { SchemaNode, Union } from './node.js';
import { isInteger, isNumber, type JsonNumber } from './numbers.js';
import {
  type Container,
  equalityKey,
  isContainer,
  membersOf,
  type TypeName,
  typeOf,
  withChanges,
} from './values.js';
import { nameType } from './wording.js';
import { type Work, waitFor } from './work.js';

export interface Repaired {
  value: JsonValue;
  repairs: Repair[];
}

interface Place {
  pointer: string;
  depth: number;
}

/** Mends the slips that models make, only where the value is invalid and the schema leaves one reading. */
export function repair(run: Evaluation, value: JsonValue): Work<Repaired> {
  return repairValue(run, [run.schema.root], value, { pointer: '', depth: 0 });
}

function* repairValue(run: Evaluation, nodes: SchemaNode[], value: JsonValue, place: Place): Work<Repaired> {
  if (yield* run.fitsAll(nodes, value)) return { value, repairs: [] };
  if (typeof value === 'string') return yield* repairText(run, nodes, value, place);
  if (isInteger(value)) return repairInteger(run, nodes, value, place);
  return isContainer(value) ? yield* repairContainer(run, nodes, [], value, place) : { value, repairs: [] };
}

/** A fraction is left alone: by now `1.10` has become `1.1`, which as text is another version or price. */
function repairInteger(
  run: Evaluation,
  nodes: SchemaNode[],
  value: JsonNumber,
  { pointer }: Place,
): Repaired {
  const allows = (type: TypeName): boolean => nodes.every((node) => canBe(node, type, run.effort));
  const digits = stringifyJson(value);
  if (allows(typeOf(value)) || !allows('string') || !/^-?\d+$/.test(digits)) return { value, repairs: [] };
  run.effort.spend(20);
  return { value: digits, repairs: [{ pointer, kind: 'quoted_number', detail: 'Read a number as text.' }] };
}

function* repairText(run: Evaluation, nodes: SchemaNode[], text: string, place: Place): Work<Repaired> {
  const unchanged = { value: text, repairs: [] };
  if (run.effort.spend(20 + text.length / 8)) yield run.effort.pause();
  const maxDepth = MAX_JSON_DEPTH - place.depth;
  const decoded = /^(?:true|false)$/i.test(text)
    ? text.toLowerCase() === 'true'
    : yield* waitFor(readJson(text, run.effort.owner, { maxDepth }).catch(ignoreSyntaxError));
  if (decoded === undefined || typeof decoded === 'string') return unchanged;
  const type = typeOf(decoded);
  if (!nodes.every((node) => canBe(node, type, run.effort))) return unchanged;
  const inner = yield* repairValue(run, nodes, decoded, place);
  // Where text is allowed too, a reading that is also invalid is no likelier than the text.
  const textAllowed = nodes.every((node) => canBe(node, 'string', run.effort));
  if ((textAllowed || decoded === null) && !(yield* run.fitsAll(nodes, inner.value))) return unchanged;
  const scalarKind = isNumber(decoded) ? 'parsed_number' : 'parsed_boolean';
  const made: Repair = {
    pointer: place.pointer,
    kind: decoded === null || isContainer(decoded) ? 'decoded_json' : scalarKind,
    detail: `Read text as ${nameType(type)}.`,
  };
  return { value: inner.value, repairs: [made, ...inner.repairs] };
}

/** `enclosing` are the parts that chose `nodes` as a branch: what they require is required here too. */
function* repairContainer(
  run: Evaluation,
  nodes: SchemaNode[],
  enclosing: SchemaNode[],
  container: Container,
  place: Place,
): Work<Repaired> {
  run.descend();
  const parts = partsOf(nodes, run.effort);
  const inForce = enclosing.concat(parts);
  let { value, repairs } = yield* repairMembers(run, parts, inForce, container, place);
  const adopt = (further: Repaired | undefined): void => {
    value = further?.value ?? value;
    repairs = further?.repairs.length ? repairs.concat(further.repairs) : repairs;
  };
  for (const part of parts) {
    for (const union of part.composition?.unions ?? []) {
      adopt(yield* repairUnion(run, union, inForce, value as Container, place));
    }
    const conditional = yield* conditionalParts(run, part, value);
    if (yield* run.fitsAll(conditional, value)) continue;
    adopt(yield* repairContainer(run, conditional, inForce, value as Container, place));
  }
  run.ascend();
  return { value, repairs };
}

function* repairMembers(
  run: Evaluation,
  parts: SchemaNode[],
  inForce: SchemaNode[],
  container: Container,
  place: Place,
): Work<Repaired> {
  const repairs: Repair[] = [];
  const changes = new Map<string | number, JsonValue | undefined>();
  const required = new Set<string>();
  for (const { object } of inForce) {
    if (run.effort.spend(1 + (object?.required.length ?? 0))) yield run.effort.pause();
    for (const name of object?.required ?? []) required.add(name);
  }
  for (const [key, member] of membersOf(container)) {
    const nodes = yield* memberNodes(run, parts, key);
    if (yield* run.fitsAll(nodes, member)) continue;
    const pointer = pointerTo(place.pointer, key);
    if (member === null && isJsonObject(container) && !required.has(String(key))) {
      changes.set(key, undefined);
      repairs.push({
        pointer,
        kind: 'dropped_null',
        detail: 'Left out: it is optional, and cannot be null.',
      });
      run.effort.spend(20);
    } else {
      const mended = yield* repairValue(run, nodes, member, { pointer, depth: place.depth + 1 });
      if (mended.repairs.length > 0) changes.set(key, mended.value);
      for (const made of mended.repairs) repairs.push(made);
    }
    // Each repair is stored with its pointer, which a long key makes long.
    run.effort.spend(pointer.length);
  }
  return { value: withChanges(container, changes), repairs };
}

function* repairUnion(
  run: Evaluation,
  { branches }: Union,
  inForce: SchemaNode[],
  container: Container,
  place: Place,
): Work<Repaired | undefined> {
  for (const branch of branches) if (yield* run.check(branch, container)) return undefined;
  const plausible = yield* plausibleBranches(run, branches, container);
  const readings = new Map<string, Repaired>();
  let meant: Repaired | undefined;
  for (const branch of branches) {
    if (!canBe(branch, typeOf(container), run.effort) || (yield* hasWrongWord(run, branch, container)))
      continue;
    const reading = yield* repairContainer(run, [branch], inForce, container, place);
    if (plausible.length === 1 && plausible[0] === branch) meant = reading;
    if (yield* run.check(branch, reading.value))
      readings.set(yield* equalityKey(reading.value, run.effort), reading);
    if (readings.size > 1) return undefined;
  }
  // With no valid reading, mending the one branch that was meant leaves only the errors that matter.
  return [...readings.values()][0] ?? meant;
}

/** A tag that is the wrong word rules a branch out whatever is repaired, which spares trying it. */
function* hasWrongWord(run: Evaluation, branch: SchemaNode, container: Container): Work<boolean> {
  const tag = yield* wrongTag(run, branch, container);
  return tag !== undefined && typeof tag.allowed[0] === 'string' && tag.sent !== null;
}
