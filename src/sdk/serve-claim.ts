// Runs a local handler for a call that this process has claimed.
import type { Answer, ClaimedCall } from '../contract/calls.js';
import { LIMITS } from '../contract/limits.js';
import { JsonText, stringifyJson } from '../json/index.js';
import { ApiError } from './http/errors.js';
import { Lease } from './lease.js';
import type { Claims } from './resources/claims.js';
import type { ToolContext } from './tool-context.js';
import { describeFailure, isOutcomeUnknown, messageOf } from './tool-error.js';

export type Handler = (args: never, context: ToolContext) => unknown;

/** The answer that the server took, or why it has none. */
export type Served = { answer: Answer } | { unanswered: string };

const KEPT_OF_LARGE_RESULT = 1_000_000;

/** `signal` cuts the handler off. An answer that it has given is delivered all the same. */
export async function serveClaim(
  claims: Claims,
  claim: ClaimedCall,
  handler: Handler,
  signal?: AbortSignal,
): Promise<Served> {
  const unwanted = new AbortController();
  const cutOff = (): void => unwanted.abort(signal?.reason);
  const lease = new Lease(claims, claim, (reason) => unwanted.abort(reason));
  if (signal?.aborted) cutOff();
  signal?.addEventListener('abort', cutOff);
  try {
    const served = await run(handler, contextFor(claims, claim, lease, unwanted.signal));
    return 'answer' in served ? await deliver(claims, claim, served.answer) : served;
  } finally {
    lease.release();
    signal?.removeEventListener('abort', cutOff);
  }
}

function contextFor(claims: Claims, claim: ClaimedCall, lease: Lease, signal: AbortSignal): ToolContext {
  const { claim_token: _token, lease_seconds: _seconds, ...call } = claim;
  return {
    call,
    sessionId: call.session_id,
    signal,
    state: {
      get: (key) => claims.getState(claim, key, { signal }),
      set: (key, value) => claims.setState(claim, key, value, { signal }),
      delete: (key) => claims.deleteState(claim, key, { signal }),
    },
    progress: (report) => lease.report(report),
    sample: async (request) => (await claims.sample(claim, request, { signal })).text,
  };
}

async function run(handler: Handler, context: ToolContext): Promise<Served> {
  try {
    return { answer: answerWith(await handler(context.call.arguments as never, context)) };
  } catch (thrown) {
    // Work that was cut off may be half done, so neither a result nor an error would be true.
    if (context.signal.aborted) return { unanswered: messageOf(context.signal.reason) };
    return isOutcomeUnknown(thrown)
      ? { unanswered: messageOf(thrown) }
      : { answer: { error: describeFailure(thrown) } };
  }
}

/** The work is done by now, so a result that is too large is cut and not made a failure. */
function answerWith(result: unknown): Answer {
  let text: string;
  try {
    text = stringifyJson(result);
  } catch (error) {
    return undeliverable(error);
  }
  const bytes = new TextEncoder().encode(text).length;
  if (bytes <= LIMITS.storedResultBytes) return { result: new JsonText(text) };
  const start = text.slice(0, KEPT_OF_LARGE_RESULT).replace(/[\ud800-\udbff]$/, '');
  return { result: `[The result had ${bytes} bytes. This is its start.]\n${start}` };
}

async function deliver(claims: Claims, claim: ClaimedCall, answer: Answer): Promise<Served> {
  try {
    await claims.answer(claim, answer);
    return { answer };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    // The call ended meanwhile, and whoever waits for it will read how.
    if (error.status === 409) return { unanswered: error.message };
    if (![400, 413, 422].includes(error.status)) throw error;
    const instead = undeliverable(error);
    await claims.answer(claim, instead);
    return { answer: instead };
  }
}

function undeliverable(cause: unknown): Answer {
  const message = `The tool ran, but its answer could not be delivered: ${messageOf(cause)}`;
  return { error: { type: 'internal', message, hint: 'Do not run it again only to get the answer.' } };
}
