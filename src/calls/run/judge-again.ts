// A call with facts that was held, or has grown old, does not run on them. They are looked up again, and the call
// is judged again: it then runs, is denied, or goes back to its reviewers. A client tool's call that was paused
// comes this way too, to be offered.

import { callError } from '../../contract/call-error.js';
import { LIMITS } from '../../contract/limits.js';
import type { Decision } from '../../contract/policy.js';
import { fromColumn, stringifyJson } from '../../json/index.js';
import type { Ask, Charge, Verdict } from '../../policy/verdict.js';
import { type MemoryAccount, memoryBudget } from '../../runtime/memory.js';
import { hasPassed } from '../../runtime/time.js';
import { marksAsJson } from '../../sessions/marks.js';
import { SYSTEM } from '../../tenants/events.js';
import type { Tenant } from '../../tenants/tenant.js';
import type { TenantCache } from '../../tenants/tenant-cache.js';
import { withVoided } from '../ballots.js';
import type { Budgets } from '../budgets.js';
import type { CallRow } from '../call-row.js';
import type { Dispatcher } from '../dispatch/dispatcher.js';
import { pauseIfCovered } from '../dispatch/pausing.js';
import { deny } from '../end/cancel.js';
import type { Lifecycle } from '../end/lifecycle.js';
import { type FactParts, lookUpFacts } from '../gate/facts.js';
import { afterGrants, denialNow, weigh } from '../gate/judge.js';
import { LookUpRefused } from '../gate/look-up.js';
import { denied, held, type PlacementParts, place } from '../gate/placement.js';
import type { CallReader } from '../read/reader.js';
import { loadCall, type StoredCall, toolOf } from '../read/stored-call.js';
import { type FoundFacts, factColumns, factsHash, hasFailed, storedFacts } from '../read/stored-facts.js';
import { asRead, STOP } from '../transitions/endings.js';
import { hasNotRun } from '../transitions/fresh-facts.js';
import {
  AWAIT_FACTS,
  BEGIN_JUDGING,
  END_JUDGING,
  type JudgedAgain,
  KEEP_JUDGING,
} from '../transitions/judge-again.js';
import { type MovedCall, runTransition, type Transitions } from '../transitions/transition.js';

export interface JudgeAgainParts extends FactParts, PlacementParts {
  tenants: TenantCache;
  reader: CallReader;
  budgets: Budgets;
  transitions: Transitions;
  lifecycle: Lifecycle;
  dispatcher: Dispatcher;
  leaseSeconds: number;
}

/** The right to judge one call again. */
export type Judging = Pick<CallRow, 'id' | 'tenant_id' | 'lease'>;

/** Where the new verdict sends the call, and what it must draw from budgets on the way. */
interface Outcome
  extends Pick<
    JudgedAgain,
    'status' | 'sent' | 'due_in' | 'answerer' | 'asks' | 'decision' | 'error' | 'events' | 'marked'
  > {
  decidedBy?: Decision;
  /** With the asks of its rules, and those that its reviewers have approved. */
  draws?: { charges: Charge[]; asks: Ask[]; answered: Ask[] };
}

const PAUSE_SECONDS = { least: 0.5, most: 60 };

const NEVER_FOUND = callError(
  'dependency',
  'Something that the policy checks could not be had for an hour, so the call did not run.',
  { recoverable: true, hint: 'Nothing was sent. Trying again later may help.' },
);

/** Thrown to roll back what was drawn from the budgets. */
class Overtaken extends Error {}

/** Takes a call that is about to run for `judgeAgain`, if it needs that and nobody else has it. */
export async function beginJudging(
  { rulebook, transitions, leaseSeconds }: JudgeAgainParts,
  tenant: Tenant,
  call: CallRow,
): Promise<Judging | undefined> {
  if (!hasNotRun(call)) return undefined;
  const wanted =
    call.config_version === tenant.configVersion
      ? []
      : await rulebook.factsFor(tenant, await toolOf(rulebook.catalog, call));
  const lacks_facts = (await storedFacts(call, wanted)).failed.length > 0;
  if (!lacks_facts && call.facts_fresh_until === null) return undefined;
  const events = call.status === 'queued' ? [] : ['call.queued'];
  const input = { ...asRead(call), events, lease_seconds: leaseSeconds, lacks_facts };
  const begun = await transitions.apply(BEGIN_JUDGING, input);
  return begun && { id: call.id, tenant_id: call.tenant_id, lease: begun.lease };
}

/** It needs no slot. If it throws or the process dies, the sweep dispatches the call again. */
export async function judgeAgain(parts: JudgeAgainParts, judging: Judging): Promise<void> {
  const { transitions, leaseSeconds } = parts;
  const renewal = { ...judging, actor: SYSTEM, lease_seconds: leaseSeconds };
  const renew = (): unknown => transitions.apply(KEEP_JUDGING, renewal).catch(() => {});
  const renewing = setInterval(renew, (leaseSeconds * 1000) / 4);
  try {
    for (let isDone = false; !isDone; ) {
      isDone = await memoryBudget
        .withAccount(judging.tenant_id, (memory) => judgeOnce(parts, memory, judging))
        .catch((error) => {
          if (error instanceof LookUpRefused || error instanceof Overtaken) return false;
          throw error;
        });
    }
  } finally {
    clearInterval(renewing);
  }
}

