import type { CallStatus, WaitQuery } from '../../contract/calls.js';
import { LIMITS } from '../../contract/limits.js';
import { notFound, Problem } from '../../contract/problem.js';
import { isFinal } from '../../contract/statuses.js';
import { isOutage } from '../../db/outage.js';
import { afterIoFor } from '../../runtime/after-io.js';
import type { MemoryAccount } from '../../runtime/memory.js';
import { WEIGHT } from '../../runtime/memory.js';
import type { CallHead, CallRow } from '../call-row.js';
import { headOf, isWhole, payloadSize } from '../call-row.js';
import type { CallReader } from './reader.js';
import type { Wakeups } from './wakeups.js';

export interface Patience {
  seconds: number;
  /** Registers what to do when the waiter goes away. */
  onAbandon?(stop: () => void): void;
}

export interface Watch<Value> extends Patience {
  tenantId: string;
  topic: string;
  /** What has just been written, where that saves the first read. */
  known?: Value;
  /** `changed` has the calls that woke the wait, oldest first, if all of them changed in this process. */
  read(last: Value | undefined, changed: CallRow[] | undefined): Promise<Value>;
  isDone(value: Value): boolean;
}

/** The long polls of this process, and each tenant's limit on them. */
export class Waits {
  longPolls = 0;
  private readonly openByTenant = new Map<string, number>();

  constructor(
    private readonly wakeups: Wakeups,
    private readonly reader: CallReader,
  ) {}

  /** Registers, reads, waits and reads again, holding no connection. When time is up, it gives what it last read. */
  async until<Value>(watch: Watch<Value>): Promise<Value> {
    if (watch.known !== undefined && (watch.seconds === 0 || watch.isDone(watch.known))) return watch.known;
    if (watch.seconds === 0) return watch.read(undefined, undefined);

    let over = false;
    let news: (CallRow | undefined)[] = [];
    let wake = (): void => {};
    const stop = (): void => {
      over = true;
      wake();
    };
    const leave = this.open(watch.tenantId);
    this.longPolls++;
    const unsubscribe = this.wakeups.subscribe(watch.topic, (call) => {
      news.push(call);
      wake();
    });
    const timer = setTimeout(stop, watch.seconds * 1000);
    watch.onAbandon?.(stop);
    try {
      let value = watch.known ?? (await watch.read(undefined, undefined));
      while (!watch.isDone(value) && !over && !this.wakeups.closed) {
        if (news.length === 0) await new Promise<void>((resolve) => (wake = resolve));
        if (news.length === 0) break;
        // One change can wake thousands of waits. The request that made the call is only one, and goes straight on.
        if (watch.known === undefined) await afterIoFor(watch.tenantId);
        const changed = news.every((call) => call !== undefined) ? news : undefined;
        news = [];
        value = await watch.read(value, changed).catch(orWhenBusy(value));
      }
      return value;
    } finally {
      clearTimeout(timer);
      unsubscribe();
      this.longPolls--;
      leave();
    }
  }

  /**
   * Waits for a call that this request has just made, or else for the one whose head `first` reads, and gives
   * it whole. Meanwhile it holds none of the payloads that it did not have already.
   */
  async forCall(
    memory: MemoryAccount,
    { id, tenant_id }: Pick<CallRow, 'id' | 'tenant_id'>,
    first: CallRow | (() => Promise<CallHead>),
    { seconds, onAbandon, endsWait }: Patience & { endsWait(status: CallStatus): boolean },
  ): Promise<CallRow> {
    const made = typeof first === 'function' ? undefined : first;
    const latest = await this.until<CallRow | CallHead>({
      tenantId: tenant_id,
      topic: id,
      seconds,
      onAbandon,
      known: made,
      read: async (last, changed) => {
        if (!last) return typeof first === 'function' ? first() : first;
        const row = changed?.at(-1);
        if (row) return endsWait(row.status) ? row : headOf(row);
        const head = await this.reader.head(tenant_id, id);
        return head && head.status !== last.status ? head : last;
      },
      isDone: ({ status }) => endsWait(status),
    });
    if (latest === made) return made;
    // Many waits may share the row, but each writes an answer of its own.
    if (isWhole(latest) && memory.tryReserve(payloadSize(latest) * WEIGHT.text)) return latest;
    const reading = this.reader.find(memory, tenant_id, id);
    const call = await (made ? reading.catch(orWhenBusy(made)) : reading);
    if (!call) throw notFound('call', id);
    return call;
  }

  /** Counts a long poll or a stream against its tenant's limit, and returns what to call when it ends. */
  open(tenantId: string): () => void {
    this.checkRoom(tenantId);
    this.openByTenant.set(tenantId, (this.openByTenant.get(tenantId) ?? 0) + 1);
    return () => {
      const left = (this.openByTenant.get(tenantId) ?? 1) - 1;
      if (left === 0) this.openByTenant.delete(tenantId);
      else this.openByTenant.set(tenantId, left);
    };
  }

  checkRoom(tenantId: string): void {
    if (this.hasRoom(tenantId)) return;
    throw new Problem(
      'limit_reached',
      `The tenant's limit of ${LIMITS.openWaitsPerTenant} open waits is reached. Leave out "wait", or try again.`,
      { retryAfter: 5 },
    );
  }

  hasRoom(tenantId: string): boolean {
    return (this.openByTenant.get(tenantId) ?? 0) < LIMITS.openWaitsPerTenant;
  }
}

/** A caller whose call was accepted must learn its id, even if the database then goes away or memory runs short. */
export function orWhenBusy<Value>(last: Value): (error: unknown) => Value {
  return (error) => {
    if (!isOutage(error) && !(error instanceof Problem && error.code === 'rate_limited')) throw error;
    return last;
  };
}

/** What a request's `wait` and `until` ask for. */
export function waitingAs(
  { wait = 0, until }: WaitQuery,
  onAbandon: Patience['onAbandon'],
): Parameters<Waits['forCall']>[3] {
  return {
    seconds: wait,
    onAbandon,
    endsWait: (status) => isFinal(status) || (until?.includes(status) ?? false),
  };
}
