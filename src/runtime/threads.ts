// The process's one pool of threads, for work that would hold up the event loop.
import { deserialize, serialize, setFlagsFromString } from 'node:v8';
import { isMainThread } from 'node:worker_threads';
import pLimit from 'p-limit';
import type { Piscina } from 'piscina';
import { afterIo } from './after-io.js';
import { FairLimiter } from './fair-limiter.js';
import { type Owner, waitAs } from './memory.js';
import { lowerThreadPriority } from './priority.js';

const THREADS = 4;
/** What the largest OpenAPI documents need. A thread's heap is only as large as its task, and goes with the thread. */
export const THREAD_HEAP_MIB = 768;
/** Where the cores are all busy, the event loop gets about ten times a thread's share. */
const NICENESS = 10;
const IDLE_MS = 10_000;
const TIME_LIMIT_MS = 60_000;
const LARGE_RESULT_BYTES = 1024 * 1024;

/** A task that was stopped at a thread's limit. */
export class ThreadLimit extends Error {
  override readonly name = 'ThreadLimit';

  constructor(readonly exceeded: 'time' | 'memory') {
    super(`A task took more ${exceeded} than a thread has.`);
  }
}

interface Task {
  moduleUrl: string;
  name: string;
  args: unknown[];
}

/** Tasks queue here and not in the pool, so that tenants are served in rotation and a time limit counts only work. */
const places = new FairLimiter({ total: THREADS, leavesRoom: true });
const largeResults = pLimit(1);
let pool: Promise<Piscina> | undefined;

/**
 * Makes a function that runs `work` on a thread: `onThread(import.meta.url, work)`, where that module exports `work`
 * under its own name. Arguments, results and errors are copied as by `structuredClone`, so they lose their classes.
 * A task that fails is never tried on the event loop instead, where it would take the whole process with it.
 */
export function onThread<Args extends unknown[], Result>(
  moduleUrl: string,
  work: (...args: Args) => Result | Promise<Result>,
  timeLimitMs = TIME_LIMIT_MS,
): (owner: Owner, ...args: Args) => Promise<Result> {
  return async (owner, ...args) => {
    if (!isMainThread) return work(...args);
    const task = { moduleUrl: builtFile(moduleUrl), name: work.name, args };
    const run = (): Promise<Result> => runInPool(task, timeLimitMs).then(unpack<Result>);
    return waitAs(owner, (tenantId) => places.run(tenantId, run));
  };
}

/** What a thread of the pool does with each task. Its result moves as bytes, so that `unpack` can choose its moment. */
export default async function runTask({ moduleUrl, name, args }: Task): Promise<unknown> {
  lowerThreadPriority(NICENESS);
  const [{ move }, exported] = await Promise.all([import('piscina'), import(moduleUrl)]);
  return move(serialize(await exported[name](...args)));
}

/** Unpacking megabytes takes tens of milliseconds, so each such result gets a pass of the event loop to itself. */
async function unpack<Result>(bytes: Uint8Array): Promise<Result> {
  if (bytes.length < LARGE_RESULT_BYTES) return deserialize(bytes);
  return largeResults(() =>
    afterIo()
      .then(() => deserialize(bytes))
      .finally(afterIo),
  );
}

async function runInPool(task: Task, timeLimitMs: number): Promise<Uint8Array> {
  pool ??= createPool();
  const tooLate = new AbortController();
  const timer = setTimeout(() => tooLate.abort(), timeLimitMs);
  try {
    return await (await pool).run(task, { signal: tooLate.signal });
  } catch (error) {
    if (tooLate.signal.aborted) throw new ThreadLimit('time');
    const isOutOfMemory = (error as NodeJS.ErrnoException).code === 'ERR_WORKER_OUT_OF_MEMORY';
    throw isOutOfMemory ? new ThreadLimit('memory') : error;
  } finally {
    clearTimeout(timer);
  }
}

async function createPool(): Promise<Piscina> {
  const { Piscina } = await import('piscina');
  // An operator's `--max-old-space-size` would override each thread's limit. The main heap has its size by now.
  setFlagsFromString('--max-old-space-size=0');
  const created = new Piscina({
    filename: builtFile(import.meta.url),
    minThreads: 0,
    maxThreads: THREADS,
    idleTimeout: IDLE_MS,
    resourceLimits: { maxOldGenerationSizeMb: THREAD_HEAP_MIB },
    // A thread that blocks while it is idle never collects the garbage of its last task.
    atomics: 'disabled',
    recordTiming: false,
  });
  // This tells of a thread that died with no task to fail. The next task starts another.
  return created.on('error', () => {});
}

/** A thread cannot load TypeScript, so a program that runs from the sources has its threads load the build. */
function builtFile(moduleUrl: string): string {
  return moduleUrl.replace(/^(.*)\/src\/(.+)\.ts$/, '$1/dist/$2.js');
}
