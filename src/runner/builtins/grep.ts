import { Type } from '@sinclair/typebox';
import { shorten } from '../edit/match.js';
import { listFiles, ripgrep, type Search } from '../search/ripgrep.js';
import { oneOf } from '../shapes.js';
import { notAFile } from '../workspace/workspace.js';
import { builtin, includeIgnored, matchLimit, searchPath } from './builtin.js';

const LONGEST_LINE = 500;

interface Line {
  path: string;
  line: number;
  text: string;
  /** A line that is only near a match. */
  context?: true;
}

export const grep = builtin({
  name: 'grep',
  category: 'search',
  description:
    'Searches the text of files for a regular expression, with ripgrep. It skips binary files and what .gitignore lists.',
  input: {
    pattern: Type.String({
      minLength: 1,
      maxLength: 10_000,
      description: 'It cannot look around or refer back.',
    }),
    path: searchPath,
    glob: Type.Optional(
      Type.String({
        maxLength: 500,
        description: 'Only these files, such as `*.{ts,tsx}`. `!` first excludes.',
      }),
    ),
    literal: Type.Boolean({ default: false, description: 'Take the pattern as plain text.' }),
    ignore_case: Type.Boolean({ default: false }),
    multiline: Type.Boolean({ default: false, description: 'Let a match span lines.' }),
    context: Type.Integer({
      minimum: 0,
      maximum: 20,
      default: 0,
      description: 'Lines to give around each match.',
    }),
    output: oneOf(['lines', 'files', 'counts'], { default: 'lines' }),
    include_ignored: includeIgnored,
    limit: matchLimit,
  },
  async run(args, { workspace }, { signal }) {
    const { limit } = args;
    const within = await workspace.find(args.path);
    if (!within.stats.isFile() && !within.stats.isDirectory()) throw notAFile(within.path, within.stats);
    const search = { workspace, within, signal, includeIgnored: args.include_ignored };
    const flags = [
      ...['--with-filename', '--crlf', `--regexp=${args.pattern}`],
      ...(args.glob ? [`--glob=${args.glob}`] : []),
      ...(args.literal ? ['--fixed-strings'] : []),
      ...(args.ignore_case ? ['--ignore-case'] : []),
      ...(args.multiline ? ['--multiline'] : []),
    ];
    if (args.output === 'lines') return findLines(search, [...flags, `--context=${args.context}`], limit);
    if (args.output === 'files') {
      const files = await listFiles(search, [...flags, '--files-with-matches']);
      return { files: files.slice(0, limit), total: files.length, truncated: files.length > limit };
    }
    const counts: { path: string; count: number }[] = [];
    await ripgrep(
      search,
      [...flags, '--count'],
      (path, count) => counts.push({ path, count: Number(count) }) > 0,
    );
    const total = counts.reduce((sum, { count }) => sum + count, 0);
    return { counts: counts.sort(byPath).slice(0, limit), total, truncated: counts.length > limit };
  },
});

async function findLines(
  search: Search,
  flags: string[],
  limit: number,
): Promise<{ matches: Line[]; truncated: boolean }> {
  const matches: Line[] = [];
  let count = 0;
  const layout = [
    '--line-number',
    '--no-heading',
    '--no-context-separator',
    `--max-columns=${4 * LONGEST_LINE}`,
    '--max-columns-preview',
  ];
  await ripgrep(search, [...flags, ...layout], (path, rest) => {
    const mark = rest.search(/\D/);
    const isMatch = rest[mark] === ':';
    if (isMatch && ++count > limit) return false;
    const text = shorten(rest.slice(mark + 1).replace(/\r$/, ''), LONGEST_LINE);
    matches.push({ path, line: Number(rest.slice(0, mark)), text, ...(!isMatch && { context: true }) });
    return true;
  });
  // ripgrep's own sorting would keep it to one thread.
  return { matches: matches.sort(byPath), truncated: count > limit };
}

function byPath(a: { path: string }, b: { path: string }): number {
  return Number(a.path > b.path) - Number(a.path < b.path);
}
