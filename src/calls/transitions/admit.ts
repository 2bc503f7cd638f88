// The statement that makes calls. Nothing else inserts them.
import type { Rows, StatementRunner } from '../../db/database.js';
import { type Columns, InputRows } from '../../db/input-rows.js';
import { CALL_COLUMNS, type CallRow } from '../call-row.js';
import type { Window } from '../dispatch/window.js';
import { dueWhenFinal } from './endings.js';
import { type EventDetail, recordEventsOf } from './events.js';
import { LANE, lineUp, PLACE_IN_LINE } from './line-up.js';
import { after, hasBacklog } from './transition.js';

/** The columns that the gate sets, and their types. */
const GIVEN = {
  id: 'text',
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
} as const satisfies Columns;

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
  detail: EventDetail;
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
  /** The length of its calls' text. */
  size: number;
}

export interface AdmittedCall extends CallRow {
  /** How many of its tenant's calls were in the window before it. */
  place: number;
}

const CALLS = new InputRows({
  ...GIVEN,
  status: 'text',
  due_in: 'float8',
  eager_lease: 'float8',
  detail: 'json',
});
const PLACES = new InputRows(PLACE_IN_LINE, CALLS.nextParameter);
const LANES = new InputRows(LANE, PLACES.nextParameter);
const TICKETS = new InputRows(
  {
    id: 'text',
    tenant_id: 'text',
    subject: 'text',
    config_version: 'int',
    idempotency: 'json',
    batch: 'json',
  },
  LANES.nextParameter,
);

const COLUMNS = ['tenant_id', 'tool', 'config_version', ...Object.keys(GIVEN)].map((column) => `"${column}"`);
const DERIVED = `status, approval_status, approval_expires_at, attempts, tries, lease, due_at, dispatched_at,
  result_deadline, created_at, started_at, finished_at`;
const NOW = after('0');
const IS_CURRENT = 'config_version = (SELECT config_version FROM tenants WHERE id = given.tenant_id)';

const WRITE_TICKETS = `
    tickets AS (
      SELECT id, tenant_id, subject, idempotency::json, batch::json FROM (${TICKETS.sql}) given WHERE ${IS_CURRENT}
    ), keyed AS (
      INSERT INTO idempotency_keys (tenant_id, subject, key, fingerprint, resource_id, check_at)
      SELECT tenant_id, subject, idempotency->>'key', idempotency->>'fingerprint', id, ${NOW} + interval '7 days'
      FROM tickets WHERE idempotency IS NOT NULL ORDER BY 1, 2, 3
      ON CONFLICT DO NOTHING RETURNING resource_id
    ), accepted AS (
      SELECT * FROM tickets WHERE idempotency IS NULL OR id IN (SELECT resource_id FROM keyed)
    ), batches AS (
      INSERT INTO batches (id, tenant_id, subject, user_id, session_id, format, requests, metadata, created_at)
      SELECT id, tenant_id, subject, batch->>'user_id', batch->>'session_id', batch->>'format',
        batch->>'requests', batch->>'metadata', ${NOW}
      FROM accepted WHERE batch IS NOT NULL
    )`;

