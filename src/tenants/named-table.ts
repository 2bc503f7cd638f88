// Configuration that a tenant stores under a name, keeping only its latest version.
import { isDeepStrictEqual } from 'node:util';
import type { ConfiguredKind } from '../contract/event-types.js';
import { notFound } from '../contract/problem.js';
import type { Page, PageQuery } from '../contract/shapes.js';
import type { Transaction } from '../db/database.js';
import { readHeavyPage } from '../db/heavy-rows.js';
import { rowsFor } from '../db/page.js';
import type { JsonObject, JsonText } from '../json/index.js';
import type { MemoryAccount } from '../runtime/memory.js';
import { type Author, type ConfigChange, changeConfig, checkIfMatch, type Stored } from './change-config.js';
import type { Platform } from './platform.js';

/** Which one is meant. Only a table whose rows may belong to a user, as secrets do, has `user_id`. */
export interface Name {
  name: string;
  user_id?: string;
}

/** What a PUT asks for. */
export interface Write<Input> {
  at: Name;
  input: Input;
  ifMatch?: string;
}

type Key = Name & { tenant_id: string };
type Versioned = { version: number; updated_at: Date };
type Columns<Row> = Omit<Row, keyof Key | keyof Versioned | 'created_at'>;

/** What Prisma's models of such tables have in common. */
interface Model<Row> {
  fields: object;
  findFirst(query: { where: Key }): Promise<Row | null>;
  findMany(query: {
    where: Omit<Key, 'name'> & { name: { in?: string[]; gt?: string; not?: { startsWith: string } } };
    select?: { name: true };
    orderBy?: { name: 'asc' };
    take?: number;
  }): Promise<Row[]>;
  create(query: { data: Key & Versioned & Columns<Row> }): Promise<Row>;
  updateManyAndReturn(query: { where: Key; data: Versioned }): Promise<Row[]>;
  deleteMany(query: { where: Key }): Promise<unknown>;
}

interface Definition<Row, Resource> {
  /** Its events' types start with this. */
  kind: ConfiguredKind;
  /** Its name in SQL. */
  table: string;
  /** What a message calls one. Default: the kind. */
  noun?: string;
  model(client: Transaction): Model<Row>;
  /** Rows whose names start with this are left out of lists. */
  unlisted?: string;
  show(row: Row, platform: Platform): Resource;
  /** What its events say. Default: the version that was stored. */
  eventData?(row: Row): JsonObject;
}

/** What is particular to one table's PUT. Each step runs in the transaction of the change. */
interface PutSteps<Row> {
  /** May refuse, before `If-Match` is looked at. */
  mayReplace?(before: Row): void;
  /** What to store. If that is what is stored already, no version is made. */
  columns(before: Row | null, change: ConfigChange): Columns<Row> | Promise<Columns<Row>>;
  replaced?(before: Row, change: ConfigChange): unknown;
}

export class NamedTable<Row extends Key & Versioned, Resource> {
  constructor(private readonly table: Definition<Row, Resource>) {}

  find(client: Transaction, tenant_id: string, at: Name): Promise<Row | null> {
    return this.table.model(client).findFirst({ where: { tenant_id, ...at } });
  }

  async read(platform: Platform, tenantId: string, at: Name): Promise<Resource> {
    return this.table.show(await this.existing(platform.db.prisma, tenantId, at), platform);
  }

  async list(
    { platform, memory }: { platform: Platform; memory: MemoryAccount },
    tenant_id: string,
    query: PageQuery,
    user?: Omit<Name, 'name'>,
  ): Promise<Page<JsonText>> {
    const { db } = platform;
    const { table, unlisted, show } = this.table;
    const [model, owner] = [this.table.model(db.prisma), { tenant_id, ...user }];
    const not = unlisted === undefined ? undefined : { startsWith: unlisted };
    const found = await model.findMany({
      where: { ...owner, name: { gt: query.cursor, not } },
      select: { name: true },
      orderBy: { name: 'asc' },
      take: rowsFor(query),
    });
    return readHeavyPage(
      { db, memory },
      query,
      found.map(({ name }) => name),
      {
        table,
        key: 'name',
        owner,
        columns: Object.keys(model.fields),
        fetch: (names) => model.findMany({ where: { ...owner, name: { in: names } } }),
        show: (row) => show(row, platform),
      },
    );
  }

  put(
    platform: Platform,
    author: Author,
    { at, ifMatch }: Write<unknown>,
    steps: PutSteps<Row>,
  ): Promise<Stored<Resource>> {
    const { kind, model, show, eventData } = this.table;
    const where = { tenant_id: author.tenant.id, ...at };
    return changeConfig(platform.db, author, async (change) => {
      const rows = model(change.tx);
      const before = await rows.findFirst({ where });
      if (before) steps.mayReplace?.(before);
      checkIfMatch(ifMatch, before?.version);
      const columns = await steps.columns(before, change);
      const changed = before ? changesTo(before, columns) : columns;
      if (before && Object.keys(changed).length === 0)
        return { resource: show(before, platform), created: false };
      const next = { version: (before?.version ?? 0) + 1, updated_at: new Date() };
      const row = before
        ? ((await rows.updateManyAndReturn({ where, data: { ...changed, ...next } }))[0] as Row)
        : await rows.create({ data: { ...where, ...columns, ...next } });
      const type = `${kind}.${before ? 'updated' : 'created'}`;
      change.record({ type, id: at.name, data: eventData?.(row) ?? { version: row.version } });
      if (before) await steps.replaced?.(before, change);
      return { resource: show(row, platform), created: !before };
    });
  }

  /** `first` may refuse, or read what goes with the row. */
  delete(
    { db }: Platform,
    author: Author,
    at: Name,
    first?: (row: Row, change: ConfigChange) => unknown,
  ): Promise<void> {
    const { kind, model, eventData } = this.table;
    return changeConfig(db, author, async (change) => {
      const row = await this.existing(change.tx, author.tenant.id, at);
      await first?.(row, change);
      await model(change.tx).deleteMany({ where: { tenant_id: author.tenant.id, ...at } });
      change.record({ type: `${kind}.deleted`, id: at.name, data: eventData?.(row) });
    });
  }

  private async existing(client: Transaction, tenantId: string, at: Name): Promise<Row> {
    const row = await this.find(client, tenantId, at);
    if (!row) throw notFound(this.table.noun ?? this.table.kind, at.name);
    return row;
  }
}

/** Only these are written, so a column that a sweep moves meanwhile is not set back. */
function changesTo(before: object, columns: object): object {
  return Object.fromEntries(
    Object.entries(columns).filter(([name, value]) => !isDeepStrictEqual(Reflect.get(before, name), value)),
  );
}
