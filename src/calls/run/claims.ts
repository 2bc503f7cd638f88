import type { Caller } from '../../access/caller.js';
import { checkMayHoldClaim, runnerOf } from '../../access/rights.js';
import type { Catalog } from '../../catalog/catalog.js';
import type { CallError, ClaimedCall, ClaimInput, Heartbeat, HeartbeatInput } from '../../contract/calls.js';
import { notFound, Problem } from '../../contract/problem.js';
import type { Spliced } from '../../contract/shapes.js';
import { isFinal } from '../../contract/statuses.js';
import type { Database } from '../../db/database.js';
import { parseStored, stringifyJson, toColumn } from '../../json/index.js';
import { selects } from '../../policy/selector.js';
import { randomText } from '../../runtime/ids.js';
import { SessionState } from '../../sessions/state.js';
import type { CallRow } from '../call-row.js';
import { pauseIfCovered } from '../dispatch/pausing.js';
import { checkClaim } from '../end/answer.js';
import { deny } from '../end/cancel.js';
import { redactJson } from '../end/shaping.js';
import { denialNow } from '../gate/judge.js';
import type { Rulebook } from '../gate/rulebook.js';
import type { ReadParts } from '../read/reader.js';
import { showCall } from '../read/show.js';
import { loadCall, toolOf } from '../read/stored-call.js';
import type { Patience, Waits } from '../read/waits.js';
import { claimsTopic } from '../read/wakeups.js';
import { CLAIM, HEARTBEAT } from '../transitions/claims.js';
import { asRead } from '../transitions/endings.js';
import { type MovedCall, runTransition } from '../transitions/transition.js';
import { beginJudging, type JudgeAgainParts, judgeAgain } from './judge-again.js';
import type { UnclaimedCalls } from './unclaimed.js';

const LOCK_TOOL = { name: 'lock_claims', text: 'SELECT pg_advisory_xact_lock(hashtextextended($1, 2))' };

const COUNT_CLAIMED = {
  name: 'count_claimed_calls',
  text: `SELECT count(*)::int AS calls FROM calls
         WHERE tenant_id = $1 AND tool = $2 AND status = 'awaiting_result' AND claim_token IS NOT NULL`,
};

export interface ClaimParts extends ReadParts, JudgeAgainParts {
  unclaimed: UnclaimedCalls;
  waits: Waits;
}

/** Takes an exclusive lease on waiting client calls, the oldest first. */
export async function claimCalls(
  parts: ClaimParts,
  caller: Caller,
  input: ClaimInput,
  patience: Patience,
): Promise<Spliced<ClaimedCall>[]> {
  const calls = await parts.waits.until<CallRow[]>({
    ...patience,
    tenantId: caller.tenant.id,
    topic: claimsTopic(caller.tenant.id, caller.subject),
    read: async (last) => claimNow(parts, last ? await caller.refresh() : caller, input),
    isDone: (claimed) => claimed.length > 0,
  });
  return calls.map((call) => ({
    ...showCall(call),
    claim_token: call.claim_token ?? '',
    lease_seconds: parts.leaseSeconds,
  }));
}

async function claimNow(
  parts: ClaimParts,
  caller: Caller,
  input: ClaimInput,
  full: string[] = [],
): Promise<CallRow[]> {
  const isRunner = runnerOf(caller) !== null;
  if (isRunner) await parts.runners.sighted(caller.tenant.id, caller.subject);
  const ids = await parts.unclaimed.find(caller.tenant.id, {
    holder: caller.subject,
    answerer: isRunner ? 'runner' : 'caller',
    tools: await selectedNames(parts.rulebook.catalog, caller, input),
    except_tools: full,
    user_ids: caller.userIds,
    session_id: caller.token?.sessionId ?? undefined,
    call_id: input.call_id,
    max: input.max ?? 1,
  });
  if (ids.length === 0) return [];
  const nowFull = [...full];
  const claimed = await parts.unclaimed.firstToTry(ids, async (free) => {
    const read = await parts.reader.page(parts.memory, caller.tenant.id, free);
    const candidates = read.filter(
      ({ status, claim_token }) => status === 'awaiting_result' && claim_token === null,
    );
    const outcomes = await Promise.all(candidates.map((call) => claim(parts, caller, call)));
    nowFull.push(...candidates.filter((_, index) => outcomes[index] === 'full').map(({ tool }) => tool));
    return outcomes.filter((outcome) => typeof outcome === 'object');
  });
  // If there is none, others were quicker, or the configuration has changed, or those tools are at their limit.
  return claimed?.length ? claimed : claimNow(parts, await caller.refresh(), input, nowFull);
}

