import { afterIo } from './after-io.js';

const SLICE_MS = 4;

/**
 * Lets long work make way for other requests every few milliseconds: `if (slice.isOver) await slice.next()`.
 * Work that ends within its first slice never waits.
 */
export class TimeSlice {
  private endsAt = performance.now() + SLICE_MS;

  get isOver(): boolean {
    return performance.now() > this.endsAt;
  }

  /** Resolves once the event loop has served everything else that is ready. */
  async next(): Promise<void> {
    await afterIo();
    this.endsAt = performance.now() + SLICE_MS;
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
