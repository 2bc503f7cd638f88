// The provider behind an MCP server with `auth: {type: oauth}`. It is stored and deleted with its server.
import type { McpAuth } from '../../contract/mcp-servers.js';
import type { Transaction } from '../../db/database.js';
import { canonicalJson } from '../../json/index.js';
import type { Platform } from '../../tenants/platform.js';
import type { Tenant } from '../../tenants/tenant.js';
import { providerOfServer, type StoredDefinition } from './definition.js';
import { discoverIssuer, discoverResource, guardedFetch } from './discovery.js';
import {
  deleteConnections,
  type EndedConnection,
  endOutdated,
  findProvider,
  providers,
} from './providers.js';
import { register } from './registration.js';

/** Asks the server and its issuer, and registers there unless `auth` names a client. It throws a `Problem`. */
export async function discoverServerProvider(
  platform: Platform,
  tenant: Tenant,
  server: { name: string; url: URL },
  { client_id, secret, scopes: given, registration, confirm_url }: McpAuth,
): Promise<StoredDefinition> {
  const fetchFn = guardedFetch(platform, tenant);
  const { issuer, resource, scopes: wanted } = await discoverResource(fetchFn, server.url);
  const discovered = await discoverIssuer(fetchFn, issuer);
  const scopes = new Set(given ?? wanted);
  // An OpenID issuer gives a refresh token only for this scope. Asked for alone, it would displace the default ones.
  if (scopes.size > 0 && discovered.scopes_supported?.includes('offline_access'))
    scopes.add('offline_access');
  const definition: StoredDefinition = {
    grant: 'authorization_code',
    issuer: discovered.issuer,
    discovered,
    client_id,
    client_secret: secret && `\${{secrets.${secret}}}`,
    registration,
    confirm_url,
    scopes: [...scopes],
    authorization_params: { resource, ...(scopes.has('offline_access') && { prompt: 'consent' }) },
    token_params: { resource },
    hosts: [server.url.host],
  };
  if (client_id !== undefined) return definition;
  const name = providerOfServer(server.name);
  const before = await findProvider(platform.db, tenant.id, name);
  const registered = await register(
    platform,
    tenant,
    { ...definition, name },
    discovered,
    before?.registered,
  );
  return { ...definition, registered };
}

/** With no definition, it deletes the provider. It gives the connections that the change has ended. */
export async function storeServerProvider(
  tx: Transaction,
  tenant_id: string,
  server: string,
  next: StoredDefinition | undefined,
): Promise<EndedConnection[]> {
  const where = { tenant_id, name: providerOfServer(server) };
  const before = await providers.find(tx, tenant_id, { name: where.name });
  if (!next) {
    const ended = before ? await deleteConnections(tx, before) : [];
    await tx.provider.deleteMany({ where });
    return ended;
  }
  const definition = canonicalJson(next);
  if (definition === before?.definition) return [];
  const update = { definition, version: { increment: 1 }, updated_at: new Date() };
  await tx.provider.upsert({ where: { tenant_id_name: where }, create: { ...where, definition }, update });
  return before ? endOutdated(tx, before, next) : [];
}
