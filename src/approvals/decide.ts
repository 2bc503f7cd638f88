// A reviewer reads the call, works out what their vote means, and writes it only if nobody else has meanwhile.

import { type Caller, grantBounds, isEndUser } from '../access/caller.js';
import { forbidden } from '../access/rights.js';
import { type Ballot, isMet, withVoided } from '../calls/ballots.js';
import type { CallRow } from '../calls/call-row.js';
import type { Lifecycle } from '../calls/end/lifecycle.js';
import { expireApproval } from '../calls/end/overdue.js';
import type { FactParts } from '../calls/gate/facts.js';
import { LookUpRefused } from '../calls/gate/look-up.js';
import type { ReadParts } from '../calls/read/reader.js';
import { factsHash } from '../calls/read/stored-facts.js';
import { type Edit, VOTE } from '../calls/transitions/approval.js';
import { asRead, REJECT } from '../calls/transitions/endings.js';
import type {
  ApprovalStatus,
  ApproveInput,
  DecideInput,
  DecideOutcome,
  Remembered,
} from '../contract/approvals.js';
import { callError } from '../contract/call-error.js';
import { Problem } from '../contract/problem.js';
import { type JsonValue, stringifyJson } from '../json/index.js';
import { judgeEdit } from './edit.js';
import { heldCall } from './read.js';
import type { ReleaseParts } from './release.js';
import { release } from './release.js';
import { checkRememberable, noGrant, remember, rememberedBefore } from './remember.js';
import { asksOf, ballotsOf } from './show.js';
import { checkMayReject, isCastBy, Voter } from './voters.js';

/** Each call is read whole, and may be megabytes. */
const DECISIONS_AT_ONCE = 16;

export type DecideParts = ReleaseParts & ReadParts & FactParts;

interface Voted {
  call: CallRow;
  /** With `remember`: which grant was made, or why none was. */
  remembered?: Remembered;
}

export async function approve(
  parts: DecideParts,
  caller: Caller,
  id: string,
  input: ApproveInput,
): Promise<Voted> {
  if (isEndUser(caller) && (input.arguments !== undefined || input.remember))
    throw forbidden('A user confirms a call as it is, once. Leave out `arguments` and `remember`.');
  const call = await heldCall(parts, caller, id);
  const voter = new Voter(caller, call, (await parts.rulebook.policy(caller.tenant)).approval.allow_self);
  const [asks, ballots] = [asksOf(call), ballotsOf(call)];
  const isPending = call.status === 'pending_approval';
  const mayBeRepeat =
    ballots.some((ballot) => isCastBy(ballot, caller) && ballot.decision === 'approve') &&
    (isPending ? !voter.isNeeded(asks, ballots) : call.approval_status === 'approved');
  if (!isPending && !mayBeRepeat) throw closed(call);
  if (isPending) voter.checkMayApprove(asks);

  const sent = input.arguments as JsonValue | undefined;
  let edit: Edit | undefined;
  try {
    edit = sent === undefined ? undefined : await judgeEdit(parts, caller, call, sent);
  } catch (error) {
    if (error instanceof LookUpRefused) return approve(parts, await caller.refresh(), id, input);
    // On a closed approval, that it is closed matters more than what is wrong with the edit.
    throw isPending || !(error instanceof Problem) ? error : closed(call);
  }
  if (
    mayBeRepeat &&
    !edit &&
    (sent !== undefined || [undefined, call.arguments_hash].includes(input.arguments_hash))
  ) {
    return { call, remembered: input.remember && (await rememberedBefore(parts.db, call)) };
  }
  if (!isPending) throw closed(call);
  checkSeen(call, input.arguments_hash);
  if (input.remember) checkRememberable(call, input.remember);

  const voted = await count(parts, caller, voter, call, input, edit);
  return voted ?? approve(parts, await afterLosing(parts.lifecycle, caller, call), id, input);
}

export async function reject(
  parts: DecideParts,
  caller: Caller,
  id: string,
  reason: string | undefined,
): Promise<CallRow> {
  const call = await heldCall(parts, caller, id);
  const mine = ballotsOf(call).filter((ballot) => isCastBy(ballot, caller));
  const others = ballotsOf(call).filter((ballot) => !isCastBy(ballot, caller));
  if (call.status !== 'pending_approval') {
    if (mine.some(({ decision }) => decision === 'reject')) return call;
    throw closed(call);
  }
  checkMayReject(caller, asksOf(call));
  const who = isEndUser(caller) ? 'The user' : 'A reviewer';
  const error = callError(
    'permission',
    reason ? `${who} rejected the call: ${reason}` : `${who} rejected the call.`,
    {
      hint: `Do not repeat it as it is. Follow the reason, or ${isEndUser(caller) ? 'ask what they want instead' : 'tell the user'}.`,
      context: { reviewer: caller.subject, reason: reason ?? null },
    },
  );
  const moved = await parts.lifecycle.move(REJECT, {
    ...asRead(call, caller.subject),
    events: ['approval.voted', 'approval.decided'],
    detail: { vote: 'reject' },
    revision: call.revision,
    votes: stringifyJson([...others, ballotOf(caller, 'reject', reason)]),
    earlier_votes: mine.length > 0 ? withVoided(call, stringifyJson(mine)) : undefined,
    status: 'rejected',
    error: stringifyJson(error),
  });
  return moved ?? reject(parts, await afterLosing(parts.lifecycle, caller, call), id, reason);
}

