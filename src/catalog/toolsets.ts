import type { Caller } from '../access/caller.js';
import { checkMayChange, runnerOf } from '../access/rights.js';
import { checkRunnersToolset } from '../access/runner-rights.js';
import { LIMITS } from '../contract/limits.js';
import type { Selector } from '../contract/policy.js';
import { invalidField } from '../contract/problem.js';
import type { Toolset, ToolsetInput } from '../contract/toolsets.js';
import type { Rows, Transaction } from '../db/database.js';
import { parseStored, stringifyJson } from '../json/index.js';
import type { Stored } from '../tenants/change-config.js';
import { type Name, NamedTable, type Write } from '../tenants/named-table.js';
import type { Platform } from '../tenants/platform.js';
import type { Catalog } from './catalog.js';
import { checkNoCycle, checkToolsetUnused } from './toolset-users.js';

export const toolsets = new NamedTable<Rows.Toolset, Toolset>({
  kind: 'toolset',
  table: 'toolsets',
  model: (client) => client.toolset,
  show: showToolset,
});

export async function putToolset(
  catalog: Catalog,
  caller: Caller,
  write: Write<ToolsetInput>,
): Promise<Stored<Toolset>> {
  const { at, input } = write;
  const selector = await catalog.selector(caller.tenant, input.tools, '/tools');
  checkNoCycle(at.name, selector, await catalog.toolsets(caller.tenant));
  const runner = runnerOf(caller);
  if (runner !== null) checkRunnersToolset(runner, selector, await catalog.all(caller.tenant));
  const [description, tools] = [stringifyJson(input.description ?? ''), stringifyJson(selector)];
  return toolsets.put(catalog.platform, caller, write, {
    mayReplace: (before) => checkMayChange(caller, 'toolset', before),
    async columns(before, { tx }) {
      // An admin who stores a runner's toolset again as it is does not take it over.
      if (before?.description === description && before.tools === tools) return before;
      if (tools.length > (before?.tools.length ?? 0)) await checkRoom(tx, caller.tenant.id, at.name, tools);
      return { description, tools, runner: before ? runner : (runner ?? input.runner ?? null) };
    },
    replaced: (_before, change) => change.recheckWaitingCalls(),
  });
}

async function checkRoom(tx: Transaction, tenantId: string, name: string, tools: string): Promise<void> {
  const [{ bytes }] = await tx.$queryRaw<[{ bytes: number }]>`
    SELECT coalesce(sum(octet_length(name) + octet_length(tools)), 0)::float8 AS bytes
    FROM toolsets WHERE tenant_id = ${tenantId} AND name <> ${name}`;
  if (bytes + name.length + Buffer.byteLength(tools) <= LIMITS.toolsetBytes) return;
  throw invalidField(
    '/tools',
    "A tenant's toolsets may come to 8 MiB together. Delete some, or choose tools by category or by pattern.",
  );
}

export function deleteToolset(platform: Platform, caller: Caller, at: Name): Promise<void> {
  return toolsets.delete(platform, caller, at, async (toolset, change) => {
    checkMayChange(caller, 'toolset', toolset);
    await checkToolsetUnused(change.tx, caller.tenant.id, at.name);
    change.recheckWaitingCalls();
  });
}

function showToolset(row: Rows.Toolset): Toolset {
  return {
    name: row.name,
    description: parseStored<string>(row.description),
    tools: parseStored<Selector>(row.tools),
    ...(row.runner !== null && { runner: row.runner }),
    version: row.version,
    updated_at: row.updated_at.toISOString(),
  };
}
