// How the server reads JSON of any size. Text of very many values takes long to parse and to write, so a thread
// does both. Not part of the index, which stays free of Node's own modules.
import { afterIo } from '../runtime/after-io.js';
import { type Owner, WEIGHT } from '../runtime/memory.js';
import { onThread, ThreadLimit } from '../runtime/threads.js';
import { TimeSlice } from '../runtime/time-slice.js';
import { isEscaped, JsonSyntaxError, MAX_JSON_DEPTH, parseJson } from './parse.js';
import { assemble, frozen, type Part, type Path, parsedLength, split } from './parts.js';
import { piecesOfJson } from './pieces.js';
import { canonicalJson, isWrittenAhead, rememberTexts, stringifyJson } from './stringify.js';
import { isJsonObject, JsonText, type JsonValue } from './value.js';

/** Up to this many characters outside strings, the worst text takes a few hundredths of a second. */
const QUICK_CHARACTERS = 128 * 1024;
const LONG_CHARACTERS = 1024 * 1024;
const PIECES_PER_STEP = 1024;

const parseOnThread = onThread(import.meta.url, parseIntoParts);

/** Whether parsing it would hold up the event loop. What is within strings costs next to nothing. */
export function hasManyValues(text: string | null): boolean {
  if (text === null || text.length <= QUICK_CHARACTERS) return false;
  let inString = false;
  for (let index = 0, steps = 0; index < text.length; index++) {
    if (++steps > QUICK_CHARACTERS) return true;
    if (inString) index = text.indexOf('"', index);
    if (index === -1) break;
    if (text[index] === '"') inString = !inString || isEscaped(text, index);
  }
  return false;
}

export interface ReadOptions {
  maxDepth?: number;
  /** Where a list or object is only passed on. Amid very many values, a large one is then given as `JsonText`. */
  unparsed?: readonly Path[];
}

/**
 * Parses JSON as `parseJson` does, and never holds up the event loop. Text of very many values comes frozen, and with
 * its large lists and objects written ahead, so that `stringifyJson` and `canonicalJson` are quick wherever it goes.
 * If the owner is an account, room for those values is reserved in it.
 */
export async function readJson<Shape = JsonValue>(
  text: string,
  owner: Owner,
  options?: ReadOptions,
): Promise<Shape> {
  const maxDepth = options?.maxDepth ?? MAX_JSON_DEPTH;
  if (!hasManyValues(text))
    return (
      text.length < LONG_CHARACTERS ? parseJson(text, maxDepth) : parseInOwnPass(text, maxDepth)
    ) as Shape;
  const parsed = await parseOnThread(owner, text, maxDepth, options?.unparsed ?? []).catch(
    (error: unknown) => {
      if (!(error instanceof ThreadLimit)) throw error;
      return { error: `It takes too much ${error.exceeded} to read` };
    },
  );
  if ('error' in parsed) throw new JsonSyntaxError(parsed.error);
  if (typeof owner !== 'string')
    await owner.reserve(parsedLength(parsed.parts) * (WEIGHT.values - WEIGHT.text));
  return (await assemble(parsed.parts)) as Shape;
}

/** Long strings take as long to read as to parse, and as long again to write. Other requests come in between. */
async function parseInOwnPass(text: string, maxDepth: number): Promise<JsonValue> {
  await afterIo();
  const value = parseJson(text, maxDepth);
  await afterIo();
  return value;
}

/** Reads text that Toolbooth itself wrote, whose shape is known and which may wrap a value of full depth. */
export function readStored<Shape = JsonValue>(
  text: string,
  owner: Owner,
  unparsed?: readonly Path[],
): Promise<Shape> {
  return readJson<Shape>(text, owner, { maxDepth: Number.POSITIVE_INFINITY, unparsed });
}

/** `readStored` for a value that is gone through with many others in one step. It is written ahead whatever its size. */
export async function readForReuse(text: string, owner: Owner): Promise<JsonValue> {
  const value = await readStored(text, owner);
  if (typeof value === 'object' && value !== null && !isWrittenAhead(value))
    rememberTexts(frozen(value) as object, stringifyJson(value), canonicalJson(value));
  return value;
}

/** What a thread does for `readJson`. */
export function parseIntoParts(
  text: string,
  maxDepth: number,
  unparsed: readonly Path[],
): { parts: Part[] } | { error: string } {
  try {
    return { parts: split(parseJson(text, maxDepth), unparsed) };
  } catch (error) {
    if (error instanceof JsonSyntaxError) return { error: error.message };
    throw error;
  }
}

/** For a value that was built here and may be large: an equal one, as `readJson` would give it. */
export async function writtenAhead<Value extends object>(value: Value, owner: Owner): Promise<Value> {
  if (isWrittenAhead(value)) return value;
  const { text, pieces } = await writeInSlices(value);
  if (!hasManyValues(text)) return value;
  if (pieces > PIECES_PER_STEP) return readStored<Value>(text, owner);
  // All that is large in it has been written ahead already, and is shared rather than read again.
  return withTexts(value);
}

/** For a value that passes through a library, which would go through all of it on the event loop. */
export async function asTextIfLarge<Value extends object>(value: Value): Promise<Value | JsonText> {
  const { text } = await writeInSlices(value);
  return hasManyValues(text) ? new JsonText(text) : value;
}

/** Freezes a value of few members, and notes the text of each list or object in it that holds a large one. */
function withTexts<Value>(value: Value): Value {
  if (!Array.isArray(value) && !isJsonObject(value)) return value;
  if (isWrittenAhead(value)) return value;
  const members: unknown[] = Object.values(value).map(withTexts);
  if (members.some((member) => isWrittenAhead(member as object)))
    rememberTexts(value, stringifyJson(value), canonicalJson(value));
  return Object.freeze(value) as Value;
}

async function writeInSlices(value: object): Promise<{ text: string; pieces: number }> {
  const slice = new TimeSlice();
  const latest: string[] = [];
  let [text, pieces] = ['', 0];
  for (const piece of piecesOfJson(value)) {
    pieces++;
    if (latest.push(piece) < PIECES_PER_STEP) continue;
    text += latest.splice(0).join('');
    if (slice.isOver) await slice.next();
  }
  return { text: text + latest.join(''), pieces };
}
