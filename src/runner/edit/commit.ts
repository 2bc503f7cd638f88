// Puts an edit on disk: every file is first written beside its target, then all are renamed into place.
import { randomBytes } from 'node:crypto';
import type { BigIntStats } from 'node:fs';
import { copyFile, link, mkdir, open, rename, rm, rmdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { explainFileError } from '../workspace/file-errors.js';
import type { Workspace } from '../workspace/workspace.js';
import { changedMeanwhile, type DraftFile, statOrNull } from './draft.js';

export interface Write {
  file: DraftFile;
  /** Null deletes the file. */
  bytes: Buffer | null;
}

interface Staged extends Write {
  target: string;
  fresh: string;
  backup: string;
}

type Action = () => Promise<unknown>;

export async function commit(workspace: Workspace, writes: Write[]): Promise<void> {
  const undo: Action[] = [];
  const tidy: Action[] = [];
  const release: Action[] = [];
  const folders = new Map<string, string>();

  async function enter(folder: string): Promise<string> {
    const known = folders.get(folder);
    if (known) return known;
    if (!(await statOrNull(folder))) {
      const made = join(await enter(dirname(folder)), basename(folder));
      await mkdir(made);
      undo.push(() => rmdir(made));
    }
    const { handle, pinned } = await workspace.pinFolder(folder);
    release.push(() => handle.close());
    tidy.push(() => handle.sync());
    folders.set(folder, pinned);
    return pinned;
  }

  async function stage({ file, bytes }: Write): Promise<Staged> {
    const folder = await enter(dirname(file.location.absolute));
    const stem = join(folder, `.toolbooth-${randomBytes(6).toString('hex')}`);
    const [fresh, backup] = [`${stem}.new`, `${stem}.old`];
    undo.push(() => rm(fresh, { force: true }));
    if (bytes) await writeLike(file, fresh, bytes);
    return { file, bytes, fresh, backup, target: join(folder, basename(file.location.absolute)) };
  }

  async function swap({ file, bytes, target, fresh, backup }: Staged): Promise<void> {
    if (!isSame(file.found, await statOrNull(target))) throw changedMeanwhile(file.location.path);
    if (file.found) {
      // The target keeps its name throughout, so no reader ever finds it missing.
      await (bytes ? link(target, backup).catch(() => copyFile(target, backup)) : rename(target, backup));
      const dropBackup = (): Promise<void> => rm(backup, { force: true });
      // Renaming one link of a file onto another leaves both.
      undo.push(() => rename(backup, target).then(dropBackup));
      tidy.push(dropBackup);
    }
    if (bytes) await rename(fresh, target);
    if (!file.found) undo.push(() => rm(target));
  }

  try {
    const staged: Staged[] = [];
    for (const write of writes) staged.push(await explained(write, stage));
    for (const write of staged) await explained(write, swap);
    await attemptAll(tidy);
  } catch (error) {
    await attemptAll(undo);
    throw error;
  } finally {
    await attemptAll(release);
  }
}

async function writeLike({ mode, found }: DraftFile, path: string, bytes: Buffer): Promise<void> {
  const handle = await open(path, 'wx', mode === undefined ? 0o666 : 0o600);
  try {
    await handle.writeFile(bytes);
    // Only root may give a file away; for anyone else it becomes their own, as it does in an editor.
    if (found) await handle.chown(Number(found.uid), Number(found.gid)).catch(() => undefined);
    if (mode !== undefined) await handle.chmod(mode);
    await handle.sync();
  } finally {
    await handle.close();
  }
}

function isSame(before: BigIntStats | null, now: BigIntStats | null): boolean {
  return before?.ino === now?.ino && before?.size === now?.size && before?.mtimeNs === now?.mtimeNs;
}

function explained<In extends Write, Out>(write: In, step: (write: In) => Promise<Out>): Promise<Out> {
  return step(write).catch((error: unknown) => {
    throw explainFileError(error, write.file.location.path);
  });
}

/** Last first, and on past a failure, so that as much as possible is put right. */
async function attemptAll(actions: Action[]): Promise<void> {
  for (const action of actions.toReversed()) await action().catch(() => undefined);
}
