// The chain as it leaves the server: exports, checkpoints, and the server's own check of it.
import type { AuditRecord, Checkpoint, Verification } from '../contract/audit.js';
import { invalidField, Problem } from '../contract/problem.js';
import type { Statement } from '../db/database.js';
import { readUnmeasured } from '../tenants/memory-share.js';
import { CHECKPOINT, type Claim, eventId, type SealedEvent } from './chain.js';
import { type ChainStart, readStart } from './chain-start.js';
import type { EventLog, Head } from './event-log.js';
import { EVENT_BYTES } from './events.js';
import { openCheckpoint, verifyExport } from './verifier.js';

/** Small enough that other requests get their turn between pages. */
const PAGE_SIZE = 500;

const READ_CHAIN: Statement = {
  name: 'read_chain',
  text: `
    SELECT sequence::float8 AS number, type, actor, data, at, hash, seal FROM events
    WHERE tenant_id = $1 AND sequence > $2 AND sequence <= $3 ORDER BY sequence LIMIT ${PAGE_SIZE}`,
};

interface ChainRow extends SealedEvent {
  seal: string | null;
}

/** The stretch of a chain that an export holds. */
interface Extent {
  start: ChainStart;
  checkpoint: Checkpoint;
}

export async function takeCheckpoint(log: EventLog, tenantId: string): Promise<Checkpoint> {
  return signHead(log, await log.head(tenantId));
}

/** JSON Lines, a page at a time, up to the last event that was committed when it was called. */
export async function exportChain(log: EventLog, tenantId: string): Promise<AsyncIterable<string>> {
  const extent = await extentOf(log, tenantId);
  return (async function* () {
    for await (const lines of pagesOf(log, extent)) yield `${lines.join('\n')}\n`;
  })();
}

/** Checks what an export would hold. It stops early, with no useful answer, once `signal` aborts. */
export async function verifyChain(
  log: EventLog,
  tenantId: string,
  savedJws: string | undefined,
  signal: AbortSignal,
): Promise<Verification> {
  const extent = await extentOf(log, tenantId);
  const jwks = await log.signer.publicKeys();
  const saved: Claim[] = [];
  if (savedJws !== undefined) {
    const claim = await openCheckpoint(savedJws, jwks);
    if (claim?.tenant_id !== tenantId) {
      throw invalidField('/checkpoint', "It is not the `jws` of one of this tenant's checkpoints.");
    }
    saved.push(claim);
  }
  async function* lines(): AsyncIterable<string> {
    for await (const page of pagesOf(log, extent)) {
      signal.throwIfAborted();
      yield* page;
    }
  }
  const finding = await verifyExport(lines(), jwks, saved);
  const unsealed = await log.db.prisma.unsealedEvent.count({ where: { tenant_id: tenantId } });
  return { ...finding, unsealed };
}

async function signHead(log: EventLog, { tenant_id, sequence, hash }: Head): Promise<Checkpoint> {
  const claim = { tenant_id, events: sequence, hash, signed_at: new Date().toISOString() };
  return { ...claim, jws: await log.signer.sign(CHECKPOINT, claim) };
}

/** The start is read first, so that it cannot lie beyond the checkpoint. */
async function extentOf(log: EventLog, tenantId: string): Promise<Extent> {
  return { start: await readStart(log.db, tenantId), checkpoint: await takeCheckpoint(log, tenantId) };
}

async function* pagesOf(log: EventLog, extent: Extent): AsyncIterable<string[]> {
  const { start, checkpoint } = extent;
  for (let after = start.sequence; after < checkpoint.events; ) {
    const rows: ChainRow[] = await readUnmeasured(checkpoint.tenant_id, {
      fetch: () => log.db.run<ChainRow>(READ_CHAIN, [checkpoint.tenant_id, after, checkpoint.events]),
      bytesOf: ({ length }) => length * EVENT_BYTES,
      show: (read) => read,
    });
    const last = rows.at(-1);
    // A gap that deletion has just made must not pass for tampering.
    if (
      last?.number !== after + rows.length &&
      (await readStart(log.db, checkpoint.tenant_id)).sequence > after
    ) {
      throw new Problem('unavailable', 'Old events were deleted while the chain was read. Try again.', {
        retryAfter: 1,
      });
    }
    if (!last) return;
    yield rows.map((row) => exportLine(row, extent));
    after = last.number;
  }
}

function exportLine(row: ChainRow, { start, checkpoint }: Extent): string {
  const record: Omit<AuditRecord, 'data'> = {
    id: eventId(row.number),
    tenant_id: checkpoint.tenant_id,
    type: row.type,
    timestamp: row.at.toISOString(),
    actor: row.actor,
    hash: row.hash,
    start: row.number === start.sequence + 1 ? start.jws : undefined,
    seal: row.seal ?? undefined,
    checkpoint: row.number === checkpoint.events ? checkpoint.jws : undefined,
  };
  return `${JSON.stringify(record).slice(0, -1)},"data":${row.data}}`;
}
