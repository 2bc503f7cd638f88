// Reading sealed events, as far as the reader may see them.

import { type Caller, maySee, type Owned, seesFacts, visibleTo } from '../access/caller.js';
import { seesWholeTenant } from '../access/rights.js';
import type { Event, EventPage, EventQuery } from '../contract/events.js';
import { invalidField } from '../contract/problem.js';
import type { PageQuery } from '../contract/shapes.js';
import type { Database, Statement } from '../db/database.js';
import { rowsFor, toPage } from '../db/page.js';
import { JsonText, parseStored } from '../json/index.js';
import { readUnmeasured } from '../tenants/memory-share.js';
import { eventId, sequenceOf } from './chain.js';
import type { EventLog, Head } from './event-log.js';

/** Which events a reader wants and may see. What is left out does not narrow them. */
export interface EventFilter {
  /** Whole types, or beginnings that end in `*`. */
  types?: string[];
  /** Only events of the calls, batches and sessions that fit all of this. */
  owner?: {
    subject?: string;
    runner?: string;
    userIds?: readonly string[];
    sessionId?: string;
    exceptLookUps?: boolean;
  };
}

export interface EventsRead {
  events: Event[];
  /** The sequence number up to which all events were looked at. Read on after it. */
  position: number;
}

/** How far one query looks, so that a filter that matches little cannot hold a connection for long. */
const EVENTS_PER_SCAN = 20_000;
const SCANS_PER_PAGE = 10;

/** Showing an event is as much work as this much plain text is. */
export const EVENT_BYTES = 2048;

/** `metadata` is a payload. It is joined in here, and not sealed, so that it can be erased. */
const withOwners = (events: string): string => `
  SELECT event.sequence::float8 AS number, event.type, event.actor, event.data, event.at,
         owner.subject, owner.runner, owner.user_id, owner.session_id, owner.fact_of, owner.metadata
  FROM ${events} event
  LEFT JOIN LATERAL (
    SELECT subject, runner, user_id, session_id, fact_of, metadata FROM calls
    WHERE event.type ^@ ANY ('{call.,approval.}') AND tenant_id = event.tenant_id AND id = event.resource_id
    UNION ALL
    SELECT subject, NULL, user_id, session_id, NULL, metadata FROM batches
    WHERE event.type ^@ 'batch.' AND tenant_id = event.tenant_id AND id = event.resource_id
    UNION ALL
    SELECT subject, NULL, user_id, id, NULL, metadata FROM sessions
    WHERE event.type ^@ 'session.' AND tenant_id = event.tenant_id AND id = event.resource_id
    LIMIT 1
  ) owner ON true`;

const READ_EVENTS: Statement = {
  name: 'read_events',
  text: `${withOwners('events')}
    WHERE event.tenant_id = $1 AND event.sequence > $2 AND event.sequence <= $3
      AND ($5::text[] IS NULL OR event.type LIKE ANY ($5))
      AND (NOT $6 OR owner.subject IS NOT NULL)
      AND ($7::text IS NULL OR owner.subject = $7)
      AND ($8::text IS NULL OR owner.runner = $8)
      AND ($9::text[] IS NULL OR owner.user_id = ANY ($9))
      AND ($10::text IS NULL OR owner.session_id = $10)
      AND ($11::boolean IS NOT TRUE OR owner.fact_of IS NULL)
    ORDER BY event.sequence LIMIT $4`,
};

/** `OFFSET 0` keeps the plan from walking the tenant's whole chain in order. */
const READ_TIMELINE: Statement = {
  name: 'read_timeline',
  text: `${withOwners('(SELECT * FROM events WHERE resource_id = $2 OFFSET 0)')}
    WHERE event.tenant_id = $1 AND event.sequence > $3
      AND event.type ^@ ANY ('{call.,approval.}')
    ORDER BY event.sequence LIMIT $4`,
};

/** `subject` is null for an event that has no owner. */
interface EventRow extends Omit<Owned, 'subject'> {
  number: number;
  type: string;
  actor: string;
  data: string;
  at: Date;
  subject: string | null;
  metadata: string | null;
}

/** Up to `limit` events numbered above `after`. `upTo` must not be beyond the tenant's head. */
export function readEvents(
  db: Database,
  tenantId: string,
  { after, upTo, limit }: { after: number; upTo: number; limit: number },
  { types, owner }: EventFilter = {},
): Promise<EventsRead> {
  const end = Math.min(upTo, after + EVENTS_PER_SCAN);
  const patterns = types?.map((type) => type.replace(/[\\_%]/g, '\\$&').replace(/\*$/, '%'));
  const ownership = [
    owner !== undefined,
    owner?.subject,
    owner?.runner,
    owner?.userIds,
    owner?.sessionId,
    owner?.exceptLookUps,
  ];
  return readRows(db, READ_EVENTS, [tenantId, after, end, limit, patterns, ...ownership], (rows) => ({
    events: rows.map(showEvent),
    position: rows[limit - 1]?.number ?? end,
  }));
}

