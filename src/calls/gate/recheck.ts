import type { StoredTool } from '../../catalog/catalog.js';
import { callError } from '../../contract/call-error.js';
import type { CallError } from '../../contract/calls.js';
import type { Decision } from '../../contract/policy.js';
import { parseStoredDense } from '../../json/dense.js';
import type { JsonObject } from '../../json/index.js';
import type { Tenant } from '../../tenants/tenant.js';
import type { CallRow } from '../call-row.js';
import type { Engine } from '../engine.js';
import { lapsedStanding, weigh } from './judge.js';
import { standingOfCall } from './standing.js';

/** The version of its tool that an admitted call is frozen to. */
export function toolOf(engine: Engine, call: CallRow): Promise<StoredTool> {
  return engine.catalog.version(call.tenant_id, call.tool, call.tool_version ?? 0);
}

/** Whether a call that was let in must now be denied, because the configuration has changed since. */
export async function denialNow(
  engine: Engine,
  tenant: Tenant,
  call: CallRow,
): Promise<Decision | undefined> {
  const standing = await standingOfCall(tenant, call);
  const lapsed = await lapsedStanding(engine, standing);
  if (lapsed) return lapsed;
  const current = await engine.catalog.find(tenant, call.tool);
  if (!current)
    return { effect: 'deny', source: 'tool', rule: null, reason: `${call.tool} has been deleted.` };
  // The frozen version is what would run, but disabling or blocking the tool stops all its versions.
  const frozen = await toolOf(engine, call);
  const tool = !current.enabled || current.risk === 'blocked' ? current : frozen;
  const { decision } = await weigh(engine, standing, {
    tool,
    arguments: await parseStoredDense<JsonObject>(call.arguments),
  });
  return decision.effect === 'deny' ? decision : undefined;
}

export function deniedError({ reason, source, rule }: Decision): CallError {
  return callError('permission', `Policy denied the call. ${reason}`, {
    hint: 'Do not repeat it. Tell the user, or find a way that is allowed.',
    context: { source, rule },
  });
}
