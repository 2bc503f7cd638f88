// A tenant's `stored_bytes`, which every writer of payloads draws on.
import { LRUCache } from 'lru-cache';
import { Problem } from '../contract/problem.js';
import type { Database, Statement } from '../db/database.js';
import { ROWS_PER_PART } from '../db/in-parts.js';
import { bytesOf, PAYLOAD_BYTES } from '../db/payloads.js';
import type { Tenant } from './tenant.js';
import { Usage, type Written } from './usage.js';

/** A long history would outlast one statement's time limit, and the tenant could then store nothing more. */
const ROWS_PER_SUM = 10 * ROWS_PER_PART;

type Key = Record<string, string | number>;

interface Counted {
  statement: Statement;
  /** The columns that follow `tenant_id` in the table's key, with values that sort before any row's. */
  start: Key;
}

const COUNTED = [
  counted('calls', { id: '' }, PAYLOAD_BYTES),
  counted('batches', { id: '' }, bytesOf(['requests', 'metadata', 'results'])),
  counted('sessions', { id: '' }, bytesOf(['context', 'metadata', 'tools', 'rules'])),
  counted('session_state', { owner: '', namespace: '', key: '' }, bytesOf(['key', 'value'])),
  counted('tool_versions', { name: '', version: 0 }, bytesOf(['definition', 'imported'])),
];

const usages = new LRUCache<string, Usage>({ max: 10_000 });

type Limited = Pick<Tenant, 'id' | 'limits'>;

/** Takes room for what is about to be stored, or throws a 429. */
export async function takeStorage(db: Database, { id, limits }: Limited, bytes: number): Promise<Written> {
  if (limits.stored_bytes === undefined) return () => {};
  const usage = usages.get(id) ?? new Usage(() => sumStored(db, id));
  usages.set(id, usage);
  const written = await usage.take(bytes, limits.stored_bytes);
  if (written) return written;
  throw new Problem(
    'limit_reached',
    `The tenant's limit of ${limits.stored_bytes} stored bytes is reached. Set retention_days, delete sessions, or ask the operator.`,
    { retryAfter: 5 },
  );
}

/** Runs a write that adds about `bytes`, if the tenant has room for them. One that adds none always runs. */
export async function withStorage<Result>(
  db: Database,
  tenant: Limited,
  bytes: number,
  write: () => Promise<Result>,
): Promise<Result> {
  if (bytes <= 0) return write();
  const written = await takeStorage(db, tenant, bytes);
  return write().finally(written);
}

async function sumStored(db: Database, tenantId: string): Promise<number> {
  let total = 0;
  for (const { statement, start } of COUNTED) {
    for (let after: Key | undefined = start; after; ) {
      const values: unknown[] = [tenantId, ...Object.values(after)];
      const [part] = await db.run<{ bytes: number; is_full: boolean; last: Key }>(statement, values);
      total += part?.bytes ?? 0;
      after = part?.is_full ? part.last : undefined;
    }
  }
  return total;
}

/** With `tenant_id = $1`, the plan could walk an index of all tenants' ids. The range leaves it only the key. */
function counted(table: string, start: Key, bytes: string): Counted {
  const key = Object.keys(start);
  const text = `
    WITH part AS (
      SELECT ${key}, ${bytes} AS bytes FROM ${table}
      WHERE (tenant_id, ${key}) > ($1, ${key.map((_, index) => `$${index + 2}`)}) AND tenant_id <= $1
      ORDER BY tenant_id, ${key} LIMIT ${ROWS_PER_SUM}
    )
    SELECT sum(bytes)::float8 AS bytes, count(*) = ${ROWS_PER_SUM} AS is_full, (
      SELECT to_json(last) FROM (SELECT ${key} FROM part ORDER BY (${key}) DESC LIMIT 1) last
    ) AS last FROM part`;
  return { statement: { name: `sum_bytes_of_${table}`, text }, start };
}
