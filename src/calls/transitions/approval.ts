// What reviewers and timers do to a held call, other than end it.

import type { Columns } from '../../db/input-rows.js';
import { dueWhenFinal, STILL_HELD } from './endings.js';
import { OUTDATED } from './fresh-facts.js';
import type { Placement } from './insert.js';
import { dueUnlessPaused } from './pauses.js';
import { after, defineTransition, type Move, NOW } from './transition.js';

export interface Edit {
  arguments: string;
  arguments_hash: string;
  asks: string;
  decision: string;
  facts: string | null;
  fact_notes: string | null;
  /** An edit can bring the expiry nearer, never push it away. */
  expires_in: number | null;
  timer_after: number | undefined;
  earlier_arguments: string;
  earlier_votes: string;
}

export interface Count extends Move, Partial<Edit> {
  revision: number;
  votes: string;
}

const BALLOT_INPUT: Columns = {
  revision: 'int',
  votes: 'text',
  arguments: 'text',
  arguments_hash: 'text',
  asks: 'text',
  decision: 'text',
  facts: 'text',
  fact_notes: 'text',
  expires_in: 'float8',
  timer_after: 'float8',
  earlier_arguments: 'text',
  earlier_votes: 'text',
};

const COUNT_BALLOT = `
  revision = c.revision + 1, votes = i.votes, edited = c.edited OR i.arguments IS NOT NULL,
  proposed_arguments = CASE WHEN i.arguments IS NULL THEN c.proposed_arguments
    ELSE coalesce(c.proposed_arguments, c.arguments) END,
  arguments = coalesce(i.arguments, c.arguments), arguments_hash = coalesce(i.arguments_hash, c.arguments_hash),
  earlier_arguments = coalesce(i.earlier_arguments, c.earlier_arguments),
  earlier_votes = coalesce(i.earlier_votes, c.earlier_votes),
  asks = coalesce(i.asks, c.asks), decision = coalesce(i.decision, c.decision),
  facts = CASE WHEN i.arguments IS NULL THEN c.facts ELSE i.facts END,
  earlier_facts = CASE WHEN i.arguments IS NULL THEN c.earlier_facts END,
  fact_notes = CASE WHEN i.arguments IS NULL THEN c.fact_notes ELSE i.fact_notes END`;

/** A paused hold's clock stands at the moment when it was paused. */
const NEW_EXPIRY = `coalesce(c.paused_at, ${after('0')}) + i.expires_in * interval '1 second'`;

const expiringAt = (time: string): string =>
  `approval_expires_at = ${time}, due_at = ${dueUnlessPaused(time, 'c.pause')}`;

const NEXT_TIMER = `coalesce(c.held_again_at, c.created_at) + i.timer_after * interval '1 second'`;

/** A vote, perhaps with an edit, that leaves the quorum unmet. */
export const VOTE = defineTransition<Count>({
  name: 'vote_on_calls',
  keepsStatus: true,
  input: BALLOT_INPUT,
  guard: STILL_HELD,
  set: `${COUNT_BALLOT}, ${expiringAt(`least(c.approval_expires_at, ${NEW_EXPIRY})`)},
    timer_at = CASE WHEN i.asks IS NULL THEN c.timer_at ELSE ${NEXT_TIMER} END`,
});

/** A reminder or an escalation. It commits with its event, so each comes once, and it touches no vote. */
export const FIRE_TIMER = defineTransition<Move & { revision: number; asks: string; timer_after?: number }>({
  name: 'fire_timers',
  keepsStatus: true,
  input: { revision: 'int', asks: 'text', timer_after: 'float8' },
  guard: `${STILL_HELD} AND c.timer_at <= ${NOW}`,
  set: `revision = c.revision + 1, asks = i.asks, timer_at = ${NEXT_TIMER}`,
  returns: [],
});

/** Widens who may vote, since the policy names other groups. */
export const REGROUP = defineTransition<Move & { revision: number; asks: string }>({
  name: 'regroup_calls',
  keepsStatus: true,
  input: { revision: 'int', asks: 'text' },
  guard: STILL_HELD,
  set: 'revision = c.revision + 1, asks = i.asks',
  returns: [],
});

/** The vote that met the quorum, if a budget then asks anew. Nobody has voted on that, so the approval starts afresh. */
export const HOLD_AGAIN = defineTransition<Count & { config_version: number }>({
  name: 'hold_calls_again',
  keepsStatus: true,
  input: { ...BALLOT_INPUT, config_version: 'int' },
  guard: `${STILL_HELD} AND i.config_version = (SELECT config_version FROM tenants WHERE id = c.tenant_id)`,
  set: `${COUNT_BALLOT}, ${expiringAt(NEW_EXPIRY)},
    held_again_at = ${after('0')}, timer_at = ${after('i.timer_after')}`,
});

const IS_FINAL = `i.status IN ('completed', 'denied')`;

/** The vote that meets the quorum. The call goes where an allowed call would have gone. */
export const APPROVE = defineTransition<
  Count & Placement & { config_version: number; needs_facts?: boolean }
>({
  name: 'approve_calls',
  mayEnd: true,
  input: {
    ...BALLOT_INPUT,
    config_version: 'int',
    status: 'text',
    due_in: 'float8',
    answerer: 'text',
    sent: 'boolean',
    cache_key: 'text',
    cached: 'boolean',
    result: 'text',
    error: 'text',
    warnings: 'text',
    charges: 'text',
    shaping: 'text',
    response: 'text',
    wording: 'int',
    marked: 'text',
    pause: 'text',
    needs_facts: 'boolean',
  },
  guard: `${STILL_HELD} AND i.config_version = (SELECT config_version FROM tenants WHERE id = c.tenant_id)`,
  set: `${COUNT_BALLOT}, approval_status = 'approved', decided_at = ${NOW}, config_version = i.config_version,
    status = i.status, answerer = i.answerer, sent = i.sent, cache_key = i.cache_key, cached = i.cached,
    result = i.result, error = i.error, warnings = coalesce(i.warnings, c.warnings), charges = i.charges,
    response = i.response, wording = i.wording, shaping = i.shaping, marked = i.marked,
    facts_fresh_until = CASE WHEN i.needs_facts THEN ${OUTDATED} END,
    due_at = CASE WHEN ${IS_FINAL} THEN ${dueWhenFinal('c', 'false')} ELSE ${dueUnlessPaused(after('i.due_in'), 'i.pause')} END,
    pause = i.pause, paused_at = CASE WHEN i.pause IS NOT NULL THEN ${after('0')} END,
    result_deadline = CASE WHEN i.status = 'awaiting_result' THEN ${after('i.due_in')} END,
    finished_at = CASE WHEN ${IS_FINAL} THEN ${NOW} END`,
});
