// Moves events from where their writers left them into their tenants' chains.
import type { Database, Statement } from '../db/database.js';
import { InputRows } from '../db/input-rows.js';
import { chainHashOfStored, FIRST_HASH, SEAL, type SealClaim } from './chain.js';
import type { Signer } from './signer.js';

const BATCH_SIZE = 1000;
/** JSON text cannot hold this character, so the fields need no escaping. */
const SEPARATOR = '\x1f';
const FIELDS = 5;

/** One statement, so that the events and the heads they follow come from one snapshot. */
const READ_UNSEALED: Statement = {
  name: 'read_unsealed',
  text: `
    SELECT batch.tenant_id, batch.events, head.sequence::float8, head.hash
    FROM (
      SELECT tenant_id, string_agg(
        concat_ws('${SEPARATOR}', id, to_json(type), to_json(actor), date_part('epoch', at), data),
        '${SEPARATOR}' ORDER BY id
      ) AS events
      FROM (SELECT * FROM unsealed_events ORDER BY id LIMIT ${BATCH_SIZE}) oldest
      GROUP BY tenant_id
    ) batch
    LEFT JOIN LATERAL (SELECT * FROM chain_heads WHERE tenant_id = batch.tenant_id LIMIT 1) head ON true`,
};

const CLAIMS = new InputRows({ tenant_id: 'text', from: 'float8', events: 'float8', hash: 'text' });
const LINKS = new InputRows(
  { id: 'float8', sequence: 'float8', hash: 'text', seal: 'text' },
  CLAIMS.nextParameter,
);

const MOVED_AS_THEY_ARE = `tenant_id, type, actor, resource_id, data, at,
  attempt, tool_version, tool, status, as_proposed, detail, arguments_hash, result_hash`;

/**
 * A head moves only from where it was read, and a tenant's events move only with its head. So sealers
 * need no lock, and one that is paused or killed holds nobody up.
 */
const STORE_SEALED: Statement = {
  name: 'store_sealed',
  text: `
    WITH advanced AS (
      INSERT INTO chain_heads AS head (tenant_id, batch_start, sequence, hash)
      ${CLAIMS.sql} ORDER BY 1
      ON CONFLICT (tenant_id) DO UPDATE
        SET sequence = excluded.sequence, hash = excluded.hash, batch_start = excluded.batch_start
        WHERE head.sequence + 1 = excluded.batch_start
      RETURNING tenant_id
    ), moved AS (
      DELETE FROM packed_unsealed_events event
      USING (${LINKS.sql}) link
      WHERE event.id = ANY (ARRAY[link.id::bigint]) AND event.tenant_id = ANY (ARRAY(SELECT tenant_id FROM advanced))
      RETURNING ${MOVED_AS_THEY_ARE}, link.sequence, decode(link.hash, 'hex'), link.seal
    ), stored AS (
      INSERT INTO packed_events (${MOVED_AS_THEY_ARE}, sequence, hash_bytes, seal)
      SELECT * FROM moved
    )
    SELECT tenant_id FROM advanced`,
};

interface Unsealed {
  tenant_id: string;
  /** The fields of one event after another. */
  events: string;
  sequence: number | null;
  hash: string | null;
}

interface Link {
  id: number;
  sequence: number;
  hash: string;
  seal: string | null;
}

/** Seals every event that was committed before it was called. Any number of processes may run it at once. */
export async function sealEvents(db: Database, signer: Signer): Promise<void> {
  for (;;) {
    const tenants = await db.run<Unsealed>(READ_UNSEALED);
    if (tenants.length === 0) return;
    const batches = await Promise.all(tenants.map((unsealed) => chain(unsealed, signer)));
    const claims = batches.map(({ claim }) => claim);
    const links = batches.flatMap((batch) => batch.links);
    const advanced = await db.run(STORE_SEALED, [...CLAIMS.values(claims), ...LINKS.values(links)]);
    if (links.length < BATCH_SIZE && advanced.length === tenants.length) return;
  }
}

async function chain(unsealed: Unsealed, signer: Signer): Promise<{ claim: SealClaim; links: Link[] }> {
  const { tenant_id } = unsealed;
  const from = (unsealed.sequence ?? 0) + 1;
  let hash = unsealed.hash ?? FIRST_HASH;
  const fields = unsealed.events.split(SEPARATOR);
  const field = (index: number): string => fields[index] as string;
  const links: Link[] = [];
  for (let start = 0; start < fields.length; start += FIELDS) {
    const sequence = from + links.length;
    hash = chainHashOfStored(hash, {
      tenantId: tenant_id,
      sequence,
      typeJson: field(start + 1),
      actorJson: field(start + 2),
      time: Math.round(Number(field(start + 3)) * 1000),
      dataJson: field(start + 4),
    });
    links.push({ id: Number(field(start)), sequence, hash, seal: null });
  }
  const claim = { tenant_id, from, events: from + links.length - 1, hash };
  (links.at(-1) as Link).seal = await signer.sign(SEAL, claim);
  return { claim, links };
}
