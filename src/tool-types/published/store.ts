import { CallFailure } from '../../contract/call-error.js';
import { didYouMean } from '../../contract/nearest.js';
import { invalidField, notFound } from '../../contract/problem.js';
import type { PublishedQuery, PublishedVersion } from '../../contract/published.js';
import type { Page, PageQuery } from '../../contract/shapes.js';
import type { Database, Rows, Transaction } from '../../db/database.js';
import { Prisma } from '../../db/generated/client.js';
import { deleteInParts } from '../../db/in-parts.js';
import { rowsFor, toPage, versionCursor } from '../../db/page.js';
import { canonicalJson, stringifyJson } from '../../json/index.js';
import { readStored } from '../../json/read.js';
import { type MemoryAccount, WEIGHT } from '../../runtime/memory.js';
import { readyFor } from '../../runtime/pacing.js';
import { type Author, changeConfig, checkIfMatch, type Stored } from '../../tenants/change-config.js';
import { readUnmeasured } from '../../tenants/memory-share.js';
import type { Tenant } from '../../tenants/tenant.js';
import { formatRef, type Ref } from './ref.js';

type VersionRow = Pick<Rows.PublishedVersion, 'name' | 'version' | 'created_by' | 'created_at'>;

const NAMES_COMPARED = 2000;

/** The published versions of one kind of thing. A version never changes, and its number is never reused. */
export class PublishedStore<Definition extends object> {
  constructor(
    private readonly db: Database,
    readonly kind: 'app' | 'agent',
  ) {}

  /** Makes a new version, unless the latest is the same. */
  publish(
    author: Author,
    name: string,
    definition: Definition,
    ifMatch: string | undefined,
  ): Promise<Stored<Definition & PublishedVersion>> {
    const key = this.keyOf(author.tenant.id, name);
    return changeConfig(this.db, author, async ({ tx, record }) => {
      const latest = await this.findRow(tx, author.tenant.id, { name, version: undefined });
      checkIfMatch(ifMatch, latest?.version);
      const stored = latest && (await readStored<Definition>(latest.definition, key.tenant_id));
      if (latest && canonicalJson(stored) === canonicalJson(definition))
        return { resource: await this.show(latest), created: false };
      const now = new Date();
      const change = { deleted_at: null, updated_by: author.subject, updated_at: now };
      const { version } = await tx.published.upsert({
        where: { tenant_id_kind_name: key },
        create: { ...key, ...change, version: 1 },
        update: { ...change, version: { increment: 1 } },
      });
      const row = await tx.publishedVersion.create({
        data: {
          ...key,
          version,
          definition: stringifyJson(definition),
          created_by: author.subject,
          created_at: now,
        },
      });
      record({ type: `${this.kind}.${latest ? 'updated' : 'created'}`, id: name, data: { version } });
      return { resource: await this.show(row), created: !latest };
    });
  }

  async read(tenantId: string, ref: Ref): Promise<Definition & PublishedVersion> {
    const { published } = await this.find(tenantId, ref);
    if (!published) throw notFound(this.kind, ref.version === undefined ? ref.name : formatRef(ref));
    return published;
  }

  /** What a call runs. It throws a `CallFailure` if that has been deleted. Room for a copy is reserved in `memory`. */
  async load(tenant: Tenant, ref: Ref, memory?: MemoryAccount): Promise<Definition & PublishedVersion> {
    const { published, bytes } = await tenant.memo(
      `${this.kind} ${formatRef(ref)}`,
      () => this.find(tenant.id, ref),
      ({ bytes }) => bytes * WEIGHT.text,
    );
    if (memory) await readyFor(memory, bytes);
    if (published) return published;
    throw new CallFailure('dependency', `The ${this.kind} ${formatRef(ref)} is not published.`, {
      hint: `An admin can publish it with PUT /v1/${this.kind}s/${ref.name}.`,
    });
  }

