// What the operator does with tenants.

import type { ReplacedAdminKey } from '../contract/keys.js';
import { invalidField, notFound, Problem } from '../contract/problem.js';
import type { Page, PageQuery } from '../contract/shapes.js';
import type { Tenant, TenantInput, TenantLimits, TenantPatch, TenantWithKey } from '../contract/tenants.js';
import type { Database, Rows, Transaction } from '../db/database.js';
import { inParts } from '../db/in-parts.js';
import { rowsFor, toPage } from '../db/page.js';
import { parseAllowList } from '../egress/allow-list.js';
import { newId } from '../runtime/ids.js';
import { type Author, changeConfig } from '../tenants/change-config.js';
import { type NewEvent, recordEvents } from '../tenants/events.js';
import { insertKey, markRevoked } from './keys.js';

const OPERATOR = 'operator';
const FIRST_ADMIN = { role: 'admin', subject: 'admin' } as const;

/** One statement, so that the tenant's row is locked for no longer than it takes to commit. */
const MARK_DELETED = {
  name: 'mark_tenant_deleted',
  text: `
    WITH marked AS (
      UPDATE tenants SET deleted_at = now(), suspended = true, name = id || ' (deleted)', config_version = config_version + 1
      WHERE id = $1 AND deleted_at IS NULL RETURNING id
    ), freed AS (
      DELETE FROM identity_audiences WHERE tenant_id = (SELECT id FROM marked)
    )
    SELECT id FROM marked`,
};

export function createTenant(db: Database, input: TenantInput): Promise<TenantWithKey> {
  const data = { id: newId('ten'), name: input.name, limits: limitsText(input.limits ?? {}) };
  return db.prisma.$transaction(async (tx) => {
    const [row] = await tx.tenant.createManyAndReturn({ data, skipDuplicates: true });
    if (!row) throw new Problem('name_taken', `A tenant is already named ${JSON.stringify(input.name)}.`);
    const events: NewEvent[] = [{ type: 'tenant.created', id: row.id }];
    const { key } = await insertKey({ tx, record: (event) => events.push(event) }, row.id, FIRST_ADMIN);
    await recordEvents(tx, row.id, OPERATOR, events);
    return { ...showTenant(row), admin_key: key };
  });
}

export async function listTenants(db: Database, query: PageQuery): Promise<Page<Tenant>> {
  const rows = await db.prisma.tenant.findMany({
    where: { id: { lt: query.cursor }, deleted_at: null },
    orderBy: { id: 'desc' },
    take: rowsFor(query),
  });
  return toPage(rows, query, (row) => row.id, showTenant);
}

export async function readTenant(tx: Transaction, id: string): Promise<Tenant> {
  const row = await tx.tenant.findUnique({ where: { id, deleted_at: null } });
  if (!row) throw notFound('tenant', id);
  return showTenant(row);
}

export function updateTenant(db: Database, id: string, patch: TenantPatch): Promise<Tenant> {
  return changeConfig(db, operatorOf(id), async ({ tx, record, recheckWaitingCalls }) => {
    const before = await readTenant(tx, id);
    const limits = Object.entries({ ...before.limits, ...patch.limits }).filter(
      ([, limit]) => limit !== null,
    );
    const row = await tx.tenant.update({
      where: { id },
      data: { suspended: patch.suspended, limits: limitsText(Object.fromEntries(limits)) },
    });
    record({ type: 'tenant.updated', id, data: { suspended: row.suspended } });
    if (patch.suspended) recheckWaitingCalls();
    return showTenant(row);
  });
}

/** Issues a new first admin key, and revokes the lost one. Other subjects' admin keys stay. */
export function replaceAdminKey(db: Database, id: string): Promise<ReplacedAdminKey> {
  return changeConfig(db, operatorOf(id), async (change) => {
    await readTenant(change.tx, id);
    const lost = inParts(
      ({ after, take }) =>
        change.tx.apiKey.findMany({
          where: { tenant_id: id, ...FIRST_ADMIN, revoked_at: null, id: { gt: after } },
          select: { id: true },
          orderBy: { id: 'asc' },
          take,
        }),
      (key) => key.id,
    );
    for await (const keys of lost) for (const key of keys) await markRevoked(change, key.id);
    const key = await insertKey(change, id, FIRST_ADMIN);
    return { ...key, admin_key: key.key };
  });
}

/** Ends a tenant at once, and frees its name and audiences. A duty then removes all that it holds. */
export async function deleteTenant(db: Database, id: string): Promise<void> {
  if ((await db.run(MARK_DELETED, [id])).length === 0) throw notFound('tenant', id);
}

function operatorOf(id: string): Author {
  return { tenant: { id }, subject: OPERATOR };
}

function limitsText(limits: TenantLimits): string {
  try {
    parseAllowList(limits.egress_allow ?? []);
  } catch (error) {
    throw invalidField('/limits/egress_allow', (error as Error).message);
  }
  return JSON.stringify(limits);
}

function showTenant({ id, name, suspended, limits, created_at }: Rows.Tenant): Tenant {
  return { id, name, suspended, limits: JSON.parse(limits), created_at: created_at.toISOString() };
}
