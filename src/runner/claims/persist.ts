import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../sdk/tool-error.js';
import type { Log } from '../log.js';
import { statusOf } from '../server.js';

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 2000;

/** Repeats a request until the server answers it. It reports an outage once, however many requests meet it. */
export type Persist = <Result>(request: () => Promise<Result>, signal: AbortSignal) => Promise<Result>;

export function persistence(log: Log): Persist {
  let reachable = true;
  return async (request, signal) => {
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
      try {
        const result = await request();
        if (!reachable) log.info('The server answers again.');
        reachable = true;
        return result;
      } catch (error) {
        signal.throwIfAborted();
        if (!mayPass(error)) throw error;
        if (reachable)
          log.warn(`The server does not answer, and the runner keeps trying: ${messageOf(error)}`);
        reachable = false;
      }
      // With jitter, so that a restarted server does not meet all its runners at once.
      await sleep(pause * (0.5 + Math.random() / 2), undefined, { signal });
    }
  };
}

function mayPass(error: unknown): boolean {
  const status = statusOf(error);
  if (status === undefined || status === 408 || status === 429 || status >= 500) return true;
  return (error as { code?: string }).code === 'tenant_suspended';
}
