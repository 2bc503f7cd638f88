import type { CallRow } from '../calls/call-row.js';
import type { Engine } from '../calls/engine.js';
import { argumentsHash } from '../calls/gate/freeze.js';
import { prepare, weigh } from '../calls/gate/judge.js';
import { toolOf } from '../calls/gate/recheck.js';
import { standingOfCall } from '../calls/gate/standing.js';
import type { Edit } from '../calls/transitions/approval.js';
import { argumentFaults } from '../contract/call-error.js';
import { Problem } from '../contract/problem.js';
import { parseStoredDense } from '../json/dense.js';
import { canonicalJson, type JsonValue, stringifyJson } from '../json/index.js';
import type { Tenant } from '../tenants/tenant.js';

/** Validates and judges a reviewer's arguments. It gives `undefined` if they are the ones the call has. */
export async function judgeEdit(
  engine: Engine,
  tenant: Tenant,
  call: CallRow,
  sent: JsonValue,
): Promise<Edit | undefined> {
  const standing = await standingOfCall(tenant, call);
  const prepared = await prepare(engine, standing, await toolOf(engine, call), sent, call.pins);
  if ('error' in prepared) {
    throw new Problem('invalid_arguments', prepared.error.message, {
      errors: argumentFaults(prepared.error),
    });
  }
  const held = await parseStoredDense(call.arguments, [[]]);
  if (canonicalJson(prepared.arguments) === canonicalJson(held)) return undefined;

  const { decision, asks } = await weigh(engine, standing, prepared);
  if (decision.effect === 'deny') {
    throw new Problem(
      'edit_denied',
      `${decision.reason} The call is still held, with its arguments as they were.`,
    );
  }
  const text = stringifyJson(prepared.arguments);
  return {
    arguments: text,
    arguments_hash: argumentsHash(call.salt, text),
    asks: JSON.stringify(asks),
    // An edit that policy would allow outright leaves on record why the call was held.
    decision: asks.length > 0 ? JSON.stringify(decision) : (call.decision ?? ''),
    expires_in: asks.length > 0 ? Math.min(...asks.map(({ expiresIn }) => expiresIn)) : null,
  };
}
