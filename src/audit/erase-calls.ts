// Removes what users and models wrote from calls that have ended. Ids, statuses, times and votes stay.
import { callError } from '../contract/call-error.js';
import type { CallError } from '../contract/calls.js';
import { FINAL_STATUSES } from '../contract/statuses.js';
import type { Database, Rows, Transaction } from '../db/database.js';
import { Prisma } from '../db/generated/client.js';
import { partsOf, type Sized, totalBytes } from '../db/heavy-rows.js';
import { bytesOf } from '../db/payloads.js';
import { fromColumn, isJsonObject, type JsonValue, toColumn } from '../json/index.js';
import { readStored } from '../json/read.js';
import { memoryBudget } from '../runtime/memory.js';
import { readyFor } from '../runtime/pacing.js';

const CALLS_PER_COMMIT = 200;
const ERASED = '[erased]';

/** An open batch or parent still needs the call's result. */
const IS_DONE_WITH = Prisma.sql`
  call.status = ANY (${[...FINAL_STATUSES]})
  AND NOT EXISTS (SELECT FROM batches WHERE id = call.batch_id AND finished_at IS NULL)
  AND NOT EXISTS (SELECT FROM calls parent WHERE parent.id = call.parent_id AND parent.finished_at IS NULL)`;

/** The columns of which a part is kept. */
const REDACTED = ['error', 'votes', 'earlier_votes', 'decision', 'asks'] as const;

type Remains = Pick<Rows.Call, 'id' | (typeof REDACTED)[number]>;

/** Erases the tenant's finished calls that meet `which`, a condition on `call`, and counts them. */
export async function eraseCalls(
  db: Database,
  tenantId: string,
  which: Prisma.Sql,
  signal?: AbortSignal,
): Promise<number> {
  const toErase = Prisma.sql`tenant_id = ${tenantId} AND ${which} AND erased_at IS NULL AND ${IS_DONE_WITH}`;
  let count = 0;
  for (let after: string | undefined = ''; after !== undefined && !signal?.aborted; ) {
    const found: (Sized & { id: string })[] = await db.prisma.$queryRaw`
      SELECT id, ${Prisma.raw(bytesOf(REDACTED))} AS bytes FROM calls call
      WHERE ${toErase} AND id > ${after} ORDER BY id LIMIT ${CALLS_PER_COMMIT}`;
    for (const part of partsOf(found)) {
      if (signal?.aborted) break;
      count += await memoryBudget.withAccount(tenantId, async (memory) => {
        await readyFor(memory, totalBytes(part));
        return erasePart(db, tenantId, Prisma.sql`${toErase} AND id = ANY (${part.map(({ id }) => id)})`);
      });
    }
    after = found.at(-1)?.id;
  }
  return count;
}

function erasePart(db: Database, tenantId: string, chosen: Prisma.Sql): Promise<number> {
  return db.prisma.$transaction(async (tx) => {
    const locked = await tx.$queryRaw<Remains[]>`
      SELECT id, ${Prisma.raw(REDACTED.join())} FROM calls call WHERE ${chosen} ORDER BY id FOR NO KEY UPDATE`;
    const kept: Remains[] = [];
    for (const call of locked) kept.push(await withoutPayloads(call, tenantId));
    await overwrite(tx, kept);
    return kept.length;
  });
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

async function withoutPayloads(call: Remains, tenantId: string): Promise<Remains> {
  const error = call.error === null ? null : await readStored<CallError>(call.error, tenantId, [['context']]);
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
