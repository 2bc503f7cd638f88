// The two reasons to erase payloads: a user asks, or they have outlived the tenant's retention.

import type { Erasure } from '../contract/settings.js';
import type { Database } from '../db/database.js';
import { Prisma } from '../db/generated/client.js';
import { changeInParts, deleteInParts } from '../db/in-parts.js';
import { firstIdAt, newId } from '../runtime/ids.js';
import { MARK_NAMESPACES } from '../sessions/marks.js';
import { recordEvents, SYSTEM } from '../tenants/events.js';
import { eraseCalls } from './erase-calls.js';
import { eraseOldMarks, eraseSharedMarks } from './erase-marks.js';
import { eraseRequestDigests } from './erase-request-digests.js';

/** What is left of a batch's `results`. Null would mean that it is still open. */
const NO_RESULTS = '[]';

export async function eraseUser(
  db: Database,
  tenantId: string,
  actor: string,
  userId: string,
): Promise<Erasure> {
  const owned = { tenant_id: tenantId, user_id: userId };
  // The second condition holds of every call that has ended. It lets the index of users' calls be used.
  const ofUser = Prisma.sql`call.user_id = ${userId} AND (call.dispatched_at IS NULL) IS TRUE`;
  const calls = await eraseCalls(db, tenantId, ofUser);
  await eraseRequestDigests(
    db,
    tenantId,
    Prisma.sql`batch.user_id = ${userId} AND batch.finished_at IS NOT NULL`,
  );
  const batches = await eraseBatches(db, { ...owned, finished_at: { not: null } });
  const sessions = await eraseSessions(db, owned);
  await deleteInParts(
    db.prisma,
    'session_state',
    Prisma.sql`tenant_id = ${tenantId} AND user_id = ${userId}`,
  );
  await eraseSharedMarks(db, tenantId, userId);
  // An exact grant holds a digest of the arguments.
  await deleteInParts(
    db.prisma,
    'grants',
    Prisma.sql`tenant_id = ${tenantId} AND fingerprint IS NOT NULL
      AND EXISTS (SELECT FROM calls WHERE calls.id = grants.call_id AND calls.user_id = ${userId})`,
  );
  const skipped_calls = await db.prisma.listedCall.count({ where: { ...owned, erased_at: null } });
  const id = newId('era');
  const counts = { calls, batches, sessions, skipped_calls };
  await recordEvents(db.prisma, tenantId, actor, [{ type: 'erasure.created', id, data: counts }]);
  return { id, user_id: userId, ...counts };
}

/**
 * Erases what ended before `cutoff`, among the calls whose id is `from` or later.
 * It returns the id from which the next pass needs to look.
 */
export async function applyRetention(
  db: Database,
  tenantId: string,
  { cutoff, from }: { cutoff: Date; from: string },
  signal?: AbortSignal,
): Promise<string> {
  const end = firstIdAt('call', cutoff.getTime());
  const inRange = Prisma.sql`call.id >= ${from} AND call.id < ${end}`;
  const calls = await eraseCalls(
    db,
    tenantId,
    Prisma.sql`${inRange} AND call.finished_at < ${cutoff}`,
    signal,
  );
  const batches = await eraseBatches(db, { tenant_id: tenantId, finished_at: { lt: cutoff } });
  const sessions = await eraseSessions(db, { tenant_id: tenantId, expires_at: { lt: cutoff } });
  await eraseOldMarks(db, tenantId, cutoff);
  const erasedAny = calls + batches + sessions > 0;
  if (erasedAny) {
    const data = { calls, batches, sessions, before: cutoff.toISOString() };
    await recordEvents(db.prisma, tenantId, SYSTEM, [{ type: 'retention.applied', id: 'retention', data }]);
  }
  // This reads all the tenant's keys. A process's first pass also makes up for one that a crash cut short.
  if (erasedAny || from === '')
    await eraseRequestDigests(db, tenantId, Prisma.sql`batch.finished_at < ${cutoff}`);
  const [oldestLeft] = await db.prisma.$queryRaw<{ id: string }[]>`
    SELECT id FROM calls call WHERE tenant_id = ${tenantId} AND ${inRange} AND erased_at IS NULL
    ORDER BY id LIMIT 1`;
  return oldestLeft?.id ?? end;
}

/** A whole chain can be removed only once its tenant is gone. It works in pieces, since a chain may be long. */
export async function removeOrphanedChains(db: Database, signal?: AbortSignal): Promise<void> {
  const orphans = await db.prisma.$queryRaw<{ tenant_id: string }[]>`
    SELECT tenant_id FROM chain_heads WHERE NOT EXISTS (SELECT FROM tenants WHERE id = tenant_id) LIMIT 100`;
  for (const { tenant_id } of orphans) {
    for (let removed = 1; removed > 0; ) {
      if (signal?.aborted) return;
      removed = await db.prisma.$executeRaw`
        DELETE FROM events WHERE tenant_id = ${tenant_id}
          AND sequence < (SELECT min(sequence) + 10000 FROM events WHERE tenant_id = ${tenant_id})`;
    }
    await db.prisma.chainStart.deleteMany({ where: { tenant_id } });
    await db.prisma.chainHead.deleteMany({ where: { tenant_id } });
  }
}

const IN_ORDER = { select: { id: true }, orderBy: { id: 'asc' } } as const;

function eraseBatches(db: Database, which: Prisma.BatchWhereInput & { tenant_id: string }): Promise<number> {
  const holdsPayloads = [{ results: { not: NO_RESULTS } }, { results: null }, { metadata: { not: null } }];
  const { batch } = db.prisma;
  const data = { results: NO_RESULTS, metadata: null };
  return changeInParts(
    ({ after, take }) =>
      batch.findMany({ where: { ...which, OR: holdsPayloads, id: { gt: after } }, take, ...IN_ORDER }),
    (ids) => batch.updateMany({ where: { tenant_id: which.tenant_id, id: { in: ids } }, data }),
  );
}

function eraseSessions(
  db: Database,
  which: Prisma.SessionWhereInput & { tenant_id: string },
): Promise<number> {
  const { tenant_id } = which;
  const { session } = db.prisma;
  const hasContext = { context: { not: '{}' } };
  const hasMarks = { state: { some: { namespace: { in: MARK_NAMESPACES } } } };
  const holdsPayloads = [hasContext, { metadata: { not: null } }, { state: { some: {} } }];
  return changeInParts(
    ({ after, take }) =>
      session.findMany({ where: { ...which, OR: holdsPayloads, id: { gt: after } }, take, ...IN_ORDER }),
    async (ids) => {
      const part = { tenant_id, id: { in: ids } };
      // Without its context its calls could say anything, and without its marks do anything, so the session ends first.
      const isLive = { OR: [{ expires_at: null }, { expires_at: { gt: new Date() } }] };
      await session.updateMany({
        where: { AND: [part, { OR: [hasContext, hasMarks] }, isLive] },
        data: { expires_at: new Date() },
      });
      await session.updateMany({ where: part, data: { context: '{}', metadata: null } });
      await deleteInParts(
        db.prisma,
        'session_state',
        Prisma.sql`tenant_id = ${tenant_id} AND session_id = ANY (${ids})`,
      );
    },
  );
}
