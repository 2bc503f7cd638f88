import type { Caller } from '../access/caller.js';
import type { CallRow } from '../calls/call-row.js';
import { type FactParts, lookUpFacts } from '../calls/gate/facts.js';
import { argumentsHash } from '../calls/gate/freeze.js';
import { weigh } from '../calls/gate/judge.js';
import { prepare } from '../calls/gate/prepare.js';
import { loadCall } from '../calls/read/stored-call.js';
import { factColumns, NO_FACTS } from '../calls/read/stored-facts.js';
import type { Edit } from '../calls/transitions/approval.js';
import { argumentFaults } from '../contract/call-error.js';
import { Problem } from '../contract/problem.js';
import { canonicalJson, type JsonValue, stringifyJson } from '../json/index.js';
import { afterBudgets } from '../policy/charges.js';
import { nextTimer, withTimersFired } from '../policy/timers.js';
import type { MemoryAccount } from '../runtime/memory.js';
import { recordEdit } from './revisions.js';
import { asksOf } from './show.js';

/**
 * Validates a reviewer's arguments, looks up their facts and judges them. It gives `undefined` if they are the ones
 * the call has. It may throw `LookUpRefused`.
 */
export async function judgeEdit(
  parts: FactParts & { memory: MemoryAccount },
  { tenant, subject }: Caller,
  call: CallRow,
  sent: JsonValue,
): Promise<Edit | undefined> {
  const { rulebook, memory } = parts;
  const { standing, tool, arguments: held } = await loadCall(rulebook.catalog, tenant, call, memory);
  const prepared = await prepare(rulebook.catalog, memory, standing, tool, sent, call.pins);
  if ('error' in prepared) {
    throw new Problem('invalid_arguments', prepared.error.message, {
      errors: argumentFaults(prepared.error),
    });
  }
  if (canonicalJson(prepared.arguments) === canonicalJson(held)) return undefined;

  // A repeat of the edit that closed an approval has returned above.
  if (call.status !== 'pending_approval') throw new Problem('approval_closed', 'The approval is closed.');
  const record = recordEdit(call, subject);
  const occasion = { callId: call.id, standing, traceparent: call.traceparent };
  const facts = await lookUpFacts(parts, memory, occasion, prepared);
  const verdict = await weigh(rulebook, standing, { ...prepared, facts });
  const { decision, asks: judged } = afterBudgets(verdict, await rulebook.counts(tenant, verdict.charges));
  if (decision.effect === 'deny') {
    throw new Problem(
      'edit_denied',
      `${decision.reason} The call is still held, with its arguments as they were.`,
    );
  }
  const asks = withTimersFired(judged, asksOf(call));
  const text = stringifyJson(prepared.arguments);
  return {
    arguments: text,
    arguments_hash: argumentsHash(call.salt, text),
    ...factColumns(facts ?? NO_FACTS),
    ...record,
    asks: JSON.stringify(asks),
    timer_after: nextTimer(asks),
    // An edit that policy would allow outright leaves on record why the call was held.
    decision: asks.length > 0 ? JSON.stringify(decision) : (call.decision ?? ''),
    expires_in: asks.length > 0 ? Math.min(...asks.map(({ expiresIn }) => expiresIn)) : null,
  };
}
