// What all transitions share. Each is one guarded statement over many calls, which also writes their events.

import type { Database, Statement, StatementRunner } from '../../db/database.js';
import { groupAcrossTenants } from '../../db/group-across-tenants.js';
import { type Columns, InputRows } from '../../db/input-rows.js';
import { CALL_COLUMNS, type CallRow, columnsOf } from '../call-row.js';
import { FINISH_THEIR_BATCHES } from './batches.js';
import { EVENT_SUBJECT, type EventDetail, recordEventsOf } from './events.js';
import { leaveMarksOf } from './marks.js';

export interface Move {
  id: string;
  tenant_id: string;
  actor: string;
  /** Events to write before the one that names the new status. */
  events?: string[];
  detail?: EventDetail;
  /** What the call adds to its session's marks, if this transition takes that and ends it. */
  marked?: string | null;
}

export interface MovedCall extends CallRow {
  /** Whether its tenant has calls that wait for a place in the window. */
  backlog: boolean;
}

export interface Transition<Input extends Move> {
  statement: Statement;
  /** The same, and it also leaves marks. Calls that have none never pay for that. */
  marking: Statement | undefined;
  rows: InputRows;
  /** Only carries the input's type. */
  input?: Input;
}

interface Definition {
  name: string;
  /** The input's further columns, which `guard` and `set` read from `i`. */
  input?: Columns;
  /** What must hold of the call `c`. If it does not, nothing changes. */
  guard: string;
  set: string;
  /** Otherwise the transition always changes the status, and writes an event that names the new one. */
  keepsStatus?: true;
  /** It can make a call final, and so finishes the call's batch if that was its last. */
  mayEnd?: true;
  /** For a caller who has the call already: the only columns, beyond `id`, that it needs back. */
  returns?: readonly string[];
}

export const NOW = 'clock_timestamp()';

/** Counts from one reading of the clock per statement, so that two columns set to one deadline are equal. */
export function after(seconds: string): string {
  return `date_trunc('milliseconds', statement_timestamp()) + ${seconds} * interval '1 second'`;
}

const MOVE: Columns = { id: 'text', tenant_id: 'text', actor: 'text', events: 'words', detail: 'json' };

const EVENTS_OF_MOVED = `SELECT ${EVENT_SUBJECT}, actor, detail, unnest(events) AS type FROM moved`;

const LEAVE_MARKS = leaveMarksOf(
  'SELECT id, tenant_id, marked_session AS session_id, additions AS marked FROM moved WHERE finished_at IS NOT NULL',
);

/**
 * A plan outlives the statistics it was made from, so the statement leaves only one way to a row: `= ANY`
 * cannot be hashed, and no index can serve a guard inside `IS TRUE`. That way also locks the rows in the
 * order of the input, which is by id.
 */
export function defineTransition<Input extends Move>(definition: Definition): Transition<Input> {
  const { name, input, guard, set, keepsStatus, mayEnd, returns = CALL_COLUMNS } = definition;
  const rows = new InputRows({ ...MOVE, ...input });
  const textOf = (leavesMarks: boolean): string => `
    WITH moved AS (
      UPDATE calls c SET ${set}
      FROM (${rows.sql}) i WHERE c.id = ANY(ARRAY[i.id]) AND (c.tenant_id = i.tenant_id AND (${guard})) IS TRUE
      RETURNING ${columnsOf('c', [...EVENT_SUBJECT, 'batch_id', 'finished_at', ...returns])}, i.actor, i.detail,
        ${leavesMarks ? 'c.session_id AS marked_session, i.marked AS additions,' : ''}
        ${keepsStatus ? 'i.events' : `i.events || ('call.' || c.status)`} AS events
    ), ${mayEnd ? `${FINISH_THEIR_BATCHES},` : ''} ${leavesMarks ? `${LEAVE_MARKS},` : ''} recorded AS (
      ${recordEventsOf(EVENTS_OF_MOVED, mayEnd && 'finished')}
    )
    SELECT ${columnsOf('moved', ['id', ...returns])}, ${hasBacklog('tenant_id = moved.tenant_id')} AS backlog
    FROM moved`;
  const marking = input?.marked && { name: `${name}_with_marks`, text: textOf(true) };
  return { statement: { name, text: textOf(false) }, marking, rows };
}

export const IN_BACKLOG = `status = 'queued' AND dispatched_at IS NULL`;

/** One probe of the backlog's index. `EXISTS` could be planned as a hash of the whole backlog. */
export function hasBacklog(where: string): string {
  return `(SELECT true FROM calls WHERE ${IN_BACKLOG} AND ${where} ORDER BY tool, due_at LIMIT 1) IS NOT NULL`;
}

/** Applies a transition at once. A call that its guard refused gives `undefined`. */
export async function runTransition<Input extends Move>(
  runner: StatementRunner,
  transition: Transition<Input>,
  inputs: Input[],
): Promise<(MovedCall | undefined)[]> {
  const inOrder = inputs.toSorted((a, b) => (a.id < b.id ? -1 : 1));
  const moved = await runner.run<MovedCall>(
    statementFor(transition, inputs),
    transition.rows.values(inOrder),
  );
  const byId = new Map(moved.map((row) => [row.id, row]));
  return inputs.map(({ id }) => byId.get(id));
}

function statementFor({ statement, marking }: Transition<Move>, inputs: Move[]): Statement {
  return marking && inputs.some(({ marked }) => marked) ? marking : statement;
}

type Apply = (input: Move) => Promise<MovedCall | undefined>;

/** Applies transitions to single calls, which share a statement with others that arrive meanwhile. */
export class Transitions {
  private readonly grouped = new Map<Statement, Apply>();

  constructor(private readonly db: Database) {}

  apply<Input extends Move>(transition: Transition<Input>, input: Input): Promise<MovedCall | undefined> {
    // Calls that leave marks are grouped apart, so that adding to a large mark holds up no others.
    const statement = statementFor(transition, [input]);
    let apply = this.grouped.get(statement);
    if (!apply) {
      apply = groupAcrossTenants(
        this.db,
        (runner, inputs: Move[]) => runTransition<Move>(runner, transition, inputs),
        {
          keyOf: ({ id }) => id,
          sizeOf: textSize,
        },
      );
      this.grouped.set(statement, apply);
    }
    return apply(input);
  }
}

export function textSize(row: object): number {
  let size = 0;
  for (const name in row) {
    const value: unknown = row[name as keyof object];
    if (typeof value === 'string') size += value.length;
  }
  return size;
}
