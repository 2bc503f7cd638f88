// The statement that makes calls. Only the gate's own look-ups have another.

import type { Answerer, CallStatus } from '../../contract/calls.js';
import { isFinal } from '../../contract/statuses.js';
import type { Rows, StatementRunner } from '../../db/database.js';
import { type Columns, InputRows } from '../../db/input-rows.js';
import { CALL_COLUMNS, type CallRow } from '../call-row.js';
import { dueWhenFinal } from './endings.js';
import { type EventDetail, recordEventsOf } from './events.js';
import { FRESH_UNTIL } from './fresh-facts.js';
import { leaveMarksOf } from './marks.js';
import { dueUnlessPaused } from './pauses.js';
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
  policy_version: 'int',
  watched: 'text',
  cost_usd: 'float8',
  charges: 'text',
  cache_key: 'text',
  cached: 'boolean',
  facts: 'text',
  fact_notes: 'text',
  asks: 'text',
  pause: 'text',
  repeatable: 'boolean',
  max_concurrency: 'int',
  sent: 'boolean',
  answerer: 'text',
  runner: 'text',
  state: 'text',
  result: 'text',
  error: 'text',
  warnings: 'text',
  marks: 'text',
  shaping: 'text',
  response: 'text',
  wording: 'int',
  marked: 'text',
} as const satisfies Columns;

type AlwaysGiven =
  'id' | 'tenant_id' | 'tool' | 'arguments' | 'arguments_hash' | 'subject' | 'config_version';

/** Where a call goes when it leaves the gate, or is approved. */
export interface Placement {
  status: CallStatus;
  sent: boolean;
  cached: boolean;
  due_in?: number;
  /** The pause that covers it. */
  pause?: string;
  /** Seconds until a held call's first reminder or escalation. */
  timer_after?: number;
  answerer?: Answerer;
  cache_key?: string;
  result?: string | null;
  error?: string;
  decision?: string;
  warnings?: string | null;
  /** The budgets that it has drawn on. */
  charges?: string;
  shaping?: string | null;
  response?: string | null;
  wording?: number | null;
  marked?: string | null;
}

/** How many of a tenant's calls, and of one tool's, may be in the queue or in a slot at once. */
export interface Window {
  tenant: number;
  tool: number;
}

/** What a call adds to one count of a budget. */
export interface Draw {
  key: string;
  period: number;
  amount: bigint;
  /** The most that the count may then come to. It is left out where the count has been checked under its lock. */
  limit?: bigint;
}

export interface NewCall
  extends Pick<CallRow, AlwaysGiven | 'status'>,
    Partial<Pick<CallRow, Exclude<keyof typeof GIVEN, AlwaysGiven>>> {
  /** Seconds until an open call is due: its expiry, or its result's deadline. */
  due_in?: number;
  timer_after?: number;
  /** The window that a queued call may enter at once. Without one, it joins the backlog. */
  window?: Window;
  /** Set if a slot is held for the call: it then starts with a lease of so many seconds, if it enters. */
  eager_lease?: number;
  detail: EventDetail;
  draws?: Draw[];
}

export type NewBatch = Pick<Rows.Batch, 'id' | 'user_id' | 'session_id' | 'format' | 'requests' | 'metadata'>;

