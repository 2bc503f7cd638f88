import { mkdtempSync, rmSync, statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const pending: (() => unknown)[] = [];

/** Runs `step` when the test file ends. Steps run in reverse, so a server stops before its database. */
export function onCleanup(step: () => unknown): void {
  pending.push(step);
}

export async function cleanUp(): Promise<void> {
  const failures: unknown[] = [];
  for (let step = pending.pop(); step; step = pending.pop()) {
    try {
      await step();
    } catch (error) {
      failures.push(error);
    }
  }
  if (failures.length > 0) throw new AggregateError(failures, `Cleaning up failed: ${failures.join('; ')}`);
}

/** A new empty folder, removed when the test file ends. */
export function scratchFolder(parent = tmpdir()): string {
  const folder = mkdtempSync(join(parent, 'toolbooth-test-'));
  onCleanup(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** A scratch folder in memory where there is room. Tests kill processes, never the machine, so no disk is needed. */
export function fastScratchFolder(): string {
  try {
    const { bavail, bsize } = statfsSync('/dev/shm');
    if (bavail * bsize > 4 * 1024 ** 3) return scratchFolder('/dev/shm');
  } catch {
    // There is no such folder outside Linux.
  }
  return scratchFolder();
}
