// A value crosses from a thread in one uninterrupted step. In parts, it can be put together in time slices.
import { TimeSlice } from '../runtime/time-slice.js';
import { parseStored } from './parse.js';
import { canonicalJson, rememberTexts, stringifyJson } from './stringify.js';
import {
  getOwn,
  isJsonObject,
  type JsonObject,
  JsonText,
  type JsonValue,
  rememberKeys,
  setOwn,
} from './value.js';

/** The keys that lead to a member, through objects alone. */
export type Path = readonly string[];

/** Text, with the indexes of earlier parts where theirs belongs. */
type Pieces = (string | number)[];

/** A large list or object. */
export interface Part {
  kind: 'list' | 'object' | 'unparsed';
  /** Runs of small members, written out with commas between them, and large members. */
  members: (string | { key: string; part: number })[];
  canonical: Pieces;
}

type Container = JsonValue[] | JsonObject;

/** Roughly in characters: from this size a container is a part, and at this size a run ends. */
const PART_SIZE = 4096;
const RUN_SIZE = 16 * 1024;

/** Each part comes after those within it. The last is a list that holds only the value. */
export function split(root: JsonValue, unparsed: readonly Path[]): Part[] {
  const kept = new Set(unparsed.map((path) => path.reduce(memberOf, root)));
  const parts: Part[] = [];
  const indexes = new Map<unknown, number>();

  function visit(value: JsonValue): number {
    if (!Array.isArray(value) && !isJsonObject(value)) return String(value).length + 1;
    const text = kept.has(value) ? stringifyJson(value) : undefined;
    const sizes = text === undefined ? sizesIn(value) : [text.length];
    const size = sizes.reduce((sum, one) => sum + one, 2);
    if (size < PART_SIZE) return size;
    indexes.set(value, parts.length);
    if (text !== undefined)
      parts.push({ kind: 'unparsed', members: [text], canonical: [canonicalJson(value)] });
    else parts.push(Array.isArray(value) ? listPart(value, sizes, indexes) : objectPart(value, indexes));
    return size;
  }

  function sizesIn(container: Container): number[] {
    if (Array.isArray(container)) return container.map(visit);
    return Object.keys(container).map((key) => key.length + 3 + visit(container[key] as JsonValue));
  }

  const whole = listPart([root], [visit(root)], indexes);
  return [...parts, whole];
}

function memberOf(value: JsonValue, key: string): JsonValue {
  return (isJsonObject(value) && getOwn(value, key)) || null;
}

/** Writing a run of items at once is several times faster than writing each. */
function listPart(list: JsonValue[], sizes: number[], indexes: Map<unknown, number>): Part {
  const part: Part = { kind: 'list', members: [], canonical: ['['] };
  for (let start = 0, end = 1; start < list.length; start = end++) {
    const comma = start === 0 ? '' : ',';
    const inner = indexes.get(list[start]);
    if (inner !== undefined) {
      part.members.push({ key: '', part: inner });
      part.canonical.push(comma, inner);
      continue;
    }
    for (let size = sizes[start] ?? 0; size < RUN_SIZE && (sizes[end] ?? PART_SIZE) < PART_SIZE; end++)
      size += sizes[end] ?? 0;
    const run = list.slice(start, end);
    const text = stringifyJson(run).slice(1, -1);
    part.members.push(text);
    part.canonical.push(comma + (text.includes(':') ? canonicalJson(run).slice(1, -1) : text));
  }
  part.canonical.push(']');
  return part;
}

function objectPart(object: JsonObject, indexes: Map<unknown, number>): Part {
  const keys = Object.keys(object);
  const members: Part['members'] = [];
  for (const key of keys) {
    const part = indexes.get(object[key]);
    const run = members.at(-1);
    const text = part === undefined ? `${JSON.stringify(key)}:${stringifyJson(object[key])}` : '';
    if (part !== undefined) members.push({ key, part });
    else if (typeof run !== 'string' || run.length > RUN_SIZE) members.push(text);
    else members[members.length - 1] = `${run},${text}`;
  }

  const canonical: Pieces = [];
  let text = '{';
  for (const [position, key] of keys.sort().entries()) {
    const part = indexes.get(object[key]);
    text += `${position === 0 ? '' : ','}${JSON.stringify(key)}:`;
    if (part === undefined) {
      text += canonicalJson(object[key]);
    } else {
      canonical.push(text, part);
      text = '';
    }
  }
  return { kind: 'object', members, canonical: [...canonical, `${text}}`] };
}

/** How many characters `assemble` will parse into values. */
export function parsedLength(parts: Part[]): number {
  const members = parts.flatMap((part) => (part.kind === 'unparsed' ? [] : part.members));
  return members.reduce((sum, member) => sum + (typeof member === 'string' ? member.length : 0), 0);
}

interface Assembled {
  value: object;
  compact: string;
  canonical: string;
}

export async function assemble(parts: Part[]): Promise<JsonValue> {
  const slice = new TimeSlice();
  const done: Assembled[] = [];
  for (const part of parts) {
    const { value, compact } = await assembleMembers(part, done, slice);
    // Concatenation shares the text of the parts within, where `join` would copy it at every level.
    let canonical = '';
    for (const piece of part.canonical)
      canonical += typeof piece === 'string' ? piece : done[piece]?.canonical;
    rememberTexts(value, compact, canonical);
    done.push({ value, compact, canonical });
  }
  const [root] = (done.at(-1) as Assembled).value as [JsonValue];
  return root;
}

async function assembleMembers(
  { kind, members }: Part,
  done: Assembled[],
  slice: TimeSlice,
): Promise<Omit<Assembled, 'canonical'>> {
  if (kind === 'unparsed') return { value: new JsonText(String(members[0])), compact: String(members[0]) };
  const value: Container = kind === 'list' ? [] : {};
  const [open, close] = kind === 'list' ? '[]' : '{}';
  const keys: string[] = [];
  const add = (key: string, item: JsonValue): void => {
    keys.push(key);
    setOwn(value as JsonObject, key, item);
  };
  let text = '';
  for (const member of members) {
    if (slice.isOver) await slice.next();
    if (text) text += ',';
    if (typeof member === 'string') {
      const run = parseStored<Container>(open + member + close);
      if (Array.isArray(value)) for (const item of run as JsonValue[]) value.push(frozen(item));
      else for (const [key, item] of Object.entries(run)) add(key, frozen(item));
      text += member;
    } else {
      const inner = done[member.part] as Assembled;
      if (Array.isArray(value)) value.push(inner.value as JsonValue);
      else add(member.key, inner.value as JsonValue);
      text += (Array.isArray(value) ? '' : `${JSON.stringify(member.key)}:`) + inner.compact;
    }
  }
  if (kind === 'object') rememberKeys(value, keys);
  return { value: Object.freeze(value), compact: open + text + close };
}

/** A change to a value would leave the text that was written ahead for it untrue. */
export function frozen(value: JsonValue): JsonValue {
  if (typeof value !== 'object' || value === null) return value;
  for (const member of Array.isArray(value) ? value : Object.values(value)) frozen(member);
  return Object.freeze(value) as JsonValue;
}
