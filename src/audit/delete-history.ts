// Deletes what is older than a tenant's `delete_after_days`. Each statement goes through one part of a table in the
// order of its key, and says where the part ended. A row that changes meanwhile has a new `ctid`, and so stays.
import type { Database, Statement } from '../db/database.js';
import { Prisma } from '../db/generated/client.js';
import { deleteInParts, ROWS_PER_PART } from '../db/in-parts.js';
import { recordEvents, SYSTEM } from '../tenants/events.js';
import { moveStart, readStart } from './chain-start.js';
import type { Signer } from './signer.js';

/** A row may hold megabytes. */
const HEAVY_ROWS_PER_PART = 500;

interface Part {
  /** Null once there is nothing further to look at. */
  last: string | null;
  deleted: number;
  /** When the oldest call that had to stay was made. */
  kept_since?: Date | null;
}

/**
 * The statements take the tenant, the key after which to go on, and the cutoff. Ids sort by age. With `tenant_id = $1`,
 * the plan could walk all tenants' rows by id.
 */
const nextPartOf = (table: string, columns: string): string => `
  SELECT id, created_at, ${columns} FROM ${table} WHERE (tenant_id, id) > ($1, $2) AND tenant_id <= $1
  ORDER BY tenant_id, id LIMIT ${HEAVY_ROWS_PER_PART}`;
const LAST_IF_ANY_IS_OLD = '(SELECT max(id) FROM part HAVING bool_or(created_at < $3)) AS last';
const IS_RECENT = '(finished_at IS NULL OR finished_at >= $3)';

/** A batch goes before its calls, so that none is ever read with some of them missing. */
const DELETE_BATCHES: Statement = {
  name: 'delete_old_batches',
  text: `
    WITH part AS MATERIALIZED (${nextPartOf('batches', 'ctid, finished_at')}), deleted AS (
      DELETE FROM batches WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM part WHERE finished_at < $3
          AND (SELECT true FROM calls WHERE batch_id = part.id AND ${IS_RECENT} IS TRUE LIMIT 1) IS NULL
      )) RETURNING true
    )
    SELECT ${LAST_IF_ANY_IS_OLD}, (SELECT count(*)::int FROM deleted) AS deleted`,
};

/** A call stays as long as its batch, the call that it was made for, and a grant that came of its approval. */
const DELETE_CALLS: Statement = {
  name: 'delete_old_calls',
  text: `
    WITH part AS MATERIALIZED (${nextPartOf(
      'calls',
      `ctid, finished_at, due_at, batch_id, approval_status,
        array_remove(ARRAY[parent_id, root_id, spawned_by, fact_of], NULL) AS made_for`,
    )}), deleted AS (
      DELETE FROM calls WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM part WHERE finished_at < $3 AND due_at IS NULL
          AND (batch_id IS NULL OR (SELECT true FROM batches WHERE id = part.batch_id) IS NULL)
          AND (made_for = '{}' OR (SELECT true FROM calls WHERE id = ANY (made_for) AND ${IS_RECENT} IS TRUE LIMIT 1) IS NULL)
          AND (approval_status IS NULL OR id NOT IN (SELECT call_id FROM grants WHERE tenant_id = $1))
      )) RETURNING id
    )
    SELECT ${LAST_IF_ANY_IS_OLD}, (SELECT count(*)::int FROM deleted) AS deleted,
      (SELECT min(created_at) FROM part WHERE id NOT IN (SELECT id FROM deleted)) AS kept_since`,
};

const hasNoCalls = (session: string): string =>
  `(SELECT true FROM listed_calls WHERE tenant_id = $1 AND session_id = ${session} ORDER BY id LIMIT 1) IS NULL`;

/** Not every session's id says its age, so all are looked at. */
const FIND_SESSIONS: Statement = {
  name: 'find_old_sessions',
  text: `
    WITH part AS MATERIALIZED (${nextPartOf('sessions', 'expires_at')})
    SELECT max(id) AS last, coalesce(array_agg(id) FILTER (
      WHERE expires_at < $3 AND ${hasNoCalls('part.id')}
    ), '{}') AS ids FROM part`,
};

/** The key of a session's count ends in the session's id. A held call draws on it even after its session has gone. */
const DELETE_COUNTS: Statement = {
  name: 'delete_old_budget_counts',
  text: `
    WITH part AS MATERIALIZED (
      SELECT ctid, key, resets_at, substring(key FROM '^session:.*:(sess_[0-9a-z]+)$') AS session
      FROM budget_spends WHERE tenant_id = $1 AND key > $2 ORDER BY key LIMIT ${ROWS_PER_PART}
    ), deleted AS (
      DELETE FROM budget_spends WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM part WHERE resets_at < $3 OR (session IS NOT NULL
          AND (SELECT true FROM sessions WHERE id = part.session) IS NULL
          AND ${hasNoCalls('part.session')})
      )) RETURNING true
    )
    SELECT (SELECT max(key) FROM part) AS last, (SELECT count(*)::int FROM deleted) AS deleted`,
};

