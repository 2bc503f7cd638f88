import type { Selector } from '../contract/policy.js';
import { invalidField, notFound, Problem } from '../contract/problem.js';
import type { Page, PageQuery } from '../contract/shapes.js';
import type { Toolset, ToolsetInput } from '../contract/toolsets.js';
import type { Database, Rows } from '../db/database.js';
import { rowsFor, toPage } from '../db/page.js';
import { parseStored, stringifyJson } from '../json/index.js';
import type { Caller } from '../tenants/caller.js';
import { changeConfig, checkIfMatch, type Stored } from '../tenants/change-config.js';
import type { Catalog } from './catalog.js';
import { checkNoCycle, checkToolsetUnused } from './toolset-users.js';

export async function putToolset(
  catalog: Catalog,
  caller: Caller,
  name: string,
  input: ToolsetInput,
  ifMatch?: string,
): Promise<Stored<Toolset>> {
  if (input.name !== undefined && input.name !== name)
    throw invalidField('/name', `It must be ${name}, as in the URL.`);
  const selector = await catalog.selector(caller.tenant, input.tools, '/tools');
  checkNoCycle(name, selector, await catalog.toolsets(caller.tenant));
  const runner = caller.role === 'runner' ? caller.subject : null;
  if (runner !== null) await checkOwnTools(catalog, caller, selector);
  const key = { tenant_id: caller.tenant.id, name };
  const data = {
    description: stringifyJson(input.description ?? ''),
    tools: stringifyJson(selector),
    runner,
  };

  return changeConfig(catalog.platform.db, caller, async ({ tx, record, recheckWaitingCalls }) => {
    const before = await tx.toolset.findFirst({ where: key });
    if (before) checkMayChange(caller, before);
    checkIfMatch(ifMatch, before?.version);
    if (before?.description === data.description && before.tools === data.tools) {
      return { resource: showToolset(before), created: false };
    }
    const row = await tx.toolset.upsert({
      where: { tenant_id_name: key },
      create: { ...key, ...data },
      update: { ...data, version: { increment: 1 }, updated_at: new Date() },
    });
    record({
      type: before ? 'toolset.updated' : 'toolset.created',
      id: name,
      data: { version: row.version },
    });
    if (before) recheckWaitingCalls();
    return { resource: showToolset(row), created: !before };
  });
}

export async function listToolsets(db: Database, tenantId: string, query: PageQuery): Promise<Page<Toolset>> {
  const rows = await db.prisma.toolset.findMany({
    where: { tenant_id: tenantId, name: { gt: query.cursor } },
    orderBy: { name: 'asc' },
    take: rowsFor(query),
  });
  return toPage(rows, query, (row) => row.name, showToolset);
}

export async function readToolset(db: Database, tenantId: string, name: string): Promise<Toolset> {
  const row = await db.prisma.toolset.findFirst({ where: { tenant_id: tenantId, name } });
  if (!row) throw notFound('toolset', name);
  return showToolset(row);
}

export function deleteToolset(db: Database, caller: Caller, name: string): Promise<void> {
  const where = { tenant_id: caller.tenant.id, name };
  return changeConfig(db, caller, async ({ tx, record, recheckWaitingCalls }) => {
    const row = await tx.toolset.findFirst({ where });
    if (!row) throw notFound('toolset', name);
    checkMayChange(caller, row);
    await checkToolsetUnused(tx, where.tenant_id, name);
    await tx.toolset.deleteMany({ where });
    record({ type: 'toolset.deleted', id: name });
    recheckWaitingCalls();
  });
}

function checkMayChange(caller: Caller, toolset: Rows.Toolset): void {
  if (caller.role !== 'runner' || toolset.runner === caller.subject) return;
  throw new Problem('forbidden', `The toolset ${toolset.name} is not this runner's. Choose another name.`);
}

/** Keys and rules refer to toolsets, so a runner that could put any tool in one could widen them. */
async function checkOwnTools(catalog: Catalog, caller: Caller, selector: Selector): Promise<void> {
  const tools = await catalog.all(caller.tenant);
  const isOwn = (term: string): boolean => tools.get(term.replace(/^tool:/, ''))?.runner === caller.subject;
  if (selector !== true && selector.every(isOwn)) return;
  throw new Problem(
    'forbidden',
    "A runner's toolset can list only tools that it has registered, each by name.",
  );
}

function showToolset(row: Rows.Toolset): Toolset {
  return {
    name: row.name,
    description: parseStored<string>(row.description),
    tools: parseStored<Selector>(row.tools),
    version: row.version,
    updated_at: row.updated_at.toISOString(),
  };
}
