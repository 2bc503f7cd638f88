// Figures over a tenant's calls. Postgres works them out, from a bounded number of rows.

import type { Caller } from '../access/caller.js';
import { startsWithDay } from '../contract/calendar.js';
import { invalidField, Problem } from '../contract/problem.js';
import type { Figures, Percentiles, Stats, StatsQuery } from '../contract/stats.js';
import { CALL_STATUSES } from '../contract/statuses.js';
import type { Database } from '../db/database.js';
import { Prisma } from '../db/generated/client.js';
import { FairLimiter } from '../runtime/fair-limiter.js';
import { firstIdAt } from '../runtime/ids.js';

const MOST_CALLS = 100_000;
const MOST_BUCKETS = 1000;
const MOST_WATCHED = 1000;
const USUAL_BUCKETS = 60;
const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];
const UNITS: Record<string, number> = { s: 1, m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY };
const ROUND_WIDTHS = [
  1,
  10,
  MINUTE,
  5 * MINUTE,
  15 * MINUTE,
  HOUR,
  3 * HOUR,
  6 * HOUR,
  DAY,
  7 * DAY,
  30 * DAY,
];
/** An id carries its process's time, and `created_at` the database's. */
const CLOCK_SKEW_MS = 60_000;
/** A caller whose clock runs this far ahead may still ask for what has happened since its own now. */
const CALLERS_SKEW_MS = 300_000;
/** Models invent names without limit, so calls to tools that do not exist share a row. */
const UNKNOWN_TOOL = '(unknown)';

/** One answer can keep a core of the database busy for most of a second. */
const readers = new FairLimiter({ total: 3, perTenant: 1 });
const MOST_WAITING = 64;

const STATUS_COUNTS = Prisma.raw(
  CALL_STATUSES.map(
    (status) => `'${status}', nullif(count(*) FILTER (WHERE status = '${status}'), 0)`,
  ).join(),
);

interface Row extends Pick<Figures, 'calls' | 'by_status' | 'cost_usd' | 'cache_hits' | 'held'> {
  tool: string | null;
  bucket: number | null;
  latency: number[] | null;
  decision: number[] | null;
}

export async function readStats(db: Database, caller: Caller, query: StatsQuery): Promise<Stats> {
  if (readers.countFor(caller.tenant.id) >= MOST_WAITING) {
    const detail = `The tenant has ${MOST_WAITING} requests for statistics waiting. Try again when they are answered.`;
    throw new Problem('limit_reached', detail, { retryAfter: 5 });
  }
  return readers.run(caller.tenant.id, () => workOutStats(db, caller, query));
}

async function workOutStats(db: Database, caller: Caller, query: StatsQuery): Promise<Stats> {
  const { asked, until } = periodOf(query);

  // Only what an index can serve narrows these rows, so that no filter can make the scan long.
  const inPeriod = (since: number): Prisma.Sql => Prisma.sql`
    FROM listed_calls WHERE tenant_id = ${caller.tenant.id} ${query.tool ? Prisma.sql`AND tool = ${query.tool}` : Prisma.empty}
      AND id >= ${firstIdAt('call', since - CLOCK_SKEW_MS)} AND id < ${firstIdAt('call', until + CLOCK_SKEW_MS)}
      AND created_at >= ${new Date(since)} AND created_at < ${new Date(until)}
    ORDER BY id DESC`;
  const [firstLeftOut] = await db.prisma.$queryRaw<{ created_at: Date }[]>`
    SELECT created_at ${inPeriod(asked)} OFFSET ${MOST_CALLS} LIMIT 1`;
  const since = firstLeftOut ? firstLeftOut.created_at.getTime() + 1 : asked;

  const width = bucketWidth((until - since) / 1000, query.bucket_seconds);
  const sessionId = caller.token?.sessionId;
  const visible = Prisma.sql`
    FROM (SELECT * ${inPeriod(since)} LIMIT ${MOST_CALLS}) newest
    WHERE ${caller.userIds ? Prisma.sql`user_id = ANY (${caller.userIds}::text[])` : Prisma.sql`true`}
      ${sessionId ? Prisma.sql`AND session_id = ${sessionId}` : Prisma.empty}`;
  const rows = await db.prisma.$queryRaw<Row[]>`
    WITH counted AS (
      SELECT CASE WHEN tool_version IS NULL THEN ${UNKNOWN_TOOL} ELSE tool END AS tool,
        floor(date_part('epoch', created_at) / ${width}::int) AS bucket, status, cached, approval_status,
        CASE WHEN sent THEN cost_usd END AS cost,
        CASE WHEN NOT cached THEN date_part('epoch', finished_at - started_at) END AS latency,
        CASE WHEN approval_status IN ('approved', 'rejected') THEN date_part('epoch', decided_at - created_at) END AS decision
      ${visible}
    )
    SELECT tool, bucket, count(*)::int AS calls, jsonb_strip_nulls(jsonb_build_object(${STATUS_COUNTS})) AS by_status,
      coalesce(sum(cost::numeric), 0)::float8 AS cost_usd,
      count(*) FILTER (WHERE cached)::int AS cache_hits, count(approval_status)::int AS held,
      percentile_cont('{0.5,0.95,0.99}'::float8[]) WITHIN GROUP (ORDER BY latency) AS latency,
      percentile_cont('{0.5,0.95,0.99}'::float8[]) WITHIN GROUP (ORDER BY decision) AS decision
    FROM counted GROUP BY GROUPING SETS ((), (tool), (bucket)) ORDER BY calls DESC, tool`;
  const watched = await db.prisma.$queryRaw<Stats['watched']>`
    SELECT rule, effect, sum(calls)::int AS calls
    FROM (SELECT watched, count(*) AS calls ${visible} AND watched IS NOT NULL GROUP BY watched) alike,
      LATERAL (SELECT DISTINCT * FROM json_to_recordset(watched::json) AS said(rule text, effect text)) said
    GROUP BY rule, effect ORDER BY calls DESC, rule, effect LIMIT ${MOST_WATCHED}`;

  const byBucket = new Map(rows.map((row) => [row.bucket, row]));
  const first = Math.floor(since / 1000 / width);
  return {
    since: new Date(since).toISOString(),
    until: new Date(until).toISOString(),
    truncated: firstLeftOut !== undefined,
    bucket_seconds: width,
    totals: figuresOf(rows.find(({ tool, bucket }) => tool === null && bucket === null)),
    tools: rows.flatMap((row) => (row.tool === null ? [] : [{ tool: row.tool, ...figuresOf(row) }])),
    watched,
    buckets: Array.from({ length: Math.ceil(until / 1000 / width) - first }, (_, index) => ({
      start: new Date((first + index) * width * 1000).toISOString(),
      ...figuresOf(byBucket.get(first + index)),
    })),
  };
}

