import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { constants } from 'node:os';
import type { Environment } from './environment.js';

const GRACE_MS = 1000;

/**
 * Runs its arguments beside a watcher, which kills the whole group when descriptor 3 closes. The system
 * closes it however the runner dies, so a command never outlives its runner.
 */
const LIFELINE = '( (trap "" TERM INT HUP; read _ <&3; kill -s KILL 0) >/dev/null 2>&1 & ); exec 3<&- "$@"';

/** A program and everything that it starts. */
export class ProcessGroup {
  readonly child: ChildProcessWithoutNullStreams;
  /** The exit code as a shell gives it, once all output has been read. */
  readonly ended: Promise<number>;
  private exited = false;

  constructor(command: string[], cwd: string, env: Environment) {
    const child = spawn('/bin/sh', ['-c', LIFELINE, 'sh', ...command], {
      cwd,
      env,
      detached: true,
      stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    });
    this.child = child;
    // A program may exit without reading its input.
    child.stdin.on('error', () => undefined);
    this.ended = new Promise((resolve, reject) => {
      child.once('error', reject);
      child.once('exit', () => {
        this.exited = true;
        child.stdio[3]?.destroy();
        // A daemon that left the group may hold the pipes open for ever.
        const giveUp = setTimeout(() => {
          for (const stream of child.stdio) stream?.destroy();
        }, GRACE_MS);
        child.once('close', () => clearTimeout(giveUp));
      });
      child.once('close', (code, signal) => resolve(code ?? 128 + (signal ? constants.signals[signal] : 0)));
    });
  }

  /** Asks the group to end, and soon makes it. */
  async kill(): Promise<void> {
    this.signal('SIGTERM');
    const force = setTimeout(() => this.signal('SIGKILL'), GRACE_MS);
    await this.ended.catch(() => undefined);
    clearTimeout(force);
  }

  private signal(signal: NodeJS.Signals): void {
    // After the exit the id may be another process's, and the watcher has done the rest.
    if (this.exited || this.child.pid === undefined) return;
    try {
      process.kill(-this.child.pid, signal);
    } catch {
      // It has ended meanwhile.
    }
  }
}
