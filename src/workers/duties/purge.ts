// Removes what deleted tenants held, in parts so small that no other tenant's statement waits behind one.

import { removeOrphanedChains } from '../../audit/erasure.js';
import { OPEN_STATUSES } from '../../contract/statuses.js';
import { revokeTokens } from '../../credentials/connections/revoke.js';
import type { Database, Rows } from '../../db/database.js';
import { faultOf } from '../../runtime/fault.js';
import type { Platform } from '../../tenants/platform.js';
import type { Tenant } from '../../tenants/tenant.js';
import { SNAPSHOT_COLUMNS, type TenantCache } from '../../tenants/tenant-cache.js';
import type { Duty } from './duty.js';

/** A row may hold megabytes. */
const ROWS_PER_PART = 200;
const CONNECTIONS_PER_PART = 8;
/** How long one tenant's rows are worked on before the next tenant's. */
const ROUND_MS = 2000;

/** These have no foreign key, which would slow each insert. The chain can go only after its tenant. */
const UNLINKED = ['calls', 'batches', 'idempotency_keys', 'packed_unsealed_events', 'request_buckets'];
/** Revoking a token needs its provider, whose client secret may be one of the secrets. */
const NEEDED_TO_REVOKE = ['connections', 'providers', 'secrets'];

const FIND_DELETED = {
  name: 'find_deleted_tenants',
  text: `SELECT ${SNAPSHOT_COLUMNS} FROM tenants WHERE deleted_at IS NOT NULL ORDER BY deleted_at LIMIT 100`,
};

const AMONG_OPEN_CALLS = `id = ANY (ARRAY(
  SELECT id FROM listed_calls WHERE tenant_id = $1 AND status IN ('${OPEN_STATUSES.join("', '")}') LIMIT ${ROWS_PER_PART}
))`;

/** The tables that deleting a tenant's row would empty, each before those it refers to. A new one is found by itself. */
const LINKED_TABLES = `
  WITH RECURSIVE linked (id, depth) AS (
    SELECT 'tenants'::regclass::oid, 0
    UNION
    SELECT conrelid, depth + 1 FROM pg_constraint JOIN linked ON confrelid = id WHERE confdeltype = 'c' AND conrelid <> id
  )
  SELECT id::regclass::text AS name FROM linked JOIN pg_attribute ON attrelid = id AND attname = 'tenant_id'
  GROUP BY id ORDER BY max(depth) DESC, 1`;

export function purgeDuty({ platform, tenants }: { platform: Platform; tenants: TenantCache }): Duty {
  return {
    name: 'purge deleted tenants',
    everyMs: 1000,
    async run(signal) {
      for (const row of await platform.db.run<Rows.Tenant>(FIND_DELETED)) {
        if (signal.aborted) return;
        await purge(platform, tenants.snapshot(row), signal).catch((error) =>
          platform.log.warn({ tenant: row.id, fault: faultOf(error) }, 'a deleted tenant is not purged yet'),
        );
      }
    },
  };
}

async function purge(platform: Platform, tenant: Tenant, signal: AbortSignal): Promise<void> {
  const { db } = platform;
  const linked = (await db.prisma.$queryRawUnsafe<{ name: string }[]>(LINKED_TABLES)).map(({ name }) => name);
  const data = [...UNLINKED, ...linked.filter((table) => !NEEDED_TO_REVOKE.includes(table))];
  const emptying = (tables: string[]): Part[] =>
    tables.map((table) => () => removePart(db, table, tenant.id));

  // Open calls go first, since they stand in the sweeps that all tenants share.
  await exhaust([() => removePart(db, 'calls', tenant.id, 'open')], signal);
  // A provider that is slow to revoke does not keep the tenant's data here.
  const revoked = await exhaust([() => revokePart(platform, tenant)], signal);
  if (!(await exhaust(emptying(data), signal)) || !revoked) return;
  if (!(await exhaust(emptying(NEEDED_TO_REVOKE), signal))) return;
  // This also takes what a request or a worker that was under way has written meanwhile.
  await db.prisma.$transaction(async (tx) => {
    const where = { tenant_id: tenant.id };
    await tx.call.deleteMany({ where });
    await tx.batch.deleteMany({ where });
    await tx.idempotencyKey.deleteMany({ where });
    await tx.unsealedEvent.deleteMany({ where });
    await tx.requestBucket.deleteMany({ where });
    await tx.tenant.deleteMany({ where: { id: tenant.id } });
  });
  await removeOrphanedChains(db, signal);
}

/** Does a bounded piece of work, and says whether there may be more. */
type Part = () => Promise<boolean>;

/** Whether all of it was done in this round. */
async function exhaust(parts: Part[], signal: AbortSignal): Promise<boolean> {
  const until = Date.now() + ROUND_MS;
  for (const part of parts) {
    while (await part()) if (signal.aborted || Date.now() > until) return false;
  }
  return true;
}

async function removePart(
  db: Database,
  table: string,
  tenantId: string,
  which: 'all' | 'open' = 'all',
): Promise<boolean> {
  const chosen = which === 'open' ? AMONG_OPEN_CALLS : 'tenant_id = $1';
  const text = `
    DELETE FROM ${table} WHERE ctid = ANY (ARRAY(
      SELECT ctid FROM ${table} WHERE ${chosen} LIMIT ${ROWS_PER_PART} FOR UPDATE SKIP LOCKED
    )) RETURNING 1`;
  return (await db.run({ name: `purge_${which}_${table}`, text }, [tenantId])).length > 0;
}

/** A connection goes only after its provider was asked, so a crash leaves no token unrevoked. */
async function revokePart(platform: Platform, tenant: Tenant): Promise<boolean> {
  const { connection } = platform.db.prisma;
  const where = { tenant_id: tenant.id };
  const rows = await connection.findMany({ where, include: { of: true }, take: CONNECTIONS_PER_PART });
  await revokeTokens(platform, tenant, rows);
  await connection.deleteMany({ where: { ...where, id: { in: rows.map(({ id }) => id) } } });
  return rows.length === CONNECTIONS_PER_PART;
}
