// The text that a model reads about a call: what happened, and what to do next.

import type { Call, CallError, CallStatus } from '../contract/calls.js';
import { LIMITS } from '../contract/limits.js';
import { isJsonObject, type JsonValue, stringifyJson } from '../json/index.js';
import { describeEdit } from './describe-edit.js';
import { asFile, fileNote } from './files.js';
import { asMcpResult, fileOf, resultOf, resultText, sliceText } from './result-text.js';
import { trimJson } from './trim-json.js';
import type { ToldCall } from './wording.js';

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

/** What to do after each way of ending, when the error brings no hint of its own. */
const ADVICE: Partial<Record<CallStatus, string>> = {
  denied: 'Do not repeat it. Find another way, or tell the user that it is not allowed.',
  rejected: "Do not repeat it unchanged. Follow the reviewer's reason, or tell the user.",
  expired: 'Tell the user. Call the tool again only if it is still wanted.',
  cancelled: 'Do not repeat it unless you are asked to.',
  outcome_unknown: 'Do not simply retry: that could do it twice. Check whether it took effect.',
};

/**
 * The text is at most `most` characters long, for any of 400 or more. The call's own `max_chars` bounds it too.
 * A `brief` text of the result is told in its place, if that needs no cutting.
 */
export function describeCall(call: ToldCall, most?: number, brief?: string): CallDescription {
  const limit = Math.min(
    call.max_chars ?? most ?? LIMITS.modelResultCharacters,
    most ?? Number.POSITIVE_INFINITY,
  );
  const waiting = OPEN[call.status];
  if (waiting !== undefined) {
    const standing = call.paused && call.status === 'queued' ? 'has not run yet' : waiting;
    const pause = call.paused
      ? `An admin has paused such calls, and it goes on once they are resumed. Tell the user why: ${stringifyJson(shorten(call.paused.reason, limit - 300))}. `
      : '';
    const text =
      `The call ${call.id} ${standing}. ${pause}Do not make it again. ` +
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
  const isEmptyReply = value === null && responseNote(call) !== undefined;
  const told = brief !== undefined && brief.length <= room ? brief : resultText(call);
  const whole = (!isEmptyReply && told) || 'The call completed, with no output.';
  const cut = whole.length > room;
  const trimmed = cut && call.max_chars !== undefined ? jsonPreview(call.id, whole, room) : undefined;
  const text = ((trimmed ?? (cut ? preview(call.id, whole, room) : whole)) + closing).toWellFormed();
  const plain = !cut && notes === '' && typeof value !== 'string' && !asMcpResult(value) && !fileOf(call);
  return { text, isError: false, cut, ...(plain && { value }) };
}

function preview(callId: string, whole: string, room: number): string {
  const note = (shown: number): string =>
    `\n\n[Truncated: these are the first ${shown} of ${whole.length} characters. ` +
    `For the rest, use read_result with {"call_id":"${callId}","offset":${shown}}.]`;
  const start = sliceText(whole, 0, Math.max(0, room - note(room).length));
  return start + note(start.length);
}

/** The start of a list or object, with a last member that says what is missing. A list is put under `items`. */
function jsonPreview(callId: string, whole: string, room: number): string | undefined {
  const note = (count: string, offset: number): string =>
    `"_truncated":{${count},"get_them_with":"read_result","call_id":"${callId}","offset":${offset}}}`;
  const [opening, longestCount] = [
    whole.startsWith('[') ? '{"items":' : '',
    `"items_left":"${whole.length}+"`,
  ];
  const trimmed = trimJson(whole, Math.max(3, room - opening.length - note(longestCount, room).length - 1));
  if (!trimmed) return undefined;
  const { json, offset, left, isExact } = trimmed;
  const start = opening ? opening + json : json.slice(0, -1).trimEnd();
  return start + (start === '{' ? '' : ',') + note(`"items_left":${isExact ? left : `"${left}+"`}`, offset);
}

function describeFailure({ status, error, decision, response }: Call, room: number): string {
  const heading = `Error (${status === 'failed' ? (error?.type ?? status) : status.replace('_', ' ')})`;
  const hint = error?.hint ?? ADVICE[status] ?? adviceOn(error);
  const advice = shorten(hint, room / 2);
  // Only a tool's own failure has details that its message lacks. Those of the gate are for programs.
  const fromTool = status === 'failed' && decision !== null;
  const details =
    fromTool && error?.context
      ? `\nDetails: ${stringifyJson(response ? withoutFile(error.context) : error.context)}`
      : '';
  return `${shorten(`${heading}: ${error?.message ?? ''}${details}`, room - advice.length - 1)}\n${advice}`;
}

/** The message quotes the start of the reply, and its base64 would add nothing. */
function withoutFile(context: unknown): unknown {
  const file = isJsonObject(context) && asFile(context.body ?? null);
  return file ? { ...context, body: fileNote(file) } : context;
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
  return [call.edited ? describeEdit(call) : undefined, ...warnings, responseNote(call)].filter(
    (note) => note !== undefined,
  );
}

/** A plain success with no headers to show says nothing that its result does not. A failure's message has its status. */
export function responseNote({ response, status }: Call): string | undefined {
  if (!response) return undefined;
  const headers = Object.entries(response.headers).map(([name, value]) => `\n${name}: ${value}`);
  const isPlain = status !== 'completed' || [200, 201, 204, 303].includes(response.status);
  return isPlain && headers.length === 0 ? undefined : `[HTTP ${response.status}${headers.join('')}]`;
}

function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${sliceText(text, 0, Math.max(0, Math.floor(length) - 1))}…`;
}
