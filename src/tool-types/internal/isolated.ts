// Work on untrusted input that could take any amount of time or memory: each piece gets a process of its own.
import { type ChildProcess, fork } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { CallFailure } from '../../contract/call-error.js';
import { FairLimiter } from '../../runtime/fair-limiter.js';
import { lowerPriority } from '../../runtime/priority.js';
import type { Step } from '../tool-type.js';

const HEAP_MB = 512;
/**
 * Where there are more processes than cores, all give way to the server. A tenant's only process goes before the rest
 * while it is new, since it may be quick.
 */
const NICENESS = { first: 5, rest: 12 };
const OLD_AFTER_MS = 2000;
/** Starting a process stops the event loop for some milliseconds, so starts are spread out. */
const BETWEEN_STARTS_MS = 20;

const processes = new FairLimiter({ total: 16, perTenant: 2, leavesRoom: true });
const running = new Map<ChildProcess, { tenantId: string; startedAt: number }>();
const starts = new FairLimiter({ total: 1 });

/**
 * Sends `input` to the module at `entry` and gives its one reply. The process is killed at the step's timeout,
 * which does not run while it waits for a place.
 */
export async function runIsolated<Input extends object, Reply>(
  { tenant, signal, memory, timeoutMs: wholeStepMs }: Step,
  entry: URL,
  input: Input,
  timeoutMs = wholeStepMs,
): Promise<Reply> {
  const stop = new AbortController();
  const abort = (): void =>
    stop.abort(new CallFailure('timeout', "It did not finish within the tool's timeout."));
  const cancelTimer = memory.clock.after(timeoutMs, abort);
  signal.addEventListener('abort', abort);
  let endWait = (): void => {};
  void memory.clock.stoppedFor(
    new Promise<void>((resolve) => {
      endWait = resolve;
    }),
  );
  const run = async (): Promise<Reply> => {
    await starts.run(tenant.id, () => sleep(BETWEEN_STARTS_MS), stop.signal);
    endWait();
    return converse<Reply>(tenant.id, entry, input, stop.signal);
  };
  try {
    return await processes.run(tenant.id, run, stop.signal);
  } finally {
    endWait();
    cancelTimer();
    signal.removeEventListener('abort', abort);
  }
}

function converse<Reply>(tenantId: string, entry: URL, input: object, signal: AbortSignal): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const child = fork(entry, {
      env: {},
      execArgv: [`--max-old-space-size=${HEAP_MB}`],
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      signal,
      killSignal: 'SIGKILL',
    });
    running.set(child, { tenantId, startedAt: Date.now() });
    if (running.size > availableParallelism()) makeWay();
    const fail = (): void => {
      running.delete(child);
      reject(
        signal.aborted
          ? signal.reason
          : new CallFailure('dependency', 'It ran out of memory, or crashed.', { recoverable: true }),
      );
    };
    child.on('error', fail).on('close', fail);
    child.once('message', (reply) => {
      resolve(reply as Reply);
      child.kill('SIGKILL');
    });
    child.send(input);
  });
}

function makeWay(): void {
  for (const [child, { tenantId, startedAt }] of running) {
    const goesFirst = processes.countFor(tenantId) === 1 && Date.now() - startedAt < OLD_AFTER_MS;
    lowerPriority(child, goesFirst ? NICENESS.first : NICENESS.rest);
  }
}
