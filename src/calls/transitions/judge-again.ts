// A call whose facts are looked up again, and what becomes of it then. Meanwhile it is `queued`.

import type { Answerer, CallStatus } from '../../contract/calls.js';
import { LIMITS } from '../../contract/limits.js';
import { dueWhenFinal } from './endings.js';
import { FACTS_HOLD, FRESH_UNTIL, OUTDATED } from './fresh-facts.js';
import { after, defineTransition, type Move, NOW } from './transition.js';

interface Leased extends Move {
  lease: number;
}

/**
 * The call keeps its place in the window, so that it does not grow old again in the backlog. Its `dispatched_at`
 * lies ahead and serves as a lease: if this process dies, the sweep dispatches the call again once that has passed.
 */
const KEEP_PLACE = `dispatched_at = ${after('i.lease_seconds')}`;
const LEASE_HELD = `c.status = 'queued' AND c.lease = i.lease`;

/** With `lacks_facts`, the policy wants facts that the call does not have, however young those that it has. */
export const BEGIN_JUDGING = defineTransition<Leased & { lease_seconds: number; lacks_facts: boolean }>({
  name: 'begin_judging_calls',
  keepsStatus: true,
  input: { lease: 'int', lease_seconds: 'float8', lacks_facts: 'boolean' },
  guard: `c.lease = i.lease AND c.attempts = 0 AND NOT c.sent AND c.pause IS NULL AND (i.lacks_facts OR NOT ${FACTS_HOLD})
    AND (c.status = 'awaiting_result' OR (c.status = 'queued' AND c.dispatched_at <= ${NOW} + interval '1 ms'))`,
  set: `status = 'queued', lease = c.lease + 1, facts_fresh_until = ${OUTDATED}, due_at = ${after('0')}, ${KEEP_PLACE}`,
  returns: ['lease'],
});

export const KEEP_JUDGING = defineTransition<Leased & { lease_seconds: number }>({
  name: 'keep_judging_calls',
  keepsStatus: true,
  input: { lease: 'int', lease_seconds: 'float8' },
  guard: `${LEASE_HELD} AND c.dispatched_at IS NOT NULL AND c.facts_fresh_until = ${OUTDATED}`,
  set: KEEP_PLACE,
  returns: [],
});

/** Sends the call back to the backlog for `delay` seconds. */
export const AWAIT_FACTS = defineTransition<Leased & { delay: number }>({
  name: 'await_facts',
  keepsStatus: true,
  input: { lease: 'int', delay: 'float8' },
  guard: LEASE_HELD,
  set: `dispatched_at = NULL, due_at = ${after('i.delay')},
    facts_deadline = coalesce(c.facts_deadline, ${after(String(LIMITS.factsWaitSeconds))})`,
  returns: [],
});

export interface JudgedAgain extends Leased {
  config_version: number;
  facts: string | null;
  fact_notes: string | null;
  /** `queued` or `awaiting_result` if it may run, `pending_approval` if it is held again, or `denied`. */
  status: CallStatus;
  sent: boolean;
  due_in?: number;
  answerer?: Answerer;
  decision?: string;
  asks?: string;
  timer_after?: number;
  earlier_votes?: string;
  marks?: string;
  error?: string;
  /** What it now draws from the budgets, in place of what it drew before. */
  charges?: string;
}

const ifHeld = (column: string, value: string): string =>
  `${column} = CASE WHEN i.status = 'pending_approval' THEN ${value} ELSE c.${column} END`;

/** A runner's call that had been offered already keeps its deadline. */
const RESULT_DEADLINE = `coalesce(c.result_deadline, ${after('i.due_in')})`;

export const END_JUDGING = defineTransition<JudgedAgain>({
  name: 'end_judging_calls',
  mayEnd: true,
  input: {
    lease: 'int',
    config_version: 'int',
    facts: 'text',
    fact_notes: 'text',
    status: 'text',
    sent: 'boolean',
    due_in: 'float8',
    answerer: 'text',
    decision: 'text',
    asks: 'text',
    timer_after: 'float8',
    earlier_votes: 'text',
    marks: 'text',
    error: 'text',
    charges: 'text',
    marked: 'text',
  },
  guard: `${LEASE_HELD} AND i.config_version = (SELECT config_version FROM tenants WHERE id = c.tenant_id)`,
  set: `status = i.status, config_version = i.config_version, facts = i.facts, fact_notes = i.fact_notes,
    earlier_facts = CASE WHEN i.status = 'pending_approval' THEN nullif(c.facts, i.facts) END,
    facts_fresh_until = CASE WHEN i.facts IS NOT NULL THEN ${FRESH_UNTIL} END, facts_deadline = NULL,
    sent = i.sent, answerer = i.answerer, error = i.error, charges = i.charges, marked = i.marked,
    decision = coalesce(i.decision, c.decision), asks = coalesce(i.asks, c.asks), marks = coalesce(i.marks, c.marks),
    ${ifHeld('approval_status', `'pending'`)}, ${ifHeld('approval_expires_at', after('i.due_in'))},
    ${ifHeld('held_again_at', after('0'))}, ${ifHeld('timer_at', after('i.timer_after'))},
    earlier_votes = coalesce(i.earlier_votes, c.earlier_votes),
    ${ifHeld('votes', 'NULL')}, ${ifHeld('decided_at', 'NULL')}, ${ifHeld('revision', 'c.revision + 1')},
    dispatched_at = CASE WHEN i.status = 'queued' THEN ${NOW} END,
    result_deadline = CASE WHEN i.status = 'awaiting_result' THEN ${RESULT_DEADLINE} END,
    due_at = CASE i.status WHEN 'denied' THEN ${dueWhenFinal('c', 'true')}
      WHEN 'awaiting_result' THEN ${RESULT_DEADLINE} ELSE ${after('i.due_in')} END,
    finished_at = CASE WHEN i.status = 'denied' THEN ${NOW} END`,
});
