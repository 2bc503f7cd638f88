import { Problem } from '../contract/problem.js';
import { FairLimiter } from '../runtime/fair-limiter.js';
import type { Patience } from '../runtime/memory.js';
import { paced } from '../runtime/pacing.js';

export function shareIsFull(): Problem {
  return new Problem(
    'rate_limited',
    "This tenant's requests and calls are using all of its share of the server's memory. Send fewer at once of those that carry or read much.",
  );
}

/** Long enough for a burst of large requests to pass one after another, and short enough to refuse a flood. */
export const REQUEST_PATIENCE: Patience = { ms: 5000, refusal: shareIsFull };

const reads = new FairLimiter({ total: 8, perTenant: 2, leavesRoom: true });

/**
 * For rows of bounded size that are not measured first, such as a definition or a page of events. Few are read and
 * taken apart at a time, so hundreds of requests cannot each hold some while they wait for the event loop or a thread.
 */
export function readUnmeasured<Rows, Result>(
  tenantId: string,
  {
    fetch,
    bytesOf,
    show,
  }: { fetch(): Promise<Rows>; bytesOf(rows: Rows): number; show(rows: Rows): Result | Promise<Result> },
): Promise<Result> {
  return reads.run(tenantId, async () => {
    const rows = await fetch();
    await paced(tenantId, bytesOf(rows));
    return show(rows);
  });
}
