import type { Selector, SelectorInput } from '../contract/policy.js';
import { readInParts } from '../db/in-parts.js';
import { aliasFor, looksLikeAlias } from '../formats/alias.js';
import { parseStored, stringifyJson } from '../json/index.js';
import { normalizeSelector, selects, type Vocabulary } from '../policy/selector.js';
import type { Toolsets } from '../policy/verdict.js';
import { WEIGHT } from '../runtime/memory.js';
import type { Platform } from '../tenants/platform.js';
import type { Tenant } from '../tenants/tenant.js';
import type { ToolTypes } from '../tool-types/registry.js';
import type { Pins, Resolved } from '../tool-types/tool-type.js';
import { alwaysAvailableTool } from './always-available.js';
import { typeOf } from './definition.js';
import { CatalogExports } from './exports.js';
import { Listings, type Tools, toolsWhere } from './listings.js';
import { SearchIndexes } from './search/indexes.js';
import { type StoredTool, ToolVersions } from './versions.js';

export type { StoredTool, ToolSummary } from './versions.js';

/** Reads tenants' tools, through caches. */
export class Catalog {
  readonly versions: ToolVersions;
  readonly searchIndexes = new SearchIndexes();
  readonly exports = new CatalogExports();
  private readonly listings: Listings;
  private readonly resolved = new WeakMap<
    StoredTool,
    { configVersion: number; resolved: Promise<Resolved> }
  >();

  constructor(
    readonly platform: Platform,
    readonly types: ToolTypes,
  ) {
    this.versions = new ToolVersions(platform.db);
    this.listings = new Listings(platform.db, this.versions);
  }

  /** The current version of a live tool, by its name or its alias. */
  find(tenant: Tenant, name: string): Promise<StoredTool | undefined> {
    const load = async (): Promise<StoredTool | undefined> => {
      if (looksLikeAlias(name)) return this.findByAlias(tenant, name);
      const where = { tenant_id: tenant.id, name, deleted_at: null };
      const row = await this.platform.db.prisma.tool.findFirst({ where });
      return row ? this.version(tenant.id, name, row.version) : alwaysAvailableTool(name);
    };
    return tenant.memo(`tool ${name}`, load, (tool) => tool?.heapBytes ?? 0);
  }

  /** A version that is known to exist, even if the tool has since been deleted. */
  version(tenantId: string, name: string, version: number): Promise<StoredTool> {
    return this.versions.one(tenantId, name, version);
  }

  /** Summaries of the live tools. The same map is returned until they change. `versions.each` reads them whole. */
  all(tenant: Tenant): Promise<Tools> {
    return this.listings.of(tenant);
  }

  /** Follows a tool's references: to `pins`, which is a call's column, or else to what is current. */
  async resolve(tenant: Tenant, tool: StoredTool, pins: string | null = null): Promise<Resolved> {
    const type = typeOf(this.types, tool);
    if (pins !== null) {
      const key = `resolved ${tool.name} ${tool.version} ${pins}`;
      return tenant.memo(
        key,
        () => type.resolve(tool.config, tenant, parseStored<Pins>(pins)),
        (resolved) => stringifyJson(resolved).length * WEIGHT.text,
      );
    }
    const known = this.resolved.get(tool);
    if (known?.configVersion === tenant.configVersion) return known.resolved;
    // Calls that arrive together share one result, and so one compiled schema.
    const resolved = type.resolve(tool.config, tenant);
    this.resolved.set(tool, { configVersion: tenant.configVersion, resolved });
    resolved.catch(() => this.resolved.delete(tool));
    return resolved;
  }

  toolsets(tenant: Tenant): Promise<Toolsets> {
    return tenant.memo('toolsets', async () => {
      const rows = await readInParts(
        ({ after, take }) =>
          this.platform.db.prisma.toolset.findMany({
            where: { tenant_id: tenant.id, name: { gt: after } },
            select: { name: true, tools: true },
            orderBy: { name: 'asc' },
            take,
          }),
        (row) => row.name,
      );
      return new Map(rows.map(({ name, tools }) => [name, parseStored<Selector>(tools)]));
    });
  }

  /** The words that a selector of this tenant may use without a prefix. */
  vocabulary(tenant: Tenant): Promise<Vocabulary> {
    const load = async (): Promise<Vocabulary> => {
      const [byName, toolsets] = await Promise.all([this.all(tenant), this.toolsets(tenant)]);
      const tools = [...byName.values()];
      return {
        tools: new Set(byName.keys()),
        categories: new Set(tools.map(({ category }) => category)),
        toolsets: new Set(toolsets.keys()),
        choosesAlike: (terms) => {
          const selectors = terms.map((term) => [term]);
          return tools.every(
            (tool) => new Set(selectors.map((one) => selects(one, tool, toolsets))).size === 1,
          );
        },
      };
    };
    return tenant.memo('vocabulary', load, ({ tools }) => tools.size * 600);
  }

  /** Reads a selector that a request holds at `pointer`. */
  async selector(tenant: Tenant, input: SelectorInput, pointer: string): Promise<Selector> {
    return input === true ? true : normalizeSelector(input, await this.vocabulary(tenant), { pointer });
  }

  private async findByAlias(tenant: Tenant, alias: string): Promise<StoredTool | undefined> {
    const [tool] = await toolsWhere(
      tenant.id,
      await this.all(tenant),
      ({ name }) => aliasFor(name) === alias,
    );
    return tool && this.version(tenant.id, tool.name, tool.version);
  }
}