function periodOf(query: StatsQuery): { asked: number; until: number } {
  const until = query.until === undefined ? Date.now() + 1 : Date.parse(query.until);
  const asked = startOf(query.since ?? '24h', until);
  if (asked < until) return { asked, until };
  if (query.until !== undefined) throw invalidField('/since', 'It must be before `until`.');
  if (asked > until + CALLERS_SKEW_MS)
    throw invalidField('/since', `It is in the future. The time here is ${new Date().toISOString()}.`);
  return { asked, until: asked + 1 };
}

function startOf(since: string, until: number): number {
  const [, count, unit = ''] = /^(\d{1,9})([smhdw])$/.exec(since) ?? [];
  if (count) return Math.max(0, until - Number(count) * (UNITS[unit] ?? 0) * 1000);
  // An unescaped plus sign reaches a query as a space.
  const time = /^\d{4}-\d\d-\d\d(T[\d:.]+(Z|[+ -]\d\d:\d\d))?$/i.test(since)
    ? Date.parse(since.replace(' ', '+'))
    : Number.NaN;
  if (Number.isNaN(time) || !startsWithDay(since))
    throw invalidField('/since', 'Write a time such as 2026-03-01T09:00:00Z, or a span such as 24h.');
  return Math.max(0, time);
}

function bucketWidth(seconds: number, asked: number | undefined): number {
  if (asked === undefined) {
    return (
      ROUND_WIDTHS.find((width) => seconds / width <= USUAL_BUCKETS) ??
      Math.min(Math.ceil(seconds / USUAL_BUCKETS), 2 ** 31 - 1)
    );
  }
  const least = Math.ceil(seconds / MOST_BUCKETS);
  if (asked >= least) return asked;
  throw invalidField(
    '/bucket_seconds',
    `That makes over ${MOST_BUCKETS} buckets. For this period, use ${least} or more.`,
  );
}

function figuresOf(row: Row | undefined): Figures {
  const by_status = row?.by_status ?? {};
  return {
    calls: row?.calls ?? 0,
    by_status,
    failures: (by_status.failed ?? 0) + (by_status.outcome_unknown ?? 0),
    latency_ms: inMilliseconds(row?.latency),
    cost_usd: row?.cost_usd ?? 0,
    cache_hits: row?.cache_hits ?? 0,
    held: row?.held ?? 0,
    time_to_decision_ms: inMilliseconds(row?.decision),
  };
}

function inMilliseconds(seconds: number[] | null | undefined): Percentiles | null {
  const [p50 = 0, p95 = 0, p99 = 0] = seconds?.map((each) => Math.round(each * 10_000) / 10) ?? [];
  return seconds ? { p50, p95, p99 } : null;
}
