import { Type } from '@sinclair/typebox';
import { listFiles } from '../search/ripgrep.js';
import { builtin, folderPath, includeIgnored, matchLimit } from './builtin.js';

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
    const files = all.filter((file) => matches(file.slice(start)));
    return { files: files.slice(0, limit), total: files.length, truncated: files.length > limit };
  },
});
