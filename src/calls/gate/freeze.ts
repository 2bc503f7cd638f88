// Turns a judged proposal into the row that is stored. Nothing in it is looked up again afterwards.

import type { CallError } from '../../contract/calls.js';
import { type JsonValue, stringifyJson, toColumn } from '../../json/index.js';
import type { Overrun } from '../../policy/charges.js';
import { isUnevaluated } from '../../policy/unevaluated.js';
import type { Charge } from '../../policy/verdict.js';
import { sha256 } from '../../runtime/digest.js';
import { newId, randomText } from '../../runtime/ids.js';
import type { MemoryAccount } from '../../runtime/memory.js';
import { marksAsJson } from '../../sessions/marks.js';
import type { CallRow } from '../call-row.js';
import { warningsText } from '../call-row.js';
import { deniedError } from '../end/cancel.js';
import { factColumns, factsHash, hasFailed } from '../read/stored-facts.js';
import type { Standing } from '../standing.js';
import type { NewCall, Placement } from '../transitions/insert.js';
import type { Judged, Judgement } from './judge.js';
import type { PlacementParts } from './placement.js';
import { denied, held, pauseOn, place, willRun } from './placement.js';

/** A call that someone asks for. */
export interface Proposal {
  /** A name or an alias, or whatever a model wrote. */
  tool: string;
  arguments: JsonValue | undefined;
  reason?: string;
  providerCallId?: string;
  /** What its first step starts from. */
  state?: JsonValue;
}

/** What the calls of one admission have in common. */
export type Lineage = Partial<
  Pick<
    CallRow,
    'metadata' | 'traceparent' | 'batch_id' | 'parent_id' | 'root_id' | 'depth' | 'step' | 'spawned_by'
  >
>;

export interface Frozen {
  call: NewCall;
  /** What it must draw from budgets as it is stored. */
  charges: Charge[];
}

export function argumentsHash(salt: string | null, argumentsText: string): string {
  return sha256((salt ?? '') + argumentsText);
}

export async function freeze(
  parts: PlacementParts,
  memory: MemoryAccount,
  standing: Standing,
  proposal: Proposal,
  judgement: Judgement,
  lineage: Lineage,
  id = newId('call'),
): Promise<Frozen> {
  const salt = randomText(26);
  const args = stringifyJson(judgement.arguments);
  const untouched = proposal.arguments === undefined || proposal.arguments === judgement.arguments;
  const proposed = untouched ? args : stringifyJson(proposal.arguments);
  const hash = argumentsHash(salt, args);
  const judged = 'error' in judgement ? undefined : judgement;
  const placement = await placementOf(parts, memory, standing, judgement);
  const { tool } = judgement;
  const decision = judged?.verdict.decision;
  const call: NewCall = {
    id,
    tenant_id: standing.tenant.id,
    config_version: standing.tenant.configVersion,
    policy_version: (await parts.rulebook.policy(standing.tenant)).version,
    tool: tool?.name ?? asLabel(proposal.tool),
    tool_version: tool?.version,
    pins: judged?.pins,
    arguments: args,
    proposed_arguments: proposed === args ? undefined : proposed,
    arguments_hash: hash,
    salt,
    repairs: listText(judged?.repairs),
    reason: textOf(proposal.reason),
    provider_call_id: textOf(proposal.providerCallId),
    state: textOf(proposal.state),
    subject: standing.subject,
    key_id: standing.keyId,
    user_id: standing.userId,
    session_id: standing.session?.id,
    session_mode: standing.session?.mode,
    context: Object.keys(standing.context).length > 0 ? stringifyJson(standing.context) : undefined,
    layers: listText(standing.layers),
    by_model: standing.byModel,
    decision: textOf(decision),
    asks: listText(judged?.verdict.asks),
    watched: listText(judged?.verdict.watched),
    cost_usd: tool?.cost_usd,
    repeatable: tool?.idempotent || judged?.resolved.repeatable === true,
    max_concurrency: tool?.max_concurrency,
    runner: tool?.runner,
    depth: 0,
    status: placement.status,
    detail: {
      proposed_hash: proposed === args ? hash : argumentsHash(salt, proposed),
      rule: decision?.rule,
      source: decision?.source,
    },
  };
  Object.assign(call, lineage, placement);
  if (judged?.verdict.marks) call.marks = stringifyJson(marksAsJson(judged.verdict.marks));
  if (judged?.facts) {
    Object.assign(call, factColumns(judged.facts));
    call.detail.facts_hash = factsHash(salt, call.facts);
  }
  return { call, charges: judged && willRun(placement) ? judged.verdict.charges : [] };
}

/** What is undefined is left out of the statement's input. */
function textOf(value: unknown): string | undefined {
  return toColumn(value) ?? undefined;
}

function listText(list: unknown[] | undefined): string | undefined {
  return list?.length ? stringifyJson(list) : undefined;
}

async function placementOf(
  parts: PlacementParts,
  memory: MemoryAccount,
  standing: Standing,
  judged: Judgement,
): Promise<Placement> {
  if ('error' in judged)
    return { status: 'failed', error: stringifyJson(judged.error), sent: false, cached: false };
  const { decision, asks } = judged.verdict;
  if (decision.effect === 'deny') return denied(judged.verdict, denialError(judged));
  if (decision.effect === 'allow') return place(parts, standing, judged, memory);
  const pause = await pauseOn(parts.catalog, standing, judged.tool);
  return { ...held(asks), pause, warnings: warningsText(judged.warnings) };
}

/** The call as it is stored if a budget turns out to have no room for it. */
export function stoppedByBudget(call: NewCall, overrun: Overrun): NewCall {
  const { decision, asks } = overrun;
  const { source, rule } = decision;
  return {
    ...call,
    ...(decision.effect === 'deny' ? denied(overrun) : held(asks)),
    decision: textOf(decision),
    asks: listText(asks),
    detail: { ...call.detail, source, rule },
    window: undefined,
    answerer: undefined,
    shaping: undefined,
    marked: undefined,
  };
}

/** A denial for want of a fact tells the model what may help, and nothing else about the look-up. */
function denialError({ verdict: { decision, missingFacts, fitsWithin }, facts }: Judged): CallError {
  const error = deniedError(decision, fitsWithin);
  const hangsOnFacts = facts && (decision.source === 'tenant' || decision.source === 'budget');
  if (!hangsOnFacts) return error;
  if (hasFailed(facts, missingFacts, 'unavailable')) {
    const hint = 'Something that the policy checks could not be reached. Trying again later may help.';
    return { ...error, recoverable: true, hint };
  }
  if (!isUnevaluated(decision) || !hasFailed(facts, missingFacts, 'refused')) return error;
  const hint =
    'The policy could not check this call, so it has found nothing against it. Something that the arguments name may not exist. Check them, or tell the user.';
  return { ...error, hint };
}

/** A model may write anything for a tool's name, and the call is recorded all the same. */
export function asLabel(name: string): string {
  return name
    .slice(0, 256)
    .toWellFormed()
    .replace(/\p{Cc}/gu, '\uFFFD');
}
