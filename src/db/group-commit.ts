import { setImmediate } from 'node:timers/promises';
import { isOutage } from './outage.js';

interface Rider<Input, Output> {
  input: Input;
  resolve(output: Output): void;
  reject(error: unknown): void;
}

export interface GroupOptions<Input> {
  /** Two inputs with one key never share a statement, which could change a row only once. */
  keyOf?(input: Input): string;
  /** Roughly the input's size in bytes, so that large payloads do not pile into one statement. */
  sizeOf?(input: Input): number;
}

const MAX_RIDERS = 256;
const ENOUGH_RIDERS = 32;
const LONGEST_GATHER_MS = 10;
/** A turn of the event loop that is shorter than this found nothing to do. */
const IDLE_TURN_MS = 0.1;
const MAX_BYTES = 4 * 1024 * 1024;

/**
 * Turns a function over arrays into one over single inputs. Inputs that arrive while a statement is in
 * flight ride the next one, so no timer is needed and an idle server adds no delay.
 */
export function groupCommit<Input, Output>(
  run: (inputs: Input[]) => Promise<Output[]>,
  options: GroupOptions<Input> = {},
): (input: Input) => Promise<Output> {
  let waiting: Rider<Input, Output>[] = [];
  let inFlight = false;

  function board(): Rider<Input, Output>[] {
    const aboard: Rider<Input, Output>[] = [];
    const left: Rider<Input, Output>[] = [];
    const keys = new Set<string | undefined>();
    let bytes = 0;
    for (const rider of waiting) {
      const key = options.keyOf?.(rider.input);
      if (aboard.length >= MAX_RIDERS || bytes >= MAX_BYTES || (key !== undefined && keys.has(key))) {
        left.push(rider);
        continue;
      }
      aboard.push(rider);
      keys.add(key);
      bytes += options.sizeOf?.(rider.input) ?? 0;
    }
    waiting = left;
    return aboard;
  }

  async function commit(riders: Rider<Input, Output>[]): Promise<void> {
    try {
      const outputs = await run(riders.map(({ input }) => input));
      for (const [index, rider] of riders.entries()) rider.resolve(outputs[index] as Output);
    } catch (error) {
      // After an outage nobody knows whether the statement committed, so it is not run again here.
      if (riders.length === 1 || isOutage(error)) for (const rider of riders) rider.reject(error);
      // One bad row must not fail its neighbours.
      else for (const rider of riders) await commit([rider]);
    }
  }

  /** While the event loop has other work, more riders are on their way, and a statement costs less the fuller it is. */
  async function gather(): Promise<void> {
    const startedAt = performance.now();
    for (let now = startedAt; waiting.length < ENOUGH_RIDERS && now - startedAt < LONGEST_GATHER_MS; ) {
      const before = now;
      await setImmediate();
      now = performance.now();
      if (now - before < IDLE_TURN_MS) return;
    }
  }

  async function drain(): Promise<void> {
    while (waiting.length > 0) {
      await gather();
      await commit(board());
    }
    inFlight = false;
  }

  return (input) =>
    new Promise((resolve, reject) => {
      waiting.push({ input, resolve, reject });
      if (inFlight) return;
      inFlight = true;
      void drain();
    });
}
