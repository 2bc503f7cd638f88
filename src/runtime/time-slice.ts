import pLimit from 'p-limit';
import { afterIo } from './after-io.js';

const SLICE_MS = 4;
/** All the slices in one pass of the event loop end by then, since hundreds of tasks may have begun in it. */
const PASS_MS = 32;

/** Tasks that have proved to be long take turns, a few in each pass. */
const longTasks = pLimit(2);
let passEndsAt: number | undefined;

function endOfSlice(): number {
  const now = performance.now();
  if (passEndsAt === undefined) {
    passEndsAt = now + PASS_MS;
    setImmediate(() => (passEndsAt = undefined));
  }
  return Math.min(now + SLICE_MS, passEndsAt);
}

/**
 * Lets long work make way for other requests every few milliseconds: `if (slice.isOver) await slice.next()`.
 * Work that ends within its first slice never waits.
 */
export class TimeSlice {
  private endsAt = endOfSlice();
  private isLong = false;

  get isOver(): boolean {
    return performance.now() > this.endsAt;
  }

  /** Resolves once the event loop has served everything else that is ready. */
  async next(): Promise<void> {
    await (this.isLong ? longTasks(afterIo) : afterIo());
    this.isLong = true;
    this.endsAt = endOfSlice();
  }
}

/** `map` for a list that may be long: other requests run between its time slices. */
export async function mapInSlices<Item, Result>(
  items: readonly Item[],
  convert: (item: Item, index: number) => Result,
): Promise<Result[]> {
  const slice = new TimeSlice();
  const results: Result[] = [];
  for (const item of items) {
    results.push(convert(item, results.length));
    if (slice.isOver) await slice.next();
  }
  return results;
}
