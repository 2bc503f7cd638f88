import { Problem } from '../contract/problem.js';
import { FairLimiter } from '../runtime/fair-limiter.js';
import type { Patience } from '../runtime/memory.js';

export function shareIsFull(): Problem {
  return new Problem(
    'rate_limited',
    "This tenant's requests and calls are using all of its share of the server's memory. Send fewer large ones at once.",
  );
}

/** Long enough for a burst of large requests to pass one after another, and short enough to refuse a flood. */
export const REQUEST_PATIENCE: Patience = { ms: 5000, refusal: shareIsFull };

/** A stored definition's size is not known until it has been read, so few are read and parsed at a time. */
export const definitionReads = new FairLimiter({ total: 8, perTenant: 2, leavesRoom: true });
