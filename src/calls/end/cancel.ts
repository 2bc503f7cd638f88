// Stopping a call before its tool has answered, and what that means given how far it has got.

import type { Caller } from '../../access/caller.js';
import type { Catalog } from '../../catalog/catalog.js';
import { typeOf } from '../../catalog/definition.js';
import { callError } from '../../contract/call-error.js';
import type { CallError } from '../../contract/calls.js';
import type { Decision } from '../../contract/policy.js';
import { notFound, Problem } from '../../contract/problem.js';
import { isFinal } from '../../contract/statuses.js';
import { SecretReader } from '../../credentials/secret-reader.js';
import { stringifyJson } from '../../json/index.js';
import { memoryBudget } from '../../runtime/memory.js';
import { SYSTEM } from '../../tenants/events.js';
import type { Platform } from '../../tenants/platform.js';
import type { TenantCache } from '../../tenants/tenant-cache.js';
import type { CallRow } from '../call-row.js';
import type { ReadParts } from '../read/reader.js';
import { frozenCall, loadCall, toolOf } from '../read/stored-call.js';
import type { Stop } from '../transitions/endings.js';
import { asRead, STOP } from '../transitions/endings.js';
import { markedIfRan } from '../transitions/marks.js';
import type { Lifecycle } from './lifecycle.js';

export interface CancelParts extends ReadParts {
  lifecycle: Lifecycle;
}

const CANCELLED = callError('permission', 'The call was cancelled.', {
  hint: 'Do not repeat it unless asked to.',
});

const ABANDON_TIMEOUT_MS = 10_000;

export async function cancelCall(parts: CancelParts, caller: Caller, id: string): Promise<CallRow> {
  const call = await cancel(parts, await parts.reader.visible(parts.memory, caller, id), caller.subject);
  if (call.status === 'cancelled' || call.status === 'outcome_unknown') return call;
  throw new Problem('call_closed', `The call has already ended as ${call.status}.`);
}

/** Ends a call and all beneath it. A call that is already final is returned as it is. */
export async function cancel(parts: CancelParts, call: CallRow, actor: string): Promise<CallRow> {
  if (isFinal(call.status)) return call;
  const stopped = await parts.lifecycle.move(STOP, cancellation(call, actor));
  if (stopped) return stopped;
  const now = await parts.reader.find(parts.memory, call.tenant_id, call.id);
  if (!now) throw notFound('call', call.id);
  return cancel(parts, now, actor);
}

/** Denies a call that has not been handed to anyone. It changes nothing if the call has moved since it was read. */
export async function deny(lifecycle: Lifecycle, call: CallRow, decision: Decision): Promise<void> {
  await lifecycle.move(STOP, {
    ...stopping(call, SYSTEM),
    status: 'denied',
    error: stringifyJson(deniedError(decision)),
    decision: stringifyJson(decision),
    detail: { source: decision.source, rule: decision.rule },
  });
}

/** Whether a target or a claimant has the call in hand, and may be carrying it out. */
export function isUnderWay(call: CallRow): boolean {
  if (call.status === 'running' || call.claim_token !== null) return true;
  return call.sent && call.answerer !== 'caller' && call.answerer !== 'person';
}

export function cancellation(call: CallRow, actor: string, error: CallError = CANCELLED): Stop {
  const inDoubt = isUnderWay(call) && !call.repeatable;
  return {
    ...stopping(call, actor),
    status: inDoubt ? 'outcome_unknown' : 'cancelled',
    error: stringifyJson(inDoubt ? unknownOutcome(error) : error),
    sent: call.status === 'running',
  };
}

function stopping(call: CallRow, actor: string): Omit<Stop, 'status'> {
  return {
    ...asRead(call, actor),
    events: call.status === 'pending_approval' ? ['approval.decided'] : [],
    marked: markedIfRan(call),
  };
}

/** The error of a call that may have been carried out. */
export function unknownOutcome(cause: CallError): CallError {
  return {
    ...cause,
    message: `${cause.message} Nobody can tell whether it was carried out.`,
    recoverable: false,
    hint: 'Do not simply retry: that could do it twice. Check whether it took effect, or ask a person to.',
  };
}

export function deniedError({ reason, source, rule }: Decision, fitsWithin?: number): CallError {
  return callError('permission', `Policy denied the call. ${reason}`, {
    recoverable: fitsWithin !== undefined,
    hint:
      fitsWithin === undefined
        ? 'Do not repeat it. Tell the user, or find a way that is allowed.'
        : `The budget starts afresh within ${fitsWithin} seconds. Do not try again at once: wait, or tell the user.`,
    context: { source, rule },
  });
}

/**
 * Lets a tool type stop the outside work of a call that has ended with no result. It is tried once and never
 * throws: the call's status does not claim that the work was stopped, so nobody waits for this.
 */
export async function abandon(
  { platform, tenants, catalog }: { platform: Platform; tenants: TenantCache; catalog: Catalog },
  row: CallRow,
): Promise<void> {
  const memory = memoryBudget.open(row.tenant_id);
  try {
    const type = typeOf(catalog.types, await toolOf(catalog, row));
    const tenant = type.abandon && (await tenants.known(row.tenant_id, row.config_version));
    if (!tenant) return;
    const call = await loadCall(catalog, tenant, row, memory);
    await type.abandon?.({
      call: frozenCall(call),
      tenant,
      state: call.state,
      timeoutMs: ABANDON_TIMEOUT_MS,
      signal: AbortSignal.timeout(ABANDON_TIMEOUT_MS),
      memory,
      secrets: new SecretReader(platform, tenant, row.user_id),
      traceparent: row.traceparent,
    });
  } catch {
    platform.log.warn({ call: row.id }, 'the work of an ended call could not be stopped');
  } finally {
    memory.close();
  }
}
