import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { outputOf } from './installation.js';
import { isListening, SOCKET_FILE } from './socket.js';

const LOCK_FILE = 'postmaster.pid';
/** A server that was killed a moment ago has a keeper that is about to stop its database. */
const KEEPER_GRACE_MS = 1000;
const SHUTDOWN_GRACE_MS = 120_000;

class DataFolderInUseError extends Error {
  override readonly name = 'DataFolderInUseError';
}

/** What PostgreSQL's lock file says. `status` is `starting`, `ready` or `stopping`. */
export function readLockFile(cluster: string): { pid: number; status: string } | undefined {
  const lines = readIfPresent(join(cluster, LOCK_FILE))?.split('\n');
  return lines && { pid: Number(lines[0]), status: lines[7]?.trim() ?? 'starting' };
}

/** Waits out a PostgreSQL that is stopping, clears the lock of one that died, and refuses one that runs. */
export async function waitUntilFree(cluster: string, socketFolder: string): Promise<void> {
  const began = performance.now();
  for (let lock = readLockFile(cluster); lock; lock = readLockFile(cluster)) {
    // The socket tells of a server in another container, whose process this one cannot see.
    if (!(await isPostgres(lock.pid)) && !(await isListening(socketFolder))) {
      // PostgreSQL would take any process with that id, even a zombie, for a running server.
      rmSync(join(cluster, LOCK_FILE), { force: true });
      rmSync(join(socketFolder, `${SOCKET_FILE}.lock`), { force: true });
      return;
    }
    if (performance.now() - began > (lock.status === 'stopping' ? SHUTDOWN_GRACE_MS : KEEPER_GRACE_MS)) {
      throw new DataFolderInUseError(
        `Another Toolbooth is using the database in ${cluster} (PostgreSQL's process is ${lock.pid}). ` +
          'Stop it, or give this one its own TOOLBOOTH_DATA_DIR. Several processes can share one DATABASE_URL.',
      );
    }
    await sleep(25);
  }
}

async function isPostgres(pid: number): Promise<boolean> {
  if (existsSync('/proc/self/stat')) {
    return /\((postgres|postmaster)\) [^ZX]/.test(readIfPresent(`/proc/${pid}/stat`) ?? '');
  }
  return /^[^Z].*postgres/.test(await outputOf('ps', '-o', 'stat=,comm=', '-p', String(pid)));
}

function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (['ENOENT', 'ESRCH'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}
