import type { Provider, ProviderInput } from '../../contract/connections.js';
import type { Database, Rows, Transaction } from '../../db/database.js';
import { inParts } from '../../db/in-parts.js';
import { canonicalJson, parseStored } from '../../json/index.js';
import type { Author, Stored } from '../../tenants/change-config.js';
import { type Name, NamedTable, type Write } from '../../tenants/named-table.js';
import type { Platform } from '../../tenants/platform.js';
import type { Tenant } from '../../tenants/tenant.js';
import {
  checkProvider,
  hasSameOrigins,
  maskProvider,
  type Registered,
  redirectUri,
  SERVER_PREFIX,
  type StoredDefinition,
  sealClientSecret,
} from './definition.js';
import { discoverIssuer, guardedFetch } from './discovery.js';
import { hasLapsed, register } from './registration.js';
import { NO_TOKENS } from './tokens.js';

export const providers = new NamedTable<Rows.Provider, Provider>({
  kind: 'provider',
  table: 'providers',
  model: (client) => client.provider,
  // An MCP server's provider is part of that server.
  unlisted: SERVER_PREFIX,
  show,
});

/** With the client that it uses, whether that was given or registered. */
export interface StoredProvider extends StoredDefinition {
  client_id: string;
  name: string;
  version: number;
}

/** The tokens of a connection that are now to be revoked, and its provider as it was. */
export type EndedConnection = Pick<Rows.Connection, 'id' | 'access_token' | 'refresh_token'> & {
  of: Rows.Provider;
};

export async function putProvider(
  platform: Platform,
  author: Author & { tenant: Tenant },
  write: Write<ProviderInput>,
): Promise<Stored<Provider> & { ended: EndedConnection[] }> {
  const next = await settle(platform, author.tenant, write);
  let ended: EndedConnection[] = [];
  const stored = await providers.put(platform, author, write, {
    columns(before) {
      const previous = before ? parseStored<StoredDefinition>(before.definition) : undefined;
      const client_secret = sealClientSecret(platform.vault, author.tenant.id, next, previous);
      return { definition: canonicalJson({ ...next, client_secret }) };
    },
    async replaced(before, { tx }) {
      ended = await endOutdated(tx, before, next);
    },
  });
  return { ...stored, ended };
}

/** Checks a provider, and registers at its issuer if it names no client. */
async function settle(
  platform: Platform,
  tenant: Tenant,
  { at: { name }, input }: Write<ProviderInput>,
): Promise<StoredDefinition> {
  const before = (await findProvider(platform.db, tenant.id, name))?.registered;
  // What was read can be stored again, though it shows the registered client's id.
  const isEcho = input.client_id === before?.client_id && input.client_secret === undefined;
  const checked = checkProvider(isEcho ? { ...input, client_id: undefined } : input);
  if (checked.client_id !== undefined || checked.issuer === undefined) return checked;
  const discovered = await discoverIssuer(guardedFetch(platform, tenant), checked.issuer);
  const registered = await register(platform, tenant, { ...checked, name }, discovered, before);
  return { ...checked, discovered, registered };
}

/** Ends the connections whose tokens may not be used with the provider as it will be, and gives those to revoke. */
export async function endOutdated(
  tx: Transaction,
  before: Rows.Provider,
  next: StoredDefinition,
): Promise<EndedConnection[]> {
  const previous = providerOf(before);
  if (keepsTokens(previous, next)) return [];
  const { tenant_id } = before;
  const ended = await endConnections(tx, before, async (ids) => {
    const where = { tenant_id, id: { in: ids }, status: 'active' };
    await tx.connection.updateMany({ where, data: NO_TOKENS });
    await tx.consent.deleteMany({ where: { tenant_id, connection_id: { in: ids } } });
  });
  // A client's own token may be in use by a running call, and soon expires.
  return previous.grant === 'authorization_code' ? ended : [];
}

/** Users' tokens must never reach another server. A client's own are simply fetched again. */
function keepsTokens(previous: StoredProvider, next: StoredDefinition): boolean {
  const forUsers = [previous, next].every(({ grant }) => grant === 'authorization_code');
  const isSameClient = previous.client_id === (next.registered ?? next).client_id;
  const audienceOf = ({ hosts, token_params }: StoredDefinition): string =>
    `${hosts} ${token_params?.resource}`;
  const isSameServer = !previous.name.startsWith(SERVER_PREFIX) || audienceOf(previous) === audienceOf(next);
  return forUsers && isSameClient && isSameServer && hasSameOrigins(previous, next);
}

