// What a call would draw from each budget, and whether that fits. Keeping the counts is the call engine's job.
import type { Budget, Decision, Policy } from '../contract/policy.js';
import { canonicalJson, ExactNumber, type JsonValue } from '../json/index.js';
import { sha256 } from '../runtime/digest.js';
import { askFor } from './asks.js';
import { expressionsOfBudget, type Limit, limitsOf } from './budgets.js';
import { Failure } from './cel/value.js';
import { compileCondition, computeJson } from './condition.js';
import type { Trial } from './rule-list.js';
import { choiceOf } from './selector.js';
import { unevaluatedReason } from './unevaluated.js';
import type { Ask, Charge, Question, Verdict } from './verdict.js';

/** Money and sums are counted in millionths, so that fractions add up exactly. */
const MILLIONTHS = 1_000_000;
/** No count is below it, so a charge with this limit never fits. */
const NO_ROOM = -1n;

export function chargesFor(policy: Policy, question: Question, trial: Trial): Charge[] {
  const charges: Charge[] = [];
  for (const limit of limitsOf(policy.budgets)) {
    // Where a deleted toolset leaves it in doubt the budget applies, as a deny rule would.
    if (choiceOf(limit.tools, question.tool, question.toolsets) === false) continue;
    const charge = chargeOf(policy, limit, question, trial);
    if (charge) charges.push(charge);
  }
  return charges;
}

function chargeOf(policy: Policy, limit: Limit, question: Question, trial: Trial): Charge | undefined {
  const { budget, unit, description } = limit;
  const amount =
    unit === 'calls'
      ? 1n
      : amountOf('sum', unit === 'usd' ? (question.tool.cost_usd ?? 0) : (budget.sum ?? 1), trial);
  if (amount === 0n) return undefined;
  const key = keyOf(limit, question, trial);
  const most = unit === 'calls' ? BigInt(limit.most) : amountOf('max', limit.most, trial);
  const failure = [amount, key, most].find((part) => part instanceof Failure);
  const charge: Charge = {
    key: key instanceof Failure ? limit.count : key,
    amount: amount instanceof Failure || key instanceof Failure ? 0n : amount,
    limit: failure || most instanceof Failure ? NO_ROOM : most,
    window: budget.window ?? null,
    description,
    whenSpent() {
      const decision = decisionOf(limit, failure);
      const fitsWithin = charge.amount <= charge.limit ? budget.window : undefined;
      if (decision.effect === 'deny') return { decision, asks: [], fitsWithin };
      // An approval answers for this amount on this count, and for no other that the facts may give later.
      const cause = `${description} ${charge.key} ${charge.amount} ${failure ? 'failed' : 'spent'}`;
      return { decision, asks: [{ ...askFor(policy, decision, cause, budget.approval), grantable: false }] };
    },
  };
  if (failure) {
    charge.failed = expressionsOfBudget(budget).map(({ text }) => text);
  }
  return charge;
}

function decisionOf({ budget, unit, description }: Limit, failure: Failure | undefined): Decision {
  const named = `The budget of ${description}`;
  // One large amount can pass a sum's limit although nothing was spent, and a smaller one may still fit.
  const spent = unit === 'sum' ? `${named} has no room for this call.` : `${named} is spent.`;
  const reason = failure ? unevaluatedReason(named, failure.message) : (budget.reason ?? spent);
  return { effect: budget.effect ?? 'deny', source: 'budget', rule: budget.name ?? null, reason };
}

function compute(text: string, trial: Trial): JsonValue | Failure {
  return computeJson(compileCondition(text), trial.bindings());
}

function amountOf(field: 'sum' | 'max', written: number | string, trial: Trial): bigint | Failure {
  const value = typeof written === 'number' ? written : compute(written, trial);
  if (value instanceof Failure) return value;
  if (typeof value !== 'number' && !(value instanceof ExactNumber))
    return new Failure(`its \`${field}\` is not a number`);
  const exact = typeof value === 'number' ? value : BigInt(value.digits);
  // A `max` below zero, such as that of a charge less what has been refunded, is merely spent.
  if (exact < 0 && field === 'sum') return new Failure('its `sum` is negative');
  if (typeof exact === 'bigint') return exact * BigInt(MILLIONTHS);
  const whole = Math.trunc(exact);
  return BigInt(whole) * BigInt(MILLIONTHS) + BigInt(Math.round((exact - whole) * MILLIONTHS));
}

