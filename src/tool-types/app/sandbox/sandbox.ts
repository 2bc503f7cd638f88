import { type ChildProcess, fork } from 'node:child_process';
import type { StopSignal } from '../../../egress/stop-signal.js';
import { Clock } from '../../../runtime/clock.js';
import { lowerPriority } from '../../../runtime/priority.js';
import { type Ending, type FromSandbox, type Job, OUT_OF_MEMORY_EXIT, type ToSandbox } from './protocol.js';

const NODE_OPTIONS = [
  '--max-old-space-size=256',
  '--max-semi-space-size=2',
  '--stack-size=7000',
  '--v8-pool-size=1',
];
/** Below the server's, so that apps that loop slow each other down rather than the API. */
const NICENESS = 5;

type Report = Exclude<FromSandbox, { kind: 'ready' }>;

export interface Supervision {
  /** It begins with the job, after any wait. */
  timeoutMs: number;
  /** What that time runs on. */
  clock?: Clock;
  signal?: StopSignal;
  /** Answers one use of `ctx` with JSON text of `{value}` or `{error}`. It does not reject. */
  answer?(operation: string, json: string): Promise<string>;
  progress?(json: string): void;
}

/** The server's handle on one sandbox process. Killing it is the only limit on time that cannot be evaded. */
export class Sandbox {
  /** Resolves when it can take a job, or has died. */
  readonly started: Promise<unknown>;
  readonly exited: Promise<void>;
  /** False once it has died or should be replaced. */
  usable = true;
  private readonly child: ChildProcess;
  private listener: ((message: Report) => void) | undefined;

  constructor() {
    this.child = fork(new URL('./main.js', import.meta.url), [String(process.pid)], {
      env: { TZ: 'UTC' },
      execArgv: NODE_OPTIONS,
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    // At once, since a thread keeps the priority that it was made with, and those that compile QuickJS are busy.
    lowerPriority(this.child, NICENESS);
    this.child.on('message', (message: FromSandbox) => {
      if (message.kind !== 'ready') this.listener?.(message);
    });
    this.exited = new Promise((resolve) => {
      const die = (code?: unknown): void => {
        this.kill();
        this.stop(code === OUT_OF_MEMORY_EXIT ? 'memory' : 'crash');
        resolve();
      };
      this.child.on('exit', die).on('error', die);
    });
    this.started = Promise.race([this.exited, new Promise((resolve) => this.child.once('message', resolve))]);
  }

  run(job: Job, { timeoutMs, clock = new Clock(), signal, answer, progress }: Supervision): Promise<Ending> {
    return new Promise((resolve) => {
      const cancelTimer = clock.after(timeoutMs, () => this.stop('time'));
      const abort = (): void => this.stop('aborted');
      const listener = (message: Report): void => {
        if (message.kind === 'progress') {
          progress?.(message.json);
        } else if (message.kind === 'request') {
          void answer?.(message.operation, message.json).then((json) => {
            // An answer that outlives its job must never reach the next one.
            if (this.listener === listener) this.send({ kind: 'answer', id: message.id, json });
          });
        } else {
          this.listener = undefined;
          cancelTimer();
          signal?.removeEventListener('abort', abort);
          if (!message.reusable) this.kill();
          resolve(message.ending);
        }
      };
      this.listener = listener;
      signal?.addEventListener('abort', abort);
      if (signal?.aborted || !this.usable) this.stop('unstarted');
      else this.send({ kind: 'job', job });
    });
  }

  kill(): void {
    this.usable = false;
    this.child.kill('SIGKILL');
  }

  private stop(reason: Extract<Ending, { kind: 'stopped' }>['reason']): void {
    this.listener?.({ kind: 'end', ending: { kind: 'stopped', reason }, reusable: false });
  }

  private send(message: ToSandbox): void {
    // A failed write means that the process has died, and its exit says why.
    this.child.send(message, () => {});
  }
}
