import type { CallRow } from '../calls/call-row.js';
import type { Engine } from '../calls/engine.js';
import { asRead } from '../calls/transitions/endings.js';
import { RENEW } from '../calls/transitions/running.js';
import { isFinal } from '../contract/statuses.js';
import { Stopper } from '../egress/stop-signal.js';

const PROGRESS_EVERY_MS = 200;
const MAX_PROGRESS_CHARACTERS = 64 * 1024;

/** A worker's hold on one running call. */
export class Lease {
  readonly signal = new Stopper();
  private readonly unsubscribe: (() => void) | undefined;
  /** The last report. The step's outcome is saved with it, so it outlasts a renewal that fails. */
  progress: string | undefined;
  private isProgressNew = false;
  private progressTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly engine: Engine,
    readonly call: CallRow,
  ) {
    // A call that must not be repeated runs on even when cancelled: its answer settles the unknown outcome.
    if (!call.repeatable) return;
    this.unsubscribe = engine.wakeups.subscribe(call.id, async (changed) => {
      const now = changed ?? (await engine.reader.latest(call).catch(() => call));
      if (isFinal(now.status)) this.signal.abort();
    });
  }

  /** Renewals of many leases share a statement. One that fails is made up for by the next. */
  async renew(): Promise<void> {
    const progress = this.isProgressNew ? this.progress : undefined;
    this.isProgressNew = false;
    const renewal = { ...asRead(this.call), lease_seconds: this.engine.leaseSeconds, progress };
    await this.engine.transitions.apply(RENEW, renewal).catch(() => {});
  }

  report(progress: string): void {
    if (progress.length > MAX_PROGRESS_CHARACTERS) return;
    this.progress = progress;
    this.isProgressNew = true;
    this.progressTimer ??= setTimeout(() => {
      this.progressTimer = undefined;
      void this.renew();
    }, PROGRESS_EVERY_MS);
  }

  end(): void {
    clearTimeout(this.progressTimer);
    this.unsubscribe?.();
  }
}