function selectedNames(catalog: Catalog, { tenant }: Caller, input: ClaimInput): Promise<string[] | null> {
  const load = async (): Promise<string[] | null> => {
    const selector = await catalog.selector(tenant, input.tools, '/tools');
    if (selector === true) return null;
    const [tools, toolsets] = await Promise.all([catalog.all(tenant), catalog.toolsets(tenant)]);
    const selected = [...tools.values()].filter(
      (tool) => tool.type === 'client' && selects(selector, tool, toolsets),
    );
    return selected.map(({ name }) => name);
  };
  return tenant.memo(`claimable ${stringifyJson(input.tools)}`, load);
}

async function claim(
  parts: ClaimParts,
  { tenant, subject }: Caller,
  call: CallRow,
): Promise<MovedCall | 'full' | undefined> {
  if (await pauseIfCovered(parts, tenant, call)) return undefined;
  const judging = await beginJudging(parts, tenant, call);
  if (judging) {
    // If it may still run, it is on offer again afterwards.
    await judgeAgain(parts, judging);
    return undefined;
  }
  const denial =
    call.config_version === tenant.configVersion
      ? undefined
      : await denialNow(parts.rulebook, await loadCall(parts.rulebook.catalog, tenant, call, parts.memory));
  if (denial) {
    await deny(parts.lifecycle, call, denial);
    return undefined;
  }
  const input = {
    ...asRead(call, subject),
    events: ['call.claimed'],
    claim_token: `claim_${randomText(32)}`,
    lease_seconds: parts.leaseSeconds,
    config_version: tenant.configVersion,
  };
  const limit = call.max_concurrency;
  const claimed =
    limit === null
      ? await parts.transitions.apply(CLAIM, input)
      : await parts.db.atomically(tenant.id, async (runner) => {
          await runner.run(LOCK_TOOL, [`${tenant.id} ${call.tool}`]);
          const [taken] = await runner.run<{ calls: number }>(COUNT_CLAIMED, [tenant.id, call.tool]);
          return (taken?.calls ?? 0) >= limit ? 'full' : (await runTransition(runner, CLAIM, [input]))[0];
        });
  if (typeof claimed === 'object') await parts.lifecycle.announce(claimed);
  return claimed;
}

export async function heartbeat(
  parts: ClaimParts,
  caller: Caller,
  id: string,
  input: HeartbeatInput,
): Promise<Heartbeat> {
  const call = await claimedCall(parts, caller, id, input.claim_token, { evenIfEnded: true });
  if (runnerOf(caller) !== null) await parts.runners.sighted(caller.tenant.id, caller.subject);
  const lease_seconds = parts.leaseSeconds;
  const progress = await progressOf(parts.rulebook, caller, call, toColumn(input.progress));
  const renewal = {
    ...asRead(call, caller.subject),
    claim_token: input.claim_token,
    lease_seconds,
    progress,
  };
  const renewed = await parts.transitions.apply(HEARTBEAT, renewal);
  if (renewed) return { status: renewed.status, cancelled: false, lease_seconds };
  const ended = await claimedCall(parts, caller, id, input.claim_token, { evenIfEnded: true });
  return { status: ended.status, cancelled: isFinal(ended.status) && !hasOnlyLapsed(ended), lease_seconds };
}

async function progressOf(
  rulebook: Rulebook,
  { tenant }: Caller,
  call: CallRow,
  report: string | null,
): Promise<string | undefined> {
  if (report === null) return undefined;
  const terms = await rulebook.resultTerms(tenant, await toolOf(rulebook.catalog, call));
  return (await redactJson(report, terms?.shape?.redact, tenant.id)).json;
}

/** Nobody stopped this call: its claimant was out of touch, perhaps for a restart. Its answer would end the doubt. */
function hasOnlyLapsed({ status, error }: CallRow): boolean {
  return (
    status === 'outcome_unknown' && error !== null && parseStored<CallError>(error).type === 'connection'
  );
}

/** The call whose claim the caller holds. */
export async function claimedCall(
  { reader, memory }: ReadParts,
  caller: Caller,
  id: string,
  token: string | undefined,
  { evenIfEnded = false } = {},
): Promise<CallRow> {
  const call = await reader.visible(memory, caller, id);
  checkMayHoldClaim(caller, call, token);
  checkClaim(call, token);
  if (isFinal(call.status) && !evenIfEnded)
    throw new Problem('call_closed', `The call has ended as ${call.status}.`);
  return call;
}

/** The part of the call's session state that belongs to the claimant. */
export async function claimantState(
  parts: ReadParts & { db: Database },
  caller: Caller,
  id: string,
  token?: string,
): Promise<SessionState> {
  const call = await claimedCall(parts, caller, id, token);
  const owner = { sessionId: call.session_id, subject: call.subject, userId: call.user_id };
  return new SessionState(parts.db, caller.tenant, owner, `runner:${caller.subject}`);
}

export async function readClaimantValue(state: SessionState, key: string): Promise<{ value: unknown }> {
  const value = await state.get(key);
  if (value === undefined) throw notFound('value under the key', key);
  return { value };
}
