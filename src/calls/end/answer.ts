// Answers that come over HTTP: a client's or runner's result, a callback, a person's reply, a reviewer's resolution.

import { type Caller, withinReach } from '../../access/caller.js';
import { checkMayAnswer } from '../../access/rights.js';
import type { Catalog, ToolSummary } from '../../catalog/catalog.js';
import { typeOf } from '../../catalog/definition.js';
import { callError } from '../../contract/call-error.js';
import type { Answer, ResultInput } from '../../contract/calls.js';
import { invalidField, notFound, Problem } from '../../contract/problem.js';
import { isFinal } from '../../contract/statuses.js';
import { SecretReader } from '../../credentials/secret-reader.js';
import { canonicalJson, JsonText, type JsonValue } from '../../json/index.js';
import { readStored } from '../../json/read.js';
import { sameSecret, sha256 } from '../../runtime/digest.js';
import type { Platform } from '../../tenants/platform.js';
import type { Tenant } from '../../tenants/tenant.js';
import type { TenantCache } from '../../tenants/tenant-cache.js';
import type { CallRow } from '../call-row.js';
import { readCallbackToken } from '../callback-url.js';
import type { ReadParts } from '../read/reader.js';
import { frozenCall, loadCall, toolOf } from '../read/stored-call.js';
import type { ResultTerms } from '../result-terms.js';
import { ANSWER, asRead, type Ending } from '../transitions/endings.js';
import type { Lifecycle } from './lifecycle.js';
import { errorColumns, resultColumns } from './result.js';

export interface AnswerParts extends ReadParts {
  platform: Platform;
  tenants: TenantCache;
  catalog: Catalog;
  rulebook: { resultTerms(tenant: Tenant, tool: ToolSummary): Promise<ResultTerms | undefined> };
  lifecycle: Lifecycle;
}

interface Answering {
  tenant: Tenant;
  actor: string;
  answer: Answer;
  events?: string[];
  /** Throws if the call, as it is now, cannot take this answer. */
  check(call: CallRow): void;
}

export async function postResult(
  parts: AnswerParts,
  caller: Caller,
  id: string,
  input: ResultInput,
): Promise<CallRow> {
  const { claim_token, ...answer } = input;
  const call = await parts.reader.find(parts.memory, caller.tenant.id, id);
  if (!call || call.fact_of !== null) throw notFound('call', id);
  if (call.answerer === null && call.status === 'pending_approval' && withinReach(caller, call)) {
    throw new Problem(
      'call_closed',
      'The call is held for approval. It takes a result only once it is approved.',
    );
  }
  checkMayAnswer(caller, call);
  return record(parts, call, {
    tenant: caller.tenant,
    actor: caller.subject,
    answer,
    check(now) {
      if (now.status !== 'awaiting_result' && now.status !== 'outcome_unknown') throw closed(now);
      checkClaim(now, claim_token);
    },
  });
}

/** It may come before the webhook's own acknowledgement, or between two attempts. */
export async function postCallback(parts: AnswerParts, token: string, answer: Answer): Promise<CallRow> {
  const { tenantId, id } = readCallbackToken(parts.platform, token);
  const [tenant, call] = await Promise.all([
    parts.tenants.current(tenantId),
    parts.reader.find(parts.memory, tenantId, id),
  ]);
  if (!tenant || !call) throw notFound('call', id);
  return record(parts, call, {
    tenant,
    actor: 'callback',
    answer,
    check(now) {
      if (isFinal(now.status) && now.status !== 'outcome_unknown') throw closed(now);
    },
  });
}

export async function resolveCall(
  parts: AnswerParts,
  caller: Caller,
  id: string,
  answer: Answer,
): Promise<CallRow> {
  return record(parts, await parts.reader.visible(parts.memory, caller, id), {
    tenant: caller.tenant,
    actor: caller.subject,
    answer,
    events: ['call.resolved'],
    check({ status }) {
      if (status === 'outcome_unknown') return;
      throw new Problem(
        'call_closed',
        `Only a call whose outcome is unknown can be resolved. This one is ${status}.`,
      );
    },
  });
}

export function checkClaim(call: CallRow, token: string | undefined): void {
  if (call.claim_token === null ? token === undefined : sameSecret(call.claim_token, token ?? '')) return;
  if (token !== undefined)
    throw new Problem('claim_lost', 'The claim has lapsed, or this is not its claim_token.');
  throw new Problem('forbidden', 'The call is claimed. Send the claim_token that the claim returned.');
}

async function record(parts: AnswerParts, call: CallRow, answering: Answering): Promise<CallRow> {
  const { actor, answer, events } = answering;
  if ('result' in answer === 'error' in answer) throw invalidField('', 'Send either "result" or "error".');
  const answer_digest = sha256((call.salt ?? '') + canonicalJson(answer));
  if (call.answer_digest === answer_digest) return call;
  if (call.erased_at !== null) throw new Problem('call_closed', "The call's payloads have been erased.");
  answering.check(call);
  const ending = await endingOf(parts, call, answering);
  const moved = await parts.lifecycle.move(ANSWER, {
    ...asRead(call, actor),
    ...ending,
    events,
    answer_digest,
    sent: true,
  });
  if (moved) return moved;
  const now = await parts.reader.find(parts.memory, call.tenant_id, call.id);
  if (!now) throw notFound('call', call.id);
  return record(parts, now, answering);
}

async function endingOf(
  parts: AnswerParts,
  call: CallRow,
  { tenant, answer }: Answering,
): Promise<Omit<Ending, 'id' | 'tenant_id' | 'actor'>> {
  const tool = await toolOf(parts.catalog, call);
  const reader = new SecretReader(parts.platform, tenant, call.user_id);
  // A client is given no secret. Scrubbing one that its schema names would let a runner test guesses at it.
  if (tool.type !== 'client') await reader.rememberThoseIn(tool.config);
  const terms = await parts.rulebook.resultTerms(tenant, tool);
  const treatment = { secrets: reader.revealed, handling: terms && { terms, tool } };
  if (answer.error) {
    const { message, type = 'dependency', ...details } = answer.error;
    const error = callError(type, message, details);
    return { status: 'failed', ...(await errorColumns(call, error, treatment)) };
  }
  const { checkAnswer } = typeOf(parts.catalog.types, tool);
  let value = answer.result;
  if (call.answerer === 'person' && checkAnswer) {
    const given = value instanceof JsonText ? await readStored(value.text, tenant.id) : (value as JsonValue);
    value = await checkAnswer(frozenCall(await loadCall(parts.catalog, tenant, call, parts.memory)), given);
  }
  const resolved = await parts.catalog.resolve(tenant, tool, call.pins).catch(() => undefined);
  return {
    status: 'completed',
    ...(await resultColumns(call, { value, outputSchema: resolved?.outputSchema }, treatment)),
  };
}

function closed({ status }: CallRow): Problem {
  return new Problem(
    'call_closed',
    isFinal(status) ? `The call has already ended as ${status}.` : `The call is ${status}.`,
  );
}