/** The issuer no longer knows the client that Toolbooth registered, so the next consent registers another. */
export async function noteForgotten(db: Database, tenantId: string, provider: StoredProvider): Promise<void> {
  await replaceClient(db, tenantId, provider, (registered) => ({ ...registered, expires_at: 0 }));
}

/** The provider, with a new client if the one that Toolbooth registered has lapsed. It throws a `Problem`. */
export async function withLiveClient(
  platform: Platform,
  tenant: Tenant,
  provider: StoredProvider,
): Promise<StoredProvider> {
  const { registered, discovered } = provider;
  if (!registered || !discovered || !hasLapsed(registered)) return provider;
  const next = await register(platform, tenant, provider, discovered);
  await replaceClient(platform.db, tenant.id, provider, () => next);
  return (await findProvider(platform.db, tenant.id, provider.name)) ?? provider;
}

/** Does nothing if someone else has replaced it first. No admin has changed anything, so it makes no version. */
async function replaceClient(
  { prisma }: Database,
  tenant_id: string,
  { name, client_id }: StoredProvider,
  change: (registered: Registered) => Registered,
): Promise<void> {
  const row = await providers.find(prisma, tenant_id, { name });
  const stored = row && parseStored<StoredDefinition>(row.definition);
  if (!row || stored?.registered?.client_id !== client_id) return;
  await prisma.provider.updateMany({
    where: { tenant_id, name, definition: row.definition },
    data: { definition: canonicalJson({ ...stored, registered: change(stored.registered) }) },
  });
}

export async function findProvider(
  db: Database,
  tenantId: string,
  name: string,
): Promise<StoredProvider | null> {
  const row = await providers.find(db.prisma, tenantId, { name });
  return row && providerOf(row);
}

export function providerOf({ definition, name, version }: Rows.Provider): StoredProvider {
  const stored = parseStored<StoredDefinition>(definition);
  const { client_id = '', client_secret, client_auth } = stored.registered ?? stored;
  return { ...stored, client_id, client_secret, client_auth, name, version };
}

/** Its connections go with it, and are returned. */
export async function deleteProvider(
  platform: Platform,
  author: Author,
  at: Name,
): Promise<EndedConnection[]> {
  let ended: EndedConnection[] = [];
  await providers.delete(platform, author, at, async (provider, { tx }) => {
    ended = await deleteConnections(tx, provider);
  });
  return ended;
}

export function deleteConnections(tx: Transaction, of: Rows.Provider): Promise<EndedConnection[]> {
  return endConnections(tx, of, (ids) =>
    tx.connection.deleteMany({ where: { tenant_id: of.tenant_id, id: { in: ids } } }),
  );
}

/** Every user may have a connection, so `end` is given them in parts. */
async function endConnections(
  tx: Transaction,
  of: Rows.Provider,
  end: (ids: string[]) => Promise<unknown>,
): Promise<EndedConnection[]> {
  const parts = inParts(
    ({ after, take }) =>
      tx.connection.findMany({
        // The tenant's own connection has an empty user_id.
        where: { tenant_id: of.tenant_id, provider: of.name, user_id: { gt: after || undefined } },
        select: { id: true, user_id: true, access_token: true, refresh_token: true },
        orderBy: { user_id: 'asc' },
        take,
      }),
    (row) => row.user_id,
  );
  const ended: EndedConnection[] = [];
  for await (const rows of parts) {
    await end(rows.map(({ id }) => id));
    ended.push(...rows.map((row) => ({ ...row, of })));
  }
  return ended;
}

function show(row: Rows.Provider, platform: Platform): Provider {
  const { discovered: _facts, registered, ...given } = parseStored<StoredDefinition>(row.definition);
  return {
    name: row.name,
    ...maskProvider(given),
    client_id: (registered ?? given).client_id ?? '',
    ...(registered && { registered: true }),
    redirect_uri: redirectUri(platform, row.tenant_id, row.name),
    version: row.version,
    updated_at: row.updated_at.toISOString(),
  };
}
