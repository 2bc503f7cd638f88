/** A count is trusted for this many times as long as it took, so counting takes a bounded share of the time. */
const TRUST_FACTOR = 200;
const TRUST_FACTOR_AT_LIMIT = 10;
const QUICK_COUNT_MS = 20;

/** To be called once a write is over. If it surely wrote nothing, `false` gives its room back. */
export type Written = (mayBeStored?: boolean) => void;

/** An amount that is costly to measure: measured now and then, and added to in between. */
export class Usage {
  private used = 0;
  /** What was let in and is not in the database yet, which a measurement would miss. */
  private uncommitted = 0;
  private measuredAt = Number.NEGATIVE_INFINITY;
  private tookMs = 0;
  private measuring: Promise<void> | undefined;

  constructor(private readonly measure: () => Promise<number>) {}

  /** Takes room if there is any. */
  async take(amount: number, limit: number): Promise<Written | undefined> {
    const age = performance.now() - this.measuredAt;
    const looksFull = this.used + amount > limit;
    const mayRecount = this.tookMs < QUICK_COUNT_MS || age > this.tookMs * TRUST_FACTOR_AT_LIMIT;
    // Far from the limit a stale count does no harm, so nobody waits for the new one.
    const isNear =
      this.used + amount > limit - Math.max(limit / 10, 1000) || age === Number.POSITIVE_INFINITY;
    if ((looksFull || isNear) && mayRecount) await this.remeasure();
    else if (age > Math.max(1000, this.tookMs * TRUST_FACTOR)) this.remeasure().catch(() => {});
    if (this.used + amount > limit) return undefined;
    this.used += amount;
    this.uncommitted += amount;
    return (mayBeStored = true) => {
      this.uncommitted -= amount;
      if (!mayBeStored) this.used -= amount;
    };
  }

  private remeasure(): Promise<void> {
    this.measuring ??= (async () => {
      const [startedAt, usedBefore, uncommitted] = [performance.now(), this.used, this.uncommitted];
      const measured = await this.measure();
      this.used = measured + uncommitted + (this.used - usedBefore);
      this.measuredAt = performance.now();
      this.tookMs = this.measuredAt - startedAt;
    })().finally(() => {
      this.measuring = undefined;
    });
    return this.measuring;
  }
}
