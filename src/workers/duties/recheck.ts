import pLimit from 'p-limit';
import { type RegroupParts, regroup } from '../../approvals/regroup.js';
import type { CallRow } from '../../calls/call-row.js';
import { markCalls, outlastWriters, type PausingParts } from '../../calls/dispatch/pausing.js';
import { deny } from '../../calls/end/cancel.js';
import type { Lifecycle } from '../../calls/end/lifecycle.js';
import { denialNow } from '../../calls/gate/judge.js';
import { withCall } from '../../calls/read/reader.js';
import { loadCall } from '../../calls/read/stored-call.js';
import type { Decision } from '../../contract/policy.js';
import type { Rows } from '../../db/database.js';
import { secondsFromNow } from '../../runtime/time.js';
import { TimeSlice } from '../../runtime/time-slice.js';
import type { Tenant } from '../../tenants/tenant.js';
import type { Duty } from './duty.js';
import type { SweepParts } from './sweep.js';
import { Sweep } from './sweep.js';

const CALLS_PER_ROUND = 200;
const AGAIN_SECONDS = 15;
const WRITERS_PATIENCE_MS = 1000;

const FIND_DUE = {
  name: 'find_tenants_to_recheck',
  text: 'SELECT id, config_version FROM tenants WHERE recheck_due_at <= $1 LIMIT 100',
};

type DueTenant = Pick<Rows.Tenant, 'id' | 'config_version'>;

// Only narrows the search: `denialNow` has the last word.
const FIND_STOPPED = {
  name: 'find_stopped_calls',
  text: `
    SELECT id, tenant_id FROM listed_calls
    WHERE tenant_id = $1 AND (status, id) > ($2, $3) AND status <= $2 AND NOT sent
      AND ($4 OR (SELECT revoked_at FROM api_keys WHERE id = key_id) IS NOT NULL
        OR (tool_version > 0 AND tool NOT IN (SELECT unnest($5::text[]))))
    ORDER BY status, id LIMIT ${CALLS_PER_ROUND}`,
};

// A tenant that is locked, as during an import, stays due and keeps no other waiting.
const SET_DUE = {
  name: 'set_recheck_due',
  text: `
    UPDATE tenants SET recheck_due_at = $3,
      has_pauses = has_pauses AND ($3::timestamptz IS NOT NULL OR EXISTS (SELECT FROM pauses WHERE tenant_id = $1))
    WHERE id = (SELECT id FROM tenants WHERE id = $1 AND config_version = $2 FOR NO KEY UPDATE SKIP LOCKED)`,
};

interface RecheckParts extends SweepParts, PausingParts, RegroupParts {
  lifecycle: Lifecycle;
}

/**
 * Denies the waiting calls of a tool that was disabled or deleted, a key that was revoked, or a tenant that was
 * suspended, and the held calls that policy now denies.
 * None of them could start anyway; this takes them out of the inbox and answers their callers.
 * It also brings the waiting calls in line with the tenant's pauses, and finds reviewers for those that have none.
 */
export function recheckDuty(parts: RecheckParts): Duty {
  const sweep = new Sweep(parts.log);
  const recheck = async ({ id, config_version }: DueTenant): Promise<void> => {
    const tenant = await parts.tenants.known(id, config_version);
    const isMarked = !tenant?.hasPauses || (await followPauses(parts, tenant));
    const isDone = (!tenant || (await denyStoppedCalls(parts, sweep, tenant))) && isMarked;
    // A tenant with a call that could not be judged goes to the back, to be looked at again.
    await parts.db.run(SET_DUE, [id, config_version, isDone ? null : secondsFromNow(AGAIN_SECONDS)]);
  };
  return {
    name: 'recheck',
    everyMs: 1000,
    async run() {
      const due = await parts.db.run<DueTenant>(FIND_DUE, [secondsFromNow(1)]);
      for (const tenant of due) await sweep.each([tenant], recheck);
    },
  };
}

/** It is done only if no statement from before the change can still mark a call, or store one unmarked. */
async function followPauses(parts: RecheckParts, tenant: Tenant): Promise<boolean> {
  const isSettled = await outlastWriters(parts.db, WRITERS_PATIENCE_MS);
  await markCalls(parts, tenant);
  return isSettled;
}

async function denyStoppedCalls(parts: RecheckParts, sweep: Sweep, tenant: Tenant): Promise<boolean> {
  const tools = [...(await parts.rulebook.catalog.all(tenant)).values()];
  const runnable = tools.filter(({ enabled, risk }) => enabled && risk !== 'blocked').map(({ name }) => name);
  // One call's rules are bounded, but many are judged here.
  const oneAtATime = pLimit(1);
  const slice = new TimeSlice();
  const judgeAgain = async (call: CallRow): Promise<Decision | undefined> => {
    if (slice.isOver) await slice.next();
    const current = (await parts.tenants.known(tenant.id, call.config_version)) ?? tenant;
    const stored = await loadCall(parts.rulebook.catalog, current, call, tenant.id);
    const denial = await denialNow(parts.rulebook, stored);
    if (!denial && call.status === 'pending_approval') await regroup(parts, stored);
    return denial;
  };
  let isDone = true;
  for (const status of ['pending_approval', 'queued', 'awaiting_result']) {
    const denyIfStopped = async (call: CallRow): Promise<void> => {
      const denial = call.status === status && !call.sent && (await oneAtATime(judgeAgain, call));
      if (denial) await deny(parts.lifecycle, call, denial);
    };
    // No query can tell what a rule denies. A queued call meets the rules soon enough, when it starts.
    const takesAll = tenant.suspended || status === 'pending_approval';
    for (let after: string | undefined = ''; after !== undefined; ) {
      const values: unknown[] = [tenant.id, status, after, takesAll, runnable];
      const calls = await parts.db.run<Pick<CallRow, 'id' | 'tenant_id'>>(FIND_STOPPED, values);
      if (!(await sweep.each(calls, (call) => withCall(parts.reader, call, denyIfStopped)))) isDone = false;
      after = calls.at(-1)?.id;
    }
  }
  return isDone;
}
