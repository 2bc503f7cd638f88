// The `*** Begin Patch` envelope, in which hunks have context but no line numbers.
import { ToolError } from '../../sdk/tool-error.js';
import { plainText } from '../workspace/document.js';
import { type FilePatch, type Hunk, malformed, parseHunkLine } from './file-patch.js';

const FILE_HEADER = /^\*\*\* (Add|Update|Delete) File: (.+)$/;
const MOVE_HEADER = '*** Move to: ';
const SHAPE =
  'Each file starts with `*** Add File: PATH`, `*** Update File: PATH` or `*** Delete File: PATH`.';

export function parseEnvelope(text: string): FilePatch[] {
  const lines = plainText(text).split('\n');
  const begin = lines.findIndex((line) => line.trim() === '*** Begin Patch');
  const end = lines.findLastIndex((line) => line.trim() === '*** End Patch');
  if (begin === -1 || end < begin) {
    throw new ToolError(
      'validation',
      'The patch must start with `*** Begin Patch` and end with `*** End Patch`.',
    );
  }
  // A reviewer reads the whole text, so none of it may look like a change and then be skipped.
  const stray = lines.findIndex((line, index) => (index < begin || index > end) && FILE_HEADER.test(line));
  if (stray !== -1) throw malformed(stray, 'is outside `*** Begin Patch` and `*** End Patch`.');
  const separators = findSeparators(lines);
  const patches: FilePatch[] = [];
  for (let index = begin + 1; index < end; index++) {
    const line = lines[index] ?? '';
    const [, verb, path] = FILE_HEADER.exec(line) ?? [];
    const patch = patches.at(-1);
    if (verb && path) {
      const action = verb.toLowerCase() as FilePatch['action'];
      patches.push({ action, path: path.trim(), outright: true, hunks: [] });
    } else if (separators.has(index)) {
      // Blank lines between files and hunks are not context.
    } else if (!patch || patch.action === 'delete') {
      throw malformed(index, 'belongs to no file that is added or updated.', SHAPE);
    } else {
      readLine(patch, line, index);
    }
  }
  if (patches.length === 0) throw new ToolError('validation', 'The patch names no file.', { hint: SHAPE });
  const idle = patches.find(changesNothing);
  if (idle)
    throw new ToolError('validation', `The patch updates ${idle.path}, but adds and removes no line.`);
  return patches;
}

/** The indexes of blank lines that lead up to a header. */
function findSeparators(lines: string[]): Set<number> {
  const separators = new Set<number>();
  for (let index = lines.length - 2; index >= 0; index--) {
    const leadsUp = separators.has(index + 1) || /^(\*\*\* |@@)/.test(lines[index + 1] ?? '');
    if (lines[index] === '' && leadsUp) separators.add(index);
  }
  return separators;
}

function readLine(patch: FilePatch, line: string, index: number): void {
  const last = patch.hunks.at(-1);
  const beginHunk = (): Hunk => {
    const hunk: Hunk = { lines: [], anchors: [] };
    patch.hunks.push(hunk);
    return hunk;
  };
  if (patch.action === 'add') {
    if (line !== '' && !line.startsWith('+'))
      throw malformed(index, 'is in a new file, so it must start with `+`.');
    (last ?? beginHunk()).lines.push({ sign: '+', text: line.slice(1) });
  } else if (line.startsWith(MOVE_HEADER) && !last) {
    patch.moveTo = line.slice(MOVE_HEADER.length).trim();
  } else if (line.trim() === '*** End of File' && last) {
    last.atEnd = true;
  } else if (line.startsWith('@@')) {
    const hunk = last?.lines.length === 0 ? last : beginHunk();
    const anchor = line.replace(/^@@( -[\d,]+ \+[\d,]+ @@)?/, '').trim();
    if (anchor !== '') hunk.anchors?.push(anchor);
  } else {
    const parsed = parseHunkLine(line);
    if (!parsed) throw malformed(index, 'must start with a space, `-`, `+` or `@@`.', SHAPE);
    (last ?? beginHunk()).lines.push(parsed);
  }
}

function changesNothing({ action, moveTo, hunks }: FilePatch): boolean {
  if (action !== 'update' || moveTo !== undefined) return false;
  return hunks.every(({ lines }) => lines.every(({ sign }) => sign === ' '));
}
