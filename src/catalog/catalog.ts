import { LRUCache } from 'lru-cache';
import type { Selector, SelectorInput } from '../contract/policy.js';
import type { Rows } from '../db/database.js';
import { aliasFor, looksLikeAlias } from '../formats/alias.js';
import { parseStored } from '../json/index.js';
import { normalizeSelector, selects, type Vocabulary } from '../policy/selector.js';
import type { Toolsets } from '../policy/verdict.js';
import type { Platform } from '../tenants/platform.js';
import type { Tenant } from '../tenants/tenant.js';
import type { ToolTypes } from '../tool-types/registry.js';
import type { Pins, Resolved } from '../tool-types/tool-type.js';
import { alwaysAvailableTool } from './always-available.js';
import { type Definition, typeOf } from './definition.js';
import { SearchIndexes } from './search/indexes.js';

/** One immutable version of a tool. Version 0 is a built-in that needs no import. */
export interface StoredTool extends Definition {
  version: number;
  updatedAt: Date;
  /** The length of its stored text, by which caches weigh it. */
  size: number;
}

/** A tenant's live tools, in the order of their names. */
export type Tools = ReadonlyMap<string, StoredTool>;

const CACHE_BYTES = 256 * 1024 * 1024;
/** Parsed JSON takes a few times the room of its text. */
const BYTES_PER_CHARACTER = 4;
const TOOLS_PER_READ = 500;

/** Reads tenants' tools, through caches. */
export class Catalog {
  readonly searchIndexes = new SearchIndexes();
  private readonly versions = new LRUCache<string, StoredTool>({
    maxSize: CACHE_BYTES,
    sizeCalculation: weigh,
  });
  private readonly listings = new LRUCache<string, { version: number; tools: Promise<Tools> }>({
    maxSize: CACHE_BYTES,
  });
  private readonly resolved = new WeakMap<StoredTool, { configVersion: number; resolved: Resolved }>();
  private readonly aliases = new WeakMap<Tools, Map<string, StoredTool>>();

  constructor(
    readonly platform: Platform,
    readonly types: ToolTypes,
  ) {}

  /** The current version of a live tool, by its name or its alias. */
  find(tenant: Tenant, name: string): Promise<StoredTool | undefined> {
    const load = async (): Promise<StoredTool | undefined> => {
      if (looksLikeAlias(name)) return this.findByAlias(tenant, name);
      const where = { tenant_id: tenant.id, name, deleted_at: null };
      const row = await this.platform.db.prisma.tool.findFirst({ where });
      return row ? this.version(tenant.id, name, row.version) : alwaysAvailableTool(name);
    };
    return tenant.memo(`tool ${name}`, load, (tool) => (tool ? weigh(tool) : 0));
  }

  /** A version that is known to exist, even if the tool has since been deleted. */
  async version(tenantId: string, name: string, version: number): Promise<StoredTool> {
    const known =
      version === 0 ? alwaysAvailableTool(name) : this.versions.get(`${tenantId} ${name} ${version}`);
    if (known) return known;
    const where = { tenant_id: tenantId, name, version };
    return this.remember(await this.platform.db.prisma.toolVersion.findFirstOrThrow({ where }));
  }

  /** The same map is returned until the tenant's tools change, so it can key a `WeakMap`. */
  all(tenant: Tenant): Promise<Tools> {
    const known = this.listings.get(tenant.id);
    if (known && known.version >= tenant.catalogVersion) return known.tools;
    const listing = { version: tenant.catalogVersion, tools: this.loadAll(tenant.id) };
    this.listings.set(tenant.id, listing, { size: 1 });
    listing.tools.then(
      (tools) => {
        if (this.listings.get(tenant.id) !== listing) return;
        const size = [...tools.values()].reduce((sum, tool) => sum + weigh(tool), 1024);
        this.listings.set(tenant.id, { ...listing }, { size: Math.min(size, CACHE_BYTES) });
      },
      () => this.listings.delete(tenant.id),
    );
    return listing.tools;
  }

