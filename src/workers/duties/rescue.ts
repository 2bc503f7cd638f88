import type { OverdueParts } from '../../calls/end/overdue.js';
import { rescueLease } from '../../calls/end/overdue.js';
import { checkMarkedBatches, hasMarkedBatches } from '../../calls/transitions/batches.js';
import { ALL_AWAITED_ENDED } from '../../calls/transitions/running.js';
import type { Move } from '../../calls/transitions/transition.js';
import { FINAL_STATUSES } from '../../contract/statuses.js';
import { NO_TENANT } from '../../runtime/memory.js';
import type { Duty } from './duty.js';
import type { SweepParts } from './sweep.js';
import { Sweep, sweepInterval } from './sweep.js';

const FIND_READY_TO_RESUME = {
  name: 'find_calls_ready_to_resume',
  text: `SELECT id, tenant_id FROM calls c WHERE awaits <> '{}' AND ${ALL_AWAITED_ENDED} LIMIT 500`,
};

/** Takes up what a process left undone when it died: its leases, and what was to follow its commits. */
export function rescueDuty(parts: OverdueParts & SweepParts & { leaseSeconds: number }): Duty {
  const sweep = new Sweep(parts.log);
  const { db, lifecycle } = parts;
  return {
    name: 'rescue',
    everyMs: sweepInterval(parts.leaseSeconds) * 2,
    async run(signal) {
      await Promise.all([
        sweep.dueCalls(parts, ['running'], (call) => rescueLease(parts, call)),
        sweep.dueCalls(parts, FINAL_STATUSES, (call) => lifecycle.wrapUp(call)),
      ]);
      const ready = await db.run<Move>(FIND_READY_TO_RESUME);
      await sweep.each(ready, (call) => lifecycle.resume(call));
      for (let more = await hasMarkedBatches(db); more && !signal.aborted; )
        more = await db.atomically(NO_TENANT, checkMarkedBatches);
    },
  };
}