const writeCalls = (isAccepted: string): string => `
    lanes AS MATERIALIZED (
      SELECT given.*, load.*,
        ${hasBacklog('tenant_id = given.tenant_id AND tool = given.tool AND due_at <= statement_timestamp()')} AS behind
      FROM (${LANES.sql}) given, LATERAL (
        SELECT count(*)::int AS of_tenant, count(*) FILTER (WHERE tool = given.tool)::int AS of_tool FROM calls
        WHERE given.tool_window IS NOT NULL AND tenant_id = given.tenant_id AND dispatched_at IS NOT NULL
      ) load
      WHERE ${IS_CURRENT}
    ), placed AS MATERIALIZED (
      SELECT given.*, tenant_id, tool, config_version, enters, enters AND eager_lease IS NOT NULL AS eager,
        status = 'pending_approval' AS held, status IN ('completed', 'failed', 'denied') AS final, false AS has_children
      FROM (SELECT ${CALLS.columns}, ${PLACES.columns}) given JOIN lanes USING (lane), LATERAL (
        SELECT (NOT behind AND of_tenant + in_tenant <= tenant_window AND of_tool + in_tool <= tool_window) IS TRUE
      ) window_has_room (enters)
      WHERE ${isAccepted}
    ), inserted AS (
      INSERT INTO calls (${COLUMNS}, awaits, ${DERIVED})
      SELECT ${COLUMNS}, '{}',
        CASE WHEN eager THEN 'running' ELSE status END,
        CASE WHEN held THEN 'pending' END,
        CASE WHEN held THEN ${after('due_in')} END,
        eager::int, eager::int, eager::int,
        CASE WHEN final THEN ${dueWhenFinal('placed', 'sent')}
          ELSE ${after('CASE WHEN eager THEN eager_lease ELSE due_in END')} END,
        CASE WHEN enters THEN ${NOW} END,
        CASE WHEN status = 'awaiting_result' THEN ${after('due_in')} END,
        ${NOW}, CASE WHEN eager THEN ${NOW} END, CASE WHEN final THEN ${NOW} END
      FROM placed
      RETURNING id, ${DERIVED},
        CASE WHEN status = 'queued' THEN (SELECT max(of_tenant) FROM lanes WHERE tenant_id = calls.tenant_id) END AS place
    ), recorded AS (${recordEventsOf(`
      SELECT id, tenant_id, subject AS actor, tool, tool_version, arguments_hash, salt, result, error, detail, type,
        CASE WHEN type = 'call.running' THEN 'running' ELSE status END AS status,
        (type = 'call.running')::int AS attempts, 'pending' AS approval_status
      FROM (
        SELECT *, unnest(CASE WHEN eager THEN '{call.queued,call.running}'
          WHEN held THEN '{call.pending_approval,approval.requested}' ELSE ARRAY['call.' || status] END) AS type
        FROM placed
      ) announced`)}
    )`;

const ADMIT_WITH_TICKETS = {
  name: 'admit_calls_with_tickets',
  text: `
    WITH ${WRITE_TICKETS}, ${writeCalls('ticket IS NULL OR ticket IN (SELECT id FROM accepted)')}
    SELECT * FROM inserted FULL JOIN (SELECT id FROM accepted WHERE batch IS NOT NULL) batch USING (id)`,
};

/** Postgres sets up every part of a statement, so leaving out those that have no rows saves a fifth of its time. */
const ADMIT = { name: 'admit_calls', text: `WITH ${writeCalls('true')} SELECT * FROM inserted` };

/** Parsed from text, because V8 copies such an object quickly, and one built key by key slowly. */
const BLANK_CALL: CallRow = JSON.parse(
  JSON.stringify({
    ...Object.fromEntries([...CALL_COLUMNS, 'place', 'backlog'].map((column) => [column, null])),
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
  const { calls, places, lanes, tracked } = lineUp(tickets);
  const values = [...CALLS.values(calls), ...PLACES.values(places), ...LANES.values(lanes)];
  const rows = await (tracked.length === 0
    ? runner.run<{ id: string }>(ADMIT, values)
    : runner.run<{ id: string }>(ADMIT_WITH_TICKETS, [...values, ...TICKETS.values(tracked)]));
  const stored = new Map(rows.map((row) => [row.id, row]));
  return tickets.map(({ id, calls }) =>
    stored.has(calls[0]?.id ?? id) ? calls.map((call) => rowOf(call, stored.get(call.id))) : undefined,
  );
}

/** Only what the database worked out comes back: the payloads are already here. */
function rowOf(call: NewCall, derived: object | undefined): AdmittedCall {
  const row: Record<string, unknown> = { ...BLANK_CALL };
  for (const name in call) {
    const value = call[name as keyof NewCall];
    if (value !== undefined && value !== null && name in row) row[name] = value;
  }
  return Object.assign(row, derived) as unknown as AdmittedCall;
}