  /** What a request's field refers to. It throws a `Problem` about that field if there is no such thing. */
  async require(tenantId: string, ref: Ref, pointer: string): Promise<Definition & PublishedVersion> {
    const row = await this.findRow(this.db.prisma, tenantId, ref);
    if (row) return this.show(row);
    const live = await this.db.prisma.published.findMany({
      where: { tenant_id: tenantId, kind: this.kind, deleted_at: null },
      take: NAMES_COMPARED,
    });
    const latest = live.find(({ name }) => name === ref.name)?.version;
    const names = live.map(({ name }) => name);
    const advice = latest
      ? ` Its latest version is ${latest}.`
      : didYouMean(ref.name, names) || ` Publish it first, with PUT /v1/${this.kind}s/${ref.name}.`;
    throw invalidField(pointer, `The ${this.kind} ${formatRef(ref)} is not published.${advice}`);
  }

  async list(tenantId: string, query: PublishedQuery): Promise<Page<PublishedVersion>> {
    // Prisma leaves `_` in a prefix as LIKE's wildcard.
    const startsWith = query.namespace && `${query.namespace.replaceAll('_', '\\_')}/`;
    const rows = await this.db.prisma.published.findMany({
      where: {
        tenant_id: tenantId,
        kind: this.kind,
        deleted_at: null,
        name: { gt: query.cursor, startsWith },
      },
      orderBy: { name: 'asc' },
      take: rowsFor(query),
    });
    return toPage(
      rows,
      query,
      (row) => row.name,
      (row) => showVersion({ ...row, created_by: row.updated_by, created_at: row.updated_at }),
    );
  }

  /** Newest first. */
  async versions(tenantId: string, name: string, query: PageQuery): Promise<Page<PublishedVersion>> {
    const before = versionCursor(query);
    const rows = await this.db.prisma.publishedVersion.findMany({
      where: { ...this.keyOf(tenantId, name), version: { lt: before } },
      omit: { definition: true },
      orderBy: { version: 'desc' },
      take: rowsFor(query),
    });
    if (rows.length === 0 && before === undefined) throw notFound(this.kind, name);
    return toPage(rows, query, (row) => String(row.version), showVersion);
  }

  /** Removes every version, so that calls pinned to one fail rather than run. */
  delete(author: Author, name: string): Promise<void> {
    const where = this.keyOf(author.tenant.id, name);
    return changeConfig(this.db, author, async ({ tx, record }) => {
      const its = Prisma.sql`tenant_id = ${where.tenant_id} AND kind = ${this.kind} AND name = ${name}`;
      if ((await deleteInParts(tx, 'published_versions', its)) === 0) throw notFound(this.kind, name);
      await tx.published.updateMany({ where, data: { deleted_at: new Date() } });
      record({ type: `${this.kind}.deleted`, id: name });
    });
  }

  private keyOf(tenantId: string, name: string): { tenant_id: string; kind: string; name: string } {
    return { tenant_id: tenantId, kind: this.kind, name };
  }

  private find(
    tenantId: string,
    ref: Ref,
  ): Promise<{ published?: Definition & PublishedVersion; bytes: number }> {
    const bytesOf = (row: Rows.PublishedVersion | null): number => row?.definition.length ?? 0;
    return readUnmeasured(tenantId, {
      fetch: () => this.findRow(this.db.prisma, tenantId, ref),
      bytesOf,
      show: async (row) => ({ published: row ? await this.show(row) : undefined, bytes: bytesOf(row) }),
    });
  }

  private findRow(tx: Transaction, tenantId: string, ref: Ref): Promise<Rows.PublishedVersion | null> {
    return tx.publishedVersion.findFirst({
      where: { ...this.keyOf(tenantId, ref.name), version: ref.version },
      orderBy: { version: 'desc' },
    });
  }

  private async show(row: Rows.PublishedVersion): Promise<Definition & PublishedVersion> {
    return { ...showVersion(row), ...(await readStored<Definition>(row.definition, row.tenant_id)) };
  }
}

function showVersion(row: VersionRow): PublishedVersion {
  const [namespace = '', name = ''] = row.name.split('/');
  const { version, created_by, created_at } = row;
  return { namespace, name, version, ref: formatRef(row), created_by, created_at: created_at.toISOString() };
}
