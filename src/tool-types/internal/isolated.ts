// Work on untrusted input that could take any amount of time or memory: each piece gets a process of its own.
import { fork } from 'node:child_process';
import { CallFailure } from '../../contract/call-error.js';
import type { Step } from '../tool-type.js';

const HEAP_MB = 512;
const PER_PROCESS = 8;
const PER_TENANT = 2;

/** Bounds how many such processes run at once, and how many of them are one tenant's. */
class Turns {
  private readonly running: string[] = [];
  private readonly waiting = new Set<() => void>();

  async take(tenantId: string, signal: AbortSignal): Promise<() => void> {
    while (
      this.running.length >= PER_PROCESS ||
      this.running.filter((id) => id === tenantId).length >= PER_TENANT
    ) {
      await this.changed(signal);
      if (signal.aborted)
        throw new CallFailure('timeout', 'Too many such calls are running. Try again shortly.');
    }
    this.running.push(tenantId);
    return () => {
      this.running.splice(this.running.indexOf(tenantId), 1);
      for (const wake of this.waiting) wake();
    };
  }

  private changed(signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        this.waiting.delete(wake);
        signal.removeEventListener('abort', wake);
        resolve();
      };
      this.waiting.add(wake);
      signal.addEventListener('abort', wake);
    });
  }
}

// What this bounds belongs to the operating system's process, so there is one for the process.
const turns = new Turns();

/** Sends `input` to the module at `entry` and gives its one reply. The process is killed at the step's timeout. */
export async function runIsolated<Input extends object, Reply>(
  step: Step,
  entry: URL,
  input: Input,
  timeoutMs = step.timeoutMs,
): Promise<Reply> {
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  const timer = setTimeout(abort, timeoutMs);
  step.signal.addEventListener('abort', abort);
  try {
    const leave = await turns.take(step.tenant.id, stop.signal);
    return await converse<Reply>(entry, input, stop.signal).finally(leave);
  } finally {
    clearTimeout(timer);
    step.signal.removeEventListener('abort', abort);
  }
}

function converse<Reply>(entry: URL, input: object, signal: AbortSignal): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const child = fork(entry, {
      env: {},
      execArgv: [`--max-old-space-size=${HEAP_MB}`],
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      signal,
      killSignal: 'SIGKILL',
    });
    const fail = (): void =>
      reject(
        signal.aborted
          ? new CallFailure('timeout', "It did not finish within the tool's timeout.")
          : new CallFailure('dependency', 'It ran out of memory, or crashed.', { recoverable: true }),
      );
    child.on('error', fail).on('close', fail);
    child.once('message', (reply) => {
      resolve(reply as Reply);
      child.kill('SIGKILL');
    });
    child.send(input);
  });
}