  /** Follows a tool's references: to `pins`, which is a call's column, or else to what is current. */
  async resolve(tenant: Tenant, tool: StoredTool, pins: string | null = null): Promise<Resolved> {
    const type = typeOf(this.types, tool);
    if (pins !== null) {
      const key = `resolved ${tool.name} ${tool.version} ${pins}`;
      return tenant.memo(key, () => type.resolve(tool.config, tenant, parseStored<Pins>(pins)));
    }
    const known = this.resolved.get(tool);
    if (known?.configVersion === tenant.configVersion) return known.resolved;
    const resolved = await type.resolve(tool.config, tenant);
    this.resolved.set(tool, { configVersion: tenant.configVersion, resolved });
    return resolved;
  }

  toolsets(tenant: Tenant): Promise<Toolsets> {
    return tenant.memo('toolsets', async () => {
      const rows = await this.platform.db.prisma.toolset.findMany({ where: { tenant_id: tenant.id } });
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
    return tenant.memo('vocabulary', load, ({ tools }) => tools.size * 1024);
  }

  /** Reads a selector that a request holds at `pointer`. */
  async selector(tenant: Tenant, input: SelectorInput, pointer: string): Promise<Selector> {
    return input === true ? true : normalizeSelector(input, await this.vocabulary(tenant), { pointer });
  }

  private async findByAlias(tenant: Tenant, alias: string): Promise<StoredTool | undefined> {
    const tools = await this.all(tenant);
    const byAlias =
      this.aliases.get(tools) ?? new Map([...tools.values()].map((tool) => [aliasFor(tool.name), tool]));
    this.aliases.set(tools, byAlias);
    return byAlias.get(alias);
  }

  private async loadAll(tenantId: string): Promise<Tools> {
    const { prisma } = this.platform.db;
    const current = await prisma.tool.findMany({
      where: { tenant_id: tenantId, deleted_at: null },
      select: { name: true, version: true },
    });
    current.sort((a, b) => (a.name < b.name ? -1 : 1));
    const tools = new Map(
      current.map(({ name, version }) => [name, this.versions.get(`${tenantId} ${name} ${version}`)]),
    );
    const missing = current.filter(({ name }) => !tools.get(name));
    for (let start = 0; start < missing.length; start += TOOLS_PER_READ) {
      const wanted = missing.slice(start, start + TOOLS_PER_READ);
      const rows = await this.platform.db.run<VersionRow>(READ_VERSIONS, [
        tenantId,
        wanted.map(({ name }) => name),
        wanted.map(({ version }) => version),
      ]);
      for (const row of rows) tools.set(row.name, this.remember(row));
    }
    return new Map([...tools].filter((entry): entry is [string, StoredTool] => entry[1] !== undefined));
  }

  private remember(row: VersionRow): StoredTool {
    const tool = toolFromRow(row);
    this.versions.set(`${row.tenant_id} ${row.name} ${row.version}`, tool);
    return tool;
  }
}

type VersionRow = Pick<Rows.ToolVersion, 'tenant_id' | 'name' | 'version' | 'definition' | 'created_at'>;

const READ_VERSIONS = {
  name: 'read_tool_versions',
  text: `
    SELECT v.* FROM unnest($2::text[], $3::int[]) AS wanted(name, version), LATERAL (
      SELECT tenant_id, name, version, definition, created_at FROM tool_versions
      WHERE tenant_id = $1 AND name = wanted.name AND version = wanted.version LIMIT 1
    ) v`,
};

export function toolFromRow({ definition, version, created_at }: VersionRow): StoredTool {
  return { ...parseStored<Definition>(definition), version, updatedAt: created_at, size: definition.length };
}

function weigh(tool: StoredTool): number {
  return (tool.size + 1) * BYTES_PER_CHARACTER;
}
