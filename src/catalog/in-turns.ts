import { Turn } from '../db/turn.js';

/** Visits every item, and lets other requests run every few milliseconds. */
export async function inTurns<Item>(
  items: readonly Item[],
  visit: (item: Item, index: number) => void,
): Promise<void> {
  const turn = new Turn();
  for (const [index, item] of items.entries()) {
    visit(item, index);
    if (turn.isOver) await turn.next();
  }
}
