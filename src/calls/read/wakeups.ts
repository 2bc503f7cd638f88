import { setTimeout as sleep } from 'node:timers/promises';
import type pg from 'pg';
import type { Logger } from 'pino';
import type { Purpose } from '../../db/connections.js';
import type { Database } from '../../db/database.js';
import { groupCommit } from '../../db/group-commit.js';
import { sha256 } from '../../runtime/digest.js';
import { randomText } from '../../runtime/ids.js';
import type { CallRow } from '../call-row.js';

/**
 * Told that something may have changed. A change made in this process comes with its call. `isPoll` says that
 * nobody published the topic.
 */
export type Listener = (call?: CallRow, isPoll?: boolean) => void;

const CHANNEL = 'toolbooth_wakeups';
const LISTENING: Purpose = { name: 'toolbooth wake-ups', statementSeconds: 5 };
const NOTIFY = { name: 'notify_wakeups', text: `SELECT pg_notify('${CHANNEL}', unnest($1::text[]))` };
/** A payload may be 8,000 bytes, and a topic is at most 70. */
const TOPICS_PER_PAYLOAD = 100;
const POLL_MS = 2000;
const WOKEN_TOGETHER = 200;
const PEER_SILENCE_MS = 3 * POLL_MS;

/**
 * Wakes whoever waits on a topic, such as a call's id: in this process directly, in others by NOTIFY.
 * A notification can be lost, so every listener is also woken every few seconds.
 */
export class Wakeups {
  private readonly listeners = new Map<string, Set<Listener>>();
  private readonly processName = randomText(12);
  private readonly send: (topic: string) => Promise<unknown>;
  private client: pg.Client | undefined;
  private isConnecting = false;
  private timer: NodeJS.Timeout | undefined;
  /** Every process announces itself with each poll. One that hears no other need not notify. */
  private peerHeardAt = 0;
  /** Once set, waits end at once with what they have. */
  closed = false;

  constructor(
    private readonly db: Database,
    private readonly log: Logger,
  ) {
    this.send = groupCommit(async (topics: string[]) => {
      const unique = [...new Set(topics)];
      const payloads: string[] = [];
      while (unique.length > 0)
        payloads.push([this.processName, ...unique.splice(0, TOPICS_PER_PAYLOAD)].join(' '));
      await db.run(NOTIFY, [payloads]);
      return [];
    });
  }

  async start(): Promise<void> {
    await this.connect();
    this.timer = setInterval(() => void this.poll(), POLL_MS);
  }

  /** Returns the function that ends the subscription. */
  subscribe(topic: string, listener: Listener): () => void {
    const listeners = this.listeners.get(topic) ?? new Set();
    this.listeners.set(topic, listeners.add(listener));
    return () => {
      if (listeners.delete(listener) && listeners.size === 0) this.listeners.delete(topic);
    };
  }

  /** Call it after the commit: a NOTIFY inside the writing transaction would make all writers queue for one lock. */
  publish(topic: string, call?: CallRow): void {
    this.wake(topic, call);
    if (Date.now() - this.peerHeardAt < PEER_SILENCE_MS) this.notify(topic);
  }

  /** Ends every open wait. Changes are still published, for the waits of other processes. */
  endWaits(): void {
    this.closed = true;
    for (const topic of this.listeners.keys()) this.wake(topic, undefined, true);
  }

  async close(): Promise<void> {
    this.endWaits();
    clearInterval(this.timer);
    await this.client?.end().catch(() => {});
  }

  private wake(topic: string, call?: CallRow, isPoll = false): void {
    for (const listener of this.listeners.get(topic) ?? []) listener(call, isPoll);
  }

  /** Ten thousand listeners at once would stop the event loop, so they are spread over the time to the next poll. */
  private async wakeAll(): Promise<void> {
    const all = [...this.listeners.values()].flatMap((set) =>
      [...set].map((listener) => ({ set, listener })),
    );
    const pause = (POLL_MS * WOKEN_TOGETHER) / all.length;
    for (const [index, { set, listener }] of all.entries()) {
      if (index > 0 && index % WOKEN_TOGETHER === 0) await sleep(pause, undefined, { ref: false });
      if (set.has(listener)) listener(undefined, true);
    }
  }

  private notify(topic: string): void {
    this.send(topic).catch(() => {});
  }

  private async poll(): Promise<void> {
    void this.wakeAll();
    if (this.client) return this.notify('');
    if (this.isConnecting) return;
    await this.connect().catch((error) =>
      this.log.debug({ reason: error.message }, 'cannot listen for wake-ups'),
    );
  }

  private async connect(): Promise<void> {
    this.isConnecting = true;
    const client = await this.db.connections.open(LISTENING).finally(() => {
      this.isConnecting = false;
    });
    const drop = (): void => {
      if (this.client === client) this.client = undefined;
      client.end().catch(() => {});
    };
    this.client = client.on('error', drop).on('notification', ({ payload = '' }) => this.hear(payload));
    try {
      await client.query(`LISTEN ${CHANNEL}`);
    } catch (error) {
      drop();
      throw error;
    }
    // Until the others have had time to announce themselves, assume that there are some.
    this.peerHeardAt = Date.now();
    this.notify('');
  }

  private hear(payload: string): void {
    const [sender, ...topics] = payload.split(' ');
    if (sender === this.processName) return;
    this.peerHeardAt = Date.now();
    for (const topic of topics) this.wake(topic);
  }
}

/** The topic on which whoever may claim a subject's client calls waits. */
export function claimsTopic(tenantId: string, subject: string): string {
  return sha256(`${tenantId} ${subject}`);
}