/**
 * What `by` gives may be personal, and a count outlives the erasure of its calls, so the key holds a digest. A plain
 * count of calls or dollars keeps the key under which release 0.1.0 stores it.
 */
function keyOf({ budget, unit, count }: Limit, question: Question, trial: Trial): string | Failure {
  const holder = holderOf(budget.per, question);
  if (budget.by === undefined && unit !== 'sum') return count + holder;
  const value = budget.by === undefined ? null : compute(budget.by, trial);
  if (value instanceof Failure) return value;
  // Deleting old history finds a session's counts by the id that their keys end in.
  const ending = budget.per === 'session' && question.session ? holder : '';
  return `${count}:${sha256(canonicalJson([count, holder, value]))}${ending}`;
}

/**
 * Leaving out the user or the session must not be a way round a budget, so such calls share a count of their
 * caller's. Its mark differs from that of a named holder, so no name can reach it.
 */
function holderOf(per: Budget['per'], { subject, userId, session }: Question): string {
  switch (per) {
    case 'tenant':
      return ':';
    case 'subject':
      return `:${subject}`;
    case 'user':
      return userId === null ? `/${subject}` : `:${userId}`;
    case 'session':
      return session ? `:${session.id}` : `/${JSON.stringify([subject, userId])}`;
  }
}

/** What has been spent, by key. */
export interface Counts {
  get(key: string): { spent: bigint } | undefined;
}

/** Why budgets stop a call: a denial, or the asks of all those that are spent. */
export type Overrun = Pick<Verdict, 'decision' | 'asks' | 'fitsWithin'>;

export function hasRoom({ key, amount, limit }: Charge, counts: Counts): boolean {
  return (counts.get(key)?.spent ?? 0n) + amount <= limit;
}

/** A spent budget lets a call pass only if its own ask is among those `answered`. */
export function overrunOf(charges: Charge[], counts: Counts, answered: Ask[] = []): Overrun | undefined {
  const spent = charges.filter((charge) => !hasRoom(charge, counts)).map((charge) => charge.whenSpent());
  const denials = spent.filter(({ decision }) => decision.effect === 'deny');
  // The one that lasts longest speaks, so that the model is not told to wait in vain.
  const lasts = ({ fitsWithin }: Overrun): number => fitsWithin ?? Number.MAX_VALUE;
  const [denial] = denials.sort((one, other) => lasts(other) - lasts(one));
  if (denial) return denial;
  const asks = spent.flatMap((overrun) => overrun.asks);
  const open = asks.find((ask) => !answered.some(({ id }) => id === ask.id));
  return open && { decision: open.decision, asks };
}

/** The verdict of the rules and the budgets together. It may be one that has met the budgets already. */
export function afterBudgets(verdict: Verdict, counts: Counts): Verdict {
  const overrun = overrunOf(verdict.charges, counts, verdict.asks);
  if (!overrun) return verdict;
  if (overrun.decision.effect === 'deny') return { ...verdict, ...overrun };
  const asks = [...verdict.asks.filter(({ decision }) => decision.source !== 'budget'), ...overrun.asks];
  return { ...verdict, asks, decision: asks[0]?.decision ?? overrun.decision };
}

/** Budgets that share a count add to it once, and the lowest of their limits is the first to be met. */
export function oneForEachCount(charges: Charge[]): Charge[] {
  const byKey = new Map<string, Charge>();
  for (const charge of charges) {
    const rival = byKey.get(charge.key);
    if (charge.amount > 0n && (!rival || charge.limit < rival.limit)) byKey.set(charge.key, charge);
  }
  return [...byKey.values()];
}
