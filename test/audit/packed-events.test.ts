// A process of 0.1.0 may share the database during an upgrade. RECORD_EVENTS and STORE_SEALED are its statements.
import { randomBytes } from 'node:crypto';
import { pino } from 'pino';
import { expect, test } from 'vitest';
import { EventLog } from '../../src/audit/event-log.js';
import { verifyChain } from '../../src/audit/export.js';
import { sealEvents } from '../../src/audit/seal.js';
import { recordBatchEventsOf, recordEventsOf } from '../../src/calls/transitions/events.js';
import { Database } from '../../src/db/database.js';
import { migrate } from '../../src/db/migrate.js';
import { Vault } from '../../src/db/vault.js';
import { createDatabase, onCleanup, sql } from '../support/index.js';

const url = await createDatabase();
await migrate(url);
const db = new Database(url, pino({ enabled: false }));
onCleanup(() => db.close());
const log = new EventLog(db, new Vault([randomBytes(32)]));

const RECORD_EVENTS = `
  INSERT INTO unsealed_events (tenant_id, type, actor, resource_id, data)
  SELECT tenant_id, type, actor, id, concat(
    '{"arguments_hash":"', arguments_hash, '"',
    ',"attempt":' || nullif(attempts, 0),
    ',"id":"' || id || '"',
    ',' || nullif(btrim(detail, '{}'), ''),
    ',"result_hash":"' || encode(sha256(convert_to(salt || coalesce(result, error), 'UTF8')), 'hex') || '"',
    ',"status":"' || CASE WHEN type ^@ 'approval.' THEN approval_status ELSE status END || '"',
    ',"tool":' || to_json(tool) || ',"tool_version":' || tool_version,
    '}') FROM`;

const STORE_SEALED = `
  WITH advanced AS (
    INSERT INTO chain_heads AS head (tenant_id, batch_start, sequence, hash)
    SELECT unnest($1::text[]), unnest($2::float8[]), unnest($3::float8[]), unnest($4::text[]) ORDER BY 1
    ON CONFLICT (tenant_id) DO UPDATE
      SET sequence = excluded.sequence, hash = excluded.hash, batch_start = excluded.batch_start
      WHERE head.sequence + 1 = excluded.batch_start
    RETURNING tenant_id
  ), moved AS (
    DELETE FROM unsealed_events event
    USING (
      SELECT unnest($5::float8[]) AS id, unnest($6::float8[]) AS sequence, unnest($7::text[]) AS hash, unnest($8::text[]) AS seal
    ) link
    WHERE event.id = ANY (ARRAY[link.id::bigint]) AND event.tenant_id = ANY (ARRAY(SELECT tenant_id FROM advanced))
    RETURNING event.tenant_id, link.sequence, event.type, event.actor, event.resource_id, event.data,
              event.at, link.hash, link.seal
  ), stored AS (
    INSERT INTO events (tenant_id, sequence, type, actor, resource_id, data, at, hash, seal)
    SELECT * FROM moved
  )
  SELECT tenant_id FROM advanced`;

const HASH = '0a'.repeat(32);
const DETAILS = [
  {},
  { proposed_hash: HASH },
  { proposed_hash: HASH, rule: null, source: 'preset' },
  { proposed_hash: 'f0'.repeat(32), rule: 'Zoë "},{', source: 'tenant', facts_hash: HASH },
  { rule: `{"proposed_hash":"${HASH}"`, proposed_hash: HASH },
  { groups: ['a,', '}'] },
].map((detail) => JSON.stringify(detail));

/** Every combination of what an event can say. */
const SUBJECTS = `
  SELECT 'ten' AS tenant_id, 'agent' AS actor, 'call_1' AS id, '${HASH}' AS arguments_hash, *
  FROM unnest($1::text[] || NULL::text) detail,
    (VALUES ('call.queued', 'queued', NULL, 0), ('call.resolved', 'failed', 'approved', 2),
      ('approval.voted', 'queued', 'approved', 0), ('approval.decided', 'denied', NULL, 1)
    ) kind (type, status, approval_status, attempts),
    (VALUES ('é"\\', 3), ('no such tool', NULL)) named (tool, tool_version),
    (VALUES ('salt', NULL, NULL), ('salt', '"é"', NULL), ('salt', NULL, '{}'), (NULL, NULL, '{}')) ended (salt, result, error)`;

test("packed events read as the release's text, and both versions' writers and sealers keep one chain", async () => {
  await db.prisma.tenant.create({ data: { id: 'ten', name: 'ten' } });
  const releasedSealer = {
    run: (statement, values) =>
      db.run(statement.name === 'store_sealed' ? { text: STORE_SEALED } : statement, values),
  };
  const dataIn = async (view: string) =>
    (await sql(url, `SELECT data FROM ${view}`)).map(({ data }) => data).sort();
  const written = [];

  for (const sealer of [db, releasedSealer, db]) {
    await sql(url, `${RECORD_EVENTS} (${SUBJECTS}) event`, [DETAILS]);
    const released = await dataIn('unsealed_events');
    expect(released).toHaveLength(224);
    await sql(url, recordEventsOf(SUBJECTS), [DETAILS]);
    await sql(url, recordBatchEventsOf(`(VALUES ('ten', 'batch_1')) batch (tenant_id, id)`));
    const both = [...released, ...released, '{"id":"batch_1","status":"final"}'].sort();
    expect(await dataIn('unsealed_events')).toEqual(both);
    await sealEvents(sealer, log.signer);
    written.push(...both);
  }

  expect(await dataIn('events')).toEqual(written.sort());
  const verification = await verifyChain(log, 'ten', undefined, new AbortController().signal);
  expect(verification).toMatchObject({ ok: true, events: written.length, unsealed: 0 });
  const packed = await sql(url, 'SELECT FROM packed_events WHERE data IS NULL AND hash IS NULL');
  expect(packed).toHaveLength(2 * 225);
  expect(await sql(url, `SELECT FROM packed_events WHERE tool = 'no such tool'`)).toEqual([]);
  for (const change of [
    `UPDATE events SET actor = ''`,
    `UPDATE packed_events SET tool = ''`,
    'DELETE FROM events',
  ])
    await expect(sql(url, change)).rejects.toThrow(/cannot be changed/);
});
