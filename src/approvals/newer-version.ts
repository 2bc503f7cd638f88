// A held call runs as it was made. Its approval says so when that is no longer how its tool is.
import type { StoredCall } from '../calls/read/stored-call.js';
import type { Catalog, StoredTool } from '../catalog/catalog.js';
import { briefDifferences, type Difference, same } from '../catalog/changes.js';
import { definitionOf, showDefinition } from '../catalog/show.js';
import { CallFailure } from '../contract/call-error.js';
import type { NewerVersion } from '../contract/rollbacks.js';
import { fromColumn, type JsonObject, parseStored } from '../json/index.js';
import type { Tenant } from '../tenants/tenant.js';
import type { Pins } from '../tool-types/tool-type.js';

export async function newerVersionOf(
  catalog: Catalog,
  tenant: Tenant,
  { row, tool }: StoredCall,
): Promise<NewerVersion | undefined> {
  if (row.status !== 'pending_approval' && row.status !== 'queued') return undefined;
  return tenant.memo(`newer than ${tool.name} ${tool.version} ${row.pins}`, () =>
    compare(catalog, tenant, tool, fromColumn<Pins>(row.pins) ?? {}),
  );
}

async function compare(
  catalog: Catalog,
  tenant: Tenant,
  pinned: StoredTool,
  pins: Pins,
): Promise<NewerVersion | undefined> {
  const latest = await catalog.find(tenant, pinned.name);
  if (!latest) return undefined;
  const [before, after] = [definitionOf(pinned), definitionOf(latest)];
  const behind = latest.type === pinned.type ? await changesBehind(catalog, tenant, latest, pins) : [];
  // A new literal secret makes a newer version too, though it shows as no difference.
  if (behind.length === 0 && (latest.version === pinned.version || same(before, after))) return undefined;
  const own = briefDifferences(showDefinition(catalog, before), showDefinition(catalog, after));
  return { version: latest.version, changes: [...behind, ...own] };
}

/** The version of an app or agent, or an MCP server's address. Its other settings are for admins to read. */
async function changesBehind(
  catalog: Catalog,
  tenant: Tenant,
  tool: StoredTool,
  pins: Pins,
): Promise<Difference[]> {
  const resolved = await catalog.resolve(tenant, tool).catch((error: unknown) => {
    if (!(error instanceof CallFailure)) throw error;
  });
  const shown = ({ version, server }: Pins): object => ({
    [tool.type]: { version, url: server && parseStored<JsonObject>(String(server)).url },
  });
  return resolved ? briefDifferences(shown(pins), shown(resolved.pins ?? {})) : [];
}
