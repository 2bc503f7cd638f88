// The statement that makes calls. It is the only one that inserts them.
import type { Rows, StatementRunner } from '../../db/database.js';
import { CALL_COLUMNS, type CallRow } from '../call-row.js';
import type { Window } from '../dispatch/window.js';
import { dueWhenFinal } from './endings.js';
import { after, hasBacklog, NOW, recordEventsOf } from './transition.js';

/** The columns that the gate sets, and their types. */
const GIVEN = {
  id: 'text',
  tenant_id: 'text',
  tool: 'text',
  tool_version: 'int',
  pins: 'text',
  arguments: 'text',
  proposed_arguments: 'text',
  repairs: 'text',
  context: 'text',
  reason: 'text',
  metadata: 'text',
  salt: 'text',
  arguments_hash: 'text',
  traceparent: 'text',
  subject: 'text',
  key_id: 'text',
  user_id: 'text',
  session_id: 'text',
  session_mode: 'text',
  layers: 'text',
  by_model: 'boolean',
  batch_id: 'text',
  provider_call_id: 'text',
  parent_id: 'text',
  root_id: 'text',
  depth: 'int',
  step: 'int',
  position: 'int',
  spawned_by: 'text',
  decision: 'text',
  config_version: 'int',
  cost_usd: 'float8',
  charges: 'text',
  cache_key: 'text',
  cached: 'boolean',
  asks: 'text',
  repeatable: 'boolean',
  max_concurrency: 'int',
  sent: 'boolean',
  answerer: 'text',
  runner: 'text',
  state: 'text',
  result: 'text',
  error: 'text',
  warnings: 'text',
} as const;

type AlwaysGiven =
  'id' | 'tenant_id' | 'tool' | 'arguments' | 'arguments_hash' | 'subject' | 'config_version';

export interface NewCall
  extends Pick<CallRow, AlwaysGiven | 'status'>,
    Partial<Pick<CallRow, Exclude<keyof typeof GIVEN, AlwaysGiven>>> {
  /** Seconds until an open call is due: its expiry, or its result's deadline. */
  due_in?: number;
  /** The window that a queued call may enter at once. Without one, it joins the backlog. */
  window?: Window;
  /** Set if a slot is held for the call: it then starts with a lease of so many seconds, if it enters. */
  eager_lease?: number;
  detail: Record<string, string | null>;
}

export type NewBatch = Pick<Rows.Batch, 'id' | 'user_id' | 'session_id' | 'format' | 'requests' | 'metadata'>;

/** Calls that are admitted together or not at all. */
export interface Ticket {
  /** Of the call, or of the batch. */
  id: string;
  tenant_id: string;
  subject: string;
  config_version: number;
  idempotency?: { key: string; fingerprint: string };
  batch?: NewBatch;
  calls: NewCall[];
}

export interface AdmittedCall extends CallRow {
  /** How many of its tenant's calls were in the window before it. */
  place: number;
}

const GIVEN_COLUMNS = Object.keys(GIVEN) as (keyof typeof GIVEN)[];
const COLUMNS = GIVEN_COLUMNS.map((column) => `"${column}"`).join(', ');
const TYPED_COLUMNS = Object.entries(GIVEN)
  .map(([column, type]) => `"${column}" ${type}`)
  .join(', ');
const DERIVED = `status, approval_status, approval_expires_at, attempts, tries, lease, due_at, dispatched_at,
  result_deadline, created_at, started_at, finished_at`;

