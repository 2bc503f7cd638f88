import type { Dispatch, Dispatcher } from '../../calls/dispatch/dispatcher.js';
import type { Slots } from '../../calls/dispatch/slots.js';
import { IN_BACKLOG } from '../../calls/transitions/transition.js';
import type { Database } from '../../db/database.js';
import { ROWS_PER_PART, readInParts } from '../../db/in-parts.js';
import type { Duty } from './duty.js';
import { sweepInterval } from './sweep.js';

// Hops through the backlog's index from tenant to tenant.
const FIND_BACKLOGS = {
  name: 'find_backlogs',
  text: `
    WITH RECURSIVE backlogs AS (
      (SELECT tenant_id FROM calls WHERE ${IN_BACKLOG} AND tenant_id > $1 ORDER BY tenant_id, tool, due_at LIMIT 1)
      UNION ALL
      SELECT (SELECT tenant_id FROM calls WHERE ${IN_BACKLOG} AND tenant_id > backlogs.tenant_id
              ORDER BY tenant_id, tool, due_at LIMIT 1)
      FROM backlogs WHERE tenant_id IS NOT NULL
    )
    SELECT tenant_id FROM backlogs WHERE tenant_id IS NOT NULL LIMIT $2`,
};

// `IS TRUE` leaves the small index of the windows as the only one that can serve.
const UNSTARTED = `(status = 'queued' AND dispatched_at < statement_timestamp() - $1 * interval '1 second') IS TRUE`;

const FIND_UNSTARTED = {
  name: 'find_unstarted_calls',
  text: `SELECT FROM calls WHERE dispatched_at IS NOT NULL AND ${UNSTARTED} LIMIT 1`,
};

const DISPATCH_AGAIN = {
  name: 'dispatch_again',
  text: `
    UPDATE calls SET dispatched_at = clock_timestamp() WHERE id = ANY(ARRAY(
      SELECT id FROM calls WHERE dispatched_at IS NOT NULL AND ${UNSTARTED}
      LIMIT ${ROWS_PER_PART} FOR NO KEY UPDATE SKIP LOCKED
    ))
    RETURNING id, tenant_id, 1 AS place`,
};

const LOST_AFTER_SECONDS = 1;
const QUEUE_TIMEOUT_MS = 1000;

interface DispatchParts {
  db: Database;
  dispatcher: Dispatcher;
  slots: Slots;
  leaseSeconds: number;
}

/** Fills the tenants' windows, and dispatches again the calls whose job was lost. */
export function dispatchDuty({ db, dispatcher, slots, leaseSeconds }: DispatchParts): Duty {
  /** A call that has not started is lost if no job is waiting. Behind waiting jobs, it may just not have been reached. */
  async function lostAfter(): Promise<number | undefined> {
    if ((await db.run(FIND_UNSTARTED, [LOST_AFTER_SECONDS])).length === 0) return undefined;
    const giveUp = new Promise<undefined>((resolve) =>
      setTimeout(() => resolve(undefined), QUEUE_TIMEOUT_MS).unref(),
    );
    const depth = await Promise.race([dispatcher.queue.depth().catch(() => undefined), giveUp]);
    if (depth === undefined) return undefined;
    return depth === 0 ? LOST_AFTER_SECONDS : slots.free > 0 ? leaseSeconds : 10 * leaseSeconds;
  }

  return {
    name: 'dispatch',
    everyMs: sweepInterval(leaseSeconds),
    async run() {
      const backlogs = await readInParts(
        ({ after, take }) => db.run<{ tenant_id: string }>(FIND_BACKLOGS, [after, take]),
        (row) => row.tenant_id,
      );
      for (const { tenant_id } of backlogs) dispatcher.topUp(tenant_id);
      const seconds = await lostAfter();
      if (seconds === undefined) return;
      for (const call of await db.run<Dispatch>(DISPATCH_AGAIN, [seconds])) dispatcher.enqueue(call);
    },
  };
}
