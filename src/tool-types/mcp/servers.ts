// The MCP servers that a tenant has registered.
import { CallFailure } from '../../contract/call-error.js';
import type { McpServer, McpServerInput } from '../../contract/mcp-servers.js';
import { invalidField, invalidFields } from '../../contract/problem.js';
import type { Page, PageQuery } from '../../contract/shapes.js';
import type { Database, Rows } from '../../db/database.js';
import { canonicalJson, parseStored, pointerTo } from '../../json/index.js';
import {
  type Author,
  changeConfig,
  checkIfMatch,
  checkSameName,
  type Stored,
} from '../../tenants/change-config.js';
import { NamedTable } from '../../tenants/named-table.js';
import type { Tenant } from '../../tenants/tenant.js';
import { checkTarget, type Target } from '../http/check-target.js';
import { SECRET_REFERENCE } from '../http/secret-references.js';

const servers = new NamedTable<Rows.McpServer>('mcp_server', (client) => client.mcpServer, 'MCP server');

export function putServer(
  db: Database,
  author: Author,
  name: string,
  { name: echoed, url, auth, headers }: McpServerInput,
  ifMatch?: string,
): Promise<Stored<McpServer>> {
  checkSameName(echoed, name);
  checkServer({ url, auth, headers });
  const definition = canonicalJson({ url, auth, headers });
  return changeConfig(db, author, async (change) => {
    const before = await servers.find(change.tx, author.tenant.id, name);
    checkIfMatch(ifMatch, before?.version);
    if (before?.definition === definition) return { resource: show(before), created: false };
    const row = await servers.save(change, author.tenant.id, name, { definition });
    return { resource: show(row), created: !before };
  });
}

function checkServer(target: Target): void {
  const errors = checkTarget(target, '');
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

/** A server's address and the names of its credentials, as the text that calls are pinned to. */
export async function serverDefinition(db: Database, tenant: Tenant, name: string): Promise<string> {
  const row = await tenant.memo(`mcp server ${name}`, () => servers.find(db.prisma, tenant.id, name));
  if (row) return row.definition;
  throw new CallFailure('dependency', `No MCP server is registered as ${name}.`, {
    hint: `An admin can register it with PUT /v1/mcp-servers/${name}.`,
  });
}

export async function readServer(db: Database, tenantId: string, name: string): Promise<McpServer> {
  return show(await servers.read(db.prisma, tenantId, name));
}

export function listServers(db: Database, tenantId: string, query: PageQuery): Promise<Page<McpServer>> {
  return servers.list(db, tenantId, query, show);
}

export function deleteServer(db: Database, author: Author, name: string): Promise<void> {
  return changeConfig(db, author, (change) => servers.delete(change, author.tenant.id, name));
}

function show({ name, definition, version, updated_at }: Rows.McpServer): McpServer {
  return { name, ...parseStored<Target>(definition), version, updated_at: updated_at.toISOString() };
}
