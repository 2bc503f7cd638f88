import type { ChildProcess } from 'node:child_process';
import { getPriority, setPriority } from 'node:os';

/** Makes the calling thread give way to the event loop. Only on Linux does a thread have a priority of its own. */
export function lowerThreadPriority(niceness: number): void {
  if (process.platform === 'linux') setPriority(Math.max(getPriority(), niceness));
}

/** Makes a child process give way to the server. `niceness` runs from 1, a little, to 19. */
export function lowerPriority({ pid }: ChildProcess, niceness: number): void {
  try {
    if (pid) setPriority(pid, niceness);
  } catch {
    // The server itself runs at a lower priority still, or the process has just died.
  }
}
