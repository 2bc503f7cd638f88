import type { Caller } from '../access/caller.js';
import type { EventLog } from '../audit/event-log.js';
import type { Catalog } from '../catalog/catalog.js';
import type { Notification, NotificationInput, NotificationKind } from '../contract/notifications.js';
import type { Selector } from '../contract/policy.js';
import { invalidField, Problem } from '../contract/problem.js';
import type { Database, Rows } from '../db/database.js';
import { Prisma } from '../db/generated/client.js';
import { deleteInParts } from '../db/in-parts.js';
import type { Vault } from '../db/vault.js';
import { canonicalJson, parseStored, stringifyJson } from '../json/index.js';
import { type Author, changeConfig, type Stored } from '../tenants/change-config.js';
import { SYSTEM } from '../tenants/events.js';
import { type Name, NamedTable, type Write } from '../tenants/named-table.js';
import type { Platform } from '../tenants/platform.js';
import type { Tenant } from '../tenants/tenant.js';
import { MASK, referencedSecret } from '../tool-types/http/secret-references.js';
import { maskSigningSecret, sealSigningSecret } from '../tool-types/http/signing-secret.js';
import { checkNotification, eventWarnings, SLACK_CREDENTIALS, type SlackCredential } from './check.js';
import type { Mailer } from './mailer.js';
import { tryTokens } from './slack/app.js';

const NOTIFICATIONS_PER_TENANT = 50;

export interface NotificationParts {
  platform: Platform;
  catalog: Catalog;
  eventLog: EventLog;
  /** Absent without SMTP_URL. */
  mailer: Mailer | undefined;
}

export const notifications = new NamedTable<Rows.Notification, Notification>({
  kind: 'notification',
  table: 'notifications',
  model: (client) => client.notification,
  show,
});

export async function putNotification(
  { platform, catalog, eventLog, mailer }: NotificationParts,
  author: Author & { tenant: Tenant },
  write: Write<NotificationInput>,
): Promise<Stored<Notification>> {
  const { tools: chosen = true } = write.input;
  const tools = await catalog.selector(author.tenant, chosen, '/tools');
  const checked = checkNotification(write.input, tools);
  const { kind, events, enabled, groups = [], channel = null, to = [] } = checked;
  if (kind === 'email' && !mailer) {
    throw invalidField('/kind', 'This server cannot send email. Its operator must set SMTP_URL.');
  }
  const tenant_id = author.tenant.id;
  const head = await eventLog.head(tenant_id);
  const { resource, created } = await notifications.put(platform, author, write, {
    async columns(before, { tx }) {
      if (!before && (await tx.notification.count({ where: { tenant_id } })) >= NOTIFICATIONS_PER_TENANT) {
        throw new Problem(
          'conflict',
          `A tenant can have ${NOTIFICATIONS_PER_TENANT} notifications. Delete one first.`,
        );
      }
      const stored = before?.kind === kind ? before : null;
      const wanted = {
        kind,
        events,
        groups,
        tools: tools === true ? null : stringifyJson(tools),
        enabled,
        recipients: to,
        channel,
        ...sealAddress(platform.vault, tenant_id, checked, stored),
        ...sealSlackCredentials(platform, tenant_id, checked, stored),
      };
      if (before && contentOf(before) === contentOf(wanted)) return before;
      // What happened before it was made, or while it was off, is not sent.
      return {
        ...wanted,
        disabled_reason: null,
        token_fault: null,
        socket_fault: null,
        busy_until: before?.busy_until ?? null,
        lane_lease: before?.lane_lease ?? 0,
        position: before?.enabled ? before.position : BigInt(head.sequence),
      };
    },
  });
  const row =
    kind === 'slack_app' && enabled && (await notifications.find(platform.db.prisma, tenant_id, write.at));
  const shown = row ? show(await tryTokens(platform, author.tenant, row)) : resource;
  const warnings = [...(shown.warnings ?? []), ...(await groupWarnings(platform.db, tenant_id, groups))];
  return { resource: warnings.length > 0 ? { ...shown, warnings } : shown, created };
}

/** Tries the tokens of the Slack apps that use a secret which has just been set, and gives what is wrong with them. */
export async function retryTokensWith(platform: Platform, caller: Caller, secret: string): Promise<string[]> {
  const apps = await platform.db.prisma.notification.findMany({
    where: { tenant_id: caller.tenant.id, kind: 'slack_app', enabled: true },
    orderBy: { name: 'asc' },
  });
  const users = apps.filter(({ bot_token, app_token }) =>
    [bot_token, app_token].some((token) => token && referencedSecret(token) === secret),
  );
  if (users.length === 0) return [];
  const { tenant } = await caller.refresh();
  const tried = await Promise.all(users.map((row) => tryTokens(platform, tenant, row)));
  return tried.flatMap(({ name, token_fault, socket_fault }) =>
    [token_fault, socket_fault].flatMap((fault) => (fault ? `notification ${name}: ${fault}` : [])),
  );
}

