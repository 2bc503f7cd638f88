// A tenant's `stored_bytes`, which every writer of payloads draws on.
import { LRUCache } from 'lru-cache';
import { Problem } from '../contract/problem.js';
import type { Database } from '../db/database.js';
import { bytesOf, PAYLOAD_BYTES } from '../db/payloads.js';
import type { Tenant } from './tenant.js';
import { Usage, type Written } from './usage.js';

const COUNTED = {
  calls: PAYLOAD_BYTES,
  batches: bytesOf(['requests', 'metadata', 'results']),
  sessions: bytesOf(['context', 'metadata', 'tools', 'rules']),
  session_state: bytesOf(['key', 'value']),
  tool_versions: bytesOf(['definition', 'imported']),
};

const SUM_STORED = {
  name: 'sum_stored_bytes',
  text: `SELECT (${Object.entries(COUNTED)
    .map(([table, bytes]) => `(SELECT coalesce(sum(${bytes}), 0) FROM ${table} WHERE tenant_id = $1)`)
    .join(' + ')})::float8 AS used`,
};

const usages = new LRUCache<string, Usage>({ max: 10_000 });

type Limited = Pick<Tenant, 'id' | 'limits'>;

/** Takes room for what is about to be stored, or throws a 429. */
export async function takeStorage(db: Database, { id, limits }: Limited, bytes: number): Promise<Written> {
  if (limits.stored_bytes === undefined) return () => {};
  const measure = async (): Promise<number> =>
    (await db.run<{ used: number }>(SUM_STORED, [id]))[0]?.used ?? 0;
  const usage = usages.get(id) ?? new Usage(measure);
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
