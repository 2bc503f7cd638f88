import { setImmediate } from 'node:timers/promises';

const LONGEST_ACCEPTING_MS = 25;

let next: Promise<void> | undefined;
let hasAccepted = false;

/**
 * Resolves once the event loop has read all its sockets. Requests that arrived together then go through the same code
 * one straight after another, while that code is still in the processor's caches, and reach the database in one
 * statement. An idle server adds no delay.
 */
export function afterIo(): Promise<void> {
  next ??= passesUntilAccepted();
  return next;
}

/** The server calls it for each new connection. */
export function noteConnection(): void {
  hasAccepted = true;
}

/**
 * Node accepts one connection in each pass of its loop. If passes stayed long, a newcomer behind another tenant's
 * hundreds of connections would wait for seconds. So work stands back while there may be more to accept.
 */
async function passesUntilAccepted(): Promise<void> {
  await setImmediate();
  for (const endsAt = performance.now() + LONGEST_ACCEPTING_MS; hasAccepted && performance.now() < endsAt; ) {
    hasAccepted = false;
    await setImmediate();
  }
  next = undefined;
}
