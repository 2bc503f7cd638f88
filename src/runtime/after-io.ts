// The event loop's passes are shared among tenants. An ordinary call needs about twenty, so each must stay short.
import { setImmediate } from 'node:timers/promises';
import { Signal } from './signal.js';

/** The time in one round for the work that tenants have waiting. Those that have any share it evenly. */
const ROUND_MS = 4;
/** So that a tenant with a call or two never waits for the next round, unless they take longer than this. */
const LEAST = { tasks: 8, withinMs: 16 };
/** The clock is read after so many, once they have been seen to be quick. */
const TASKS_AT_ONCE = 4;
const QUICK_TASK_MS = 1;
const LONGEST_ACCEPTING_MS = 25;

interface Share {
  waiting: (() => void)[];
  /** In this round, as is `spentMs`. */
  begun: number;
  spentMs: number;
}

const shares = new Map<string, Share>();
const newRound = new Signal();
let isServing = false;
let hasAccepted = false;

/**
 * Resolves once the event loop has read all its sockets. Requests that arrived together then go through the same code
 * one straight after another, while that code is still in the processor's caches, and reach the database in one
 * statement. An idle server adds no delay. Once a tenant has had its part of a round, the rest of its burst waits for
 * the next, and other tenants go ahead.
 */
export function afterIoFor(tenantId: string): Promise<void> {
  return new Promise((resolve) => {
    const share = shares.get(tenantId);
    if (share) share.waiting.push(resolve);
    else shares.set(tenantId, { waiting: [resolve], begun: 0, spentMs: 0 });
    if (!isServing) void serve();
  });
}

/** For the next piece of one long task, which bounds itself. Timers and sockets are served before it resolves. */
export async function afterIo(): Promise<void> {
  // From a socket's callback, this is still the same pass.
  await setImmediate();
  const begun = newRound.next();
  if (!isServing) void serve();
  return begun;
}

/** The server calls it for each new connection. */
export function noteConnection(): void {
  hasAccepted = true;
}

/**
 * A round is usually one pass. But Node accepts only one connection in each, so a newcomer behind another tenant's
 * hundreds of connections would wait for seconds. So a round goes on while there may be more to accept.
 */
async function serve(): Promise<void> {
  isServing = true;
  for (let beganAt = performance.now(); newRound.isAwaited || shares.size > 0; ) {
    await setImmediate();
    if (!hasAccepted || performance.now() - beganAt > LONGEST_ACCEPTING_MS) {
      beganAt = performance.now();
      beginRound();
    }
    hasAccepted = false;
    await runShares();
  }
  isServing = false;
}

function beginRound(): void {
  for (const [tenantId, share] of shares) {
    if (share.waiting.length === 0) shares.delete(tenantId);
    share.begun = 0;
    share.spentMs = 0;
  }
  newRound.fire();
}

async function runShares(): Promise<void> {
  const partMs = ROUND_MS / shares.size;
  // What the tasks themselves add is left for the next pass.
  for (const [share, count] of [...shares.values()].map((one) => [one, one.waiting.length] as const)) {
    for (
      let left = count;
      left > 0 && share.spentMs < (share.begun < LEAST.tasks ? LEAST.withinMs : partMs);
    ) {
      const atOnce = share.spentMs < share.begun * QUICK_TASK_MS ? TASKS_AT_ONCE : 1;
      const [startedAt, tasks] = [performance.now(), share.waiting.splice(0, Math.min(left, atOnce))];
      left -= tasks.length;
      share.begun += tasks.length;
      for (const start of tasks) start();
      // Ticks run once no promise has anything left to do.
      await new Promise((resolve) => process.nextTick(resolve));
      share.spentMs += performance.now() - startedAt;
    }
  }
}
