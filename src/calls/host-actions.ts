// What a coding agent's hooks ask for and report. Each action is a client call.
//
// A hook is a new process each time, so an idempotency key remembers for it. While no hook has had the decision,
// the key is named after the action, and a retry joins the call. The hook that renames it is the one that passes
// the decision on, so one approval lets one action run. Under its new name, the key leads the report to the call.

import type { Caller } from '../access/caller.js';
import { JOINING_PREFIX } from '../audit/erase-request-digests.js';
import type { Call, CallStatus } from '../contract/calls.js';
import type { HostAction, HostReceipt, HostReport } from '../contract/host-actions.js';
import { metadataText } from '../contract/metadata.js';
import { Problem } from '../contract/problem.js';
import type { Spliced } from '../contract/shapes.js';
import type { Database } from '../db/database.js';
import { describeCall } from '../formats/describe-call.js';
import { describeEdit } from '../formats/describe-edit.js';
import { canonicalJson, type JsonValue, stringifyJson } from '../json/index.js';
import { readStored } from '../json/read.js';
import { sha256 } from '../runtime/digest.js';
import type { CallRow } from './call-row.js';
import { type AnswerParts, postResult } from './end/answer.js';
import { deny } from './end/cancel.js';
import { denialNow } from './gate/judge.js';
import type { Rulebook } from './gate/rulebook.js';
import { callForModel } from './read/for-model.js';
import { showCall } from './read/show.js';
import { loadCall } from './read/stored-call.js';
import type { Patience } from './read/waits.js';
import { standingOfCaller } from './standing.js';
import { type SubmitParts, standingFor } from './submit.js';

export interface HostActionParts extends SubmitParts, AnswerParts {
  db: Database;
  rulebook: Rulebook;
}

const UNDECIDED: CallStatus[] = ['pending_approval', 'queued', 'running'];

/** Makes the action's call, or joins it. If it comes back in `awaiting_result`, the action may run, once. */
export async function askForAction(
  parts: HostActionParts,
  caller: Caller,
  action: HostAction,
  patience: Required<Patience>,
): Promise<CallRow> {
  const { db, gate, reader, waits, memory } = parts;
  const { tool, reason } = action;
  const owner = { tenant_id: caller.tenant.id, subject: caller.subject };
  const fingerprint = digestOf(caller, action, action.arguments);
  const key = `${JOINING_PREFIX}asked${fingerprint}`;
  if (patience.seconds > 0) waits.checkRoom(owner.tenant_id);
  const { id, calls } = await gate.admit({
    standing: standingFor(caller, (current) => standingOfCaller(parts, current, action, { byModel: false })),
    proposals: [{ tool, arguments: action.arguments as JsonValue, reason }],
    memory,
    lineage: { metadata: metadataText(action.metadata) },
    idempotency: { ...owner, key, fingerprint },
  });

  let abandoned = false;
  patience.onAbandon(() => {
    abandoned = true;
  });
  const first = calls?.[0] ?? (async () => reader.visibleHead(await caller.refresh(), id));
  const endsWait = (status: CallStatus): boolean => !UNDECIDED.includes(status);
  const waited = await waits.forCall(memory, { id, tenant_id: owner.tenant_id }, first, {
    ...patience,
    endsWait,
  });
  if (abandoned || !endsWait(waited.status)) return waited;

  const call = calls ? waited : await unlessDeniedNow(parts, await caller.refresh(), waited);
  const where = { ...owner, key, resource_id: id };
  const { count } =
    call.status === 'awaiting_result'
      ? await db.prisma.idempotencyKey.updateMany({
          where,
          data: {
            key:
              ranKey(caller, action, await readStored(call.arguments, owner.tenant_id)) +
              id.slice('call_'.length),
          },
        })
      : await db.prisma.idempotencyKey.deleteMany({ where });
  // An approval that no hook came back for in time has lapsed.
  const isStale = !calls && (call.status === 'outcome_unknown' || call.status === 'completed');
  return count === 1 && !isStale ? call : askForAction(parts, caller, action, patience);
}

/** An approved call may wait long for its retry, and the policy may have changed meanwhile. */
async function unlessDeniedNow(
  { rulebook, catalog, lifecycle, reader, memory }: HostActionParts,
  caller: Caller,
  call: CallRow,
): Promise<CallRow> {
  if (call.status !== 'awaiting_result' || call.config_version === caller.tenant.configVersion) return call;
  const denial = await denialNow(rulebook, await loadCall(catalog, caller.tenant, call, memory));
  if (!denial) return call;
  await deny(lifecycle, call, denial);
  return reader.visible(memory, caller, call.id);
}

/** Of several like actions that were let through, the latest gets the report: an earlier one may never have run. */
export async function reportAction(
  parts: HostActionParts,
  caller: Caller,
  report: HostReport,
): Promise<Spliced<HostReceipt>> {
  const { idempotencyKey } = parts.db.prisma;
  const owner = { tenant_id: caller.tenant.id, subject: caller.subject };
  const start = ranKey(caller, report, report.arguments);
  const ran = await idempotencyKey.findFirst({
    where: { ...owner, key: { gt: start, lt: `${start}z` } },
    orderBy: { key: 'desc' },
  });
  if (!ran)
    throw new Problem(
      'not_found',
      'No such action was let through in this session, or it is reported already.',
    );
  // Taken first, so that two reports at once go to two calls.
  const { count } = await idempotencyKey.deleteMany({ where: { ...owner, key: ran.key } });
  if (count === 0) return reportAction(parts, caller, report);

  const { session_id: _session, tool: _tool, arguments: _arguments, action_id: _id, ...answer } = report;
  const row = await postResult(parts, caller, ran.resource_id, answer).catch(async (error) => {
    await idempotencyKey.create({ data: ran });
    throw error;
  });
  const call = await callForModel(parts.catalog, row);
  return {
    call: showCall(row),
    replacement: replacementFor(call, row, report),
    note: call.edited ? describeEdit(call) : null,
  };
}

function replacementFor(call: Call, row: CallRow, { result, error }: HostReport): string | null {
  const isChanged = error ? call.error?.message !== error.message : row.result !== stringifyJson(result);
  if (!isChanged && call.max_chars === undefined) return null;
  const { text, cut } = describeCall(call);
  return isChanged || cut ? text : null;
}

function ranKey(caller: Caller, action: HostAction | HostReport, args: unknown): string {
  return `${JOINING_PREFIX}ran${digestOf(caller, action, action.action_id ?? args)}`;
}

function digestOf(
  { keyId, token }: Caller,
  { session_id, tool }: HostAction | HostReport,
  which: unknown,
): string {
  return sha256(canonicalJson([keyId, token, session_id, tool, which]));
}
