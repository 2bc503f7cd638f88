import type { Database } from '../../db/database.js';
import { Prisma } from '../../db/generated/client.js';
import { deleteInParts } from '../../db/in-parts.js';
import type { Duty } from './duty.js';

const KEYS_PER_ROUND = 1000;

// A key lasts until seven days after its call or batch ends. One that is still open is looked at again later.
const FORGET_IDEMPOTENCY_KEYS = {
  name: 'forget_idempotency_keys',
  text: `
    WITH due AS (
      SELECT tenant_id, subject, key, interval '7 days' + coalesce(
        (SELECT coalesce(finished_at, clock_timestamp()) FROM calls WHERE id = resource_id),
        (SELECT coalesce(finished_at, clock_timestamp()) FROM batches WHERE id = resource_id),
        '-infinity'
      ) AS lasts_until
      FROM idempotency_keys WHERE check_at <= statement_timestamp()
      ORDER BY check_at LIMIT ${KEYS_PER_ROUND} FOR UPDATE SKIP LOCKED
    ), kept AS (
      UPDATE idempotency_keys k SET check_at = lasts_until FROM due
      WHERE (k.tenant_id, k.subject, k.key) = (due.tenant_id, due.subject, due.key) AND lasts_until > statement_timestamp()
    ), forgotten AS (
      DELETE FROM idempotency_keys k USING due
      WHERE (k.tenant_id, k.subject, k.key) = (due.tenant_id, due.subject, due.key) AND lasts_until <= statement_timestamp()
    )
    SELECT count(*)::int AS keys FROM due`,
};

/** Removes what has outlived its use. */
export function forgetDuty(db: Database): Duty {
  return {
    name: 'forget',
    everyMs: 60_000,
    async run(signal) {
      for (const table of ['grants', 'sign_ins', 'consents'])
        await deleteInParts(db.prisma, table, Prisma.sql`expires_at < ${new Date()}`, signal);
      await forgetIdempotencyKeys(db, signal);
    },
  };
}

export async function forgetIdempotencyKeys(db: Database, signal: AbortSignal): Promise<void> {
  for (let keys = KEYS_PER_ROUND; keys === KEYS_PER_ROUND && !signal.aborted; ) {
    keys = (await db.run<{ keys: number }>(FORGET_IDEMPOTENCY_KEYS))[0]?.keys ?? 0;
  }
}
