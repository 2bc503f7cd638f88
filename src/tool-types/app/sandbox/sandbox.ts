import { type ChildProcess, fork } from 'node:child_process';
import { setPriority } from 'node:os';
import { type Ending, type FromSandbox, type Job, OUT_OF_MEMORY_EXIT, type ToSandbox } from './protocol.js';

const NODE_OPTIONS = ['--max-old-space-size=256', '--max-semi-space-size=2', '--stack-size=7000'];
/** Below the server's, so that apps that loop slow each other down rather than the API. */
const NICENESS = 5;

export interface Supervision {
  timeoutMs: number;
  signal?: AbortSignal;
  /** Answers one use of `ctx` with JSON text of `{value}` or `{error}`. It does not reject. */
  answer?(operation: string, json: string): Promise<string>;
  progress?(json: string): void;
}

/** The server's handle on one sandbox process. Killing it is the only limit on time that cannot be evaded. */
export class Sandbox {
  readonly exited: Promise<void>;
  /** False once it has died or should be replaced. */
  usable = true;
  private readonly child: ChildProcess;
  private ready = false;
  private listener: ((message: FromSandbox) => void) | undefined;

  constructor() {
    this.child = fork(new URL('./main.js', import.meta.url), [String(process.pid)], {
      env: { TZ: 'UTC' },
      execArgv: NODE_OPTIONS,
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    this.child.on('message', (message: FromSandbox) => {
      if (message.kind === 'ready') this.becomeReady();
      this.listener?.(message);
    });
    this.exited = new Promise((resolve) => {
      const die = (code?: unknown): void => {
        this.kill();
        this.stop(code === OUT_OF_MEMORY_EXIT ? 'memory' : 'crash');
        resolve();
      };
      this.child.on('exit', die).on('error', die);
    });
  }

  run(job: Job, { timeoutMs, signal, answer, progress }: Supervision): Promise<Ending> {
    return new Promise((resolve) => {
      let timer: NodeJS.Timeout | undefined;
      const abort = (): void => this.stop('aborted');
      const listener = (message: FromSandbox): void => {
        if (message.kind === 'ready') {
          timer = setTimeout(() => this.stop('time'), timeoutMs);
          this.send({ kind: 'job', job });
        } else if (message.kind === 'progress') {
          progress?.(message.json);
        } else if (message.kind === 'request') {
          void answer?.(message.operation, message.json).then((json) => {
            // An answer that outlives its job must never reach the next one.
            if (this.listener === listener) this.send({ kind: 'answer', id: message.id, json });
          });
        } else {
          this.listener = undefined;
          clearTimeout(timer);
          signal?.removeEventListener('abort', abort);
          if (!message.reusable) this.kill();
          resolve(message.ending);
        }
      };
      this.listener = listener;
      signal?.addEventListener('abort', abort);
      if (signal?.aborted || !this.usable) this.stop('unstarted');
      else if (this.ready) listener({ kind: 'ready' });
    });
  }

  kill(): void {
    this.usable = false;
    this.child.kill('SIGKILL');
  }

  private stop(reason: Extract<Ending, { kind: 'stopped' }>['reason']): void {
    const ending: Ending = { kind: 'stopped', reason: this.ready ? reason : 'unstarted' };
    this.listener?.({ kind: 'end', ending, reusable: false });
  }

  private becomeReady(): void {
    this.ready = true;
    try {
      if (this.child.pid) setPriority(this.child.pid, NICENESS);
    } catch {
      // The server itself runs at a lower priority still, or the process has just died.
    }
  }

  private send(message: ToSandbox): void {
    // A failed write means that the process has died, and its exit says why.
    this.child.send(message, () => {});
  }
}
