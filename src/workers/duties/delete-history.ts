import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { deleteHistory } from '../../audit/delete-history.js';
import type { EventLog } from '../../audit/event-log.js';
import type { Database } from '../../db/database.js';
import { isOutage } from '../../db/outage.js';
import { faultOf } from '../../runtime/fault.js';
import type { Duty } from './duty.js';
import { forgetIdempotencyKeys } from './forget.js';

const EVERY_MS = 1000;
/** After each part it rests this many times as long as the part took, so it slows down when the database is busy. */
const REST = 5;

// Whoever moves a tenant's due time makes the pass. If that process dies, the next pass makes up for it.
const TAKE_DUE = {
  name: 'take_due_deletions',
  text: `
    UPDATE tenant_settings
    SET deletion_due_at = now() + least(delete_after_days * interval '1 day' / 10, interval '10 minutes')
    WHERE tenant_id = ANY (ARRAY(
      SELECT tenant_id FROM tenant_settings WHERE deletion_due_at <= now() AND delete_after_days IS NOT NULL
        AND tenant_id <> ALL ($1::text[])
      LIMIT 100 FOR NO KEY UPDATE SKIP LOCKED
    ))
    RETURNING tenant_id, delete_after_days AS days, now() - delete_after_days * interval '1 day' AS cutoff`,
};

const STILL_WANTED = {
  name: 'deletion_still_wanted',
  text: `SELECT FROM tenant_settings WHERE tenant_id = $1 AND delete_after_days = $2`,
};

interface Pass {
  days: number;
  parts: AsyncGenerator<void>;
}

/** Deletes the history that is older than its tenant keeps. Tenants take turns, a part each. */
export function deleteHistoryDuty({
  db,
  log,
  eventLog: { signer },
}: {
  db: Database;
  log: Logger;
  eventLog: EventLog;
}): Duty {
  const passes = new Map<string, Pass>();

  async function beginPasses(signal: AbortSignal): Promise<void> {
    const due = await db.run<{ tenant_id: string; days: number; cutoff: Date }>(TAKE_DUE, [
      [...passes.keys()],
    ]);
    // No key may be left to name a call that is gone.
    if (due.length > 0) await forgetIdempotencyKeys(db, signal);
    for (const { tenant_id, days, cutoff } of due)
      passes.set(tenant_id, { days, parts: deleteHistory({ db, signer }, tenant_id, cutoff) });
  }

  /** Whether the pass has more to do. It ends at once if the tenant has changed the setting. */
  async function takePart(tenantId: string, { days, parts }: Pass, signal: AbortSignal): Promise<boolean> {
    try {
      if ((await db.run(STILL_WANTED, [tenantId, days])).length === 0) return false;
      const began = performance.now();
      const { done } = await parts.next();
      await sleep(REST * (performance.now() - began), undefined, { signal }).catch(() => {});
      return !done;
    } catch (error) {
      log[isOutage(error) ? 'warn' : 'error'](
        { tenant: tenantId, fault: faultOf(error) },
        'old history is left to the next pass',
      );
      return false;
    }
  }

  return {
    name: 'delete history',
    everyMs: EVERY_MS,
    async run(signal) {
      do {
        await beginPasses(signal);
        for (const until = Date.now() + EVERY_MS; passes.size > 0 && Date.now() < until; ) {
          for (const [tenantId, pass] of passes) {
            if (signal.aborted) return;
            if (!(await takePart(tenantId, pass, signal))) passes.delete(tenantId);
          }
        }
      } while (passes.size > 0);
    },
  };
}
