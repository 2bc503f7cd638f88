import type { ClaimedCall } from '../contract/calls.js';
import { JsonText, stringifyJson } from '../json/index.js';
import { ApiError } from './http/errors.js';
import type { Claims } from './resources/claims.js';

/** Heartbeats are also how a cancellation arrives, so they come sooner than the lease needs. */
const LONGEST_BEAT_MS = 1000;
const PROGRESS_BEAT_MS = 200;
const SHORTEST_PATIENCE_MS = 2000;
const LONGEST_PROGRESS = 60_000;
const LOST = new Set([401, 403, 404, 409]);

/** Keeps a claim alive and carries its progress. `onLost` is called once the work is not wanted. */
export class Lease {
  private readonly leaseMs: number;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private unsent: JsonText | string | undefined;
  private released = false;

  constructor(
    private readonly claims: Claims,
    private readonly claim: ClaimedCall,
    private readonly onLost: (reason: Error) => void,
  ) {
    this.leaseMs = claim.lease_seconds * 1000;
    this.schedule();
  }

  report(progress: unknown): void {
    const isFirst = this.unsent === undefined;
    const text = stringifyJson(progress);
    // A report that the server would refuse must not cost the heartbeat that carries it.
    this.unsent =
      text.length > LONGEST_PROGRESS ? 'The progress report is too large to show.' : new JsonText(text);
    if (isFirst && this.timer) this.schedule();
  }

  release(): void {
    this.released = true;
    clearTimeout(this.timer);
  }

  private schedule(): void {
    clearTimeout(this.timer);
    if (this.released) return;
    const wait = Math.min(this.leaseMs / 4, this.unsent === undefined ? LONGEST_BEAT_MS : PROGRESS_BEAT_MS);
    this.timer = setTimeout(() => void this.beat(), wait);
  }

  private async beat(): Promise<void> {
    const progress = this.unsent;
    this.unsent = undefined;
    this.timer = undefined;
    try {
      const signal = AbortSignal.timeout(Math.max(SHORTEST_PATIENCE_MS, Math.ceil(this.leaseMs / 3)));
      const { cancelled, status } = await this.claims.heartbeat(this.claim, progress, { signal });
      if (cancelled) this.lose(`The call has ended as ${status}.`);
    } catch (error) {
      // While the server is only away, the work goes on: its result is still wanted.
      if (error instanceof ApiError && error.code !== 'unexpected_answer' && LOST.has(error.status))
        this.lose(error.message);
    }
    this.schedule();
  }

  private lose(reason: string): void {
    if (!this.released) this.onLost(new Error(reason));
    this.release();
  }
}
