// What both patch dialects are parsed into, and how that is applied.
import { ToolError } from '../../sdk/tool-error.js';
import { Document } from '../workspace/document.js';
import type { Draft } from './draft.js';
import { ambiguous, findLines, missing } from './match.js';

export interface HunkLine {
  sign: ' ' | '-' | '+';
  text: string;
}

export interface Hunk {
  lines: HunkLine[];
  /** The index of the line at which the hunk says it starts, before any hunk is applied. */
  index?: number;
  /** Lines that come before the hunk, outermost first, such as the head of its class and of its function. */
  anchors?: string[];
  atEnd?: boolean;
  /** Whether the file is to end in a line end, where the hunk says. */
  finalNewline?: boolean;
}

export interface FilePatch {
  action: 'add' | 'update' | 'delete';
  path: string;
  moveTo?: string;
  mode?: number;
  /** A deletion that need not list the lines which it removes. */
  outright?: boolean;
  hunks: Hunk[];
}

/** A hunk's line, or null if it is none. An empty line is context whose space was trimmed on the way. */
export function parseHunkLine(line: string): HunkLine | null {
  const sign = line[0] ?? ' ';
  return sign === ' ' || sign === '-' || sign === '+' ? { sign, text: line.slice(1) } : null;
}

export function malformed(index: number, problem: string, hint?: string): ToolError {
  return new ToolError('validation', `Line ${index + 1} of the patch ${problem}`, { hint });
}

export async function applyPatches(
  draft: Draft,
  patches: FilePatch[],
  hashes: { path: string; hash: string }[] = [],
): Promise<void> {
  for (const { path, hash } of hashes) await (await draft.open(path)).mustHaveHash(hash);
  for (const patch of patches) await applyPatch(draft, patch);
}

async function applyPatch(draft: Draft, patch: FilePatch): Promise<void> {
  const { action, path, moveTo, mode, outright, hunks } = patch;
  const file = await draft.open(path, { keepLink: action === 'delete' || moveTo !== undefined });
  if (action === 'add') {
    file.mustBeNew('Update the file instead of adding it.');
    file.next = Document.of('');
  }
  if (hunks.length > 0) file.next = applyHunks(await file.document(), hunks, path);
  if (action === 'delete') {
    if (!outright && (await file.document()).text !== '') {
      throw new ToolError(
        'validation',
        `${path} holds lines that the patch does not remove, so it is not deleted.`,
      );
    }
    return file.remove();
  }
  const target = moveTo === undefined ? file : await draft.open(moveTo);
  const content = file.next ?? (await file.bytes());
  if (target !== file) {
    target.mustBeNew('Delete it first, or choose another name.');
    file.remove();
  }
  target.next = content;
  target.mode = mode ?? file.mode;
}

function applyHunks(original: Document, hunks: Hunk[], path: string): Document {
  const placed: { hunk: Hunk; index: number }[] = [];
  let [from, drift] = [0, 0];
  for (const [number, hunk] of hunks.entries()) {
    const expected = hunk.index === undefined ? undefined : hunk.index + drift;
    const index = place(original, hunk, { from, expected, what: `Hunk ${number + 1} for ${path}` });
    placed.push({ hunk, index });
    from = index + oldLines(hunk).length;
    drift = index - (hunk.index ?? index);
  }
  // From the bottom up, so that the indexes above stay true.
  let document = original.withFinalNewline(true);
  for (const { hunk, index } of placed.toReversed()) {
    for (const change of changesOf(hunk, index).toReversed()) {
      document = document.replaceLines(change.index, change.count, change.added);
    }
  }
  return document.withFinalNewline(hunks.at(-1)?.finalNewline ?? original.endsInNewline);
}

function oldLines({ lines }: Hunk): string[] {
  return lines.filter(({ sign }) => sign !== '+').map(({ text }) => text);
}

/** The runs of removed and added lines. Context is left as the file has it. */
function changesOf({ lines }: Hunk, start: number): { index: number; count: number; added: string[] }[] {
  const changes = [{ index: start, count: 0, added: [] as string[] }];
  for (const { sign, text } of lines) {
    const last = changes[changes.length - 1] as (typeof changes)[number];
    if (sign === ' ') changes.push({ index: last.index + last.count + 1, count: 0, added: [] });
    else if (sign === '-') last.count++;
    else last.added.push(text);
  }
  return changes.filter(({ count, added }) => count > 0 || added.length > 0);
}

function place(
  document: Document,
  hunk: Hunk,
  { from, expected, what }: { from: number; expected: number | undefined; what: string },
): number {
  const { lines } = document;
  const { anchors = [], atEnd = false } = hunk;
  const start = anchors.reduce((after, anchor) => findAnchor(document, anchor, after, what), from);
  const wanted = oldLines(hunk);
  if (wanted.length === 0) {
    const index = expected ?? (anchors.length > 0 && !atEnd ? start + 1 : lines.length);
    if (index >= from && index <= lines.length) return index;
    throw new ToolError(
      'validation',
      `${what} adds lines after line ${index}, out of order or past the file's end.`,
    );
  }
  const fits = (index: number): boolean =>
    index >= start && (!atEnd || index + wanted.length === lines.length);
  let found = findLines(lines, wanted).filter(fits);
  if (found.length === 0) found = findLines(lines, wanted, (line) => line.trimEnd()).filter(fits);
  const [first] = found;
  if (first === undefined) throw missing(what, document, wanted);
  if (expected !== undefined && found.includes(expected)) return expected;
  if (found.length === 1 || anchors.length > 0) return first;
  throw ambiguous(what, document, found, 'Give the hunk more lines of context.');
}

function findAnchor(document: Document, anchor: string, from: number, what: string): number {
  const where = (matches: (line: string) => boolean): number[] =>
    document.lines.flatMap((line, index) => (index >= from && matches(line.trim()) ? [index] : []));
  let found = where((line) => line === anchor);
  if (found.length === 0) found = where((line) => line.startsWith(anchor));
  const [first] = found;
  const named = `${what}: the line after @@`;
  if (first === undefined) throw missing(named, document, [anchor]);
  // Inside an outer anchor, or after an earlier hunk, the next one is meant.
  if (found.length > 1 && from === 0) {
    throw ambiguous(
      named,
      document,
      found,
      'Put another @@ line before it, for the enclosing class or block.',
    );
  }
  return first;
}
