// The event loop's time is shared too. Decoding, copying and collecting a payload of megabytes takes tens of
// milliseconds that cannot be sliced, and an ordinary call needs about twenty passes of the loop. If each pass held one
// such payload, that call would take a second. So the loop gets some idle time after each.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterIo } from './after-io.js';
import { FairLimiter } from './fair-limiter.js';
import type { MemoryAccount } from './memory.js';

const LARGE_BYTES = 256 * 1024;
const IDLE_MS_PER_MIB = 10;
/** A loop that others keep busy is never idle, so a rest lasts at most this many times as long. */
const LONGEST_REST = 4;

const payloads = new FairLimiter({ total: 3, perTenant: 1 });

/** Await it just before a payload is handled. A large one waits for the rest that follows its tenant's last. */
export function paced({ tenantId, clock }: MemoryAccount, bytes: number): Promise<void> | undefined {
  if (bytes < LARGE_BYTES) return undefined;
  const begins = new Promise<void>((begin) => {
    void payloads.run(tenantId, () => {
      begin();
      return rest((bytes / 2 ** 20) * IDLE_MS_PER_MIB);
    });
  });
  return clock.stoppedFor(begins.then(afterIo));
}

async function rest(idleMs: number): Promise<void> {
  const [before, endsAt] = [performance.eventLoopUtilization(), performance.now() + LONGEST_REST * idleMs];
  for (let left = idleMs; left >= 1; ) {
    await sleep(left);
    left = Math.min(idleMs - performance.eventLoopUtilization(before).idle, endsAt - performance.now());
  }
}
