// Unified diffs as `git diff` and `diff -u` write them, and as models do: with line counts that may be wrong.
import { ToolError } from '../../sdk/tool-error.js';
import { plainText, splitLines } from '../workspace/document.js';
import { type FilePatch, type Hunk, malformed, parseHunkLine } from './file-patch.js';

const NO_FILE = '/dev/null';
const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/;
const ESCAPES: Record<string, string> = { t: '\t', n: '\n', r: '\r' };

interface Section {
  from?: string;
  to?: string;
  mode?: number;
  renamed?: boolean;
  hunks: Hunk[];
}

/**
 * `path` names the file of hunks that come with no header. A reviewer reads the text as it is, so headers that
 * disagree on a file's name, or that would be skipped, are refused.
 */
export function parseUnifiedDiff(text: string, path?: string): FilePatch[] {
  const lines = splitLines(plainText(text));
  const sections: Section[] = [];
  const begin = (section: Omit<Section, 'hunks'>): Section => {
    const begun = { ...section, hunks: [] };
    sections.push(begun);
    return begun;
  };
  /** The section whose `diff --git` line has been read, but no hunk yet. */
  let announced: Section | undefined;

  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? '';
    if (line.startsWith('diff --git ')) {
      announced = begin(gitNames(line.slice('diff --git '.length)));
    } else if (startsFile(lines, index)) {
      const names = stripPrefixes(nameOn(line), nameOn(lines[++index] ?? ''));
      if (announced && !agree(announced, names))
        throw malformed(index, 'disagrees with the `diff --git` header above it on the file.');
      Object.assign(announced ?? begin({}), names);
      announced = undefined;
    } else if (line.startsWith('@@')) {
      const { hunk, end } = parseHunk(lines, index);
      (sections.at(-1) ?? begin({ from: path, to: path })).hunks.push(hunk);
      announced = undefined;
      index = end - 1;
    } else if (/^(GIT binary patch|Binary files |copy from )/.test(line)) {
      throw malformed(index, 'copies a file or changes a binary one, which this tool cannot do.');
    } else if (line.startsWith('--- ') && lines[index + 1]?.startsWith('+++ ')) {
      throw malformed(index, 'starts a file header that no `@@` line follows.');
    } else if (announced) {
      readGitHeader(announced, line, index);
    } else if (sections.length > 0 && /^[+-]/.test(line) && line !== '-- ') {
      throw malformed(index, 'changes a line outside any hunk.', 'Start each line of context with a space.');
    }
  }
  if (sections.length === 0) {
    throw new ToolError('validation', 'The patch changes nothing: it has no file header and no hunk.', {
      hint: 'Send a unified diff: `--- a/FILE`, `+++ b/FILE`, then `@@` hunks.',
    });
  }
  return sections.map(toFilePatch);
}

function startsFile(lines: string[], index: number): boolean {
  return ['--- ', '+++ ', '@@'].every((start, offset) => lines[index + offset]?.startsWith(start));
}

/** A model may leave out `new file mode` or `deleted file mode`. */
function agree(announced: Section, names: { from: string; to: string }): boolean {
  return (['from', 'to'] as const).every(
    (side) => names[side] === announced[side] || (names[side] === NO_FILE && !announced.renamed),
  );
}

function parseHunk(lines: string[], start: number): { hunk: Hunk; end: number } {
  const [, first, oldCount = '1', newCount = '1'] = HUNK_HEADER.exec(lines[start] ?? '') ?? [];
  const hunk: Hunk = { lines: [] };
  let [oldLeft, newLeft] = first === undefined ? [0, 0] : [Number(oldCount), Number(newCount)];
  let end = start + 1;
  for (; end < lines.length; end++) {
    const text = lines[end] ?? '';
    if (text.startsWith('\\')) {
      hunk.finalNewline = hunk.lines.at(-1)?.sign === '-';
      hunk.atEnd = true;
      continue;
    }
    const line = parseHunkLine(text);
    // `-- ` after a complete hunk starts the signature of `git format-patch`.
    if (!line || (text === '-- ' && first !== undefined && oldLeft === 0 && newLeft === 0)) break;
    // A hunk's last two lines may themselves look like a file's header.
    if (startsFile(lines, end) && !(oldLeft === 1 && newLeft === 1)) break;
    if (line.sign !== '+') oldLeft--;
    if (line.sign !== '-') newLeft--;
    hunk.lines.push(line);
  }
  for (let last = end - 1; lines[last] === '' && oldLeft < 0; last--, oldLeft++) hunk.lines.pop();
  if (hunk.lines.every(({ sign }) => sign === ' '))
    throw malformed(start, 'starts a hunk that changes nothing.');
  const onlyAdds = hunk.lines.every(({ sign }) => sign === '+');
  if (first !== undefined) hunk.index = onlyAdds ? Number(first) : Number(first) - 1;
  // A diff of a file with a BOM shows the mark as a part of the first line.
  for (const line of hunk.lines) line.text = line.text.replace(/^\uFEFF/, '');
  return { hunk, end };
}

function readGitHeader(section: Section, line: string, index: number): void {
  const [, key, value = ''] =
    /^(new file mode|deleted file mode|new mode|rename from|rename to) (.+)$/.exec(line) ?? [];
  if (key === 'new file mode') section.from = NO_FILE;
  if (key === 'deleted file mode') section.to = NO_FILE;
  if (key === 'rename from') Object.assign(section, { from: unquote(value), renamed: true });
  if (key === 'rename to') section.to = unquote(value);
  if (key === 'new file mode' || key === 'new mode') {
    if (!/^100(644|755)$/.test(value)) throw malformed(index, 'makes something other than a regular file.');
    section.mode = Number.parseInt(value.slice(3), 8);
  }
}

/** Names may hold spaces. Unless one `b/` shows where the second starts, they are taken to be equally long. */
function gitNames(names: string): { from: string; to: string } {
  const [second, ...others] = names.matchAll(/ "?b\//g);
  const middle = second && others.length === 0 ? second.index : Math.floor(names.length / 2);
  return stripPrefixes(unquote(names.slice(0, middle)), unquote(names.slice(middle + 1)));
}

function nameOn(header: string): string {
  return unquote((header.slice(4).split('\t')[0] ?? '').trimEnd());
}

function stripPrefixes(from: string, to: string): { from: string; to: string } {
  const prefixed = (from === NO_FILE || from.startsWith('a/')) && (to === NO_FILE || to.startsWith('b/'));
  return prefixed ? { from: from.replace(/^a\//, ''), to: to.replace(/^b\//, '') } : { from, to };
}

/** Git quotes unusual names, and writes their bytes in octal. */
function unquote(name: string): string {
  if (!/^".*"$/.test(name)) return name;
  const bytes = Buffer.from(name.slice(1, -1))
    .toString('latin1')
    .replace(/\\([0-7]{3}|.)/g, (_match, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  return Buffer.from(bytes, 'latin1').toString();
}

function toFilePatch({ from, to, mode, renamed, hunks }: Section): FilePatch {
  if (from === undefined || to === undefined) {
    throw new ToolError('validation', 'The patch does not say which file it is for.', {
      hint: 'Start it with `--- a/FILE` and `+++ b/FILE`, or give `path`.',
    });
  }
  if (from === NO_FILE) return { action: 'add', path: to, mode, hunks };
  if (to === NO_FILE) return { action: 'delete', path: from, hunks };
  // Two names with no rename, as in `diff -u x.orig x`, mean the second.
  return renamed
    ? { action: 'update', path: from, moveTo: to, mode, hunks }
    : { action: 'update', path: to, mode, hunks };
}
