// Decides what would become of a call, and writes nothing. Admitting, editing, explaining and back-testing share it.

import { isOpenTo } from '../../access/rights.js';
import { escapesSelectors } from '../../catalog/always-available.js';
import type { Decision } from '../../contract/policy.js';
import type { Grantable } from '../../grants/grants.js';
import { alwaysAsking } from '../../policy/asks.js';
import { afterBudgets } from '../../policy/charges.js';
import { evaluate, prepareToEvaluate } from '../../policy/evaluate.js';
import type { Ask, Knowledge, Verdict } from '../../policy/verdict.js';
import type { Resolved } from '../../tool-types/tool-type.js';
import type { StoredCall } from '../read/stored-call.js';
import { storedFacts } from '../read/stored-facts.js';
import type { Standing } from '../standing.js';
import { offerFilter } from './offer.js';
import type { Faulty, Prepared } from './prepare.js';
import type { Rulebook } from './rulebook.js';

export interface Judged extends Prepared {
  verdict: Verdict;
}

export type Judgement = Judged | Faulty;

export async function judge(
  rulebook: Rulebook,
  standing: Standing,
  call: Prepared | Faulty,
): Promise<Judgement> {
  if (!('error' in call)) return Object.assign(call, { verdict: await decide(rulebook, standing, call) });
  const { tool } = call;
  if (!tool || (await offerFilter(rulebook, standing))(tool)) return call;
  // Nobody should be asked to mend the arguments of a call that would then be denied.
  const unfit = { tool, arguments: call.arguments };
  const verdict = await weigh(rulebook, standing, unfit);
  if (verdict.decision.effect !== 'deny') return call;
  return { ...unfit, verdict, resolved: { inputSchema: {} }, pins: null, repairs: [], warnings: [] };
}

/** Whether a call that was let in must now be denied, because the configuration has changed since. */
export async function denialNow(rulebook: Rulebook, call: StoredCall): Promise<Decision | undefined> {
  const { standing } = call;
  const lapsed = await lapsedStanding(rulebook, standing);
  if (lapsed) return lapsed;
  const current = await rulebook.catalog.find(standing.tenant, call.row.tool);
  if (!current)
    return { effect: 'deny', source: 'tool', rule: null, reason: `${call.row.tool} has been deleted.` };
  // The frozen version is what would run, but disabling or blocking the tool stops all its versions.
  const isClosed = !current.enabled || current.risk === 'blocked' || !isOpenTo(current, standing.subject);
  const tool = isClosed ? current : call.tool;
  const facts = await storedFacts(call.row, await rulebook.factsFor(standing.tenant, tool));
  const { decision, missingFacts } = await weigh(rulebook, standing, {
    tool,
    arguments: call.arguments,
    facts,
  });
  // What hangs on a fact that the call lacks is decided once that has been looked up, before the call first runs.
  const isUndecided = decision.source === 'tenant' && missingFacts.length > 0;
  return decision.effect === 'deny' && !isUndecided ? decision : undefined;
}

/** The verdict of the rules alone. Budgets and grants play no part. */
export async function weigh(
  rulebook: Rulebook,
  standing: Standing,
  {
    tool,
    resolved,
    arguments: args,
    facts,
    marks: given,
    now = new Date(),
  }: Pick<Prepared, 'tool' | 'arguments'> & Knowledge & { resolved?: Pick<Resolved, 'alwaysAsks'> },
): Promise<Verdict> {
  const { tenant, subject, userId, session, context } = standing;
  const policy = await rulebook.policy(tenant);
  const toolsets = await rulebook.catalog.toolsets(tenant);
  const all = await rulebook.layers(standing);
  const layers = escapesSelectors(tool) ? all.map(({ source, rules }) => ({ source, rules })) : all;
  const marks = given === undefined && policy.marks ? await rulebook.marks(standing, tool, policy) : given;
  const question = { tool, args, context, session, subject, userId, layers, toolsets, facts, marks, now };
  await prepareToEvaluate(policy, question);
  const verdict = evaluate(policy, question);
  if (!isOpenTo(tool, subject)) {
    const reason = `${tool.name} is not offered to ${subject}.`;
    return {
      ...verdict,
      decision: { effect: 'deny', source: 'tool', rule: null, reason },
      asks: [],
      charges: [],
    };
  }
  if (marks) verdict.marks = marks;
  return resolved?.alwaysAsks ? alwaysAsking(policy, tool, verdict) : verdict;
}

/**
 * The rules, then the grants, then the budgets. Those of a call that is about to run are not read here, since it meets
 * them as it is stored.
 */
async function decide(rulebook: Rulebook, standing: Standing, call: Prepared): Promise<Verdict> {
  const weighed = await weigh(rulebook, standing, call);
  const denial = await lapsedStanding(rulebook, standing);
  if (denial) return { ...weighed, decision: denial, asks: [], charges: [] };
  const verdict = weighed.asks.length > 0 ? await afterGrants(rulebook, standing, call, weighed) : weighed;
  const { asks, charges } = verdict;
  const isAboutToRun =
    asks.length === 0 && call.tool.cache_ttl === undefined && !charges.some((charge) => charge.failed);
  if (isAboutToRun || charges.length === 0) return verdict;
  return afterBudgets(verdict, await rulebook.counts(standing.tenant, charges));
}

/** The verdict without the asks that a grant lifts. */
export async function afterGrants(
  rulebook: Rulebook,
  standing: Standing,
  call: Pick<Prepared, 'tool' | 'pins' | 'arguments'>,
  verdict: Verdict,
): Promise<Verdict> {
  if (!verdict.asks.some(({ grantable }) => grantable)) return verdict;
  const grants = await rulebook.grantsCovering(grantable(standing, call));
  const grantFor = (ask: Ask): string | undefined =>
    ask.grantable ? grants.find(({ ask_ids }) => ask_ids.includes(ask.id))?.id : undefined;
  const asks = verdict.asks.filter((ask) => grantFor(ask) === undefined);
  const rule = verdict.asks.map(grantFor)[0] ?? null;
  const granted: Decision = {
    effect: 'allow',
    source: 'grant',
    rule,
    reason: `The grant ${rule} allows it.`,
  };
  return { ...verdict, asks, decision: asks[0]?.decision ?? granted };
}

/** A denial, if the tenant is suspended or the key revoked. A key that has merely expired stops nothing. */
export async function lapsedStanding(
  rulebook: Rulebook,
  { tenant, keyId }: Standing,
): Promise<Decision | undefined> {
  if (tenant.suspended)
    return { effect: 'deny', source: 'tenant', rule: null, reason: 'The tenant is suspended.' };
  if (keyId === null || !(await rulebook.key(tenant, keyId))?.revoked_at) return undefined;
  return {
    effect: 'deny',
    source: 'key',
    rule: null,
    reason: 'The key that asked for the call has been revoked.',
  };
}

export function grantable(
  standing: Standing,
  call: Pick<Prepared, 'tool' | 'pins' | 'arguments'>,
): Grantable {
  return {
    tenantId: standing.tenant.id,
    tool: call.tool.name,
    toolVersion: call.tool.version,
    pins: call.pins,
    arguments: call.arguments,
    context: standing.context,
    holders: { session: standing.session?.id ?? null, user: standing.userId, subject: standing.subject },
  };
}
