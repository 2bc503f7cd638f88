// What a policy's `results` say about one tool, and what that leaves of a result.
import type { Selector } from '../../contract/policy.js';
import { invalidField } from '../../contract/problem.js';
import type { Detector, ResultShape } from '../../contract/results.js';
import { asFile, type FileResult, textIn } from '../../formats/files.js';
import {
  isJsonObject,
  type JsonObject,
  type JsonValue,
  stringifyJson,
  tryParseJson,
} from '../../json/index.js';
import { choiceOf, normalizeSelector, type Vocabulary } from '../selector.js';
import type { ToolFacts, Toolsets } from '../verdict.js';
import { pathFault, select } from './paths.js';
import type { Redactor } from './redact.js';

/** All the entries that choose one tool, as one. It is plain data, so it can go to a thread. */
export interface Shape {
  keep: string[][];
  drop: string[];
  redact: Detector[];
  maxChars: number | undefined;
}

export const WITHHELD =
  '[The call ran, but its result is withheld: policy allows only some of its fields, and it is not JSON that has fields.]';

/** Checks a policy's `results`, and gives them back as they are stored. */
export function normalizeResults(
  entries: ResultShape[],
  vocabulary: Vocabulary,
  pointer: string,
): ResultShape[] {
  return entries.map((entry, index) => {
    const place = `${pointer}/${index}`;
    if (!entry.keep && !entry.drop && !entry.redact && !entry.max_chars)
      throw invalidField(place, 'It shapes nothing. Give `keep`, `drop`, `redact` or `max_chars`.');
    for (const field of ['keep', 'drop'] as const) {
      for (const [position, path] of (entry[field] ?? []).entries()) {
        const fault = pathFault(path);
        if (fault)
          throw invalidField(`${place}/${field}/${position}`, `${JSON.stringify(path)} is no path. ${fault}`);
      }
    }
    if (entry.tools === undefined) return entry;
    return {
      ...entry,
      tools: normalizeSelector(entry.tools, vocabulary, { pointer: `${place}/tools`, inRule: true }),
    };
  });
}

/** An entry that names a deleted toolset still applies, so that deleting one never shows more. */
export function shapeFor(entries: ResultShape[], tool: ToolFacts, toolsets: Toolsets): Shape | undefined {
  const chosen = entries.filter(({ tools = true }) => choiceOf(tools as Selector, tool, toolsets) !== false);
  if (chosen.length === 0) return undefined;
  const limits = chosen.flatMap(({ max_chars }) => max_chars ?? []);
  return {
    keep: chosen.flatMap(({ keep }) => (keep ? [keep] : [])),
    drop: chosen.flatMap(({ drop }) => drop ?? []),
    redact: [...new Set(chosen.flatMap(({ redact }) => redact ?? []))],
    maxChars: limits.length > 0 ? Math.min(...limits) : undefined,
  };
}

export function choosesFields({ keep, drop }: Shape): boolean {
  return keep.length > 0 || drop.length > 0;
}

/** Text that holds JSON is shaped as JSON, and stays text. */
export function shapeValue(value: JsonValue, shape: Shape, redactor: Redactor): JsonValue {
  if (typeof value === 'string') return shapeText(value, shape, redactor);
  const file = asFile(value);
  if (file) return shapeFile(file, shape, redactor);
  if (shape.keep.length > 0 && value !== null && !hasFields(value)) return WITHHELD;
  return redactor.value(select(value, shape.keep, shape.drop));
}

/** A model reads a file that is text, so that is shaped. A find in any other would be chance, and would break it. */
function shapeFile(file: FileResult, shape: Shape, redactor: Redactor): JsonValue {
  const text = textIn(file);
  if (text === undefined) return shape.keep.length > 0 ? WITHHELD : file;
  const shaped = shapeText(text, shape, redactor);
  if (shaped === WITHHELD) return WITHHELD;
  return shaped === text ? file : { ...file, base64: Buffer.from(shaped).toString('base64') };
}

/** An MCP result says the same twice, as blocks of content and as structured content. Paths start within each. */
export function shapeMcpResult(
  { content, structuredContent }: { content: JsonObject[]; structuredContent?: JsonValue },
  shape: Shape,
  redactor: Redactor,
): JsonObject {
  const structured =
    structuredContent === undefined ? undefined : shapeValue(structuredContent, shape, redactor);
  const blocks = content.map((block) => shapeBlock(block, shape, redactor));
  const shown = blocks.filter(({ text }) => text !== WITHHELD);
  if (shown.length < blocks.length) {
    // Structured content can stand in for the prose that was withheld.
    const standsIn = structured !== undefined && shown.length === 0;
    shown.push({ type: 'text', text: standsIn ? stringifyJson(structured) : WITHHELD });
  }
  return { content: shown, ...(structured !== undefined && { structuredContent: structured }) };
}

function shapeBlock(block: JsonObject, shape: Shape, redactor: Redactor): JsonObject {
  if (shape.keep.length > 0) {
    const isText = block.type === 'text' && typeof block.text === 'string';
    return { type: 'text', text: isText ? shapeText(String(block.text), shape, redactor) : WITHHELD };
  }
  // A resource within a block has the same members for its text and its bytes.
  const { text, data, blob, resource, ...rest } = block;
  return {
    ...(redactor.value(rest) as JsonObject),
    ...(text !== undefined && { text: shapeValue(text, shape, redactor) }),
    ...(data !== undefined && { data: block.type === 'text' ? redactor.value(data) : data }),
    ...(blob !== undefined && { blob }),
    ...(isJsonObject(resource) && { resource: shapeBlock(resource, shape, redactor) }),
  };
}

function shapeText(text: string, shape: Shape, redactor: Redactor): string {
  const value = jsonIn(text);
  if (value === undefined) {
    // JSON that was cut short still holds the fields that were to be dropped.
    const hides = shape.keep.length > 0 || (shape.drop.length > 0 && /^\s*(?:\[\s*)?\{\s*"/.test(text));
    return hides ? WITHHELD : redactor.text(text);
  }
  const shaped = stringifyJson(shapeValue(value, shape, redactor));
  // Text that loses nothing keeps its layout. Parsing misses all but the last of a repeated key, so it is searched too.
  return !choosesFields(shape) && shaped === stringifyJson(value) ? redactor.text(text) : shaped;
}

/** The list or object that a text spells, if it does. */
function jsonIn(text: string): JsonValue | undefined {
  return /^\s*[[{]/.test(text) ? tryParseJson(text) : undefined;
}

function hasFields(value: JsonValue): boolean {
  return Array.isArray(value) || isJsonObject(value);
}
