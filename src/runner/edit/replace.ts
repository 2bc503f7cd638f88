import { diffArrays } from 'diff';
import { ToolError } from '../../sdk/tool-error.js';
import { type Document, plainText, splitLines } from '../workspace/document.js';
import { ambiguous, findLines, findSimilar, missing } from './match.js';

export const TOLERANCES = ['exact', 'indentation', 'fuzzy'] as const;
export type Tolerance = (typeof TOLERANCES)[number];

const FUZZY_LIKENESS = 0.85;
const DIFF_TIME_LIMIT_MS = 200;
const MORE_CONTEXT = 'Add neighbouring lines until it matches one place';

export interface Replacement {
  old_string: string;
  new_string: string;
  replace_all?: boolean;
  tolerance?: Tolerance;
}

/** Tries each way of matching in turn, as far as `tolerance` allows. `what` names the old text in errors. */
export function replace(
  document: Document,
  replacement: Replacement,
  what = 'old_string',
): { document: Document; matched: Tolerance } {
  const { replace_all = false, tolerance = 'exact' } = replacement;
  const [sought, text] = [plainText(replacement.old_string), plainText(replacement.new_string)];
  if (sought === '') throw new ToolError('validation', `${what} is empty.`);
  if (sought === text) throw new ToolError('validation', `${what} is the same as new_string.`);

  // Overlapping matches are different places too, unless all are to be replaced.
  const offsets = findText(document.text, sought, replace_all ? sought.length : 1);
  if (offsets.length > 1 && !replace_all) {
    const indexes = offsets.map((offset) => document.lineAt(offset));
    throw ambiguous(what, document, indexes, `${MORE_CONTEXT}, or set replace_all.`);
  }
  if (offsets.length > 0) {
    const splices = offsets.map((start) => ({ start, end: start + sought.length, text }));
    return { document: document.splice(splices), matched: 'exact' };
  }

  const [oldLines, newLines] = [splitLines(sought), splitLines(text)];
  const { indexes, matched } = findLoosely(document, oldLines, sought.trim() === '' ? 'exact' : tolerance);
  if (indexes.length === 0) throw missing(what, document, oldLines);
  // A guess is never applied to several places at once.
  if (indexes.length > 1 && (!replace_all || matched === 'fuzzy')) {
    throw ambiguous(what, document, indexes, `${MORE_CONTEXT}.`);
  }
  let edited = document;
  let limit = Number.POSITIVE_INFINITY;
  for (const index of indexes.toReversed()) {
    if (index + oldLines.length > limit) continue;
    const found = document.lines.slice(index, index + oldLines.length);
    edited = edited.replaceLines(index, oldLines.length, adapt(newLines, oldLines, found));
    limit = index;
  }
  return { document: edited, matched };
}

function findText(text: string, sought: string, step: number): number[] {
  const offsets: number[] = [];
  for (let at = text.indexOf(sought); at !== -1; at = text.indexOf(sought, at + step)) offsets.push(at);
  return offsets;
}

function findLoosely(
  { lines }: Document,
  wanted: string[],
  tolerance: Tolerance,
): { indexes: number[]; matched: Tolerance } {
  if (tolerance === 'exact') return { indexes: [], matched: tolerance };
  const indexes = findLines(lines, wanted, (line) => line.trim());
  if (indexes.length > 0 || tolerance === 'indentation') return { indexes, matched: 'indentation' };
  const similar = findSimilar(lines, wanted, FUZZY_LIKENESS);
  if (similar) return { indexes: similar, matched: 'fuzzy' };
  throw new ToolError('timeout', 'The file is too large for a fuzzy match.', {
    hint: 'Copy the text exactly.',
  });
}

/** A line that the edit does not change stays as the file has it, however it was misquoted. */
function adapt(newLines: string[], oldLines: string[], found: readonly string[]): string[] {
  const lines = reindent(newLines, oldLines, found);
  let [from, to] = [0, 0];
  for (const { added, removed, count } of diffArrays(oldLines, newLines, { timeout: DIFF_TIME_LIMIT_MS }) ??
    []) {
    for (let line = 0; line < count && !added && !removed; line++)
      lines[to + line] = found[from + line] ?? '';
    if (!added) from += count;
    if (!removed) to += count;
  }
  return lines;
}

/** Indents new lines as the file does, by what each indentation of the old text turned out to be there. */
function reindent(newLines: string[], oldLines: string[], found: readonly string[]): string[] {
  const known = new Map<string, string>();
  oldLines.forEach((line, index) => {
    if (line.trim() !== '' && !known.has(indentOf(line)))
      known.set(indentOf(line), indentOf(found[index] ?? ''));
  });
  const levels = [...known].sort(([a], [b]) => a.length - b.length);
  const [[base, fileBase] = ['', ''], second] = levels;
  const [step, fileStep] = second
    ? [second[0].slice(base.length), second[1].slice(fileBase.length)]
    : [base, fileBase];
  // With one level to go by, only a change between tabs and spaces shows what a step is.
  const converts = step !== '' && fileStep !== '' && (second !== undefined || step[0] !== fileStep[0]);
  const convert = (indent: string): string => (converts ? indent.replaceAll(step, fileStep) : indent);

  return newLines.map((line) => {
    if (line.trim() === '') return line;
    const indent = indentOf(line);
    const level = levels.findLast(([given]) => indent.startsWith(given));
    if (level) return level[1] + convert(indent.slice(level[0].length)) + line.trimStart();
    const outdent = convert(base.slice(indent.length)).length;
    return fileBase.slice(0, Math.max(0, fileBase.length - outdent)) + line.trimStart();
  });
}

function indentOf(line: string): string {
  return line.slice(0, line.length - line.trimStart().length);
}
