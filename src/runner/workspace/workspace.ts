// The guard that every path of every built-in tool passes.
import { constants, existsSync, type Stats } from 'node:fs';
import { type FileHandle, lstat, open, readlink, realpath, stat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { ToolError } from '../../sdk/tool-error.js';
import { codeOf, explainFileError } from './file-errors.js';

/** Holds the runner's config and tools, and a local server's data. */
export const OWN_FOLDER = '.toolbooth';

const MOST_LINKS = 40;

/** A path that the guard has let through. */
export interface Location {
  /** Absolute, with every symlink followed. */
  absolute: string;
  /** From the workspace's root, with forward slashes: what a model is shown. */
  path: string;
}

export function contains(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

export class Workspace {
  /** Where the system can name an open descriptor, a symlink swapped in after the check is caught too. */
  private readonly namesDescriptors = existsSync('/proc/self/fd');
  private readonly folded: string[];

  private constructor(
    readonly root: string,
    /** Files and folders that no tool may read or write. */
    readonly offLimits: readonly string[],
  ) {
    // Many file systems ignore case, so `.TOOLBOOTH` may be the same folder.
    this.folded = offLimits.map((path) => path.toLowerCase());
  }

  static async open(folder: string, offLimits: string[] = []): Promise<Workspace> {
    const root = await realpath(folder).catch(() => null);
    if (root === null || !(await stat(root)).isDirectory()) {
      throw new Error(`The workspace ${folder} is not a folder. Pass an existing one with --workspace.`);
    }
    const own = join(root, OWN_FOLDER);
    if ((await followLinks(own)) !== own) {
      throw new Error(`${own} is a symlink, which a command could replace. Make it a real folder.`);
    }
    const others = await Promise.all(offLimits.map((path) => followLinks(resolve(root, path))));
    const covering = others.find((path) => contains(path, root));
    if (covering) throw new Error(`${covering} is protected, but it holds the whole workspace.`);
    return new Workspace(root, [...new Set([own, ...others])]);
  }

  /** Whether tools may see an absolute path that holds no symlinks. */
  permits(absolute: string): boolean {
    const folded = absolute.toLowerCase();
    return contains(this.root, absolute) && !this.folded.some((path) => contains(path, folded));
  }

  describe(absolute: string): string {
    return relative(this.root, absolute).replaceAll(sep, '/') || '.';
  }

  /** Resolves a path, which need not exist. With `keepLink`, a symlink at its end stands for itself. */
  async locate(path: string, { keepLink = false } = {}): Promise<Location> {
    if (path.includes('\0')) throw new ToolError('validation', 'A path cannot hold a NUL character.');
    const named = resolve(this.root, path);
    const absolute = await (keepLink
      ? followLinks(dirname(named)).then((folder) => join(folder, basename(named)))
      : followLinks(named)
    ).catch((error: unknown) => {
      // What went wrong outside the workspace would tell what is there.
      this.check(named, path);
      throw explainFileError(error, path);
    });
    this.check(absolute, path);
    return { absolute, path: this.describe(absolute) };
  }

  /** As `locate`, for a path that is about to change. */
  async locateWritable(path: string, options?: { keepLink?: boolean }): Promise<Location> {
    const location = await this.locate(path, options);
    if (location.path.toLowerCase().split('/').includes('.git')) {
      throw new ToolError('permission', `${path} is inside .git, whose hooks and config run as code.`, {
        hint: 'Use git commands to change the repository.',
      });
    }
    return location;
  }

  /** As `locate`, for a path that must exist. */
  async find(path: string): Promise<Location & { stats: Stats }> {
    const location = await this.locate(path);
    const stats = await stat(location.absolute).catch((error: unknown) => {
      throw explainFileError(error, path);
    });
    return { ...location, stats };
  }

  async findFolder(path: string): Promise<Location> {
    const found = await this.find(path);
    if (!found.stats.isDirectory()) throw new ToolError('validation', `${path} is a file, not a folder.`);
    return found;
  }

  /** Reads a regular file whole. */
  async read(location: Location, mostBytes: number): Promise<Buffer> {
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    const { handle } = await this.openChecked(location, constants.O_NONBLOCK);
    try {
      const stats = await handle.stat();
      if (!stats.isFile()) throw notAFile(location.path, stats);
      if (stats.size > mostBytes) {
        throw new ToolError(
          'validation',
          `${location.path} has ${stats.size} bytes, and this tool takes at most ${mostBytes}.`,
          { hint: 'Use grep or a shell command to work on a part of it.' },
        );
      }
      return await handle.readFile();
    } finally {
      await handle.close();
    }
  }

  /** Holds a folder open, and gives a path that leads to it even if it is swapped for a symlink meanwhile. */
  pinFolder(absolute: string): Promise<{ handle: FileHandle; pinned: string }> {
    return this.openChecked({ absolute, path: this.describe(absolute) }, constants.O_DIRECTORY);
  }

  private async openChecked(
    { absolute, path }: Location,
    flags: number,
  ): Promise<{ handle: FileHandle; pinned: string }> {
    const handle = await open(absolute, constants.O_RDONLY | constants.O_NOFOLLOW | flags).catch(
      (error: unknown) => {
        throw explainFileError(error, path);
      },
    );
    if (!this.namesDescriptors) return { handle, pinned: absolute };
    const pinned = `/proc/self/fd/${handle.fd}`;
    try {
      this.check(await readlink(pinned), path);
      return { handle, pinned };
    } catch (error) {
      await handle.close();
      throw error;
    }
  }

  private check(absolute: string, path: string): void {
    if (this.permits(absolute)) return;
    if (contains(this.root, absolute)) {
      throw new ToolError('permission', `${path} is protected: no tool may read or change it.`);
    }
    throw new ToolError('permission', `${path} leads out of the workspace.`, {
      recoverable: true,
      hint: "Give a path from the workspace's root, such as src/main.ts.",
    });
  }
}

export function notAFile(path: string, stats: Pick<Stats, 'isDirectory'>): ToolError {
  return new ToolError(
    'validation',
    `${path} is ${stats.isDirectory() ? 'a folder' : 'not a regular file'}.`,
  );
}

/** `realpath` for a path whose end may not exist yet. A dangling symlink is followed too: writing would. */
async function followLinks(path: string, linksLeft = MOST_LINKS): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if (!['ENOENT', 'ENOTDIR'].includes(codeOf(error)) || linksLeft === 0) throw error;
  }
  const folder = await followLinks(dirname(path), linksLeft);
  const inFolder = join(folder, basename(path));
  if (!(await lstat(inFolder).catch(() => null))?.isSymbolicLink()) return inFolder;
  const target = await readlink(inFolder);
  return followLinks(isAbsolute(target) ? resolve(target) : join(folder, target), linksLeft - 1);
}
