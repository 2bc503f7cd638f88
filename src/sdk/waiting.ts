import type { CallStatus, WaitQuery } from '../contract/calls.js';
import type { ApiRequest, RequestOptions, Transport } from './http/transport.js';

/** Below the minute after which many proxies drop a silent connection. */
export const POLL_SECONDS = 25;

export interface ReadOptions extends RequestOptions, WaitQuery {}

export interface SubmitOptions extends ReadOptions {
  /** Default: a random one, which covers this request's retries. Give your own to cover your process's restarts. */
  idempotencyKey?: string;
}

export interface WaitOptions extends RequestOptions {
  /** Open statuses that also end the wait. */
  until?: CallStatus[];
  /** Seconds, after which you get it as it stands. By default there is no limit. */
  timeout?: number;
}

export function reading({ wait, until, ...options }: ReadOptions): ApiRequest {
  return { ...options, query: { wait, until: until?.length ? until : undefined }, takes: wait };
}

export function submitting(
  body: unknown,
  { idempotencyKey = randomKey(), ...options }: SubmitOptions,
): ApiRequest {
  return { ...reading(options), body, idempotencyKey, patient: options.wait ? 'once-sent' : undefined };
}

/** Not `randomUUID`, which a page served over plain HTTP lacks. */
function randomKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-');
}

/** One long poll after another. All that is waited for is stored, so any process of the server can take the next. */
export async function poll<Value>(
  http: Transport,
  target: string,
  { timeout = Number.POSITIVE_INFINITY, ...options }: WaitOptions,
  isDone: (value: Value) => boolean,
): Promise<Value> {
  const deadline = Date.now() + timeout * 1000;
  for (;;) {
    const wait = Math.min(POLL_SECONDS, Math.max(0, Math.round(deadline - Date.now()) / 1000));
    const value = await http.send<Value>('GET', target, {
      ...reading({ ...options, wait }),
      patient: 'always',
      deadline,
    });
    if (isDone(value) || Date.now() >= deadline) return value;
  }
}