/** An identity provider may give a group that no key has, so such a group is stored all the same. */
async function groupWarnings(db: Database, tenantId: string, groups: string[]): Promise<string[]> {
  if (groups.length === 0) return [];
  const empty = await db.prisma.$queryRaw<{ name: string }[]>`
    SELECT name FROM unnest(${groups}::text[]) name
    WHERE NOT EXISTS (SELECT FROM api_keys WHERE tenant_id = ${tenantId} AND revoked_at IS NULL AND name = ANY (groups))`;
  return empty.map(
    ({ name }) => `No key is in the group ${JSON.stringify(name)}. Check that a rule asks it.`,
  );
}

/** Its past deliveries may be millions, so they go first, outside the transaction that removes it. */
export async function deleteNotification(platform: Platform, author: Author, { name }: Name): Promise<void> {
  const its = Prisma.sql`tenant_id = ${author.tenant.id} AND notification = ${name}`;
  await deleteInParts(platform.db.prisma, 'deliveries', Prisma.sql`${its} AND finished_at IS NOT NULL`);
  await notifications.delete(platform, author, { name }, async (_row, { tx }) => {
    for (const table of ['deliveries', 'slack_cards']) await deleteInParts(tx, table, its);
  });
}

/** An admin may have changed it since it was read, and that version is left alone. */
export function disableNotification(
  db: Database,
  { tenant_id, name, version }: Rows.Notification,
  reason: string,
): Promise<void> {
  return changeConfig(db, { tenant: { id: tenant_id }, subject: SYSTEM }, async ({ tx, record }) => {
    const { count } = await tx.notification.updateMany({
      where: { tenant_id, name, version },
      data: { enabled: false, disabled_reason: reason, version: version + 1, updated_at: new Date() },
    });
    if (count > 0)
      record({ type: 'notification.updated', id: name, data: { version: version + 1, enabled: false } });
  });
}

function sealAddress(
  vault: Vault,
  tenantId: string,
  { kind, url, secret }: NotificationInput,
  stored: Rows.Notification | null,
): Pick<Rows.Notification, 'url' | 'secret'> {
  if (url === undefined) return { url: null, secret: null };
  if (kind === 'webhook') {
    const previous = stored?.url ? { url: stored.url, secret: stored.secret ?? undefined } : undefined;
    const sealed = sealSigningSecret({ url, secret }, { vault, tenantId, previous, pointer: '/secret' });
    return { url, secret: sealed ?? null };
  }
  // Whoever has a Slack URL can post with it.
  if (referencedSecret(url)) return { url, secret: null };
  const kept = stored?.url && !referencedSecret(stored.url) ? stored.url : undefined;
  if (kept && (url === MASK || vault.decrypt(tenantId, kept) === url)) return { url: kept, secret: null };
  if (url === MASK)
    throw invalidField('/url', `"${MASK}" keeps a stored URL, and there is none. Send the URL itself.`);
  return { url: vault.encrypt(tenantId, url), secret: null };
}

function sealSlackCredentials(
  { vault, serviceUrls: { slack: url } }: Platform,
  tenantId: string,
  input: NotificationInput,
  stored: Rows.Notification | null,
): Pick<Rows.Notification, SlackCredential> {
  const seal = (field: SlackCredential): string | null => {
    const previous = { url, secret: stored?.[field] ?? undefined };
    return (
      sealSigningSecret({ url, secret: input[field] }, { vault, tenantId, previous, pointer: `/${field}` }) ??
      null
    );
  };
  return {
    bot_token: seal('bot_token'),
    app_token: seal('app_token'),
    signing_secret: seal('signing_secret'),
  };
}

const CONTENT = [
  'kind',
  'events',
  'groups',
  'tools',
  'enabled',
  'recipients',
  'url',
  'secret',
  'channel',
  ...SLACK_CREDENTIALS,
] as const;

function contentOf(row: Pick<Rows.Notification, (typeof CONTENT)[number]>): string {
  return canonicalJson(CONTENT.map((column) => row[column]));
}

function show(row: Rows.Notification): Notification {
  const warnings = [...eventWarnings(row.events), row.token_fault, row.socket_fault].filter(
    (one) => one !== null,
  );
  return {
    name: row.name,
    kind: row.kind as NotificationKind,
    events: row.events,
    ...(row.groups.length > 0 && { groups: row.groups }),
    ...(row.tools && { tools: parseStored<Selector>(row.tools) }),
    ...(row.url && { url: row.kind === 'slack' ? maskSigningSecret(row.url) : row.url }),
    ...(row.secret && { secret: maskSigningSecret(row.secret) }),
    ...(row.channel && { channel: row.channel }),
    ...(row.bot_token && { bot_token: maskSigningSecret(row.bot_token) }),
    ...(row.app_token && { app_token: maskSigningSecret(row.app_token) }),
    ...(row.signing_secret && { signing_secret: maskSigningSecret(row.signing_secret) }),
    ...(row.kind === 'email' && { to: row.recipients }),
    enabled: row.enabled,
    ...(row.disabled_reason && { disabled_reason: row.disabled_reason }),
    ...(warnings.length > 0 && { warnings }),
    version: row.version,
    updated_at: row.updated_at.toISOString(),
  };
}
