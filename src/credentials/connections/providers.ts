import type { Provider, ProviderInput } from '../../contract/connections.js';
import type { Page, PageQuery } from '../../contract/shapes.js';
import type { Database, Rows, Transaction } from '../../db/database.js';
import { canonicalJson, parseStored } from '../../json/index.js';
import {
  type Author,
  changeConfig,
  checkIfMatch,
  checkSameName,
  type Stored,
} from '../../tenants/change-config.js';
import { NamedTable } from '../../tenants/named-table.js';
import type { Platform } from '../../tenants/platform.js';
import {
  checkProvider,
  hasSameOrigins,
  maskProvider,
  type ProviderDefinition,
  sealClientSecret,
} from './definition.js';
import { NO_TOKENS } from './tokens.js';

const providers = new NamedTable<Rows.Provider>('provider', (client) => client.provider);

export interface StoredProvider extends ProviderDefinition {
  name: string;
  version: number;
}

/** A connection and its provider as they were, with the tokens that are now to be revoked. */
export type EndedConnection = Rows.Connection & { of: Rows.Provider };

/** Each provider has its own, so that a code from one can never be handed to another. */
export function redirectUri({ publicUrl }: Platform, tenantId: string, provider: string): string {
  return `${publicUrl}/oauth/callback/${tenantId}/${provider}`;
}

export function putProvider(
  platform: Platform,
  author: Author,
  name: string,
  input: ProviderInput,
  ifMatch?: string,
): Promise<Stored<Provider> & { ended: EndedConnection[] }> {
  checkSameName(input.name, name);
  const checked = checkProvider(input);
  const tenant_id = author.tenant.id;
  return changeConfig(platform.db, author, async (change) => {
    const { tx } = change;
    const before = await providers.find(tx, tenant_id, name);
    checkIfMatch(ifMatch, before?.version);
    const previous = before ? parseStored<ProviderDefinition>(before.definition) : undefined;
    const client_secret = sealClientSecret(platform.vault, tenant_id, checked, previous);
    const definition = canonicalJson({ ...checked, client_secret });
    if (before?.definition === definition)
      return { resource: show(platform, before), created: false, ended: [] };
    const row = await providers.save(change, tenant_id, name, { definition });
    let ended: EndedConnection[] = [];
    if (before && previous && !keepsTokens(previous, checked)) {
      // A client's own token may be in use by a running call, and soon expires.
      if (previous.grant === 'authorization_code') ended = await connectionsOf(tx, before);
      await tx.connection.updateMany({
        where: { tenant_id, provider: name, status: 'active' },
        data: NO_TOKENS,
      });
      await tx.consent.deleteMany({ where: { tenant_id, connection: { provider: name } } });
    }
    return { resource: show(platform, row), created: !before, ended };
  });
}

/** Users' tokens must never reach another server. A client's own are simply fetched again. */
function keepsTokens(previous: ProviderDefinition, next: ProviderDefinition): boolean {
  const forUsers = [previous, next].every(({ grant }) => grant === 'authorization_code');
  return forUsers && previous.client_id === next.client_id && hasSameOrigins(previous, next);
}

export async function findProvider(
  db: Database,
  tenantId: string,
  name: string,
): Promise<StoredProvider | null> {
  const row = await providers.find(db.prisma, tenantId, name);
  return row && providerOf(row);
}

export function providerOf({ definition, name, version }: Rows.Provider): StoredProvider {
  return { ...parseStored<ProviderDefinition>(definition), name, version };
}

export async function readProvider(platform: Platform, tenantId: string, name: string): Promise<Provider> {
  return show(platform, await providers.read(platform.db.prisma, tenantId, name));
}

export function listProviders(
  platform: Platform,
  tenantId: string,
  query: PageQuery,
): Promise<Page<Provider>> {
  return providers.list(platform.db, tenantId, query, (row) => show(platform, row));
}

/** Its connections go with it, and are returned. */
export function deleteProvider(db: Database, author: Author, name: string): Promise<EndedConnection[]> {
  return changeConfig(db, author, async (change) => {
    const provider = await providers.find(change.tx, author.tenant.id, name);
    const ended = provider ? await connectionsOf(change.tx, provider) : [];
    await providers.delete(change, author.tenant.id, name);
    return ended;
  });
}

async function connectionsOf(tx: Transaction, of: Rows.Provider): Promise<EndedConnection[]> {
  const rows = await tx.connection.findMany({ where: { tenant_id: of.tenant_id, provider: of.name } });
  return rows.map((row) => ({ ...row, of }));
}

function show(platform: Platform, row: Rows.Provider): Provider {
  return {
    name: row.name,
    ...maskProvider(parseStored<ProviderDefinition>(row.definition)),
    redirect_uri: redirectUri(platform, row.tenant_id, row.name),
    version: row.version,
    updated_at: row.updated_at.toISOString(),
  };
}
