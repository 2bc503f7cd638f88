import type { Caller } from '../access/caller.js';
import type { Event, EventQuery } from '../contract/events.js';
import { JsonText } from '../json/index.js';
import { afterIoFor } from '../runtime/after-io.js';
import type { EventLog } from './event-log.js';
import { type EventsRead, narrowed, ownerFilter, parseTypes, positionOf, readEvents } from './events.js';

/** A follower holds its last read until the next, so it reads few events at a time unless they prove to be light. */
const EVENTS_PER_READ = { heavy: 20, light: 200 };
const LIGHT_METADATA_CHARACTERS = 512;
/** A follower that is further behind than this has nobody to share with, and lets the database do its filtering. */
const NEAR_THE_HEAD = 5000;
/** How often an idle follower's credential is checked, and it is told that the stream is alive. */
const IDLE_CHECK_MS = 1000;

export interface Following {
  /** The sequence number after which it begins. */
  start: number;
  events: AsyncIterable<Event[]>;
}

/**
 * The caller's events as they happen, until `signal` aborts or their credential is void. It reads only when
 * asked for more, so a slow follower costs no memory. While nothing happens it gives empty lists.
 */
export async function followEvents(
  log: EventLog,
  caller: Caller,
  query: EventQuery & { lastEventId?: string },
  signal: AbortSignal,
): Promise<Following> {
  const tenantId = caller.tenant.id;
  const types = parseTypes(query.type);
  const head = await log.head(tenantId);
  let upTo = head.sequence;
  const start = query.lastEventId
    ? positionOf(query.lastEventId, head, '/Last-Event-ID')
    : positionOf(query.cursor, head);

  async function read(reader: Caller, after: number, limit: number): Promise<EventsRead> {
    if (upTo - after > NEAR_THE_HEAD) {
      const range = { after, upTo, limit };
      return readEvents(log.db, tenantId, range, { types, owner: ownerFilter(reader) });
    }
    // Reads end at round numbers, so that followers who began at different places fall into step.
    const position = Math.min(upTo, after - (after % limit) + limit);
    const all = await log.between(tenantId, after, position);
    // One event wakes all of a tenant's followers.
    await afterIoFor(tenantId);
    return { events: narrowed(all, reader, types), position };
  }

  async function* follow(): AsyncIterable<Event[]> {
    for (let after = start, limit = EVENTS_PER_READ.heavy; !signal.aborted; ) {
      const idleUntil = Date.now() + IDLE_CHECK_MS;
      while (upTo <= after && Date.now() < idleUntil && !signal.aborted)
        upTo = (await log.nextHead(tenantId)).sequence;
      // After the head was read, so that no event from after a revocation gets through.
      const reader = await caller.refresh();
      const { events, position } =
        upTo > after ? await read(reader, after, limit) : { events: [], position: after };
      after = position;
      if (upTo > after || events.length > 0) limit = EVENTS_PER_READ[areLight(events) ? 'light' : 'heavy'];
      yield events;
    }
  }
  return { start, events: follow() };
}

function areLight(events: Event[]): boolean {
  const lengths = events.map(({ data }) =>
    data.metadata instanceof JsonText ? data.metadata.text.length : 0,
  );
  return lengths.reduce((sum, length) => sum + length, 0) <= events.length * LIGHT_METADATA_CHARACTERS;
}
