// Configuration that a tenant stores under a name, keeping only its latest version.
import { notFound } from '../contract/problem.js';
import type { Page, PageQuery } from '../contract/shapes.js';
import type { Database, Transaction } from '../db/database.js';
import { rowsFor, toPage } from '../db/page.js';
import type { ConfigChange } from './change-config.js';

interface Key {
  tenant_id: string;
  name: string;
}

interface NamedRow extends Key {
  version: number;
  updated_at: Date;
}

type Columns<Row> = Omit<Row, keyof NamedRow>;

/** What Prisma's models of such tables have in common. */
interface Model<Row> {
  findFirst(query: { where: Key }): Promise<Row | null>;
  findMany(query: {
    where: { tenant_id: string; name: { gt?: string } };
    orderBy: { name: 'asc' };
    take: number;
  }): Promise<Row[]>;
  upsert(query: {
    where: { tenant_id_name: Key };
    create: NamedRow & Columns<Row>;
    update: Columns<Row> & { version: { increment: number }; updated_at: Date };
  }): Promise<Row>;
  deleteMany(query: { where: Key }): Promise<{ count: number }>;
}

export class NamedTable<Row extends NamedRow> {
  constructor(
    /** Its events' types start with this. */
    private readonly kind: string,
    private readonly modelOf: (client: Transaction) => Model<Row>,
    /** What a message calls one. */
    private readonly noun = kind,
  ) {}

  find(client: Transaction, tenant_id: string, name: string): Promise<Row | null> {
    return this.modelOf(client).findFirst({ where: { tenant_id, name } });
  }

  async read(client: Transaction, tenantId: string, name: string): Promise<Row> {
    const row = await this.find(client, tenantId, name);
    if (!row) throw notFound(this.noun, name);
    return row;
  }

  async list<Item>(
    db: Database,
    tenant_id: string,
    query: PageQuery,
    show: (row: Row) => Item,
  ): Promise<Page<Item>> {
    const rows = await this.modelOf(db.prisma).findMany({
      where: { tenant_id, name: { gt: query.cursor } },
      orderBy: { name: 'asc' },
      take: rowsFor(query),
    });
    return toPage(rows, query, ({ name }) => name, show);
  }

  /** Stores the first version or the next, and records which. */
  async save(
    { tx, record }: ConfigChange,
    tenant_id: string,
    name: string,
    columns: Columns<Row>,
  ): Promise<Row> {
    const written = { ...columns, updated_at: new Date() };
    const row = await this.modelOf(tx).upsert({
      where: { tenant_id_name: { tenant_id, name } },
      create: { tenant_id, name, ...written, version: 1 },
      update: { ...written, version: { increment: 1 } },
    });
    const { version } = row;
    record({ type: `${this.kind}.${version === 1 ? 'created' : 'updated'}`, id: name, data: { version } });
    return row;
  }

  async delete({ tx, record }: ConfigChange, tenant_id: string, name: string): Promise<void> {
    const { count } = await this.modelOf(tx).deleteMany({ where: { tenant_id, name } });
    if (count === 0) throw notFound(this.noun, name);
    record({ type: `${this.kind}.deleted`, id: name });
  }
}
