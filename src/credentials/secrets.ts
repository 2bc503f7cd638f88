import { invalidField, notFound } from '../contract/problem.js';
import type { Secret, SecretInput, SecretQuery } from '../contract/secrets.js';
import type { Page } from '../contract/shapes.js';
import type { Database, Rows } from '../db/database.js';
import { rowsFor, toPage } from '../db/page.js';
import { fromColumn, toColumn } from '../json/index.js';
import { type Author, changeConfig, checkIfMatch, type Stored } from '../tenants/change-config.js';
import type { Platform } from '../tenants/platform.js';

export interface SecretName {
  name: string;
  /** Absent for the tenant's own value. */
  userId?: string;
}

const HOST = /^(\[[0-9a-f:.]+\]|(\*\.)?[a-z0-9_]([a-z0-9_.-]*[a-z0-9_])?)(:\d{1,5})?$/i;

export function checkHosts(hosts: string[] | undefined): void {
  const wrong = hosts?.findIndex((host) => !HOST.test(host)) ?? -1;
  if (wrong >= 0) {
    throw invalidField(
      `/hosts/${wrong}`,
      'Expected a host such as api.example.com or *.example.com:8443, not a URL.',
    );
  }
}

export function putSecret(
  { db, vault }: Platform,
  author: Author,
  name: SecretName,
  input: SecretInput,
  ifMatch?: string,
): Promise<Stored<Secret>> {
  checkHosts(input.hosts);
  const key = keyOf(author.tenant.id, name);
  const data = { ciphertext: vault.encrypt(author.tenant.id, input.value), hosts: toColumn(input.hosts) };
  return changeConfig(db, author, async ({ tx, record }) => {
    const before = await tx.secret.findFirst({ where: key });
    checkIfMatch(ifMatch, before?.version);
    const row = await tx.secret.upsert({
      where: { tenant_id_user_id_name: key },
      create: { ...key, ...data },
      update: { ...data, version: { increment: 1 }, updated_at: new Date() },
    });
    record({
      type: before ? 'secret.updated' : 'secret.created',
      id: row.name,
      data: { per_user: !!name.userId },
    });
    return { resource: showSecret(row), created: !before };
  });
}

export async function listSecrets(db: Database, tenantId: string, query: SecretQuery): Promise<Page<Secret>> {
  const rows = await db.prisma.secret.findMany({
    where: { tenant_id: tenantId, user_id: query.user_id ?? '', name: { gt: query.cursor } },
    orderBy: { name: 'asc' },
    take: rowsFor(query),
  });
  return toPage(rows, query, (row) => row.name, showSecret);
}

export async function describeSecret(db: Database, tenantId: string, name: SecretName): Promise<Secret> {
  const row = await db.prisma.secret.findFirst({ where: keyOf(tenantId, name) });
  if (!row) throw notFound('secret', name.name);
  return showSecret(row);
}

export function deleteSecret(db: Database, author: Author, name: SecretName): Promise<void> {
  return changeConfig(db, author, async ({ tx, record }) => {
    const { count } = await tx.secret.deleteMany({ where: keyOf(author.tenant.id, name) });
    if (count === 0) throw notFound('secret', name.name);
    record({ type: 'secret.deleted', id: name.name, data: { per_user: !!name.userId } });
  });
}

function keyOf(
  tenantId: string,
  { name, userId }: SecretName,
): Pick<Rows.Secret, 'tenant_id' | 'user_id' | 'name'> {
  return { tenant_id: tenantId, user_id: userId ?? '', name };
}

function showSecret(row: Rows.Secret): Secret {
  return {
    name: row.name,
    user_id: row.user_id || null,
    hosts: fromColumn<string[]>(row.hosts) ?? null,
    version: row.version,
    created_at: row.created_at.toISOString(),
    updated_at: row.updated_at.toISOString(),
  };
}
