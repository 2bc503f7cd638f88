import { runInNewContext } from 'node:vm';
import { Type } from '@sinclair/typebox';
import { ToolError } from '../../sdk/tool-error.js';
import { listFiles } from '../search/ripgrep.js';
import { codeOf } from '../workspace/file-errors.js';
import { builtin, folderPath, includeIgnored, matchLimit } from './builtin.js';

const MATCHING_TIME_LIMIT_MS = 1000;

export const glob = builtin({
  name: 'glob',
  category: 'read',
  description:
    'Finds files whose paths match a pattern, such as `src/**/*.{ts,tsx}`. `*` stays within one folder; `**` crosses folders.',
  input: {
    pattern: Type.String({ minLength: 1, maxLength: 500, description: 'Matched against paths from `path`.' }),
    path: folderPath,
    include_ignored: includeIgnored,
    limit: { ...matchLimit, default: 300 },
  },
  async run({ pattern, path, include_ignored, limit }, { workspace }, { signal }) {
    const { default: picomatch } = await import('picomatch');
    const matches = picomatch(pattern, { dot: true, posix: true });
    const within = await workspace.findFolder(path);
    const start = within.path === '.' ? 0 : within.path.length + 1;
    const all = await listFiles({ workspace, within, signal, includeIgnored: include_ignored });
    const files = inTime(() => all.filter((file) => matches(file.slice(start))));
    return { files: files.slice(0, limit), total: files.length, truncated: files.length > limit };
  },
});

/** A glob becomes a regular expression, and one that backtracks would stop the heartbeats of every running call. */
function inTime(match: () => string[]): string[] {
  try {
    return runInNewContext('match()', { match }, { timeout: MATCHING_TIME_LIMIT_MS });
  } catch (error) {
    if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new ToolError('timeout', 'The pattern takes too long to match.', { hint: 'Use fewer wildcards.' });
  }
}
