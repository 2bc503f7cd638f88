import { withVoided } from '../calls/ballots.js';
import type { Budgets } from '../calls/budgets.js';
import type { CallRow } from '../calls/call-row.js';
import type { Lifecycle } from '../calls/end/lifecycle.js';
import { denialNow, weigh } from '../calls/gate/judge.js';
import type { PlacementParts } from '../calls/gate/placement.js';
import { denied, pauseOn, place, willRun } from '../calls/gate/placement.js';
import type { Rulebook } from '../calls/gate/rulebook.js';
import type { ReadParts } from '../calls/read/reader.js';
import { loadCall } from '../calls/read/stored-call.js';
import { APPROVE, type Count, HOLD_AGAIN } from '../calls/transitions/approval.js';
import type { Placement } from '../calls/transitions/insert.js';
import type { Transitions } from '../calls/transitions/transition.js';
import { type MovedCall, runTransition } from '../calls/transitions/transition.js';
import { type NewGrant, storeGrant } from '../grants/grants.js';
import { fromColumn } from '../json/index.js';
import type { Overrun } from '../policy/charges.js';
import { nextTimer } from '../policy/timers.js';
import type { Ask } from '../policy/verdict.js';
import type { Tenant } from '../tenants/tenant.js';

export interface ReleaseParts extends PlacementParts, ReadParts {
  rulebook: Rulebook;
  budgets: Budgets;
  transitions: Transitions;
  lifecycle: Lifecycle;
}

/** A worker takes it from the queue, looks its facts up, and only then places it and draws on the budgets. */
const TO_BE_JUDGED_AGAIN: Placement = { status: 'queued', due_in: 0, sent: false, cached: false };

/** Thrown to roll back what was drawn from the budgets. */
class Overtaken extends Error {}

/**
 * Counts the vote that meets the quorum, and lets the call go: unless the configuration now denies it, or a spent
 * budget denies it or holds it again. It gives `undefined` if the call or the configuration has changed since it was read.
 * The `grant` commits with the vote, so no crash parts them, and it is there when the call's waiters wake.
 * A call that is denied or held again makes none.
 */
export async function release(
  parts: ReleaseParts,
  tenant: Tenant,
  held: CallRow,
  count: Count,
  grant?: NewGrant,
): Promise<MovedCall | undefined> {
  const call = await loadCall(
    parts.catalog,
    tenant,
    {
      ...held,
      arguments: count.arguments ?? held.arguments,
      // Its facts are about to be looked up again, so the old ones have no say.
      facts: null,
      fact_notes: null,
    },
    parts.memory,
  );
  const denial = await denialNow(parts.rulebook, call);
  const needs_facts = !denial && (await parts.rulebook.factsFor(tenant, call.tool)).length > 0;
  const placement = denial
    ? denied({ decision: denial })
    : needs_facts
      ? { ...TO_BE_JUDGED_AGAIN, pause: await pauseOn(parts.catalog, call.standing, call.tool) }
      : await place(parts, call.standing, { ...call, warnings: [] }, parts.memory);
  const draws = willRun(placement) && !needs_facts;
  const charges = draws ? (await weigh(parts.rulebook, call.standing, call)).charges : [];
  const counted = { ...count, config_version: tenant.configVersion, needs_facts };

  const inOneCommit = (): Promise<MovedCall> =>
    parts.budgets.transaction(tenant.id, async (runner) => {
      const answered = fromColumn<Ask[]>(count.asks ?? held.asks) ?? [];
      const drawn = await parts.budgets.reserve(runner, tenant.id, charges, answered);
      const [moved] = await ('charges' in drawn
        ? runTransition(runner, APPROVE, [{ ...counted, ...placement, ...drawn }])
        : drawn.decision.effect === 'deny'
          ? runTransition(runner, APPROVE, [{ ...counted, ...denied(drawn) }])
          : runTransition(runner, HOLD_AGAIN, [{ ...counted, ...reopened(held, count, answered, drawn) }]));
      if (!moved) throw new Overtaken();
      if (grant && 'charges' in drawn && !denial) await storeGrant(runner, grant);
      return moved;
    });
  const moved = await (charges.length > 0 || grant
    ? inOneCommit()
    : parts.transitions.apply(APPROVE, { ...counted, ...placement })
  ).catch((error) => {
    if (error instanceof Overtaken) return undefined;
    throw error;
  });
  if (moved) await parts.lifecycle.announce({ ...moved, backlog: moved.status === 'queued' });
  return moved;
}

/** The votes so far did not answer the budget's ask, and must not count towards it. So every ask is open again. */
function reopened(
  held: CallRow,
  { events = [], votes, earlier_votes }: Count,
  answered: Ask[],
  overrun: Overrun,
): Partial<Count> {
  const { decision } = overrun;
  const asks = [...answered.filter((ask) => ask.decision.source !== 'budget'), ...overrun.asks];
  return {
    events: [...events.filter((type) => type !== 'approval.decided'), 'approval.requested'],
    votes: '[]',
    earlier_votes: withVoided({ earlier_votes: earlier_votes ?? held.earlier_votes }, votes),
    timer_after: nextTimer(asks),
    asks: JSON.stringify(asks),
    decision: JSON.stringify(decision),
    expires_in: Math.min(...asks.map(({ expiresIn }) => expiresIn)),
  };
}
