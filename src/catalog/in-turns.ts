import { setImmediate } from 'node:timers/promises';

const TURN_MS = 4;

/** Visits every item, and lets other requests run every few milliseconds. */
export async function inTurns<Item>(
  items: readonly Item[],
  visit: (item: Item, index: number) => void,
): Promise<void> {
  let turnEnds = performance.now() + TURN_MS;
  for (const [index, item] of items.entries()) {
    visit(item, index);
    if (performance.now() < turnEnds) continue;
    await setImmediate();
    turnEnds = performance.now() + TURN_MS;
  }
}
