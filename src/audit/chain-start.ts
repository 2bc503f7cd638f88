// Where a tenant's chain starts once its oldest events are deleted. The start is signed, and moves before they go.
import type { Database, Statement } from '../db/database.js';
import { chainHashOfStored, FIRST_HASH, type SealedEvent, START, type StartClaim } from './chain.js';
import type { Signer } from './signer.js';

const EVENTS_PER_SCAN = 20_000;

/** The chain's first `sequence` events are deleted, and they ended in `hash`. */
export interface ChainStart {
  sequence: number;
  hash: string;
  jws?: string;
}

const READ_START: Statement = {
  name: 'read_chain_start',
  text: 'SELECT sequence::float8, hash, jws FROM chain_starts WHERE tenant_id = $1',
};

/** The last batch always stays, to carry an export's checkpoint. So does what a notification has yet to send. */
const FIND_FIRST_NEEDED: Statement = {
  name: 'find_first_needed_event',
  text: `
    SELECT least(
      (SELECT batch_start FROM chain_heads WHERE tenant_id = $1),
      (SELECT min(least(position + 1, (
        SELECT min(sequence) FROM deliveries WHERE tenant_id = $1 AND notification = name AND status = 'pending'
      ))) FROM notifications WHERE tenant_id = $1 AND enabled)
    )::float8 AS sequence`,
};

const FIND_FIRST_RECENT: Statement = {
  name: 'find_first_recent_event',
  text: `
    SELECT sequence::float8 FROM events WHERE tenant_id = $1 AND sequence > $2 AND sequence <= $3 AND at >= $4
    ORDER BY events.sequence LIMIT 1`,
};

/** A seal vouches for its whole batch, so a chain can start only after one. */
const FIND_LAST_SEALED: Statement = {
  name: 'find_last_sealed_event',
  text: `
    SELECT sequence::float8 AS number, type, actor, data, at, hash,
      (SELECT hash FROM events WHERE tenant_id = $1 AND sequence = last.sequence - 1) AS previous_hash
    FROM events last WHERE tenant_id = $1 AND sequence > $2 AND sequence < $3 AND seal IS NOT NULL
    ORDER BY sequence DESC LIMIT 1`,
};

const MOVE_START: Statement = {
  name: 'move_chain_start',
  text: `
    INSERT INTO chain_starts AS start (tenant_id, sequence, hash, jws) VALUES ($1, $2, $3, $4)
    ON CONFLICT (tenant_id) DO UPDATE SET sequence = excluded.sequence, hash = excluded.hash, jws = excluded.jws
      WHERE start.sequence < excluded.sequence`,
};

interface LastEvent extends SealedEvent {
  previous_hash: string | null;
}

export async function readStart(db: Database, tenantId: string): Promise<ChainStart> {
  return (await db.run<ChainStart>(READ_START, [tenantId]))[0] ?? { sequence: 0, hash: FIRST_HASH };
}

/** Moves the start past the events from before `cutoff`. It yields after each bounded piece of work. */
export async function* moveStart(
  { db, signer }: { db: Database; signer: Signer },
  tenantId: string,
  cutoff: Date,
): AsyncGenerator<void> {
  const start = await readStart(db, tenantId);
  const [needed] = await db.run<{ sequence: number | null }>(FIND_FIRST_NEEDED, [tenantId]);
  let firstKept = needed?.sequence ?? 0;
  for (let after = start.sequence; after < firstKept; after += EVENTS_PER_SCAN) {
    const range = [tenantId, after, after + EVENTS_PER_SCAN, cutoff];
    const [recent] = await db.run<{ sequence: number }>(FIND_FIRST_RECENT, range);
    if (recent) firstKept = Math.min(firstKept, recent.sequence);
    yield;
  }
  const [last] = await db.run<LastEvent>(FIND_LAST_SEALED, [tenantId, start.sequence, firstKept]);
  if (!last) return;
  // Otherwise whoever can write to the database could backdate recent events, and have us sign their deletion.
  if (hashOf(tenantId, last, last.previous_hash ?? start.hash) !== last.hash) {
    throw new Error(`Event ${last.number} does not fit its hash, so no event is deleted. Verify the chain.`);
  }
  const claim: StartClaim = {
    tenant_id: tenantId,
    events: last.number,
    hash: last.hash,
    until: last.at.toISOString(),
    signed_at: new Date().toISOString(),
  };
  await db.run(MOVE_START, [tenantId, claim.events, claim.hash, await signer.sign(START, claim)]);
}

function hashOf(tenantId: string, event: LastEvent, previousHash: string): string {
  return chainHashOfStored(previousHash, {
    tenantId,
    sequence: event.number,
    time: event.at.getTime(),
    typeJson: JSON.stringify(event.type),
    actorJson: JSON.stringify(event.actor),
    dataJson: event.data,
  });
}
