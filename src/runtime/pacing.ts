// The event loop's time is shared too. Decoding, copying and collecting a payload of megabytes takes tens of
// milliseconds that cannot be sliced, and an ordinary call needs about twenty passes of the loop. If each pass held one
// such payload, that call would take a second. So the loop gets some idle time after each.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterIo } from './after-io.js';
import { FairLimiter } from './fair-limiter.js';
import { type MemoryAccount, type Owner, WEIGHT, waitAs } from './memory.js';

const MIB = 1024 * 1024;
/** One of these takes a few milliseconds, and hundreds may be ready at once. They get a pass each, but no rest. */
const MEDIUM_BYTES = MIB / 4;
/** Some of a payload's work comes later than its turn, so a rest is never shorter than this. */
const LEAST_IDLE_MS_PER_MIB = 10;
/** A loop that others keep busy is never idle. */
const LONGEST_MS_PER_MIB = 80;
const IDLE_PER_BUSY = 0.5;

const payloads = new FairLimiter({ total: 3, perTenant: 1 });
const mediumPayloads = new FairLimiter({ total: 3, perTenant: 1 });

/** Await it just before a payload is handled. A large one waits for the rest that follows its tenant's last. */
export function paced(owner: Owner, bytes: number): Promise<void> | undefined {
  if (bytes < MEDIUM_BYTES) return undefined;
  if (bytes < MIB) return waitAs(owner, (tenantId) => mediumPayloads.run(tenantId, afterIo));
  return waitAs(owner, (tenantId) => nextInLine(tenantId, bytes).then(afterIo));
}

/** Await it before stored text is read or copied: it reserves room for that, and then is `paced`. */
export async function readyFor(memory: MemoryAccount, bytes: number): Promise<void> {
  await memory.reserve(bytes * WEIGHT.text);
  await paced(memory, bytes);
}

/** It resolves as the payload gets its place, which stays taken until the rest is over. */
function nextInLine(tenantId: string, bytes: number): Promise<void> {
  return new Promise((begin) => {
    void payloads.run(tenantId, () => {
      begin();
      return rest(bytes / MIB);
    });
  });
}

async function rest(mebibytes: number): Promise<void> {
  const [before, leastIdle] = [performance.eventLoopUtilization(), mebibytes * LEAST_IDLE_MS_PER_MIB];
  for (let left = leastIdle; left >= 1; ) {
    await sleep(left);
    const { idle, active } = performance.eventLoopUtilization(before);
    const lacking = Math.max(leastIdle, active * IDLE_PER_BUSY) - idle;
    left = Math.min(lacking, mebibytes * LONGEST_MS_PER_MIB - idle - active);
  }
}
