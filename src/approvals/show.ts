import { type Caller, isEndUser, oversees, seesFacts } from '../access/caller.js';
import { approvalsOf, type Ballot, isMet } from '../calls/ballots.js';
import type { CallRow } from '../calls/call-row.js';
import type { Rulebook } from '../calls/gate/rulebook.js';
import { showCallTo } from '../calls/read/show.js';
import type { StoredCall } from '../calls/read/stored-call.js';
import { frozenCall, loadCall } from '../calls/read/stored-call.js';
import { showFacts } from '../calls/read/stored-facts.js';
import type { Catalog } from '../catalog/catalog.js';
import { typeOf } from '../catalog/definition.js';
import { fillSummary } from '../catalog/summary.js';
import type { Approval, ApprovalStatus, SummaryPart } from '../contract/approvals.js';
import { CallFailure } from '../contract/call-error.js';
import type { Preview } from '../contract/calls.js';
import type { Spliced } from '../contract/shapes.js';
import { fromColumn, indentedJson, type JsonObject, JsonText } from '../json/index.js';
import { readStored } from '../json/read.js';
import type { Ask } from '../policy/verdict.js';
import type { MemoryAccount } from '../runtime/memory.js';
import { hasPassed, timeText } from '../runtime/time.js';
import { TimeSlice } from '../runtime/time-slice.js';
import { findDuplicates } from './duplicates.js';
import { newerVersionOf } from './newer-version.js';
import { showRevisions, showVote } from './revisions.js';
import { Voter } from './voters.js';

export function asksOf(call: Pick<CallRow, 'asks'>): Ask[] {
  return fromColumn<Ask[]>(call.asks) ?? [];
}

export function ballotsOf(call: Pick<CallRow, 'votes'>): Ballot[] {
  return fromColumn<Ballot[]>(call.votes) ?? [];
}

export type Decidable = Pick<
  CallRow,
  'status' | 'subject' | 'user_id' | 'asks' | 'votes' | 'approval_expires_at' | 'paused_at'
>;

/** That of a paused hold is when it would expire if it were resumed now. */
function expiryOf({ status, approval_expires_at: expiry, paused_at }: Decidable): Date | null {
  if (!expiry || !paused_at || status !== 'pending_approval') return expiry;
  return new Date(expiry.getTime() + Date.now() - paused_at.getTime());
}

export function canDecide(caller: Caller, call: Decidable, allowSelf: boolean): boolean {
  if (call.status !== 'pending_approval' || hasPassed(expiryOf(call))) return false;
  return new Voter(caller, call, allowSelf).isNeeded(asksOf(call), ballotsOf(call));
}

/** An end user sees what the call will do and how it stands, and nothing that was written for the tenant's own people. */
const KEPT_FROM_USERS = {
  proposed_arguments: null,
  repairs: null,
  context: null,
  reason: null,
  metadata: null,
  decision: null,
  watched: null,
  result: null,
  error: null,
  warnings: null,
  progress: null,
  usage: null,
  cost_usd: null,
  shaping: null,
  response: null,
  pause: null,
} satisfies Partial<CallRow>;

type Shown = Exclude<Spliced<Approval>, JsonText>;

interface ShowParts {
  rulebook: Rulebook;
  memory: MemoryAccount;
}

export async function showApproval(parts: ShowParts, caller: Caller, call: CallRow): Promise<Shown> {
  const duplicates = await findDuplicates(parts.rulebook.catalog.platform.db, caller, [call]);
  return show(parts, caller, call, duplicates.get(call.id));
}

export async function showApprovals(parts: ShowParts, caller: Caller, calls: CallRow[]): Promise<Shown[]> {
  const duplicates = await findDuplicates(parts.rulebook.catalog.platform.db, caller, calls);
  const shown: Shown[] = [];
  const slice = new TimeSlice();
  for (const call of calls) {
    if (slice.isOver) await slice.next();
    shown.push(await show(parts, caller, call, duplicates.get(call.id)));
  }
  return shown;
}

async function show(
  { rulebook, memory }: ShowParts,
  caller: Caller,
  call: CallRow,
  duplicate?: string,
): Promise<Shown> {
  const isUser = isEndUser(caller);
  const asks = asksOf(call).filter(({ by }) => !isUser || by === 'user');
  const ballots = ballotsOf(call).filter(({ byUser }) => !isUser || byUser);
  const { approval } = await rulebook.policy(caller.tenant);
  const stored = await loadCall(rulebook.catalog, caller.tenant, call, memory);
  const facts = seesFacts(caller) ? showFacts(call) : {};
  const summary = await summaryOf(stored);
  const newer = await newerVersionOf(rulebook.catalog, caller.tenant, stored);
  return {
    id: call.id,
    status: call.approval_status as ApprovalStatus,
    summary: summary.length > 0 ? summary.map(({ text }) => text).join('') : null,
    summary_parts: summary,
    duplicate_of: duplicate ?? null,
    call: showCallTo(caller, isUser ? { ...call, ...KEPT_FROM_USERS } : call),
    ...facts,
    ...(call.earlier_facts !== null &&
      seesFacts(caller) && { earlier_facts: new JsonText(call.earlier_facts) }),
    ...(call.marks !== null && seesFacts(caller) && { marks: new JsonText(call.marks) }),
    arguments_hash: call.arguments_hash,
    preview: isUser ? plainPreview(stored) : await previewOf(rulebook.catalog, stored),
    ...(newer && { newer_version: oversees(caller) ? newer : { ...newer, changes: [] } }),
    risk: stored.tool.risk,
    required: {
      quorum: Math.max(1, ...asks.map(({ quorum }) => quorum)),
      groups: [...new Set(asks.flatMap(({ groups }) => groups))],
    },
    asks: asks.map((ask) => ({
      ...ask.decision,
      quorum: ask.quorum,
      groups: ask.groups,
      by: ask.by ?? 'reviewer',
      escalated_to: ask.escalatedTo ?? [],
      approvals: approvalsOf(ask, ballots).length,
      met: isMet(ask, ballots),
    })),
    votes: ballots.map(showVote),
    revisions: isUser ? [] : showRevisions(call),
    can_decide: canDecide(caller, call, approval.allow_self),
    can_remember: asks.some(({ grantable }) => grantable),
    expires_at: timeText(expiryOf(call)) ?? '',
    decided_at: timeText(call.decided_at),
  };
}

export async function summaryOf({
  row,
  tool,
  standing,
  arguments: args,
}: StoredCall): Promise<SummaryPart[]> {
  if (tool.summary === undefined || row.erased_at !== null) return [];
  const facts = row.facts === null ? {} : await readStored<JsonObject>(row.facts, row.tenant_id);
  return fillSummary(tool.summary, { args, context: standing.context, facts });
}

function plainPreview(call: StoredCall): Preview {
  return { kind: 'arguments', text: indentedJson(call.arguments) };
}

async function previewOf(catalog: Catalog, call: StoredCall): Promise<Preview> {
  if (call.row.erased_at !== null) return plainPreview(call);
  try {
    return await typeOf(catalog.types, call.tool).preview(frozenCall(call), call.standing.tenant);
  } catch (error) {
    // One call whose reference has broken must not take the inbox with it.
    if (error instanceof CallFailure) return plainPreview(call);
    throw error;
  }
}
