// Stored versions of tools. A tenant's together may be larger than the heap, so they are read a few at a time.
import { LIMITS } from '../contract/limits.js';
import type { Database, Rows } from '../db/database.js';
import { readStored } from '../json/read.js';
import type { ToolFacts } from '../policy/verdict.js';
import { cacheBytes, FairCache } from '../runtime/fair-cache.js';
import { memoryBudget, WEIGHT } from '../runtime/memory.js';
import { TimeSlice } from '../runtime/time-slice.js';
import { readUnmeasured } from '../tenants/memory-share.js';
import { alwaysAvailableTool } from './always-available.js';
import type { Definition } from './definition.js';

export interface VersionRef {
  name: string;
  version: number;
  /** The length of its stored text. */
  size: number;
}

/** All that selectors and rules can ask about a tool. It is small, whatever the size of the definition. */
export interface ToolSummary
  extends ToolFacts,
    VersionRef,
    Pick<Definition, 'deferred' | 'runner' | 'subjects'> {
  /** Of a built-in. */
  operation?: string;
  /** Whether it has a `summary` for its reviewers. Only a listing says so. */
  hasSummary?: boolean;
}

/** One immutable version of a tool. Version 0 is a built-in that needs no import. */
export interface StoredTool extends Definition, VersionRef, Pick<ToolSummary, 'operation'> {
  updatedAt: Date;
  /** About what it takes in memory, by which caches weigh it. */
  heapBytes: number;
}

const TOOLS_PER_STATEMENT = 500;
const BYTES_PER_STATEMENT = 1024 * 1024;
/** An object of a schema, with its compiled form. */
const BYTES_PER_OBJECT = 160;

const READ_VERSIONS = {
  name: 'read_tool_versions',
  text: `
    SELECT v.* FROM unnest($2::text[], $3::int[]) AS wanted(name, version), LATERAL (
      SELECT name, version, definition, created_at FROM tool_versions
      WHERE tenant_id = $1 AND name = wanted.name AND version = wanted.version LIMIT 1
    ) v`,
};

type VersionRow = Pick<Rows.ToolVersion, 'name' | 'version' | 'definition' | 'created_at'>;

export class ToolVersions {
  private readonly cache = new FairCache<StoredTool>(cacheBytes('toolVersions'));

  constructor(private readonly db: Database) {}

  /** A version that is known to exist, even if the tool has since been deleted. */
  async one(tenantId: string, name: string, version: number): Promise<StoredTool> {
    const tool =
      this.known(tenantId, { name, version }) ??
      (await this.load(tenantId, [{ name, version }])).get(keyOf({ name, version }));
    if (!tool) throw new Error(`The tool ${name} has no version ${version}.`);
    return tool;
  }

  /** Gives them in order, and makes way for other requests as it goes, also for the time that its reader takes. */
  async *each(tenantId: string, refs: readonly VersionRef[]): AsyncIterable<StoredTool> {
    const slice = new TimeSlice();
    const memory = memoryBudget.open(tenantId);
    try {
      for (const group of inGroups(refs, ({ size }) => size)) {
        const known = group.map((ref) => this.known(tenantId, ref));
        const missing = group.filter((_ref, index) => !known[index]);
        await memory.reserve(bytesOfAll(missing) * WEIGHT.values);
        const loaded = missing.length > 0 ? await this.load(tenantId, missing) : undefined;
        for (const [index, ref] of group.entries()) {
          const tool = known[index] ?? loaded?.get(keyOf(ref));
          if (slice.isOver) await slice.next();
          if (tool) yield tool;
        }
        memory.release(memory.reserved);
      }
    } finally {
      memory.close();
    }
  }

  private known(tenantId: string, ref: Omit<VersionRef, 'size'>): StoredTool | undefined {
    return ref.version === 0 ? alwaysAvailableTool(ref.name) : this.cache.get(tenantId, keyOf(ref));
  }

  private load(tenantId: string, refs: Omit<VersionRef, 'size'>[]): Promise<Map<string, StoredTool>> {
    const wanted = [refs.map(({ name }) => name), refs.map(({ version }) => version)];
    return readUnmeasured(tenantId, {
      fetch: () => this.db.run<VersionRow>(READ_VERSIONS, [tenantId, ...wanted]),
      bytesOf: (rows) => rows.reduce((bytes, { definition }) => bytes + definition.length, 0),
      show: async (rows) => {
        const tools = new Map<string, StoredTool>();
        for (const row of rows) tools.set(keyOf(row), await toolFromRow(tenantId, row));
        for (const [key, tool] of tools) this.cache.set(tenantId, key, tool, tool.heapBytes);
        return tools;
      },
    });
  }
}

function keyOf({ name, version }: Omit<VersionRef, 'size'>): string {
  return `${name} ${version}`;
}

export function bytesOfAll(refs: readonly VersionRef[]): number {
  return refs.reduce((bytes, { size }) => bytes + size, 0);
}

/** Up to `count` of the first. A page ends early with the one that takes it past its size. */
export function firstPage<Ref extends VersionRef>(refs: readonly Ref[], count: number): Ref[] {
  let bytes = 0;
  return refs.slice(0, count).filter(({ size }) => {
    bytes += size;
    return bytes - size < LIMITS.toolPageBytes;
  });
}

/** Divides tools into groups that are small enough for one statement. */
export function* inGroups<Item>(items: Iterable<Item>, sizeOf: (item: Item) => number): Iterable<Item[]> {
  let group: Item[] = [];
  let bytes = 0;
  for (const item of items) {
    bytes += sizeOf(item);
    if (group.push(item) < TOOLS_PER_STATEMENT && bytes < BYTES_PER_STATEMENT) continue;
    yield group;
    [group, bytes] = [[], 0];
  }
  if (group.length > 0) yield group;
}

export async function toolFromRow(
  tenantId: string,
  { definition: text, version, created_at }: VersionRow,
): Promise<StoredTool> {
  const definition = await readStored<Definition>(text, tenantId);
  const operation = definition.type === 'internal' ? (definition.config as ToolSummary).operation : undefined;
  const heapBytes = 2 * text.length + BYTES_PER_OBJECT * (occurrences(text, '{') + occurrences(text, '['));
  return { ...definition, version, updatedAt: created_at, size: text.length, heapBytes, operation };
}

function occurrences(text: string, character: string): number {
  let count = 0;
  for (let at = text.indexOf(character); at !== -1; at = text.indexOf(character, at + 1)) count++;
  return count;
}
