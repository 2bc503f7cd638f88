import type { WaitQuery } from '../contract/calls.js';
import { isFinal } from '../contract/statuses.js';
import { isOutage } from '../db/outage.js';
import type { CallRow } from './call-row.js';
import type { Engine } from './engine.js';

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
  /** `changed` is the call that woke the wait, if it changed in this process. */
  read(last: Value | undefined, changed: CallRow | undefined): Promise<Value>;
  isDone(value: Value): boolean;
}

/** Registers, reads, waits and reads again, holding no connection. When time is up, it gives what it last read. */
export async function waitUntil<Value>(engine: Engine, watch: Watch<Value>): Promise<Value> {
  if (watch.known !== undefined && (watch.seconds === 0 || watch.isDone(watch.known))) return watch.known;
  if (watch.seconds === 0) return watch.read(undefined, undefined);

  let over = false;
  let news: { call?: CallRow } | undefined;
  let wake = (): void => {};
  const stop = (): void => {
    over = true;
    wake();
  };
  const leave = engine.quotas.openWait(watch.tenantId);
  engine.wakeups.openWaits++;
  const unsubscribe = engine.wakeups.subscribe(watch.topic, (call) => {
    news = { call };
    wake();
  });
  const timer = setTimeout(stop, watch.seconds * 1000);
  watch.onAbandon?.(stop);
  try {
    let value = watch.known ?? (await watch.read(undefined, undefined));
    while (!watch.isDone(value) && !over && !engine.wakeups.closed) {
      if (!news) await new Promise<void>((resolve) => (wake = resolve));
      if (!news) break;
      const { call } = news;
      news = undefined;
      value = await watch.read(value, call).catch(keepDuringOutage(value));
    }
    return value;
  } finally {
    clearTimeout(timer);
    unsubscribe();
    engine.wakeups.openWaits--;
    leave();
  }
}

/** A caller whose call was accepted must learn its id, even if the database then goes away. */
function keepDuringOutage<Value>(last: Value): (error: unknown) => Value {
  return (error) => {
    if (!isOutage(error)) throw error;
    return last;
  };
}

export function endsWait({ until }: WaitQuery, status: CallRow['status']): boolean {
  return isFinal(status) || (until?.includes(status) ?? false);
}

/** Waits for a call that was just admitted, or for the one that `first` reads. */
export function waitForCall(
  engine: Engine,
  call: Pick<CallRow, 'id' | 'tenant_id'>,
  first: CallRow | (() => Promise<CallRow>),
  query: WaitQuery,
  onAbandon?: Patience['onAbandon'],
): Promise<CallRow> {
  return waitUntil<CallRow>(engine, {
    tenantId: call.tenant_id,
    topic: call.id,
    seconds: query.wait ?? 0,
    onAbandon,
    known: typeof first === 'function' ? undefined : first,
    read: async (last, changed) => {
      if (last) return changed ?? engine.reader.latest(last);
      return typeof first === 'function' ? first() : first;
    },
    isDone: ({ status }) => endsWait(query, status),
  });
}
