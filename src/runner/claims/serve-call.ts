// One claimed call, from running its tool to the server having its answer.
import type { Answer, ClaimedCall } from '../../contract/calls.js';
import { LIMITS } from '../../contract/limits.js';
import { JsonText, stringifyJson } from '../../json/index.js';
import type { ToolContext } from '../../sdk/tool-context.js';
import { describeFailure, messageOf, ToolError } from '../../sdk/tool-error.js';
import { type LocalTool, OutcomeUnknown } from '../local-tool.js';
import type { Log } from '../log.js';
import { type Server, statusOf } from '../server.js';
import type { Lease } from './lease.js';
import type { Persist } from './persist.js';

const KEPT_OF_LARGE_RESULT = 1_000_000;

export interface Serving {
  server: Server;
  log: Log;
  persist: Persist;
  findTool(name: string): LocalTool | undefined;
  /** Aborts when the runner exits, with whatever it still holds. */
  exiting: AbortSignal;
}

export async function serveCall(serving: Serving, call: ClaimedCall, lease: Lease): Promise<void> {
  const { log } = serving;
  const [name, started] = [`${call.tool} ${call.id}`, performance.now()];
  try {
    const answer = await runTool(serving, call, lease);
    await deliver(serving, call, answer);
    const outcome = answer.error ? `failed (${answer.error.type})` : 'completed';
    log.info(`${name} ${outcome} in ${Math.round(performance.now() - started)} ms`);
  } catch (error) {
    log.warn(`${name} is left without an answer: ${messageOf(error)}`);
  } finally {
    lease.release();
  }
}

/** Throws where no answer would be true: a tool that was cut off may or may not have done its work. */
async function runTool(serving: Serving, call: ClaimedCall, lease: Lease): Promise<Answer> {
  try {
    const tool = serving.findTool(call.tool);
    if (!tool) throw new ToolError('not_found', `The runner has stopped offering ${call.tool}.`);
    return { result: asResult(await tool.run(call.arguments, contextFor(serving, call, lease))) };
  } catch (error) {
    lease.signal.throwIfAborted();
    if (error instanceof OutcomeUnknown) throw error;
    return { error: describeFailure(error) };
  }
}

function contextFor({ server, persist }: Serving, claimed: ClaimedCall, lease: Lease): ToolContext {
  const { claim_token, lease_seconds, ...call } = claimed;
  const { signal } = lease;
  return {
    call,
    sessionId: call.session_id,
    signal,
    progress: (report) => lease.report(report),
    state: {
      get: <Value>(key: string) =>
        persist(() => server.readState(claimed, key, signal), signal) as Promise<Value>,
      set: async (key, value) => {
        const text = new JsonText(stringifyJson(value));
        await persist(() => server.writeState(claimed, key, text, signal), signal);
      },
      delete: (key) => persist(() => server.deleteState(claimed, key, signal), signal),
    },
    sample: (request) => server.sample(claimed, request, signal),
  };
}

/** The work is done by now, so a result that is too large is cut and not made a failure. */
function asResult(value: unknown): JsonText | string {
  let text: string;
  try {
    text = stringifyJson(value);
  } catch (error) {
    throw new Error(`The tool ran, but its result is not JSON: ${messageOf(error)}`);
  }
  const bytes = Buffer.byteLength(text);
  if (bytes <= LIMITS.storedResultBytes) return new JsonText(text);
  return `[The result had ${bytes} bytes. This is its start.]\n${text.slice(0, KEPT_OF_LARGE_RESULT).toWellFormed()}`;
}

async function deliver(
  { server, persist, exiting }: Serving,
  call: ClaimedCall,
  answer: Answer,
): Promise<void> {
  const send = (body: Answer): Promise<void> => persist(() => server.answer(call, body, exiting), exiting);
  await send(answer).catch((error: unknown) => {
    if (![400, 413, 422].includes(statusOf(error) ?? 0)) throw error;
    return send({
      error: describeFailure(`The tool ran, but the server refused its answer: ${messageOf(error)}`),
    });
  });
}
