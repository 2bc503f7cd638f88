// A long history in a short time: copies of calls that were really made, written straight to the database.
import type { Cluster } from '../test/support/cluster.js';

const PAST_ID = `'call_00' || $2 || lpad(to_hex(copy), 23, '0')`;

const RECENT_ID = `left($1, 20) || $2 || lpad(to_hex(copy), 10, '0')`;

/**
 * `series` is one character, and keeps the ids of different sets of copies apart. They sort before all real ids,
 * unless they are recent: then they carry the original's time.
 */
export async function copyCall(
  cluster: Pick<Cluster, 'sql'>,
  id: string,
  series: string,
  copies: number,
  { isRecent = false } = {},
): Promise<void> {
  const columns: { name: string }[] = await cluster.sql(
    `SELECT quote_ident(attname) AS name FROM pg_attribute
     WHERE attrelid = 'calls'::regclass AND attnum > 0 AND NOT attisdropped AND attname <> 'id'`,
  );
  const names = columns.map(({ name }) => name).join(', ');
  await cluster.sql(
    `INSERT INTO calls (id, ${names})
     SELECT ${isRecent ? RECENT_ID : PAST_ID}, ${names} FROM calls, generate_series(1, $3::int) AS copy WHERE id = $1`,
    [id, series, copies],
  );
}

const OF_EVENT = `type, actor, at, hash_bytes,
  attempt, tool_version, tool, status, as_proposed, detail, arguments_hash, result_hash`;

/** Gives the copies their events. These only add weight: their hashes would not pass a verification. */
export async function copyEvents(
  cluster: Pick<Cluster, 'sql'>,
  id: string,
  series: string,
  copies: number,
): Promise<void> {
  await cluster.sql(
    `WITH original AS (
       SELECT *, row_number() OVER (ORDER BY sequence) AS nth, count(*) OVER () AS each FROM packed_events
       WHERE tenant_id = (SELECT tenant_id FROM calls WHERE id = $1) AND resource_id = $1
     ), head AS (
       UPDATE chain_heads h SET sequence = h.sequence + $3::int * each, batch_start = h.sequence + $3 * each FROM original
       WHERE h.tenant_id = original.tenant_id AND nth = 1 RETURNING h.sequence - $3 * each AS before
     )
     INSERT INTO packed_events (tenant_id, sequence, resource_id, ${OF_EVENT})
     SELECT tenant_id, before + (copy - 1) * each + nth, ${PAST_ID}, ${OF_EVENT}
     FROM generate_series(1, $3) AS copy, original, head`,
    [id, series, copies],
  );
}
