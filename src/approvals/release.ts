import { announce } from '../calls/announce.js';
import type { CallRow } from '../calls/call-row.js';
import type { Engine } from '../calls/engine.js';
import { weigh } from '../calls/gate/judge.js';
import { denied, place, willRun } from '../calls/gate/placement.js';
import { denialNow, toolOf } from '../calls/gate/recheck.js';
import { standingOfCall } from '../calls/gate/standing.js';
import { APPROVE, type Count } from '../calls/transitions/approval.js';
import { type MovedCall, runTransition } from '../calls/transitions/transition.js';
import { type NewGrant, storeGrant } from '../grants/grants.js';
import { parseStoredDense } from '../json/dense.js';
import type { JsonObject } from '../json/index.js';
import type { Tenant } from '../tenants/tenant.js';

/** Thrown to roll back what was drawn from the budgets. */
class Overtaken extends Error {}

/**
 * Counts the vote that meets the quorum, and lets the call go: unless the configuration now denies it, or a
 * budget is spent. It gives `undefined` if the call or the configuration has changed since it was read.
 * The `grant` commits with the vote, so no crash parts them, and it is there when the call's waiters wake.
 */
export async function release(
  engine: Engine,
  tenant: Tenant,
  held: CallRow,
  count: Count,
  grant?: NewGrant,
): Promise<MovedCall | undefined> {
  const call = { ...held, arguments: count.arguments ?? held.arguments };
  const standing = await standingOfCall(tenant, call);
  const frozen = {
    tool: await toolOf(engine, call),
    pins: call.pins,
    arguments: await parseStoredDense<JsonObject>(call.arguments),
  };
  const denial = await denialNow(engine, tenant, call);
  const placement = denial ? denied(denial) : await place(engine, standing, { ...frozen, warnings: [] });
  const charges = willRun(placement) ? (await weigh(engine, standing, frozen)).charges : [];
  const counted = { ...count, config_version: tenant.configVersion };

  const inOneCommit = (): Promise<MovedCall> =>
    engine.budgets.transaction(tenant.id, async (runner) => {
      const [drawn = []] = await engine.budgets.reserve(runner, tenant.id, [charges]);
      const spent = charges.length > 0 && { charges: JSON.stringify(drawn) };
      const outcome = Array.isArray(drawn) ? { ...placement, ...spent } : denied(drawn);
      const [moved] = await runTransition(runner, APPROVE, [{ ...counted, ...outcome }]);
      if (!moved) throw new Overtaken();
      if (grant) await storeGrant(runner, grant);
      return moved;
    });
  const moved = await (charges.length > 0 || grant
    ? inOneCommit()
    : engine.transitions.apply(APPROVE, { ...counted, ...placement })
  ).catch((error) => {
    if (error instanceof Overtaken) return undefined;
    throw error;
  });
  if (moved) await announce(engine, { ...moved, backlog: moved.status === 'queued' });
  return moved;
}
