// The text that a model reads about a call: what happened, and what to do next.
import type { Call, CallError, CallStatus } from '../contract/calls.js';
import { LIMITS } from '../contract/limits.js';
import { canonicalJson, getOwn, isJsonObject, type JsonValue, stringifyJson } from '../json/index.js';
import { asMcpResult, resultOf, resultText, sliceText } from './result-text.js';

export interface CallDescription {
  text: string;
  isError: boolean;
  /** Whether `text` holds only the start of the result. */
  cut: boolean;
  /** The result, when `text` says no more and no less, for formats that carry JSON. */
  value?: JsonValue;
}

const OPEN: Partial<Record<CallStatus, string>> = {
  pending_approval: 'is waiting for a person to approve it, and has not run yet',
  queued: 'is queued, and will run shortly',
  running: 'is still running',
  awaiting_result: 'is waiting for its result',
};

/** For each way to end without a result: what happened, and the advice when the error brings none. */
const ENDINGS: Partial<Record<CallStatus, { happened: string; advice: string }>> = {
  denied: {
    happened: 'The call was denied by policy, and did not run.',
    advice: 'Do not repeat it. Find another way, or tell the user that it is not allowed.',
  },
  rejected: {
    happened: 'A reviewer rejected the call, and it did not run.',
    advice: "Do not repeat it unchanged. Follow the reviewer's reason, or tell the user.",
  },
  expired: {
    happened: 'The call expired, and did not run.',
    advice: 'Tell the user. Call the tool again only if it is still wanted.',
  },
  cancelled: {
    happened: 'The call was cancelled.',
    advice: 'Do not repeat it unless you are asked to.',
  },
};

const UNKNOWN_OUTCOME =
  'Do not simply retry it: that could do the same thing twice. Check whether it took effect, or tell the user.';

/** The text is at most `limit` characters long, for any limit of 400 or more. */
export function describeCall(call: Call, limit: number = LIMITS.modelResultCharacters): CallDescription {
  const waiting = OPEN[call.status];
  if (waiting !== undefined) {
    const text =
      `The call ${call.id} ${waiting}. Do not make it again. ` +
      `To learn how it ends, use call_status with {"call_id":"${call.id}"}.`;
    return { text, isError: false, cut: false };
  }
  const notes = shorten(notesOn(call).join('\n'), Math.floor(limit / 5));
  const closing = notes === '' ? '' : `\n\n${notes}`;
  const room = limit - closing.length;
  if (call.status !== 'completed') {
    return { text: (describeFailure(call, room) + closing).toWellFormed(), isError: true, cut: false };
  }
  const value = resultOf(call);
  const whole = resultText({ result: value }) || 'The call completed, with no output.';
  const cut = whole.length > room;
  const text = ((cut ? preview(call.id, whole, room) : whole) + closing).toWellFormed();
  const plain = !cut && notes === '' && typeof value !== 'string' && !asMcpResult(value);
  return { text, isError: false, cut, ...(plain && { value }) };
}

function preview(callId: string, whole: string, room: number): string {
  const note = (shown: number): string =>
    `\n\n[Truncated: these are the first ${shown} of ${whole.length} characters. ` +
    `For the rest, use read_result with {"call_id":"${callId}","offset":${shown}}.]`;
  const start = sliceText(whole, 0, Math.max(0, room - note(room).length));
  return start + note(start.length);
}

function describeFailure({ status, error }: Call, room: number): string {
  const ending = ENDINGS[status];
  const unknown = status === 'outcome_unknown';
  const happened = unknown
    ? 'The outcome is unknown: the call may or may not have been carried out.'
    : (ending?.happened ?? `The call failed (${error?.type ?? 'internal'} error).`);
  const advice = shorten(
    unknown ? UNKNOWN_OUTCOME : (error?.hint ?? ending?.advice ?? adviceOn(error)),
    room / 2,
  );
  const details = error?.context ? `\nDetails: ${stringifyJson(error.context)}` : '';
  const cause = shorten(`${error?.message ?? ''}${details}`, room - happened.length - advice.length - 2);
  return [happened, cause, advice].filter((line) => line !== '').join('\n');
}

function adviceOn(error: CallError | null): string {
  if (!error?.recoverable) return 'The same call would fail again. Find another way, or tell the user.';
  if (error.type === 'validation') return 'Correct the arguments and call the tool again.';
  return error.type === 'not_found'
    ? 'Check the names and ids, then try again.'
    : 'It may work if tried again.';
}

function notesOn(call: Call): string[] {
  if (call.erased_at !== null) return ["[The call's arguments and result have been erased.]"];
  const warnings = call.warnings.map((warning) => `[Warning: ${warning}]`);
  return call.edited ? [describeEdit(call), ...warnings] : warnings;
}

function describeEdit({ arguments: ran, proposed_arguments: proposed }: Call): string {
  const changes = Object.entries(isJsonObject(proposed) ? proposed : {}).flatMap(([name, before]) => {
    const after = getOwn(ran, name);
    if (after === undefined) return `${name} was removed`;
    if (canonicalJson(after) === canonicalJson(before)) return [];
    return `${name} was changed from ${stringifyJson(before)} to ${stringifyJson(after)}`;
  });
  return `[A reviewer edited the arguments${changes.length > 0 ? `: ${changes.join('; ')}` : ''}.]`;
}

function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${sliceText(text, 0, Math.max(0, Math.floor(length) - 1))}…`;
}
