// Judges stored calls as they were made: with the facts, the marks and the time of then, and with budgets in memory.

import type { Policy } from '../../contract/policy.js';
import { afterBudgets, oneForEachCount } from '../../policy/charges.js';
import { givenFacts } from '../../policy/given.js';
import type { Charge, NamedValues, Verdict } from '../../policy/verdict.js';
import { keptMarks } from '../../sessions/marks.js';
import type { CallRow } from '../call-row.js';
import type { FrozenColumns, StoredCall } from '../read/stored-call.js';
import { type FactColumns, storedFacts } from '../read/stored-facts.js';
import { weigh } from './judge.js';
import type { Rulebook } from './rulebook.js';

export type Replayed = FrozenColumns &
  FactColumns &
  Pick<
    CallRow,
    | 'status'
    | 'edited'
    | 'decision'
    | 'asks'
    | 'approval_status'
    | 'sent'
    | 'cached'
    | 'created_at'
    | 'finished_at'
  >;

export type Outcome = Pick<Verdict, 'decision' | 'asks'>;

/** Values that a call has kept, and the names that a policy wants and it has not. */
type Kept = NamedValues & { lacking: string[] };

export class Replay {
  private readonly counts = new Map<string, { spent: bigint; resetsAt: number }>();

  /** A call counts as lacking the `redefined` marks, whatever it has kept under their names. */
  constructor(
    private readonly rulebook: Rulebook,
    private readonly redefined: ReadonlySet<string> = new Set(),
  ) {}

  /** Calls must come oldest first. It gives `undefined` if the outcome hangs on a fact or a mark that the call lacks. */
  async judge(call: StoredCall<Replayed>): Promise<Outcome | undefined> {
    const { rulebook } = this;
    const { row, tool, standing } = call;
    const policy = await rulebook.policy(standing.tenant);
    const facts = await this.factsOf(call);
    const marks = await marksOf(call, policy, this.redefined);
    // Only a built-in can insist on asking, and other types' references may be gone.
    const resolved =
      tool.type === 'internal' ? await rulebook.catalog.resolve(standing.tenant, tool) : undefined;
    const known = { facts, marks, now: row.created_at };
    const weighed = await weigh(rulebook, standing, { tool, resolved, arguments: call.arguments, ...known });
    const lacks =
      weighed.missingFacts.some((name) => facts.lacking.includes(name)) ||
      weighed.missingMarks.some((name) => marks?.lacking.includes(name));
    if (lacks) return undefined;

    const time = row.created_at.getTime();
    for (const { key } of weighed.charges)
      if ((this.counts.get(key)?.resetsAt ?? time) <= time) this.counts.delete(key);
    const verdict = afterBudgets(weighed, this.counts);
    if (wouldSpend(row, verdict)) this.draw(verdict.charges, time);
    return verdict;
  }

  /** A new fact whose `when` skips the call is known to be absent, with no look-up. */
  private async factsOf({ row, tool, standing, arguments: args }: StoredCall<Replayed>): Promise<Kept> {
    const wanted = await this.rulebook.factsFor(standing.tenant, tool);
    const stored = await storedFacts(row, wanted);
    if (stored.lacking.length === 0) return stored;
    const { context, session, subject, userId } = standing;
    const variables = { tool, args, context, session, subject, userId, now: row.created_at };
    const { failed } = await givenFacts(wanted, variables, stored.values);
    const applies = (name: string): boolean => failed.includes(name) || !stored.lacking.includes(name);
    return { ...stored, failed: stored.failed.filter(applies), lacking: stored.lacking.filter(applies) };
  }

  private draw(charges: Charge[], time: number): void {
    for (const { key, amount, window } of oneForEachCount(charges)) {
      const resetsAt = window === null ? Number.POSITIVE_INFINITY : time + window * 1000;
      const count = this.counts.get(key) ?? { spent: 0n, resetsAt };
      this.counts.set(key, { ...count, spent: count.spent + amount });
    }
  }
}

async function marksOf(
  { row, standing }: StoredCall<Replayed>,
  { marks = [] }: Policy,
  redefined: ReadonlySet<string>,
): Promise<Kept | null> {
  if (!standing.session) return null;
  const unchanged = marks.filter(({ name }) => !redefined.has(name));
  const { values, failed, lacking } = await keptMarks(row.marks, unchanged, row.tenant_id);
  return { values, failed: [...failed, ...redefined], lacking: [...lacking, ...redefined] };
}

/** A call that ran would run again, also after an ask. One that was stopped would run only if it is now allowed. */
function wouldSpend(row: Replayed, { decision }: Outcome): boolean {
  if (decision.effect === 'deny' || row.cached) return false;
  const wasLetThrough =
    row.approval_status === 'approved' || (row.approval_status === null && row.status !== 'denied');
  if (!wasLetThrough) return decision.effect === 'allow';
  return row.sent || row.finished_at === null || (row.status === 'denied' && decision.effect === 'allow');
}
