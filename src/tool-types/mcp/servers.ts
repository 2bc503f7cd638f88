// The MCP servers that a tenant has registered.

import { CallFailure } from '../../contract/call-error.js';
import type { McpAuth, McpServer, McpServerInput } from '../../contract/mcp-servers.js';
import { type FieldError, invalidField, invalidFields } from '../../contract/problem.js';
import type { Auth } from '../../contract/tool-configs/auth.js';
import { clientFaults, providerOfServer, redirectUri } from '../../credentials/connections/definition.js';
import type { EndedConnection } from '../../credentials/connections/providers.js';
import { revokeTokens } from '../../credentials/connections/revoke.js';
import {
  discoverServerProvider,
  storeServerProvider,
} from '../../credentials/connections/server-provider.js';
import type { Database, Rows } from '../../db/database.js';
import { canonicalJson, parseStored, pointerTo } from '../../json/index.js';
import type { Author, Stored } from '../../tenants/change-config.js';
import { type Name, NamedTable, type Write } from '../../tenants/named-table.js';
import type { Platform } from '../../tenants/platform.js';
import type { Tenant } from '../../tenants/tenant.js';
import { checkTarget, type Target } from '../http/check-target.js';
import { SECRET_REFERENCE } from '../http/secret-references.js';

type ServerDefinition = Pick<McpServerInput, 'url' | 'transport' | 'auth' | 'headers'>;

/** Where a server is, and the credential that goes to it. */
export type ServerTarget = Target & Pick<ServerDefinition, 'transport'>;

type Admin = Author & { tenant: Tenant };

const OAUTH_FIELDS = ['type', 'client_id', 'secret', 'registration', 'scopes', 'confirm_url'];

export const servers = new NamedTable<Rows.McpServer, McpServer>({
  kind: 'mcp_server',
  table: 'mcp_servers',
  noun: 'MCP server',
  model: (client) => client.mcpServer,
  show,
});

export async function putServer(
  platform: Platform,
  author: Admin,
  write: Write<McpServerInput>,
): Promise<Stored<McpServer>> {
  const { tenant } = author;
  const { name } = write.at;
  const { url, transport, auth, headers } = write.input;
  checkServer({ url, auth, headers });
  const provider =
    auth?.type === 'oauth'
      ? await discoverServerProvider(platform, tenant, { name, url: new URL(url) }, auth)
      : undefined;
  let ended: EndedConnection[] = [];
  const stored = await servers.put(platform, author, write, {
    async columns(_before, { tx }) {
      ended = await storeServerProvider(tx, tenant.id, name, provider);
      return { definition: canonicalJson({ url, transport, auth, headers }) };
    },
  });
  await revokeTokens(platform, tenant, ended);
  return stored;
}

/** Its users' connections go with it. */
export async function deleteServer(platform: Platform, author: Admin, at: Name): Promise<void> {
  let ended: EndedConnection[] = [];
  await servers.delete(platform, author, at, async (_server, { tx }) => {
    ended = await storeServerProvider(tx, author.tenant.id, at.name, undefined);
  });
  await revokeTokens(platform, author.tenant, ended);
}

function checkServer({ auth, ...target }: ServerDefinition): void {
  const errors =
    auth?.type === 'oauth'
      ? [...checkTarget(target, ''), ...oauthFaults(auth)]
      : checkTarget({ ...target, auth: auth as Auth | undefined }, '');
  if (errors.length > 0) throw invalidFields(errors);
  if (target.url.includes('{{'))
    throw invalidField(
      '/url',
      'It takes no placeholders. For a key in the query, use auth of type "api_key".',
    );
  for (const [name, value] of Object.entries(target.headers ?? {})) {
    if (value.replace(SECRET_REFERENCE, '').includes('{{'))
      throw invalidField(pointerTo('/headers', name), 'The only placeholder here is ${{secrets.NAME}}.');
  }
}

function oauthFaults(auth: McpAuth): FieldError[] {
  const detail = `Auth of type oauth takes only ${OAUTH_FIELDS.join(', ')}.`;
  const others = Object.keys(auth).filter((field) => !OAUTH_FIELDS.includes(field));
  return [
    ...others.map((field) => ({ pointer: `/auth/${field}`, detail })),
    ...clientFaults(auth, 'secret', '/auth'),
  ];
}

/** A server's address and the names of its credentials, as the text that calls are pinned to. */
export async function serverDefinition(db: Database, tenant: Tenant, name: string): Promise<string> {
  const row = await tenant.memo(`mcp server ${name}`, () => servers.find(db.prisma, tenant.id, { name }));
  if (row) return row.definition;
  throw new CallFailure('dependency', `No MCP server is registered as ${name}.`, {
    hint: `An admin can register it with PUT /v1/mcp-servers/${name}.`,
  });
}

/** With OAuth, the credential is a connection to the server's own provider. */
export function serverTarget(name: string, definition: string): ServerTarget {
  const { auth, ...target } = parseStored<ServerDefinition>(definition);
  const own: Auth = { type: 'credential', provider: providerOfServer(name) };
  return { ...target, auth: auth?.type === 'oauth' ? own : (auth as Auth | undefined) };
}

function show(
  { tenant_id, name, version, updated_at, ...row }: Rows.McpServer,
  platform: Platform,
): McpServer {
  const definition = parseStored<ServerDefinition>(row.definition);
  const redirect_uri =
    definition.auth?.type === 'oauth' ? redirectUri(platform, tenant_id, providerOfServer(name)) : undefined;
  return { name, ...definition, redirect_uri, version, updated_at: updated_at.toISOString() };
}
