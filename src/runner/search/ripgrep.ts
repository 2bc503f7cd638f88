import { spawn } from 'node:child_process';
import { extname, join } from 'node:path';
import { ToolError } from '../../sdk/tool-error.js';
import { decodeUnmarked } from '../workspace/encoding.js';
import { type Location, OWN_FOLDER, type Workspace } from '../workspace/workspace.js';

const TIME_LIMIT_MS = 60_000;
const NEWLINE = 10;
const NUL = 0;

export interface Search {
  workspace: Workspace;
  /** A file or a folder. Symlinks beneath it are not followed. */
  within: Location;
  signal: AbortSignal;
  includeIgnored?: boolean;
}

/** Gets what ripgrep prints after a file's name, and returns false when it has had enough. */
type Receiver = (path: string, rest: string) => boolean;

export function extensionOf(path: string): string {
  return extname(path).slice(1).toLowerCase();
}

/** Flags that keep a search to these kinds of file. Unlike a glob, a type does not override .gitignore. */
export function onlyExtensions(extensions: string[]): string[] {
  return [
    ...extensions.map((extension) => `--type-add=chosen:*.{${extension},${extension.toUpperCase()}}`),
    '--type=chosen',
  ];
}

/** The files that ripgrep would search, or with `flags`, those that it names. Sorted. */
export async function listFiles(search: Search, flags = ['--files']): Promise<string[]> {
  const paths: string[] = [];
  await ripgrep(search, flags, (path) => paths.push(path) > 0, { namesOnly: true });
  return paths.sort();
}

/** Nothing of a protected file reaches `receive`, whatever `flags` ask for. */
export async function ripgrep(
  { workspace, within, signal, includeIgnored = false }: Search,
  flags: string[],
  receive: Receiver,
  { namesOnly = false } = {},
): Promise<void> {
  const { rgPath } = await import('@vscode/ripgrep');
  const args = [
    ...['--no-config', '--no-messages', '--no-require-git', '--hidden', '--null', '--path-separator=/'],
    ...(includeIgnored ? ['--no-ignore'] : []),
    ...flags,
    ...['--glob=!.git', `--glob=!/${OWN_FOLDER}`, '--', within.path === '-' ? './-' : within.path],
  ];
  if (args.some((arg) => arg.includes('\0')))
    throw new ToolError('validation', 'A pattern cannot hold a NUL character.');
  const child = spawn(rgPath, args, {
    cwd: workspace.root,
    signal,
    timeout: TIME_LIMIT_MS,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let complaint = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    complaint = (complaint + text).slice(0, 2000);
  });

  let pending: Buffer = Buffer.alloc(0);
  let satisfied = false;
  let last = { printed: '', path: '', permitted: false };
  child.stdout.on('data', (chunk: Buffer) => {
    pending = pending.length === 0 ? chunk : Buffer.concat([pending, chunk]);
    while (!satisfied) {
      const nameEnd = pending.indexOf(NUL);
      const end = namesOnly || nameEnd === -1 ? nameEnd : pending.indexOf(NEWLINE, nameEnd);
      if (end === -1) return;
      const printed = pending.toString('utf8', 0, nameEnd);
      if (printed !== last.printed) {
        // A notice about a binary file is a line with no NUL, so it arrives in front of the next name.
        const path = printed.replace(/^.*binary file.*\n/gm, '').replace(/^\.\//, '');
        last = { printed, path, permitted: workspace.permits(join(workspace.root, path)) };
      }
      satisfied = last.permitted && !receive(last.path, decodeUnmarked(pending.subarray(nameEnd + 1, end)));
      pending = pending.subarray(end + 1);
    }
    pending = Buffer.alloc(0);
    child.kill();
  });

  const code = await new Promise<number | null>((resolve, reject) => {
    child.once('error', reject).once('close', resolve);
  });
  if (satisfied) return;
  if (code === null) {
    throw new ToolError('timeout', 'The search took more than a minute.', {
      hint: 'Search a smaller folder.',
    });
  }
  // It also exits with 2 when one file was unreadable or none was left to search, and neither is a fault.
  if (code === 2 && complaint !== '' && !complaint.includes('No files were searched')) {
    throw new ToolError('validation', complaint.replace(/^rg: /, '').trim());
  }
}
