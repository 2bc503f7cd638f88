import { lstat, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Type } from '@sinclair/typebox';
import type { Workspace } from '../workspace/workspace.js';
import { builtin, folderPath, matchLimit } from './builtin.js';

/** Listed, but looked into only when asked for by name. */
const BULKY = new Set(['.git', 'node_modules', '.venv', '__pycache__']);

interface Entry {
  path: string;
  type: 'file' | 'directory' | 'symlink' | 'other';
  size?: number;
}

export const listDirectory = builtin({
  name: 'list_directory',
  category: 'read',
  description: 'Lists the files and folders in a folder, with the size of each file in bytes.',
  input: {
    path: folderPath,
    depth: Type.Integer({ minimum: 1, maximum: 10, default: 1, description: 'How many levels to list.' }),
    limit: { ...matchLimit, default: 300 },
  },
  async run({ path, depth, limit }, { workspace }) {
    const folder = await workspace.findFolder(path);
    const entries = await list(workspace, folder.absolute, limit + 1);
    // Level by level, so that a cut leaves out the deepest entries.
    let level = entries.slice();
    for (let levels = 1; levels < depth; levels++) {
      const listed = entries.length;
      for (const { path, type } of level) {
        if (type !== 'directory' || BULKY.has(path.split('/').at(-1) ?? '') || entries.length > limit)
          continue;
        entries.push(...(await list(workspace, join(workspace.root, path), limit + 1).catch(() => [])));
      }
      level = entries.slice(listed);
    }
    return {
      entries: entries.slice(0, limit).sort((a, b) => (a.path < b.path ? -1 : 1)),
      truncated: entries.length > limit,
    };
  },
});

async function list(workspace: Workspace, folder: string, most: number): Promise<Entry[]> {
  const { handle, pinned } = await workspace.pinFolder(folder);
  try {
    const names = (await readdir(pinned)).filter((name) => workspace.permits(join(folder, name)));
    return await Promise.all(
      names
        .sort()
        .slice(0, most)
        .map((name) => describe(join(pinned, name), workspace.describe(join(folder, name)))),
    );
  } finally {
    await handle.close();
  }
}

async function describe(file: string, path: string): Promise<Entry> {
  const stats = await lstat(file).catch(() => null);
  if (stats?.isFile()) return { path, type: 'file', size: stats.size };
  if (stats?.isDirectory()) return { path, type: 'directory' };
  return { path, type: stats?.isSymbolicLink() ? 'symlink' : 'other' };
}
