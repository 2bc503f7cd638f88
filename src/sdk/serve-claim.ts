// Runs a local handler for a call that this process has claimed.
import type { Answer, Call, ClaimedCall } from '../contract/calls.js';
import { stringifyJson } from '../json/index.js';
import { ApiError } from './http/errors.js';
import { isPassing, pause } from './http/retry.js';
import type { Claims } from './resources/claims.js';
import type { ToolContext } from './tool-context.js';
import { describeFailure, messageOf } from './tool-error.js';

export type Handler = (args: never, context: ToolContext) => unknown;

/** Progress and cancellation travel with heartbeats, so these come more often than the lease needs. */
const LONGEST_BEAT_MS = 1000;

export async function serveClaim(
  claims: Claims,
  claim: ClaimedCall,
  handler: Handler,
  signal?: AbortSignal,
): Promise<void> {
  const unwanted = new AbortController();
  const done = new AbortController();
  const { claim_token: _token, lease_seconds, ...call } = claim;
  let progress: unknown;

  async function keepAlive(): Promise<void> {
    for (;;) {
      await pause(Math.min(LONGEST_BEAT_MS, (lease_seconds * 1000) / 3), done.signal);
      const report = progress;
      progress = undefined;
      const isOver = await claims.heartbeat(claim, report, { signal: done.signal }).then(
        ({ cancelled }) => cancelled,
        // A report that is refused, perhaps for its size, says nothing about the claim.
        (error: unknown) => report === undefined && error instanceof ApiError && !isPassing(error),
      );
      if (isOver) return unwanted.abort(new Error('The call has ended.'));
    }
  }

  const context: ToolContext = {
    call: call satisfies Call,
    sessionId: call.session_id,
    signal: signal ? AbortSignal.any([signal, unwanted.signal]) : unwanted.signal,
    state: {
      get: (key) => claims.getState(claim, key),
      set: (key, value) => claims.setState(claim, key, value),
      delete: (key) => claims.deleteState(claim, key),
    },
    progress(report) {
      progress = report;
    },
    sample: async (request) => (await claims.sample(claim, request, { signal: context.signal })).text,
  };

  keepAlive().catch(() => undefined);
  try {
    await deliver(claims, claim, await answerOf(handler, context));
  } finally {
    done.abort();
  }
}

async function answerOf(handler: Handler, context: ToolContext): Promise<Answer> {
  let result: unknown;
  try {
    result = (await handler(context.call.arguments as never, context)) ?? null;
  } catch (thrown) {
    return { error: describeFailure(thrown) };
  }
  try {
    stringifyJson(result);
    return { result };
  } catch (error) {
    return undeliverable(error);
  }
}

async function deliver(claims: Claims, claim: ClaimedCall, answer: Answer): Promise<void> {
  try {
    await claims.answer(claim, answer);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    // The call ended meanwhile, and whoever waits for it will read how.
    if (error.status === 409) return;
    if (![400, 413, 422].includes(error.status)) throw error;
    await claims.answer(claim, undeliverable(error));
  }
}

function undeliverable(cause: unknown): Answer {
  const message = `The tool ran, but its answer could not be delivered: ${messageOf(cause)}`;
  return { error: { type: 'internal', message, hint: 'Do not run it again only to get the answer.' } };
}