/** It gives false if the call or the tenant's configuration changed meanwhile. */
async function judgeOnce(
  parts: JudgeAgainParts,
  memory: MemoryAccount,
  { id, tenant_id, lease }: Judging,
): Promise<boolean> {
  const { rulebook, lifecycle } = parts;
  const [row, tenant] = await Promise.all([
    parts.reader.find(memory, tenant_id, id),
    parts.tenants.current(tenant_id),
  ]);
  if (!tenant || row?.status !== 'queued' || row.lease !== lease) return true;
  if (await pauseIfCovered(parts, tenant, row)) return true;
  const call = await loadCall(rulebook.catalog, tenant, row, memory);
  // The old facts have no say: this is for what is denied whatever they are.
  const denial = await denialNow(rulebook, { ...call, row: { ...row, facts: null, fact_notes: null } });
  if (denial) {
    await deny(lifecycle, row, denial);
    return true;
  }
  const occasion = { callId: id, standing: call.standing, traceparent: row.traceparent };
  const facts = await lookUpFacts(parts, memory, occasion, call);
  if (!facts || hasFailed(facts, facts.failed, 'unavailable', 'refused')) {
    await awaitFacts(parts, row);
    return true;
  }
  const verdict = await weigh(rulebook, call.standing, { tool: call.tool, arguments: call.arguments, facts });
  const moved = await store(
    parts,
    call,
    { facts, marks: verdict.marks },
    await outcomeOf(parts, call, verdict),
  );
  if (!moved) return false;
  await lifecycle.announce(moved);
  if (moved.status === 'queued') parts.dispatcher.enqueue({ tenant_id, id, place: 1 });
  return true;
}

/** The longer the facts have been missing, the less often they are tried. */
async function awaitFacts(
  { lifecycle, transitions, dispatcher }: JudgeAgainParts,
  call: CallRow,
): Promise<void> {
  const { facts_deadline: deadline } = call;
  if (deadline && hasPassed(deadline)) {
    await lifecycle.move(STOP, { ...asRead(call), status: 'failed', error: stringifyJson(NEVER_FOUND) });
    return;
  }
  const waited = deadline ? LIMITS.factsWaitSeconds - (deadline.getTime() - Date.now()) / 1000 : 0;
  const delay = Math.min(PAUSE_SECONDS.most, Math.max(PAUSE_SECONDS.least, waited / 2));
  const waiting = await transitions.apply(AWAIT_FACTS, { ...asRead(call), delay });
  if (waiting) dispatcher.topUp(call.tenant_id);
}

async function outcomeOf(parts: JudgeAgainParts, call: StoredCall, verdict: Verdict): Promise<Outcome> {
  const { row, standing } = call;
  if (verdict.decision.effect === 'deny') return denial(verdict);

  const { asks } = await afterGrants(parts.rulebook, standing, call, verdict);
  const answered = row.approval_status === 'approved' ? (fromColumn<Ask[]>(row.asks) ?? []) : [];
  const unanswered = asks.find((ask) => !answered.some(({ id }) => id === ask.id));
  if (unanswered) return heldAgain(unanswered.decision, asks);

  // The call has been let through to run, so the cache is not asked for its result.
  const { status, sent, due_in, answerer, marked } = await place(parts, standing, { ...call, warnings: [] });
  return { status, sent, due_in, answerer, marked, draws: { charges: verdict.charges, asks, answered } };
}

function denial(verdict: Pick<Verdict, 'decision' | 'fitsWithin'>): Outcome {
  const { status, sent, error, decision } = denied(verdict);
  return { status, sent, error, decision, decidedBy: verdict.decision };
}

/** The earlier votes were cast on other facts, so every ask is open again. */
function heldAgain(decidedBy: Decision, asks: Ask[]): Outcome {
  return {
    ...held(asks),
    asks: stringifyJson(asks),
    decision: stringifyJson(decidedBy),
    decidedBy,
    events: ['approval.requested'],
  };
}

/** A budget's key and amount may come from a fact, so what the call drew before is given back in the same commit. */
async function store(
  { budgets, transitions }: JudgeAgainParts,
  { row, standing: { tenant } }: StoredCall,
  { facts, marks }: { facts: FoundFacts; marks: Verdict['marks'] },
  outcome: Outcome,
): Promise<MovedCall | undefined> {
  const columns = factColumns(facts);
  const inputOf = ({ decidedBy, ...placement }: Outcome): JudgedAgain => ({
    ...asRead(row),
    ...columns,
    ...placement,
    // Reviewers and back-tests must see the marks that the call's decision was made on.
    marks: decidedBy && marks ? stringifyJson(marksAsJson(marks)) : undefined,
    config_version: tenant.configVersion,
    earlier_votes: placement.status === 'pending_approval' ? withVoided(row, row.votes) : undefined,
    detail: {
      facts_hash: factsHash(row.salt, columns.facts),
      rule: decidedBy?.rule,
      source: decidedBy?.source,
    },
  });
  const { charges = [], asks = [], answered = [] } = outcome.draws ?? {};
  if (charges.length === 0 && row.charges === null) return transitions.apply(END_JUDGING, inputOf(outcome));

  return budgets.transaction(tenant.id, async (runner) => {
    if (row.charges !== null) await budgets.release(runner, tenant.id, row.charges);
    const drawn = await budgets.reserve(runner, tenant.id, charges, answered);
    const input =
      'charges' in drawn
        ? { ...inputOf(outcome), ...drawn }
        : drawn.decision.effect === 'deny'
          ? inputOf(denial(drawn))
          : inputOf(heldAgain(drawn.decision, [...asks, ...drawn.asks]));
    const [moved] = await runTransition(runner, END_JUDGING, [input]);
    if (!moved) throw new Overtaken();
    return moved;
  });
}
