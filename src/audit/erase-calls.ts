// Removes what users and models wrote from calls that have ended. Ids, statuses, times and votes stay.
import { callError } from '../contract/call-error.js';
import type { CallError } from '../contract/calls.js';
import { FINAL_STATUSES } from '../contract/statuses.js';
import type { Database, Rows, Transaction } from '../db/database.js';
import { Prisma } from '../db/generated/client.js';
import { fromColumn, isJsonObject, type JsonValue, toColumn } from '../json/index.js';

const CALLS_PER_COMMIT = 200;
const ERASED = '[erased]';

/** An open batch or parent still needs the call's result. */
const IS_DONE_WITH = Prisma.sql`
  call.status = ANY (${[...FINAL_STATUSES]})
  AND NOT EXISTS (SELECT FROM batches WHERE id = call.batch_id AND finished_at IS NULL)
  AND NOT EXISTS (SELECT FROM calls parent WHERE parent.id = call.parent_id AND parent.finished_at IS NULL)`;

type Remains = Pick<Rows.Call, 'id' | 'error' | 'votes' | 'earlier_votes' | 'decision' | 'asks'>;

/** Erases the tenant's finished calls that meet `which`, a condition on `call`, and counts them. */
export async function eraseCalls(
  db: Database,
  tenantId: string,
  which: Prisma.Sql,
  signal?: AbortSignal,
): Promise<number> {
  let count = 0;
  let after = '';
  while (!signal?.aborted) {
    const calls = await db.prisma.$transaction(async (tx) => {
      const locked = await tx.$queryRaw<Remains[]>`
        SELECT id, error, votes, earlier_votes, decision, asks FROM calls call
        WHERE tenant_id = ${tenantId} AND id > ${after} AND ${which} AND erased_at IS NULL AND ${IS_DONE_WITH}
        ORDER BY id LIMIT ${CALLS_PER_COMMIT} FOR NO KEY UPDATE`;
      if (locked.length > 0) await overwrite(tx, locked.map(withoutPayloads));
      return locked;
    });
    const last = calls.at(-1);
    if (!last) break;
    count += calls.length;
    after = last.id;
  }
  return count;
}

async function overwrite(tx: Transaction, calls: Remains[]): Promise<void> {
  const column = (name: keyof Remains): Prisma.Sql => Prisma.sql`${calls.map((call) => call[name])}::text[]`;
  await tx.$executeRaw`
    UPDATE calls SET
      arguments = '{}', proposed_arguments = NULL, repairs = NULL, context = NULL, reason = NULL,
      metadata = NULL, salt = NULL, cache_key = NULL, state = NULL, result = NULL, response = NULL, warnings = NULL,
      progress = NULL, answer_digest = NULL, facts = NULL, fact_notes = NULL, erased_at = clock_timestamp(),
      earlier_facts = NULL, marks = NULL, marked = NULL,
      earlier_arguments = NULL, earlier_votes = kept.earlier_votes,
      error = kept.error, votes = kept.votes, decision = kept.decision, asks = kept.asks
    FROM unnest(${column('id')}, ${column('error')}, ${column('votes')}, ${column('decision')}, ${column('asks')},
      ${column('earlier_votes')})
      AS kept (id, error, votes, decision, asks, earlier_votes)
    WHERE calls.id = kept.id`;
}

function withoutPayloads(call: Remains): Remains {
  const error = fromColumn<CallError>(call.error);
  const redacted = (text: string | null): string | null =>
    toColumn(redact(fromColumn<JsonValue>(text) ?? null));
  return {
    id: call.id,
    error: toColumn(error && callError(error.type, ERASED, { recoverable: error.recoverable })),
    votes: redacted(call.votes),
    earlier_votes: redacted(call.earlier_votes),
    decision: redacted(call.decision),
    asks: redacted(call.asks),
  };
}

/** Reviewers' comments go, and so do reasons: that of a rule which failed to evaluate can quote an argument. */
function redact(value: JsonValue): JsonValue {
  if (Array.isArray(value)) return value.map(redact);
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => {
      const isProse = (key === 'comment' || key === 'reason') && typeof item === 'string';
      return [key, isProse ? ERASED : redact(item)];
    }),
  );
}
