// What all transitions share. Each is one guarded statement over many calls, which also writes their events.
import type { Database, Statement, StatementRunner } from '../../db/database.js';
import { groupCommit } from '../../db/group-commit.js';
import { CALL_COLUMNS, type CallRow, columnsOf } from '../call-row.js';

export interface Move {
  id: string;
  tenant_id: string;
  actor: string;
  /** Events to write before the one that names the new status. */
  events?: string[];
  /** Further ids and digests for the events. */
  detail?: Record<string, string | number | boolean | null>;
}

export interface MovedCall extends CallRow {
  /** Whether its tenant has calls that wait for a place in the window. */
  backlog: boolean;
}

export interface Transition<Input extends Move> {
  statement: Statement;
  /** Only carries the input's type. */
  input?: Input;
}

interface Definition {
  name: string;
  /** The input's further columns, which `guard` and `set` read from `i`. */
  input?: string;
  /** What must hold of the call `c`. If it does not, nothing changes. */
  guard: string;
  set: string;
  /** For a caller who has the call already: the only columns, beyond `id`, that it needs back. */
  returns?: string[];
}

export const NOW = 'clock_timestamp()';

/** Counts from one reading of the clock per statement, so that two columns set to one deadline are equal. */
export function after(seconds: string): string {
  return `date_trunc('milliseconds', statement_timestamp()) + ${seconds} * interval '1 second'`;
}

/**
 * Rows are locked in id order. A plan outlives the statistics it was made from, so the statement leaves only
 * one way to a row: `= ANY` cannot be hashed, and no index can serve a guard inside `IS TRUE`.
 */
export function defineTransition<Input extends Move>({
  name,
  input,
  guard,
  set,
  returns,
}: Definition): Transition<Input> {
  const returned = (returns ? ['id', ...returns] : CALL_COLUMNS)
    .map((column) => `moved."${column}"`)
    .join(', ');
  const text = `
    WITH input AS (
      SELECT * FROM json_to_recordset($1)
      AS i(id text, tenant_id text, actor text, events text[], detail jsonb${input ? `, ${input}` : ''})
      ORDER BY id
    ), locked AS MATERIALIZED (
      SELECT input.*, found.status AS old_status
      FROM input, LATERAL (SELECT tenant_id, status FROM calls WHERE id = input.id OFFSET 0 FOR NO KEY UPDATE) found
      WHERE found.tenant_id = input.tenant_id
    ), moved AS (
      UPDATE calls c SET ${set}
      FROM locked i WHERE c.id = ANY(ARRAY[i.id]) AND (${guard}) IS TRUE
      RETURNING ${columnsOf('c')}, i.actor, i.detail,
        CASE WHEN c.status = i.old_status THEN i.events ELSE i.events || ('call.' || c.status) END AS events
    ), recorded AS (${recordEventsOf('moved')})
    SELECT ${returned}, ${hasBacklog('tenant_id = moved.tenant_id')} AS backlog
    FROM moved`;
  return { statement: { name, text } };
}

export const IN_BACKLOG = `status = 'queued' AND dispatched_at IS NULL`;

/** One probe of the backlog's index. `EXISTS` could be planned as a hash of the whole backlog. */
export function hasBacklog(where: string): string {
  return `(SELECT true FROM calls WHERE ${IN_BACKLOG} AND ${where} ORDER BY tool, due_at LIMIT 1) IS NOT NULL`;
}

/** Writes the `events` of each row. The digests tie what was proposed, approved, run and returned. */
export function recordEventsOf(calls: string): string {
  return `
    INSERT INTO unsealed_events (tenant_id, type, actor, resource_id, data)
    SELECT c.tenant_id, e.type, c.actor, c.id, (jsonb_strip_nulls(jsonb_build_object(
      'id', c.id,
      'status', CASE WHEN e.type LIKE 'approval.%' THEN c.approval_status ELSE c.status END,
      'tool', CASE WHEN c.tool_version IS NOT NULL THEN c.tool END,
      'tool_version', c.tool_version,
      'attempt', nullif(c.attempts, 0),
      'arguments_hash', c.arguments_hash,
      'result_hash', encode(sha256(convert_to(c.salt || coalesce(c.result, c.error), 'UTF8')), 'hex')
    ) || coalesce(c.detail, '{}')))::text
    FROM ${calls} c, unnest(c.events) WITH ORDINALITY AS e(type, number)
    ORDER BY c.id, c.attempts, e.number`;
}

/** Applies a transition at once. A call that its guard refused gives `undefined`. */
export async function runTransition<Input extends Move>(
  runner: StatementRunner,
  { statement }: Transition<Input>,
  inputs: Input[],
): Promise<(MovedCall | undefined)[]> {
  const rows = await runner.run<MovedCall>(statement, [JSON.stringify(inputs)]);
  const byId = new Map(rows.map((row) => [row.id, row]));
  return inputs.map(({ id }) => byId.get(id));
}

type Rider = (input: Move) => Promise<MovedCall | undefined>;

/** Applies transitions to single calls, which share a statement with others that arrive meanwhile. */
export class Transitions {
  private readonly riders = new Map<Statement, Rider>();

  constructor(private readonly db: Database) {}

  apply<Input extends Move>(transition: Transition<Input>, input: Input): Promise<MovedCall | undefined> {
    let rider = this.riders.get(transition.statement);
    if (!rider) {
      rider = groupCommit((inputs: Move[]) => runTransition<Move>(this.db, transition, inputs), {
        keyOf: ({ id }) => id,
        sizeOf: textSize,
      });
      this.riders.set(transition.statement, rider);
    }
    return rider(input);
  }
}

export function textSize(row: object): number {
  let size = 0;
  for (const value of Object.values(row)) if (typeof value === 'string') size += value.length;
  return size;
}
