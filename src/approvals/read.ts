import { type Caller, isEndUser, maySee } from '../access/caller.js';
import type { EventLog } from '../audit/event-log.js';
import type { CallRow } from '../calls/call-row.js';
import type { Lifecycle } from '../calls/end/lifecycle.js';
import { expireApproval } from '../calls/end/overdue.js';
import type { Rulebook } from '../calls/gate/rulebook.js';
import { createdBetween } from '../calls/read/list.js';
import type { ReadParts } from '../calls/read/reader.js';
import type { ApprovalPage, ApprovalSearch } from '../contract/approval-list.js';
import { notFound } from '../contract/problem.js';
import type { Spliced } from '../contract/shapes.js';
import type { Database, Rows } from '../db/database.js';
import { eachHeavyRow, type ListParts } from '../db/heavy-rows.js';
import { badCursor, rowsFor, toPage } from '../db/page.js';
import { hasPassed } from '../runtime/time.js';
import { ApprovalFilter, LISTED, type Listed } from './filters.js';
import { asksOf, showApprovals } from './show.js';

/** With a filter that the database cannot apply exactly, so many approvals are looked at for one page. The page may then be short, and go on. */
const SCAN_LIMIT = 2000;

/** What places an approval in a list, in either order. */
const PLACE = { id: true, approval_expires_at: true } as const;
type Place = Pick<CallRow, keyof typeof PLACE>;

/** A held call, expired first if its time is up and no sweep has come yet. */
export async function heldCall(
  { reader, memory, lifecycle }: ReadParts & { lifecycle: Lifecycle },
  caller: Caller,
  id: string,
): Promise<CallRow> {
  const call = await reader.find(memory, caller.tenant.id, id);
  if (!call || call.approval_status === null || !maySee(caller, call)) throw notFound('approval', id);
  if (isEndUser(caller) && !asksOf(call).some(({ by }) => by === 'user')) throw notFound('approval', id);
  if (call.status !== 'pending_approval' || !hasPassed(call.due_at)) return call;
  return (await expireApproval(lifecycle, call)) ?? reader.visible(memory, caller, id);
}

export async function listApprovals(
  {
    db,
    reader,
    memory,
    rulebook,
    eventLog,
  }: ReadParts & { db: Database; rulebook: Rulebook; eventLog: EventLog },
  caller: Caller,
  query: ApprovalSearch,
): Promise<Spliced<ApprovalPage>> {
  const cursorOf = (call: Place): string => cursorAfter(call, query);
  const { allow_self } = (await rulebook.policy(caller.tenant)).approval;
  const filter = new ApprovalFilter(caller, query, allow_self);
  const [{ found, next }, total] = await Promise.all([
    scan({ db, memory }, eventLog, filter, query),
    filter.total(db),
  ]);
  const page = toPage(found, query, cursorOf, ({ id }) => id);
  const calls = await reader.page(memory, caller.tenant.id, page.data);
  const last = calls.at(-1);
  const next_cursor = last && calls.length < page.data.length ? cursorOf(last) : (page.next_cursor ?? next);
  return {
    data: await showApprovals({ rulebook, memory }, caller, calls),
    next_cursor: next_cursor ?? null,
    total,
  };
}

/** Enough matches for a page, or as many as a bounded search finds, and where that search would go on. */
async function scan(
  parts: ListParts,
  eventLog: EventLog,
  filter: ApprovalFilter,
  query: ApprovalSearch,
): Promise<{ found: Place[]; next: string | undefined }> {
  const found: Place[] = [];
  const find = query.decided_by === undefined || query.order === 'expiring' ? findApprovals : findVotedOn;
  // This seals the events that have been written, among them the latest votes.
  if (find === findVotedOn) await eventLog.head(filter.tenantId);
  let cursor = query.cursor;
  for (let scanned = 0; found.length < rowsFor(query) && scanned < SCAN_LIMIT; scanned += rowsFor(query)) {
    const { rows, next } = await find(parts.db, filter, { ...query, cursor });
    found.push(...(filter.isExact ? rows : await matching(parts, filter, rows)));
    cursor = next;
    if (cursor === undefined) break;
  }
  return { found, next: cursor };
}

/** A call's asks and votes may be megabytes. */
async function matching(parts: ListParts, filter: ApprovalFilter, places: Place[]): Promise<Place[]> {
  const owner = { tenant_id: filter.tenantId };
  const calls = eachHeavyRow(
    parts,
    places.map(({ id }) => id),
    {
      table: 'calls',
      key: 'id',
      owner,
      columns: ['asks', 'votes'],
      fetch: (ids) =>
        parts.db.prisma.call.findMany({ where: { ...owner, id: { in: ids } }, select: LISTED }) as Promise<
          Listed[]
        >,
    },
  );
  const matches = new Set<string>();
  for await (const call of calls) if (filter.matches(call)) matches.add(call.id);
  return places.filter(({ id }) => matches.has(id));
}

interface Found {
  rows: Place[];
  /** Where to go on, unless these are the last. */
  next: string | undefined;
}

function cursorAfter({ id, approval_expires_at }: Place, { order }: ApprovalSearch): string {
  return order === 'expiring' ? `${approval_expires_at?.getTime()}.${id}` : id;
}

/** Starts from the subject's own votes, so it takes no longer for all the approvals that others decided. */
async function findVotedOn(db: Database, filter: ApprovalFilter, query: ApprovalSearch): Promise<Found> {
  const { id: inPeriod } = createdBetween(query.since, query.before);
  const votes = await db.prisma.event.findMany({
    where: {
      tenant_id: filter.tenantId,
      type: 'approval.voted',
      actor: query.decided_by,
      AND: [{ resource_id: inPeriod }, { resource_id: { lt: query.cursor } }],
    },
    select: { resource_id: true },
    orderBy: { resource_id: 'desc' },
    take: rowsFor(query),
  });
  const ids = votes.map(({ resource_id }) => resource_id);
  const rows = await db.prisma.listedCall.findMany({
    where: { AND: [filter.where, { id: { in: ids } }] },
    select: PLACE,
    orderBy: { id: 'desc' },
  });
  return { rows, next: ids[rowsFor(query) - 1] };
}

async function findApprovals(db: Database, filter: ApprovalFilter, query: ApprovalSearch): Promise<Found> {
  const { order, cursor } = query;
  const expiring = order === 'expiring';
  const rows = await db.prisma.listedCall.findMany({
    where: { AND: [filter.where, expiring ? afterExpiry(cursor) : { id: { lt: cursor } }] },
    select: PLACE,
    orderBy: expiring ? [{ approval_expires_at: 'asc' }, { id: 'asc' }] : { id: 'desc' },
    take: rowsFor(query),
  });
  const last = rows[rowsFor(query) - 1];
  return { rows, next: last && cursorAfter(last, query) };
}

function afterExpiry(cursor: string | undefined): Rows.Prisma.ListedCallWhereInput {
  if (cursor === undefined) return {};
  const [, time, id] = /^(\d{1,14})\.(\w+)$/.exec(cursor) ?? [];
  if (id === undefined) throw badCursor();
  const at = new Date(Number(time));
  return { approval_expires_at: { gte: at }, OR: [{ approval_expires_at: { gt: at } }, { id: { gt: id } }] };
}