export interface OwnedEvent {
  event: Event;
  owner: Owned | null;
}

/** Every event of a short range, for several readers who each take their part with `narrowed`. */
export function readOwnedEvents(
  db: Database,
  tenantId: string,
  after: number,
  upTo: number,
): Promise<OwnedEvent[]> {
  const unfiltered = [null, false, null, null, null, null, null];
  return readRows(db, READ_EVENTS, [tenantId, after, upTo, upTo - after, ...unfiltered], (rows) =>
    rows.map((row) => {
      const { subject, runner, user_id, session_id, fact_of } = row;
      return {
        event: showEvent(row),
        owner: subject === null ? null : { subject, runner, user_id, session_id, fact_of },
      };
    }),
  );
}

function readRows<Shown>(
  db: Database,
  statement: Statement,
  values: [tenantId: string, ...unknown[]],
  show: (rows: EventRow[]) => Shown,
): Promise<Shown> {
  return readUnmeasured(values[0], {
    fetch: () => db.run<EventRow>(statement, values),
    bytesOf: (rows) => rows.reduce((bytes, { metadata }) => bytes + EVENT_BYTES + (metadata?.length ?? 0), 0),
    show,
  });
}

/** Those that `readEvents` would give this caller. */
export function narrowed(all: OwnedEvent[], caller: Caller, types: EventFilter['types']): Event[] {
  const seesAll = seesWholeTenant(caller);
  const isWanted = ({ type }: Event): boolean =>
    types?.some((wanted) =>
      wanted.endsWith('*') ? type.startsWith(wanted.slice(0, -1)) : type === wanted,
    ) ?? true;
  return all
    .filter(({ event, owner }) => isWanted(event) && (seesAll || (owner !== null && maySee(caller, owner))))
    .map(({ event }) => event);
}

/** Events of the tenant's configuration have no owner, and only an admin or an auditor with no limits sees them. */
export function ownerFilter(caller: Caller): EventFilter['owner'] {
  if (seesWholeTenant(caller)) return undefined;
  const { subject, runner, user_id, session_id } = visibleTo(caller);
  return { subject, runner, userIds: user_id?.in, sessionId: session_id, exceptLookUps: !seesFacts(caller) };
}

export async function listEvents(log: EventLog, caller: Caller, query: EventQuery): Promise<EventPage> {
  const tenantId = caller.tenant.id;
  const filter = { types: parseTypes(query.type), owner: ownerFilter(caller) };
  const head = await log.head(tenantId);
  const upTo = head.sequence;
  const limit = rowsFor(query) - 1;
  const data: Event[] = [];
  let after = positionOf(query.cursor, head);
  for (let scans = 0; scans < SCANS_PER_PAGE && after < upTo && data.length < limit; scans++) {
    const read = await readEvents(log.db, tenantId, { after, upTo, limit: limit - data.length }, filter);
    data.push(...read.events);
    after = read.position;
  }
  const isIdle = data.length === 0 && after === upTo && query.cursor !== 'now';
  return { data, next_cursor: isIdle ? null : eventId(after) };
}

/** The caller has already checked that the reader may see the call. */
export async function listTimeline(
  log: EventLog,
  tenantId: string,
  callId: string,
  query: PageQuery,
): Promise<EventPage> {
  const after = positionOf(query.cursor, await log.head(tenantId));
  return readRows(log.db, READ_TIMELINE, [tenantId, callId, after, rowsFor(query)], (rows) =>
    toPage(rows, query, (row) => eventId(row.number), showEvent),
  );
}

/** The sequence number after which a reader with this cursor goes on. It is never among the deleted events. */
export function positionOf(cursor: string | undefined, head: Head, pointer = '/cursor'): number {
  if (cursor === undefined) return head.deleted;
  const position = cursor === 'now' ? head.sequence : sequenceOf(cursor);
  if (position === null)
    throw invalidField(pointer, "It must be a `next_cursor`, an event's `id`, or `now`.");
  // Waiting for the chain to catch up would silently skip the events in between.
  if (position > head.sequence)
    throw invalidField(pointer, 'This tenant has no such event. Start again without a cursor.');
  return Math.max(position, head.deleted);
}

export function parseTypes(written: string | undefined): string[] | undefined {
  return written?.split(',').map((untrimmed) => {
    const type = untrimmed.trim();
    if (/^(\*|[a-z_]+\.([a-z_.]+|[a-z_.]*\*))$/.test(type)) return type;
    throw invalidField(
      '/type',
      `${JSON.stringify(type)} is not an event type. Write one like call.completed, or call.* for all of a kind.`,
    );
  });
}

function showEvent(row: EventRow): Event {
  const data = parseStored<Record<string, unknown>>(row.data);
  // It is only passed on, and may be many times the rest.
  if (row.subject !== null) data.metadata = new JsonText(row.metadata ?? '{}');
  return { id: eventId(row.number), type: row.type, timestamp: row.at.toISOString(), actor: row.actor, data };
}
