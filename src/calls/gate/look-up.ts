// One look-up: the call that records it.

import type { CallError } from '../../contract/calls.js';
import type { Decision, Fact } from '../../contract/policy.js';
import { stringifyJson } from '../../json/index.js';
import { newId, randomText } from '../../runtime/ids.js';
import type { MemoryAccount } from '../../runtime/memory.js';
import type { Standing } from '../standing.js';
import type { NewLookUp } from '../transitions/look-ups.js';
import { argumentsHash } from './freeze.js';
import { type CacheParts, cachedCall, cacheKeyOf } from './placement.js';
import type { Prepared } from './prepare.js';

export type LookUp = Omit<NewLookUp, 'lease_seconds'>;

/** The result as JSON text, or why there is none and whether that may pass. */
export type Answer = { result: string } | { error: CallError; mayPass: boolean };

export interface LookUpRunner {
  /** Records a look-up, and runs it until `deadline` unless it came with its result. It may throw `LookUpRefused`. */
  run(lookUp: LookUp, deadline: number): Promise<Answer>;
}

/** The tenant's configuration has changed, or the request repeats an earlier one. Nothing was sent. */
export class LookUpRefused extends Error {}

/** The call that facts are looked up for. It may not be stored yet. */
export interface Occasion {
  callId: string;
  standing: Standing;
  traceparent?: string | null;
  idempotencyKey?: string;
  /** Whether a tool's `cache_ttl` may answer. */
  mayBeCached?: boolean;
}

/** It has the judged call's user, session and context, and so its credentials, but none of its restrictions. */
export async function freezeLookUp(
  parts: CacheParts,
  memory: MemoryAccount,
  { callId, standing, traceparent, idempotencyKey, mayBeCached }: Occasion,
  fact: Fact,
  call: Prepared,
): Promise<LookUp> {
  const { tool } = call;
  const { tenant, session, context } = standing;
  // Its key differs from an ordinary call's, so that neither is ever answered with the other's result.
  const key = tool.cache_ttl === undefined ? undefined : `fact ${await cacheKeyOf(parts.db, standing, call)}`;
  const hit = key && mayBeCached ? await cachedCall(parts, memory, key, tool.cache_ttl ?? 0) : undefined;
  const salt = randomText(26);
  const args = stringifyJson(call.arguments);
  const reason = `The policy looks up the fact "${fact.name}".`;
  const decision: Decision = { effect: 'allow', source: 'fact', rule: fact.name, reason };
  return {
    id: newId('call'),
    tenant_id: tenant.id,
    config_version: tenant.configVersion,
    fact_of: callId,
    tool: tool.name,
    tool_version: tool.version,
    pins: call.pins,
    arguments: args,
    arguments_hash: argumentsHash(salt, args),
    salt,
    context: Object.keys(context).length > 0 ? stringifyJson(context) : undefined,
    traceparent,
    subject: standing.subject,
    key_id: standing.keyId,
    user_id: standing.userId,
    session_id: session?.id,
    session_mode: session?.mode,
    decision: stringifyJson(decision),
    cost_usd: tool.cost_usd,
    status: hit ? 'completed' : 'running',
    cached: hit !== undefined,
    cache_key: hit ? undefined : key,
    result: hit?.result,
    idempotency_key: idempotencyKey,
    detail: { fact_of: callId, rule: fact.name, source: 'fact' },
  };
}
