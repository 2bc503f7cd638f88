import { type Caller, seesFacts, visibleTo } from '../../access/caller.js';
import type { Call, CallQuery, WaitQuery } from '../../contract/calls.js';
import { HOST_TOOL_NAMES } from '../../contract/host-actions.js';
import type { Page, Spliced } from '../../contract/shapes.js';
import type { Database } from '../../db/database.js';
import { rowsFor, toPage } from '../../db/page.js';
import { stringifyJson } from '../../json/index.js';
import { firstIdAt } from '../../runtime/ids.js';
import type { CallRow } from '../call-row.js';
import type { ReadParts } from './reader.js';
import { showCallTo } from './show.js';
import type { Patience, Waits } from './waits.js';
import { waitingAs } from './waits.js';

/** Ids take their time from a process's clock and `created_at` from the database's. */
export const CLOCK_SKEW_MS = 5 * 60_000;

/** A coding agent reports nothing when its user declines an action, and no reviewer could say more. */
const TO_SETTLE = { status: 'outcome_unknown', tool: { notIn: [...HOST_TOOL_NAMES] } };

type Range<Bound> = { gte?: Bound; lt?: Bound };

/** Keeps a search by time on the index of ids. */
export function createdBetween(
  since?: string,
  before?: string,
): { id: Range<string>; created_at: Range<Date> } {
  const idAt = (time: string | undefined, skew: number): string | undefined =>
    time === undefined ? undefined : firstIdAt('call', Date.parse(time) + skew);
  const dateOf = (time: string | undefined): Date | undefined =>
    time === undefined ? undefined : new Date(time);
  return {
    id: { gte: idAt(since, -CLOCK_SKEW_MS), lt: idAt(before, CLOCK_SKEW_MS) },
    created_at: { gte: dateOf(since), lt: dateOf(before) },
  };
}

/** The column is JSON text, in which a name's own quotes are escaped. Prisma leaves LIKE's wildcards as they are. */
function watchedBy(rule: string): { watched: { contains: string } } {
  return { watched: { contains: `"rule":${stringifyJson(rule)}`.replace(/[\\%_]/g, '\\$&') } };
}

export async function listCalls(
  { db, reader, memory }: ReadParts & { db: Database },
  caller: Caller,
  query: CallQuery,
): Promise<Page<Spliced<Call>>> {
  const { status, to_settle, watched, since, before, cursor, limit: _limit, ...equal } = query;
  const visible = { ...visibleTo(caller), ...(!seesFacts(caller) && { fact_of: null }) };
  const filters = [
    visible,
    equal,
    to_settle ? TO_SETTLE : {},
    watched === undefined ? {} : watchedBy(watched),
    createdBetween(since, before),
    { id: { lt: cursor } },
  ];
  const found = await db.prisma.listedCall.findMany({
    where: { AND: filters, status: status?.length === 1 ? status[0] : { in: status } },
    select: { id: true },
    orderBy: { id: 'desc' },
    take: rowsFor(query),
  });
  const page = toPage(
    found,
    query,
    ({ id }) => id,
    ({ id }) => id,
  );
  const calls = await reader.page(memory, caller.tenant.id, page.data);
  const cutShort = calls.length < page.data.length;
  return {
    data: calls.map((call) => showCallTo(caller, call)),
    next_cursor: cutShort ? (calls.at(-1)?.id ?? null) : page.next_cursor,
  };
}

export async function getCall(
  { reader, memory, waits }: ReadParts & { waits: Waits },
  caller: Caller,
  id: string,
  query: WaitQuery,
  onAbandon: Patience['onAbandon'],
): Promise<CallRow> {
  if (!query.wait) return reader.visible(memory, caller, id);
  const call = { id, tenant_id: caller.tenant.id };
  return waits.forCall(memory, call, () => reader.visibleHead(caller, id), waitingAs(query, onAbandon));
}
