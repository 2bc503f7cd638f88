import type { Caller } from '../access/caller.js';
import { checkMayChange, runnerOf } from '../access/rights.js';
import { asRunnersTool } from '../access/runner-rights.js';
import { LIMITS } from '../contract/limits.js';
import { notFound, Problem } from '../contract/problem.js';
import { NAME_PATTERN } from '../contract/shapes.js';
import type { Tool, ToolInput } from '../contract/tools.js';
import type { Database, Transaction } from '../db/database.js';
import { canonicalJson, stringifyJson } from '../json/index.js';
import { sha256 } from '../runtime/digest.js';
import {
  type Author,
  type ConfigChange,
  changeConfig,
  checkIfMatch,
  type Stored,
} from '../tenants/change-config.js';
import { withStorage } from '../tenants/stored-bytes.js';
import type { Catalog } from './catalog.js';
import { DEFAULTS, type Definition, prepareDefinition } from './definition.js';
import { definitionOf, showTool } from './show.js';
import { inGroups, toolFromRow } from './versions.js';

const VALID_NAME = new RegExp(NAME_PATTERN);

/** The latest version stored under a name. */
export interface Latest {
  definition: Definition;
  version: number;
  live: boolean;
  /** The definition as an import last gave it. */
  imported: string | null;
}

export interface NewVersion {
  definition: Definition;
  latest: Latest | undefined;
  imported: string | null;
}

/** A new version as it is written. It keeps neither definition alive, since an import holds thousands of these. */
export interface VersionWrite {
  name: string;
  definition: string;
  imported: string | null;
  replaces: Pick<Latest, 'version' | 'live'> | undefined;
  stopsCalls: boolean;
  /** What it asks of `stored_bytes`. */
  bytes: number;
}

export function toWrite({ definition, latest, imported }: NewVersion): VersionWrite {
  const text = stringifyJson(definition);
  const isStopped = ({ enabled, risk }: Definition): boolean => !enabled || risk === 'blocked';
  // No limit may keep an admin from stopping a tool.
  const isFree = isStopped(definition) && latest?.live && !isStopped(latest.definition);
  return {
    name: definition.name,
    definition: text,
    imported,
    replaces: latest && { version: latest.version, live: latest.live },
    stopsCalls: isStopped(definition),
    bytes: isFree ? 0 : Buffer.byteLength(text) + Buffer.byteLength(imported ?? ''),
  };
}

export async function putTool(
  catalog: Catalog,
  caller: Caller,
  input: ToolInput,
  { ifMatch, mustBeNew = false }: { ifMatch?: string; mustBeNew?: boolean },
): Promise<Stored<Tool>> {
  const { db } = catalog.platform;
  const latest = (await latestVersions(db.prisma, caller.tenant.id, [input.name])).get(input.name);
  const current = latest?.live ? latest : undefined;
  if (current && mustBeNew) {
    throw new Problem(
      'name_taken',
      `A tool is already named ${input.name}. Replace it with PUT /v1/tools/${input.name}.`,
    );
  }
  checkIfMatch(ifMatch, current?.version);
  if (current) checkMayChange(caller, 'tool', current.definition);
  const runner = runnerOf(caller);
  const allowed = runner === null ? input : asRunnersTool(runner, input, latest?.definition, DEFAULTS);
  // Prepared before the tenant is locked, since a type may read from the database to check its config.
  const definition = await prepareDefinition(catalog.types, caller.tenant, allowed, current?.definition);

  const changed = !current || canonicalJson(definition) !== canonicalJson(current.definition);
  const version = { definition, latest, imported: current?.imported ?? null };
  if (changed && !(await storeVersions(db, caller, [toWrite(version)]))) {
    return putTool(catalog, caller, input, { ifMatch, mustBeNew });
  }
  const stored = await catalog.version(
    caller.tenant.id,
    input.name,
    (latest?.version ?? 0) + (changed ? 1 : 0),
  );
  return { resource: showTool(catalog, stored), created: !current };
}

export function deleteTool(catalog: Catalog, caller: Caller, name: string): Promise<void> {
  return changeConfig(catalog.platform.db, caller, async ({ tx, record, recheckWaitingCalls }) => {
    const latest = (await latestVersions(tx, caller.tenant.id, [name])).get(name);
    if (!latest?.live) throw notFound('tool', name);
    checkMayChange(caller, 'tool', latest.definition);
    await tx.tool.updateMany({
      where: { tenant_id: caller.tenant.id, name },
      data: { deleted_at: new Date() },
    });
    record({ type: 'tool.deleted', id: name, data: { version: latest.version } });
    recheckWaitingCalls();
  });
}

export async function latestVersions(
  tx: Transaction,
  tenantId: string,
  names: string[],
): Promise<Map<string, Latest>> {
  const rows = await tx.$queryRaw<(Parameters<typeof toolFromRow>[1] & Pick<Latest, 'live' | 'imported'>)[]>`
    SELECT v.tenant_id, v.name, v.version, v.definition, v.imported, v.created_at, t.deleted_at IS NULL AS live
    FROM tools t JOIN tool_versions v USING (tenant_id, name, version)
    WHERE t.tenant_id = ${tenantId} AND t.name = ANY(${names})`;
  const latest = new Map<string, Latest>();
  for (const row of rows) {
    const { name, version, live, imported } = row;
    latest.set(name, { definition: definitionOf(await toolFromRow(tenantId, row)), version, live, imported });
  }
  return latest;
}