const ADMIT = {
  name: 'admit_calls',
  text: `
    WITH current AS (
      SELECT * FROM json_to_recordset($1)
      AS t(id text, tenant_id text, subject text, config_version int, idempotency json, batch json, call_ids text[])
      WHERE config_version = (SELECT config_version FROM tenants WHERE id = t.tenant_id)
    ), keyed AS (
      INSERT INTO idempotency_keys (tenant_id, subject, key, fingerprint, resource_id, check_at)
      SELECT tenant_id, subject, idempotency->>'key', idempotency->>'fingerprint', id, ${NOW} + interval '7 days'
      FROM current WHERE idempotency IS NOT NULL ORDER BY 1, 2, 3
      ON CONFLICT DO NOTHING RETURNING resource_id
    ), accepted AS (
      SELECT * FROM current WHERE idempotency IS NULL OR id IN (SELECT resource_id FROM keyed)
    ), batches AS (
      INSERT INTO batches (id, tenant_id, subject, user_id, session_id, format, requests, metadata, created_at)
      SELECT id, tenant_id, subject, batch->>'user_id', batch->>'session_id', batch->>'format',
        batch->>'requests', batch->>'metadata', ${NOW}
      FROM accepted WHERE batch IS NOT NULL
    ), input AS (
      SELECT i.*, admitted.ticket, false AS has_children FROM json_to_recordset($2) AS i(${TYPED_COLUMNS},
        status text, due_in float8, "window" json, eager_lease float8, detail jsonb)
      JOIN (SELECT id AS ticket, unnest(call_ids) AS id FROM accepted) admitted USING (id)
    ), lanes AS MATERIALIZED (
      SELECT lane.*, load.*,
        ${hasBacklog('tenant_id = lane.tenant_id AND tool = lane.tool AND due_at <= statement_timestamp()')} AS behind
      FROM (SELECT DISTINCT tenant_id, tool FROM input WHERE "window" IS NOT NULL) lane, LATERAL (
        SELECT count(*) AS of_tenant, count(*) FILTER (WHERE tool = lane.tool) AS of_tool
        FROM calls WHERE tenant_id = lane.tenant_id AND dispatched_at IS NOT NULL
      ) load
    ), entering AS (
      SELECT id, place FROM (
        SELECT id, "window", of_tenant + row_number() OVER (PARTITION BY tenant_id ORDER BY id) AS place,
          of_tool + row_number() OVER (PARTITION BY tenant_id, tool ORDER BY id) AS tool_place
        FROM input JOIN lanes USING (tenant_id, tool) WHERE "window" IS NOT NULL AND NOT behind
      ) lined_up
      WHERE place <= ("window"->>'tenant')::int AND tool_place <= ("window"->>'tool')::int
    ), placed AS (
      SELECT input.*, place, place IS NOT NULL AND eager_lease IS NOT NULL AS eager,
        status = 'pending_approval' AS held, status IN ('completed', 'failed', 'denied') AS final
      FROM input LEFT JOIN entering USING (id)
    ), inserted AS (
      INSERT INTO calls (${COLUMNS}, awaits, ${DERIVED})
      SELECT ${COLUMNS}, '{}',
        CASE WHEN eager THEN 'running' ELSE status END,
        CASE WHEN held THEN 'pending' END,
        CASE WHEN held THEN ${after('due_in')} END,
        eager::int, eager::int, eager::int,
        CASE WHEN final THEN ${dueWhenFinal('placed', 'sent')}
          ELSE ${after('CASE WHEN eager THEN eager_lease ELSE due_in END')} END,
        CASE WHEN place IS NOT NULL THEN ${NOW} END,
        CASE WHEN status = 'awaiting_result' THEN ${after('due_in')} END,
        ${NOW}, CASE WHEN eager THEN ${NOW} END, CASE WHEN final THEN ${NOW} END
      FROM placed ORDER BY id
      RETURNING id, ${DERIVED}
    ), announced AS (
      SELECT id, tenant_id, subject AS actor, tool, tool_version, arguments_hash, salt, result, error, detail,
        announcement.*, CASE WHEN held THEN 'pending' END AS approval_status
      FROM placed, LATERAL (
        SELECT status, 0 AS attempts,
          CASE WHEN held THEN ARRAY['call.pending_approval', 'approval.requested'] ELSE ARRAY['call.' || status] END
          AS events
        UNION ALL SELECT 'running', 1, ARRAY['call.running'] WHERE eager
      ) announcement
    ), recorded AS (${recordEventsOf('announced')})
    SELECT accepted.id AS ticket, placed.place::int, inserted.*
    FROM accepted LEFT JOIN placed ON placed.ticket = accepted.id LEFT JOIN inserted ON inserted.id = placed.id`,
};

/** Parsed from text, because V8 copies such an object quickly, and one built key by key slowly. */
const BLANK_CALL: CallRow = JSON.parse(
  JSON.stringify({
    ...Object.fromEntries([...CALL_COLUMNS, 'place', 'ticket', 'backlog'].map((column) => [column, null])),
    edited: false,
    revision: 0,
    awaits: [],
    has_children: false,
  }),
);

/**
 * Gives each ticket's calls, or `undefined` for one that was refused: because the tenant's configuration
 * has changed since it was judged, or because its idempotency key is taken.
 */
export async function insertCalls(
  runner: StatementRunner,
  tickets: Ticket[],
): Promise<(AdmittedCall[] | undefined)[]> {
  const rows = await runner.run<{ ticket: string; id: string | null }>(ADMIT, [
    JSON.stringify(
      tickets.map(({ id, tenant_id, subject, config_version, idempotency, batch, calls }) => ({
        id,
        tenant_id,
        subject,
        config_version,
        idempotency,
        batch,
        call_ids: calls.map((call) => call.id),
      })),
    ),
    JSON.stringify(tickets.flatMap(({ calls }) => calls)),
  ]);
  const accepted = new Set(rows.map(({ ticket }) => ticket));
  const derived = new Map(rows.map((row) => [row.id, row]));
  return tickets.map(({ id, calls }) =>
    accepted.has(id) ? calls.map((call) => rowOf(call, derived.get(call.id))) : undefined,
  );
}

/** Only what the database worked out comes back: the payloads are already here. */
function rowOf(call: NewCall, derived: object | undefined): AdmittedCall {
  const row: Record<string, unknown> = { ...BLANK_CALL };
  for (const column of GIVEN_COLUMNS) row[column] = call[column] ?? null;
  return Object.assign(row, derived) as unknown as AdmittedCall;
}