/** Each approval is decided on its own, so one that cannot be does not hold up the rest. */
export async function decideMany(
  parts: DecideParts,
  caller: Caller,
  input: DecideInput,
): Promise<DecideOutcome[]> {
  const hashes = new Map(Object.entries(input.arguments_hashes ?? {}));
  const decideOne = async (id: string): Promise<DecideOutcome> => {
    try {
      const call = await (input.decision === 'approve'
        ? approve(parts, caller, id, { comment: input.reason, arguments_hash: hashes.get(id) }).then(
            ({ call }) => call,
          )
        : reject(parts, caller, id, input.reason));
      return { id, ok: true, status: call.approval_status as ApprovalStatus, error: null };
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      const status = (error.extras.members?.approval_status as ApprovalStatus | undefined) ?? null;
      return {
        id,
        ok: false,
        status,
        error: { status: error.status, code: error.code, detail: error.message },
      };
    }
  };
  const outcomes: DecideOutcome[] = [];
  for (let start = 0; start < input.ids.length; start += DECISIONS_AT_ONCE) {
    const before = parts.memory.reserved;
    outcomes.push(...(await Promise.all(input.ids.slice(start, start + DECISIONS_AT_ONCE).map(decideOne))));
    parts.memory.release(parts.memory.reserved - before);
  }
  return outcomes;
}

async function count(
  parts: DecideParts,
  caller: Caller,
  voter: Voter,
  call: CallRow,
  { comment, remember: terms }: ApproveInput,
  edit: Edit | undefined,
): Promise<Voted | undefined> {
  const [asks, earlier] = edit ? [asksOf(edit), []] : [asksOf(call), ballotsOf(call)];
  const answered = voter.uncounted(asks, earlier);
  const ballots = [
    ...earlier,
    {
      ...ballotOf(caller, 'approve', comment),
      asks: answered.map(({ id }) => id),
      bounds: grantBounds(caller, call),
    },
  ];
  const isDecided = asks.every((ask) => isMet(ask, ballots));
  const counted = {
    ...asRead(call, caller.subject),
    ...edit,
    events: [
      ...(edit ? ['approval.edited'] : []),
      'approval.voted',
      ...(isDecided ? ['approval.decided'] : []),
    ],
    detail: { facts_hash: factsHash(call.salt, (edit ?? call).facts), vote: 'approve' as const },
    revision: call.revision,
    votes: stringifyJson(ballots),
  };
  const remembering =
    terms && (await remember(parts, caller, { ...call, ...edit }, { terms, answered, isDecided }));
  const moved = await (isDecided
    ? release(parts, caller.tenant, call, counted, remembering?.grant)
    : parts.lifecycle.move(VOTE, counted));
  if (!moved || !remembering) return moved && { call: moved };
  if (moved.status === 'denied') return { call: moved, remembered: noGrant('The call was denied.') };
  const isHeldAgain = isDecided && moved.status === 'pending_approval';
  return {
    call: moved,
    remembered: isHeldAgain ? noGrant('A budget holds the call.') : remembering.remembered,
  };
}

/** The guard refused: another vote came first, the configuration changed, or by the database's clock time is up. */
async function afterLosing(lifecycle: Lifecycle, caller: Caller, call: CallRow): Promise<Caller> {
  await expireApproval(lifecycle, call);
  return caller.refresh();
}

function checkSeen(call: CallRow, hash: string | undefined): void {
  if (hash === undefined ? !call.edited : hash === call.arguments_hash) return;
  const why = call.edited
    ? 'A reviewer has edited the arguments.'
    : "This is not the hash of the call's arguments.";
  throw new Problem('stale_arguments', `${why} Read the approval again, and send its arguments_hash.`);
}

function ballotOf(caller: Caller, decision: Ballot['decision'], comment: string | undefined): Ballot {
  const { subject, groups } = caller;
  const byUser = isEndUser(caller) || undefined;
  return { subject, groups, byUser, decision, comment: comment ?? null, at: new Date().toISOString() };
}

function closed({ approval_status }: CallRow): Problem {
  return new Problem('approval_closed', `The approval is already ${approval_status}.`, {
    members: { approval_status },
  });
}