/** Calls that are admitted together or not at all. */
export interface Submission {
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

const SUBMISSIONS = new InputRows({
  id: 'text',
  tenant_id: 'text',
  subject: 'text',
  config_version: 'int',
  key: 'text',
  fingerprint: 'text',
  user_id: 'text',
  session_id: 'text',
  format: 'text',
  requests: 'text',
  metadata: 'text',
  is_final: 'boolean',
});
const TOOLS = new InputRows(
  { tool_number: 'int', tenant_id: 'text', tool: 'text', tenant_window: 'int', tool_window: 'int' },
  SUBMISSIONS.nextParameter,
);
const CALLS = new InputRows(
  {
    ...GIVEN,
    config_version: 'int',
    status: 'text',
    due_in: 'float8',
    timer_after: 'float8',
    eager_lease: 'float8',
    detail: 'json',
  },
  TOOLS.nextParameter,
);
const PLACES = new InputRows(
  { submission: 'text', tool_number: 'int', in_tenant: 'int', in_tool: 'int' },
  CALLS.nextParameter,
);
const DRAWS = new InputRows(
  { submission: 'text', tenant_id: 'text', key: 'text', period: 'int', amount: 'text', most_before: 'text' },
  PLACES.nextParameter,
);

const COPIED = ['tenant_id', 'tool', 'config_version', ...Object.keys(GIVEN)].map((column) => `"${column}"`);
const DERIVED = `status, approval_status, approval_expires_at, paused_at, attempts, tries, lease, due_at, dispatched_at,
  result_deadline, facts_fresh_until, created_at, started_at, finished_at`;
const NOW = after('0');

/**
 * A submission is `current` if its tenant's configuration is still the one it was judged under and all its draws
 * fit, and `accepted` if its idempotency key is also free. A queued call `enters` the window if its tool has no
 * backlog and there is room, and is stored as running if a slot is held for it too.
 */
const insertText = (alongside: string): string => `
    WITH draws AS MATERIALIZED (
      SELECT given.*, most_before IS NULL OR has_room AS fits
      FROM (SELECT * FROM (${DRAWS.sql}) given ORDER BY tenant_id, key) given LEFT JOIN LATERAL (
        SELECT period = given.period AND (resets_at <= clock_timestamp()) IS NOT TRUE AND spent <= most_before::numeric
        FROM budget_spends WHERE tenant_id = given.tenant_id AND key = given.key FOR NO KEY UPDATE
      ) locked (has_room) ON true
    ), current AS (
      SELECT * FROM (${SUBMISSIONS.sql}) given
      WHERE config_version = (SELECT config_version FROM tenants WHERE id = given.tenant_id)
        AND id NOT IN (SELECT submission FROM draws WHERE fits IS NOT TRUE)
    ), keyed AS (
      INSERT INTO idempotency_keys (tenant_id, subject, key, fingerprint, resource_id, check_at)
      SELECT tenant_id, subject, key, fingerprint, id, ${NOW} + interval '7 days'
      FROM current WHERE key IS NOT NULL ORDER BY 1, 2, 3
      ON CONFLICT DO NOTHING RETURNING resource_id
    ), accepted AS (
      SELECT * FROM current WHERE key IS NULL OR id IN (SELECT resource_id FROM keyed)
    ), drawn AS (
      UPDATE budget_spends b SET spent = b.spent + total.amount FROM (
        SELECT tenant_id, key, sum(amount::numeric) AS amount FROM draws
        WHERE (submission IN (SELECT id FROM accepted)) IS TRUE GROUP BY tenant_id, key
      ) total WHERE b.tenant_id = ANY(ARRAY[total.tenant_id]) AND b.key = ANY(ARRAY[total.key])
    ), new_batches AS (
      INSERT INTO batches (id, tenant_id, subject, user_id, session_id, format, requests, metadata, created_at, finished_at)
      SELECT id, tenant_id, subject, user_id, session_id, format, requests, metadata, ${NOW}, CASE WHEN is_final THEN ${NOW} END
      FROM accepted WHERE format IS NOT NULL
    ), tools AS MATERIALIZED (
      SELECT given.*, load.*,
        ${hasBacklog('tenant_id = given.tenant_id AND tool = given.tool AND due_at <= statement_timestamp()')} AS behind
      FROM (${TOOLS.sql}) given, LATERAL (
        SELECT count(*)::int AS of_tenant, count(*) FILTER (WHERE tool = given.tool)::int AS of_tool FROM calls
        WHERE given.tool_window IS NOT NULL AND tenant_id = given.tenant_id AND dispatched_at IS NOT NULL
      ) load
    ), placed AS MATERIALIZED (
      SELECT given.*, tenant_id, tool, enters, enters AND eager_lease IS NOT NULL AS eager,
        status = 'pending_approval' AS held, status IN ('completed', 'failed', 'denied') AS final, false AS has_children
      FROM (SELECT ${CALLS.columns}, ${PLACES.columns}) given JOIN tools USING (tool_number), LATERAL (
        SELECT (NOT behind AND of_tenant + in_tenant <= tenant_window AND of_tool + in_tool <= tool_window) IS TRUE
      ) window_has_room (enters)
      WHERE (submission IN (SELECT id FROM accepted)) IS TRUE
    ), inserted AS (
      INSERT INTO calls (${COPIED}, awaits, timer_at, ${DERIVED})
      SELECT ${COPIED}, '{}', CASE WHEN held THEN ${after('timer_after')} END,
        CASE WHEN eager THEN 'running' ELSE status END,
        CASE WHEN held THEN 'pending' END,
        CASE WHEN held THEN ${after('due_in')} END,
        CASE WHEN pause IS NOT NULL THEN ${NOW} END,
        eager::int, eager::int, eager::int,
        CASE WHEN final THEN ${dueWhenFinal('placed', 'sent')}
          ELSE ${dueUnlessPaused(after('CASE WHEN eager THEN eager_lease ELSE due_in END'), 'pause')} END,
        CASE WHEN enters THEN ${NOW} END,
        CASE WHEN status = 'awaiting_result' THEN ${after('due_in')} END,
        CASE WHEN facts IS NOT NULL THEN ${FRESH_UNTIL} END,
        ${NOW}, CASE WHEN eager THEN ${NOW} END, CASE WHEN final THEN ${NOW} END
      FROM placed
      RETURNING id, ${DERIVED},
        CASE WHEN status = 'queued' THEN (SELECT max(of_tenant) FROM tools WHERE tenant_id = calls.tenant_id) END AS place
    ), ${alongside} recorded AS (${recordEventsOf(
      `SELECT id, tenant_id, subject AS actor, tool, tool_version, arguments_hash, salt, result, error, detail, type,
        CASE WHEN type = 'call.running' THEN 'running' ELSE status END AS status,
        (type = 'call.running')::int AS attempts, 'pending' AS approval_status
      FROM (
        SELECT *, unnest(CASE WHEN eager THEN '{call.queued,call.running}'
          WHEN held THEN '{call.pending_approval,approval.requested}' ELSE ARRAY['call.' || status] END) AS type
        FROM placed
      ) announced`,
      'accepted WHERE format IS NOT NULL AND is_final',
    )})
    SELECT * FROM inserted FULL JOIN (SELECT id FROM accepted WHERE format IS NOT NULL) batch USING (id)`;

const INSERT_CALLS = { name: 'insert_calls', text: insertText('') };
/** A cached call ends as it is made, so it leaves its marks here. */
const INSERT_WITH_MARKS = {
  name: 'insert_calls_with_marks',
  text: insertText(`${leaveMarksOf('SELECT id, tenant_id, session_id, marked FROM placed WHERE cached')},`),
};

const BLANK_CALL = {
  ...Object.fromEntries([...CALL_COLUMNS, 'place', 'backlog'].map((column) => [column, null])),
  edited: false,
  revision: 0,
  awaits: [],
  has_children: false,
};

/**
 * Gives each submission's calls, or `undefined` for one that was refused: because the tenant's configuration
 * has changed since it was judged, because its idempotency key is taken, or because a draw did not fit.
 */
export async function insertCalls(
  runner: StatementRunner,
  submissions: Submission[],
): Promise<(AdmittedCall[] | undefined)[]> {
  const { tools, places } = numberCalls(submissions);
  const leavesMarks = submissions.some(({ calls }) => calls.some(({ cached, marked }) => cached && marked));
  const rows = await runner.run<{ id: string }>(leavesMarks ? INSERT_WITH_MARKS : INSERT_CALLS, [
    ...SUBMISSIONS.values(submissions.map(flatten)),
    ...TOOLS.values(tools),
    ...CALLS.values(submissions.flatMap(({ calls }) => calls)),
    ...PLACES.values(places),
    ...DRAWS.values(listDraws(submissions)),
  ]);
  const stored = new Map(rows.map((row) => [row.id, row]));
  return submissions.map(({ id, calls }) =>
    stored.has(calls[0]?.id ?? id) ? calls.map((call) => rowOf(call, stored.get(call.id))) : undefined,
  );
}

function flatten({ id, tenant_id, subject, config_version, idempotency, batch, calls }: Submission): object {
  const is_final = calls.every(({ status }) => isFinal(status));
  return Object.assign({ id, tenant_id, subject, config_version, is_final }, idempotency, batch);
}

/**
 * A draw fits if its count stood at `most_before` or less when the statement began, which leaves room for all the
 * draws before it. If one of those is refused, that only errs on the side of refusing.
 */
function listDraws(submissions: Submission[]): object[] {
  const totals = new Map<string, bigint>();
  const rows: object[] = [];
  for (const { id: submission, tenant_id, calls } of submissions) {
    for (const { key, period, amount, limit } of calls.flatMap(({ draws }) => draws ?? [])) {
      const total = (totals.get(tenant_id + key) ?? 0n) + amount;
      totals.set(tenant_id + key, total);
      const most_before = limit === undefined ? undefined : String(limit - total);
      rows.push({ submission, tenant_id, key, period, amount: String(amount), most_before });
    }
  }
  return rows;
}

interface ToolLoad {
  tool_number: number;
  tenant_id: string;
  tool: string;
  tenant_window?: number;
  tool_window?: number;
  entering: number;
}

/**
 * Lists the statement's tools, so that Postgres counts a window once and not for each call, and numbers the
 * calls that may enter one. A call that is refused leaves a gap, which only errs on the side of the backlog.
 */
function numberCalls(submissions: Submission[]): { tools: ToolLoad[]; places: object[] } {
  const tools = new Map<string, ToolLoad>();
  const enteringOfTenant = new Map<string, number>();
  const places: object[] = [];
  for (const { id: submission, config_version, calls } of submissions) {
    for (const { tenant_id, tool, window } of calls) {
      const key = `${tenant_id} ${config_version} ${tool}`;
      const load = tools.get(key) ?? { tool_number: tools.size, tenant_id, tool, entering: 0 };
      tools.set(key, load);
      if (!window) {
        places.push({ submission, tool_number: load.tool_number });
        continue;
      }
      load.tenant_window = window.tenant;
      load.tool_window = window.tool;
      const in_tenant = (enteringOfTenant.get(tenant_id) ?? 0) + 1;
      enteringOfTenant.set(tenant_id, in_tenant);
      places.push({ submission, tool_number: load.tool_number, in_tenant, in_tool: ++load.entering });
    }
  }
  return { tools: [...tools.values()], places };
}

/** Only what the database worked out comes back: the payloads are already here. */
export function rowOf(call: NewCall, derived: object | undefined): AdmittedCall {
  const row: Record<string, unknown> = { ...BLANK_CALL };
  for (const name in call) {
    const value = call[name as keyof NewCall];
    if (value !== undefined && value !== null && name in row) row[name] = value;
  }
  return Object.assign(row, derived) as unknown as AdmittedCall;
}
