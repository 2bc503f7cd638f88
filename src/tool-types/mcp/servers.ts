// The MCP servers that a tenant has registered.
import { CallFailure } from '../../contract/call-error.js';
import type { McpServer, McpServerInput } from '../../contract/mcp-servers.js';
import { invalidField, invalidFields, notFound } from '../../contract/problem.js';
import type { Page, PageQuery } from '../../contract/shapes.js';
import type { Database, Rows } from '../../db/database.js';
import { rowsFor, toPage } from '../../db/page.js';
import { canonicalJson, parseStored, pointerTo } from '../../json/index.js';
import { type Author, changeConfig, checkIfMatch, type Stored } from '../../tenants/change-config.js';
import type { Tenant } from '../../tenants/tenant.js';
import { checkTarget, type Target } from '../http/check-target.js';
import { SECRET_REFERENCE } from '../http/secret-references.js';

export function putServer(
  db: Database,
  author: Author,
  name: string,
  { name: echoed = name, url, auth, headers }: McpServerInput,
  ifMatch?: string,
): Promise<Stored<McpServer>> {
  if (echoed !== name) throw invalidField('/name', `It must be ${name}, as in the URL.`);
  checkServer({ url, auth, headers });
  const key = { tenant_id: author.tenant.id, name };
  const definition = canonicalJson({ url, auth, headers });
  return changeConfig(db, author, async ({ tx, record }) => {
    const before = await tx.mcpServer.findFirst({ where: key });
    checkIfMatch(ifMatch, before?.version);
    if (before?.definition === definition) return { resource: show(before), created: false };
    const row = await tx.mcpServer.upsert({
      where: { tenant_id_name: key },
      create: { ...key, definition },
      update: { definition, version: { increment: 1 }, updated_at: new Date() },
    });
    record({
      type: `mcp_server.${before ? 'updated' : 'created'}`,
      id: name,
      data: { version: row.version },
    });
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
  const row = await tenant.memo(`mcp server ${name}`, () =>
    db.prisma.mcpServer.findFirst({ where: { tenant_id: tenant.id, name } }),
  );
  if (row) return row.definition;
  throw new CallFailure('dependency', `No MCP server is registered as ${name}.`, {
    hint: `An admin can register it with PUT /v1/mcp-servers/${name}.`,
  });
}

export async function readServer(db: Database, tenantId: string, name: string): Promise<McpServer> {
  const row = await db.prisma.mcpServer.findFirst({ where: { tenant_id: tenantId, name } });
  if (!row) throw notFound('MCP server', name);
  return show(row);
}

export async function listServers(
  db: Database,
  tenantId: string,
  query: PageQuery,
): Promise<Page<McpServer>> {
  const where = { tenant_id: tenantId, name: { gt: query.cursor } };
  const rows = await db.prisma.mcpServer.findMany({ where, orderBy: { name: 'asc' }, take: rowsFor(query) });
  return toPage(rows, query, (row) => row.name, show);
}

export function deleteServer(db: Database, author: Author, name: string): Promise<void> {
  return changeConfig(db, author, async ({ tx, record }) => {
    const { count } = await tx.mcpServer.deleteMany({ where: { tenant_id: author.tenant.id, name } });
    if (count === 0) throw notFound('MCP server', name);
    record({ type: 'mcp_server.deleted', id: name });
  });
}

function show({ name, definition, version, updated_at }: Rows.McpServer): McpServer {
  return { name, ...parseStored<Target>(definition), version, updated_at: updated_at.toISOString() };
}