/** The latest version of each name, where there is one, read a few at a time. */
export async function* withLatestVersions(
  tx: Transaction,
  tenantId: string,
  names: string[],
): AsyncIterable<[string, Latest | undefined]> {
  for (const some of inGroups(names, () => 0)) {
    const valid = some.filter((name) => VALID_NAME.test(name));
    const rows = await tx.$queryRaw<{ name: string; bytes: number }[]>`
      SELECT v.name, octet_length(v.definition) + coalesce(octet_length(v.imported), 0) AS bytes
      FROM tools t JOIN tool_versions v USING (tenant_id, name, version)
      WHERE t.tenant_id = ${tenantId} AND t.name = ANY(${valid})`;
    const sizes = new Map(rows.map(({ name, bytes }) => [name, bytes]));
    for (const group of inGroups(some, (name) => sizes.get(name) ?? 0)) {
      const stored = group.filter((name) => sizes.has(name));
      const latest = stored.length > 0 ? await latestVersions(tx, tenantId, stored) : undefined;
      for (const name of group) yield [name, latest?.get(name)];
    }
  }
}

/** Stores a new version of each tool. It stores none, and says so, if any has changed since it was read. */
export function storeVersions(db: Database, caller: Caller, writes: VersionWrite[]): Promise<boolean> {
  const bytes = writes.reduce((sum, write) => sum + write.bytes, 0);
  const groups = [...inGroups(writes, ({ definition }) => 2 * definition.length)];
  return withStorage(db, caller.tenant, bytes, () =>
    changeConfig(db, caller, async (change) => {
      for (const group of groups) if (!(await areCurrent(change.tx, caller.tenant.id, group))) return false;
      await checkRoomFor(
        change.tx,
        caller.tenant.id,
        writes.filter(({ replaces }) => !replaces?.live).length,
      );
      for (const group of groups) await insertVersions(change, caller, group);
      return true;
    }),
  );
}

/** Notes what an import gave for tools that it left as they were. One that has changed meanwhile is passed over. */
export async function rememberImported(
  db: Database,
  tenantId: string,
  writes: VersionWrite[],
): Promise<void> {
  for (const group of inGroups(writes, ({ imported }) => imported?.length ?? 0)) {
    await db.prisma.$executeRaw`
      UPDATE tool_versions v SET imported = given.imported
      FROM unnest(
        ${group.map(({ name }) => name)}::text[], ${group.map(({ replaces }) => replaces?.version)}::int[],
        ${group.map(({ imported }) => imported)}::text[]
      ) AS given(name, version, imported)
      WHERE v.tenant_id = ${tenantId} AND v.name = given.name AND v.version = given.version`;
  }
}

async function areCurrent(tx: Transaction, tenantId: string, writes: VersionWrite[]): Promise<boolean> {
  const rows = await tx.$queryRaw<{ name: string; version: number; live: boolean }[]>`
    SELECT name, version, deleted_at IS NULL AS live FROM tools
    WHERE tenant_id = ${tenantId} AND name = ANY(${writes.map(({ name }) => name)})`;
  const heads = new Map(rows.map((row) => [row.name, row]));
  return writes.every(
    ({ name, replaces }) =>
      heads.get(name)?.version === replaces?.version && heads.get(name)?.live === replaces?.live,
  );
}

async function insertVersions(
  { tx, record, recheckWaitingCalls }: ConfigChange,
  { tenant, subject }: Author,
  writes: VersionWrite[],
): Promise<void> {
  const names = writes.map(({ name }) => name);
  const versions = writes.map(({ name, definition, replaces, stopsCalls }) => {
    const version = (replaces?.version ?? 0) + 1;
    record({
      type: replaces?.live ? 'tool.updated' : 'tool.created',
      id: name,
      data: { version, definition_hash: sha256(definition) },
    });
    if (stopsCalls) recheckWaitingCalls();
    return version;
  });
  await tx.$executeRaw`
    INSERT INTO tools (tenant_id, name, version) SELECT ${tenant.id}, unnest(${names}::text[]), 1
    ON CONFLICT (tenant_id, name) DO UPDATE SET version = tools.version + 1, deleted_at = NULL`;
  await tx.$executeRaw`
    INSERT INTO tool_versions (tenant_id, created_by, name, version, definition, imported)
    SELECT ${tenant.id}, ${subject}, * FROM unnest(
      ${names}::text[], ${versions}::int[],
      ${writes.map(({ definition }) => definition)}::text[], ${writes.map(({ imported }) => imported)}::text[]
    )`;
}

async function checkRoomFor(tx: Transaction, tenantId: string, newTools: number): Promise<void> {
  if (newTools === 0) return;
  const count = await tx.tool.count({ where: { tenant_id: tenantId, deleted_at: null } });
  if (count + newTools <= LIMITS.toolsPerTenant) return;
  throw new Problem(
    'invalid_request',
    `A tenant may have at most ${LIMITS.toolsPerTenant} tools. Delete some first.`,
  );
}