/** It takes the chain's start in place of the cutoff. Deliveries' ids sort as their events do. */
const DELETE_DELIVERIES: Statement = {
  name: 'delete_old_deliveries',
  text: `
    WITH part AS MATERIALIZED (
      SELECT ctid, id, sequence FROM deliveries WHERE tenant_id = $1 AND id > $2 ORDER BY id LIMIT ${ROWS_PER_PART}
    ), deleted AS (
      DELETE FROM deliveries WHERE ctid = ANY (ARRAY(SELECT ctid FROM part WHERE sequence <= $3)) RETURNING true
    )
    SELECT (SELECT max(id) FROM part HAVING bool_or(sequence <= $3)) AS last, (SELECT count(*)::int FROM deleted) AS deleted`,
};

const EVENTS_PER_PART = 5 * ROWS_PER_PART;

/** It takes the chain's start too. Events are numbered without gaps, so a part is a range. */
const DELETE_EVENTS: Statement = {
  name: 'delete_old_events',
  text: `
    WITH part AS MATERIALIZED (
      SELECT sequence AS first, least(sequence + ${EVENTS_PER_PART - 1}, $3) AS last FROM events
      WHERE tenant_id = $1 AND sequence > coalesce(nullif($2, ''), '0')::bigint AND sequence <= $3 ORDER BY sequence LIMIT 1
    ), deleted AS (
      DELETE FROM events WHERE tenant_id = $1 AND sequence BETWEEN (SELECT first FROM part) AND (SELECT last FROM part)
    )
    SELECT last::text, (last - first + 1)::int AS deleted FROM part`,
};

/** One pass over a tenant's history. It yields after each part, and may be dropped at any of those points. */
export async function* deleteHistory(
  parts: { db: Database; signer: Signer },
  tenantId: string,
  cutoff: Date,
): AsyncGenerator<void> {
  const { db } = parts;
  // A call that stays keeps its whole timeline, and the counts that it may yet give back to.
  let keptSince = cutoff;

  async function* inParts(statement: Statement, limit: Date | number): AsyncGenerator<void, number> {
    let deleted = 0;
    for (let after: string | null = ''; after !== null; ) {
      const [part]: Part[] = await db.run<Part>(statement, [tenantId, after, limit]);
      deleted += part?.deleted ?? 0;
      if (part?.kept_since && part.kept_since < keptSince) keptSince = part.kept_since;
      after = part?.last ?? null;
      yield;
    }
    return deleted;
  }

  const batches = yield* inParts(DELETE_BATCHES, cutoff);
  const calls = yield* inParts(DELETE_CALLS, cutoff);
  if (calls > 0) {
    const isOrphan = Prisma.sql`tenant_id = ${tenantId} AND NOT EXISTS (SELECT FROM calls WHERE id = call_id)`;
    await deleteInParts(db.prisma, 'slack_cards', isOrphan);
  }
  const sessions = yield* deleteSessions(db, tenantId, cutoff);
  if (batches + calls + sessions > 0) {
    const data = { calls, batches, sessions, before: cutoff.toISOString() };
    await recordEvents(db.prisma, tenantId, SYSTEM, [{ type: 'history.deleted', id: 'history', data }]);
  }
  yield* inParts(DELETE_COUNTS, keptSince);
  yield* moveStart(parts, tenantId, keptSince);
  const { sequence } = await readStart(db, tenantId);
  yield* inParts(DELETE_DELIVERIES, sequence);
  yield* inParts(DELETE_EVENTS, sequence);
}

/** A session may hold any amount of state, so that goes first, in parts of its own. */
async function* deleteSessions(db: Database, tenant_id: string, cutoff: Date): AsyncGenerator<void, number> {
  type Found = Pick<Part, 'last'> & { ids: string[] };
  let deleted = 0;
  for (let after: string | null = ''; after !== null; ) {
    const [part]: Found[] = await db.run<Found>(FIND_SESSIONS, [tenant_id, after, cutoff]);
    if (part?.ids.length) {
      const ofThese = Prisma.sql`tenant_id = ${tenant_id} AND session_id = ANY (${part.ids})`;
      await deleteInParts(db.prisma, 'session_state', ofThese);
      deleted += (await db.prisma.session.deleteMany({ where: { tenant_id, id: { in: part.ids } } })).count;
    }
    after = part?.last ?? null;
    yield;
  }
  return deleted;
}
