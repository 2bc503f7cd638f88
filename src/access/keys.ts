import type { Key, KeyInput, KeyPatch, NewKey, Role } from '../contract/keys.js';
import { invalidField, notFound } from '../contract/problem.js';
import type { Page, PageQuery, Spliced } from '../contract/shapes.js';
import type { Database, Rows, Transaction } from '../db/database.js';
import { type ListParts, readHeavyPage } from '../db/heavy-rows.js';
import { rowsFor } from '../db/page.js';
import { fromColumn, toColumn } from '../json/index.js';
import type { Layer } from '../policy/verdict.js';
import { sha256 } from '../runtime/digest.js';
import { newId, randomText } from '../runtime/ids.js';
import { secondsFromNow, timeText } from '../runtime/time.js';
import { type ConfigChange, changeConfig } from '../tenants/change-config.js';
import { layerOf, type Restrictions, showRestrictions } from '../tenants/restrictions.js';
import type { Tenant } from '../tenants/tenant.js';
import type { Caller } from './caller.js';
import {
  checkMayChangeKey,
  checkMayConfirmUsers,
  checkMayGiveGroups,
  expiryFor,
  restrictionsOfNewKey,
  usersOfNewKey,
} from './key-rights.js';

export const KEY_PREFIX = 'tbk_';

const UNRESTRICTED: Restrictions = { tools: null, rules: null };

export interface StoredKey extends Rows.ApiKey {
  layer: Layer | null;
  userIds: string[] | null;
}

/** A key by its id, revoked or not. */
export function storedKey(db: Database, tenant: Tenant, id: string): Promise<StoredKey | null> {
  return tenant.memo(`key ${id}`, async () => {
    const row = await db.prisma.apiKey.findFirst({ where: { tenant_id: tenant.id, id } });
    return row && { ...row, layer: layerOf('key', row), userIds: fromColumn<string[]>(row.user_ids) ?? null };
  });
}

async function ownKey(db: Database, { tenant, keyId }: Caller): Promise<StoredKey | null> {
  return keyId === null ? null : storedKey(db, tenant, keyId);
}

type KeyHolder = Omit<KeyInput, 'tools' | 'rules' | 'expires_in'> & { expires_at?: Date | null };

export async function createKey(
  db: Database,
  maker: Caller,
  input: KeyInput,
  asked: Restrictions,
): Promise<NewKey> {
  checkMayConfirmUsers(input.role, input.confirms_users);
  checkMayGiveGroups(maker, { role: input.role, groups: [] }, input.groups);
  const own = await ownKey(db, maker);
  const wanted = input.expires_in === undefined ? null : secondsFromNow(input.expires_in);
  const expires_at = expiryFor(maker, own?.expires_at ?? null, wanted);
  const holder = { ...input, user_ids: usersOfNewKey(maker, input), expires_at };
  const restrictions = restrictionsOfNewKey(own ?? UNRESTRICTED, asked);
  return changeConfig(db, maker, (change) => insertKey(change, maker.tenant.id, holder, restrictions));
}

export async function insertKey(
  { tx, record }: Pick<ConfigChange, 'tx' | 'record'>,
  tenantId: string,
  input: KeyHolder,
  restrictions: Restrictions = UNRESTRICTED,
): Promise<NewKey> {
  // With 200 random bits there is nothing to guess, so a fast hash is enough.
  const key = KEY_PREFIX + randomText(40);
  const row = await tx.apiKey.create({
    data: {
      id: newId('key'),
      tenant_id: tenantId,
      hash: sha256(key),
      prefix: key.slice(0, KEY_PREFIX.length + 4),
      role: input.role,
      subject: input.subject,
      groups: input.groups ?? [],
      confirms_users: input.confirms_users,
      ...restrictions,
      user_ids: toColumn(input.user_ids),
      expires_at: input.expires_at,
    },
  });
  record({
    type: 'key.created',
    id: row.id,
    data: { role: row.role, subject: row.subject, ...(row.confirms_users && { confirms_users: true }) },
  });
  return { ...showKey(row), key };
}

export async function listKeys(
  parts: ListParts,
  tenant_id: string,
  query: PageQuery,
): Promise<Page<Spliced<Key>>> {
  const { apiKey } = parts.db.prisma;
  const found = await apiKey.findMany({
    where: { tenant_id, revoked_at: null, id: { lt: query.cursor } },
    select: { id: true },
    orderBy: { id: 'desc' },
    take: rowsFor(query),
  });
  return readHeavyPage(
    parts,
    query,
    found.map(({ id }) => id),
    {
      table: 'api_keys',
      key: 'id',
      owner: { tenant_id },
      columns: ['tools', 'rules', 'user_ids', 'groups'],
      fetch: (ids) => apiKey.findMany({ where: { tenant_id, id: { in: ids } } }),
      show: showKey,
    },
  );
}

export async function readKey(db: Database, tenantId: string, id: string): Promise<Key> {
  return showKey(await liveKey(db.prisma, tenantId, id));
}

export async function updateKey(db: Database, caller: Caller, id: string, patch: KeyPatch): Promise<Key> {
  if (Object.keys(patch).length === 0)
    throw invalidField('', 'Give a field to change, such as expires_in or groups.');
  const { expires_in, ...rights } = patch;
  const ownExpiry = (await ownKey(db, caller))?.expires_at ?? null;
  return changeConfig(db, caller, async ({ tx, record }) => {
    const key = await changeableKey(tx, caller, id);
    checkMayConfirmUsers(key.role, patch.confirms_users);
    checkMayGiveGroups(caller, key, patch.groups);
    const expires_at =
      expires_in === undefined
        ? undefined
        : expiryFor(caller, ownExpiry, secondsFromNow(expires_in), key.expires_at);
    record({ type: 'key.updated', id, data: rights });
    return showKey(await tx.apiKey.update({ where: { id }, data: { ...rights, expires_at } }));
  });
}

export function revokeKey(db: Database, caller: Caller, id: string): Promise<void> {
  return changeConfig(db, caller, async (change) => {
    await changeableKey(change.tx, caller, id);
    await markRevoked(change, id);
  });
}

async function changeableKey(tx: Transaction, caller: Caller, id: string): Promise<Rows.ApiKey> {
  const key = await liveKey(tx, caller.tenant.id, id);
  checkMayChangeKey(caller, fromColumn<string[]>(key.user_ids));
  return key;
}

export async function markRevoked(
  { tx, record, recheckWaitingCalls }: ConfigChange,
  id: string,
): Promise<void> {
  await tx.apiKey.update({ where: { id }, data: { revoked_at: new Date() } });
  record({ type: 'key.deleted', id });
  recheckWaitingCalls();
}

async function liveKey(tx: Transaction, tenantId: string, id: string): Promise<Rows.ApiKey> {
  const row = await tx.apiKey.findFirst({ where: { tenant_id: tenantId, id, revoked_at: null } });
  if (!row) throw notFound('key', id);
  return row;
}

function showKey(row: Rows.ApiKey): Key {
  return {
    id: row.id,
    prefix: row.prefix,
    role: row.role as Role,
    subject: row.subject,
    groups: row.groups,
    confirms_users: row.confirms_users,
    ...showRestrictions(row),
    user_ids: fromColumn<string[]>(row.user_ids) ?? null,
    expires_at: timeText(row.expires_at),
    created_at: row.created_at.toISOString(),
  };
}
