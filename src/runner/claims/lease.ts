import type { ClaimedCall } from '../../contract/calls.js';
import { stringifyJson } from '../../json/index.js';
import { type Server, statusOf } from '../server.js';

/** Heartbeats are also how a cancellation arrives, so they come sooner than the lease needs. */
const LONGEST_BEAT_MS = 2000;
const PROGRESS_BEAT_MS = 200;
const LONGEST_PROGRESS = 60_000;

/** Keeps a claim alive, carries its progress, and aborts `signal` once the call has been cancelled or lost. */
export class Lease {
  private readonly aborter = new AbortController();
  private readonly beatMs: number;
  private timer: NodeJS.Timeout | undefined;
  private unsent: unknown;
  private released = false;

  constructor(
    private readonly server: Server,
    private readonly call: ClaimedCall,
  ) {
    this.beatMs = Math.min(LONGEST_BEAT_MS, (call.lease_seconds * 1000) / 4);
    this.schedule();
  }

  get signal(): AbortSignal {
    return this.aborter.signal;
  }

  report(progress: unknown): void {
    const isFirst = this.unsent === undefined;
    // A report that the server would refuse must not cost the heartbeat that carries it.
    this.unsent =
      stringifyJson(progress).length > LONGEST_PROGRESS
        ? 'The progress report is too large to show.'
        : progress;
    if (isFirst && this.timer) this.schedule();
  }

  abort(reason: string): void {
    this.aborter.abort(new Error(reason));
    this.release();
  }

  release(): void {
    this.released = true;
    clearTimeout(this.timer);
  }

  private schedule(): void {
    clearTimeout(this.timer);
    if (this.released) return;
    const wait = this.unsent === undefined ? this.beatMs : Math.min(this.beatMs, PROGRESS_BEAT_MS);
    this.timer = setTimeout(() => void this.beat(), wait);
  }

  private async beat(): Promise<void> {
    const progress = this.unsent;
    this.unsent = undefined;
    this.timer = undefined;
    try {
      const limit = AbortSignal.timeout(Math.max(LONGEST_BEAT_MS, (this.call.lease_seconds * 1000) / 2));
      const { cancelled, status } = await this.server.heartbeat(this.call, progress, limit);
      if (cancelled) this.abort(`The call has ended as ${status}.`);
    } catch (error) {
      // While the server is away the work goes on: its result is still wanted.
      if ([401, 404, 409].includes(statusOf(error) ?? 0)) this.abort('The claim on the call is lost.');
    }
    this.schedule();
  }
}
