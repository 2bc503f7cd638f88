import { ApiError, ConnectionError } from './errors.js';

export interface RetrySettings {
  /** How often a request is sent again. */
  retries: number;
  /** For how many seconds a wait goes on while the server is away. */
  patience: number;
}

export interface RetryTerms extends RetrySettings {
  /** Whether the request does no harm if it arrives twice. */
  repeatable: boolean;
  /** `once-sent` is for a request that makes a call: nothing is worth waiting for until it may have arrived. */
  patient?: 'always' | 'once-sent';
  /** A time in milliseconds at which patience ends early. */
  deadline?: number;
  signal?: AbortSignal;
}

const PASSING_STATUSES = new Set([408, 429, 500, 502, 503, 504]);
const FIRST_DELAY_MS = 200;
const LONGEST_DELAY_MS = 5000;
/** A longer `Retry-After` is the caller's to deal with. */
const LONGEST_RETRY_AFTER = 60;

/** `attempt` is told whether an earlier one may have taken effect. */
export async function withRetries<Value>(
  terms: RetryTerms,
  attempt: (mayHaveArrived: boolean) => Promise<Value>,
): Promise<Value> {
  let arrived = false;
  let firstFailure: number | undefined;
  for (let failures = 0; ; failures++) {
    try {
      return await attempt(arrived);
    } catch (error) {
      terms.signal?.throwIfAborted();
      if (!isPassing(error)) throw error;
      arrived ||= error instanceof ApiError ? error.status !== 429 : error.mayHaveArrived;
      if (arrived && !terms.repeatable) throw error;

      firstFailure ??= Date.now();
      const retryAfter = error instanceof ApiError ? (error.retryAfter ?? 0) : 0;
      const delay = Math.max(retryAfter * 1000, backoff(failures));
      const isPatient = terms.patient === 'always' || (terms.patient === 'once-sent' && arrived);
      const end = Math.min(firstFailure + terms.patience * 1000, terms.deadline ?? Number.POSITIVE_INFINITY);
      const hasPatience = isPatient && Date.now() + delay <= end;
      if (!hasPatience && (failures >= terms.retries || retryAfter > LONGEST_RETRY_AFTER)) throw error;
      await pause(delay, terms.signal);
    }
  }
}

export function isPassing(error: unknown): error is ApiError | ConnectionError {
  return (
    error instanceof ConnectionError || (error instanceof ApiError && PASSING_STATUSES.has(error.status))
  );
}

function backoff(failures: number): number {
  return Math.min(LONGEST_DELAY_MS, FIRST_DELAY_MS * 2 ** failures) * (0.5 + Math.random() / 2);
}

/** The header holds seconds or a date. */
export function readRetryAfter(header: string | null): number | undefined {
  if (!header) return undefined;
  const seconds = /^\d+(\.\d+)?$/.test(header) ? Number(header) : (Date.parse(header) - Date.now()) / 1000;
  return Number.isNaN(seconds) ? undefined : Math.max(0, seconds);
}

export function pause(milliseconds: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = (): void => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener('abort', abort);
      resolve();
    }, milliseconds);
    signal?.addEventListener('abort', abort, { once: true });
  });
}

/** For a look that can be taken again, where the read that follows waits for the server to come back. */
export function noneDuringOutage(error: unknown): [] {
  if (isPassing(error)) return [];
  throw error;
}
