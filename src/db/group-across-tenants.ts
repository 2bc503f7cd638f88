import { afterIo } from '../runtime/after-io.js';
import { FairLimiter } from '../runtime/fair-limiter.js';
import { paced } from '../runtime/pacing.js';
import type { Database, StatementRunner } from './database.js';
import { type GroupOptions, groupCommit } from './group-commit.js';
import { isLockTimeout } from './outage.js';

/** A statement that carries this much takes many times as long as one that carries hundreds of ordinary rows. */
const LARGE_BYTES = 256 * 1024;
const largeWrites = new FairLimiter({ total: 3, leavesRoom: true });

/**
 * Group commit for a statement that locks rows, such that one tenant's lock cannot hold up the others' rows.
 *
 * The shared statement gives way to a lock almost at once, and has then changed nothing. Each of its tenants gets a
 * group of its own, whose statement waits. Those that meet no lock are through at once, and share again from then on.
 * A large input has a statement to itself, so that nobody waits in line behind another tenant's megabytes.
 */
export function groupAcrossTenants<Input extends { tenant_id: string }, Output>(
  db: Database,
  run: (runner: StatementRunner, inputs: Input[]) => Promise<Output[]>,
  options: GroupOptions<Input>,
): (input: Input) => Promise<Output> {
  const unlessLocked: StatementRunner = { run: (statement, values) => db.runUnlessLocked(statement, values) };
  const shared = groupCommit((inputs: Input[]) => run(unlessLocked, inputs), options);
  const setApart = new Map<string, (input: Input) => Promise<Output>>();

  function applyApart(input: Input): Promise<Output> {
    const { tenant_id } = input;
    const existing = setApart.get(tenant_id);
    if (existing) return existing(input);
    const own = groupCommit(async (inputs: Input[]): Promise<Output[]> => {
      try {
        return await run(db, inputs);
      } finally {
        if (setApart.get(tenant_id) === own) setApart.delete(tenant_id);
      }
    }, options);
    setApart.set(tenant_id, own);
    return own(input);
  }

  // Encoding a large input takes about as long as sending it, so other requests come in between.
  const afterOthers: StatementRunner = {
    run: (statement, values) => afterIo().then(() => db.run(statement, values)),
  };

  async function applyAlone(input: Input, bytes: number): Promise<Output> {
    await paced(input.tenant_id, bytes);
    return (await run(afterOthers, [input]))[0] as Output;
  }

  return (input) => {
    const bytes = options.sizeOf?.(input) ?? 0;
    if (bytes >= LARGE_BYTES) return largeWrites.run(input.tenant_id, () => applyAlone(input, bytes));
    if (setApart.has(input.tenant_id)) return applyApart(input);
    return shared(input).catch((error) => (isLockTimeout(error) ? applyApart(input) : Promise.reject(error)));
  };
}
