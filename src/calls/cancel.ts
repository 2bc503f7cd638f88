import { SYSTEM } from '../audit/record.js';
import { callError } from '../contract/call-error.js';
import type { CallError } from '../contract/calls.js';
import type { Decision } from '../contract/policy.js';
import { Problem } from '../contract/problem.js';
import { isFinal } from '../contract/statuses.js';
import { stringifyJson } from '../json/index.js';
import type { Caller } from '../tenants/caller.js';
import { asRead, move } from './announce.js';
import type { CallRow } from './call-row.js';
import type { Engine } from './engine.js';
import { deniedError } from './gate/recheck.js';
import { visibleCall } from './read.js';
import { STOP } from './transitions/endings.js';
import { unknownOutcome } from './unknown-outcome.js';

export async function cancelCall(engine: Engine, caller: Caller, id: string): Promise<CallRow> {
  const call = await cancel(engine, await visibleCall(engine, caller, id), caller.subject);
  if (call.status === 'cancelled' || call.status === 'outcome_unknown') return call;
  throw new Problem('call_closed', `The call has already ended as ${call.status}.`);
}

/** Ends a call and all beneath it. A call that is already final is returned as it is. */
export async function cancel(
  engine: Engine,
  call: CallRow,
  actor: string,
  why?: CallError,
): Promise<CallRow> {
  if (isFinal(call.status)) return call;
  const error =
    why ?? callError('permission', 'The call was cancelled.', { hint: 'Do not repeat it unless asked to.' });
  const inDoubt = isUnderWay(call) && !call.repeatable;
  const stopped = await move(engine, STOP, {
    ...stopping(call, actor),
    status: inDoubt ? 'outcome_unknown' : 'cancelled',
    error: stringifyJson(inDoubt ? unknownOutcome(error) : error),
    sent: call.status === 'running',
  });
  return (
    stopped ??
    cancel(
      engine,
      (await engine.reader.find(call.tenant_id, call.id)) ?? { ...call, status: 'cancelled' },
      actor,
      why,
    )
  );
}

/** Denies a call that has not been handed to anyone. It changes nothing if the call has moved since it was read. */
export async function deny(engine: Engine, call: CallRow, decision: Decision): Promise<void> {
  await move(engine, STOP, {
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

function stopping(call: CallRow, actor: string): ReturnType<typeof asRead> {
  return { ...asRead(call, actor), events: call.status === 'pending_approval' ? ['approval.decided'] : [] };
}
