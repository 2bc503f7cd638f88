import { LRUCache } from 'lru-cache';
import type { Catalog } from '../catalog/catalog.js';
import type { Runner } from '../contract/runners.js';
import type { Page, PageQuery } from '../contract/shapes.js';
import type { Database } from '../db/database.js';
import { rowsFor, toPage } from '../db/page.js';
import { timeText } from '../runtime/time.js';
import type { Tenant } from '../tenants/tenant.js';

const RECORD_EVERY_MS = 4000;
const ONLINE_WITHIN_MS = 15_000;

const RECORD_SIGHTING = {
  name: 'record_runner',
  text: `INSERT INTO runners (tenant_id, subject, seen_at) VALUES ($1, $2, clock_timestamp())
         ON CONFLICT (tenant_id, subject) DO UPDATE SET seen_at = excluded.seen_at`,
};

/** Which runners are claiming calls, or waiting to. */
export class RunnerPresence {
  private readonly justSeen = new LRUCache<string, true>({ max: 10_000, ttl: RECORD_EVERY_MS });

  constructor(private readonly db: Database) {}

  async sighted(tenantId: string, subject: string): Promise<void> {
    const key = `${tenantId} ${subject}`;
    if (this.justSeen.has(key)) return;
    await this.db.run(RECORD_SIGHTING, [tenantId, subject]);
    this.justSeen.set(key, true);
  }

  async isOnline(tenantId: string, subject: string): Promise<boolean> {
    if (this.justSeen.has(`${tenantId} ${subject}`)) return true;
    const row = await this.db.prisma.runner.findFirst({ where: { tenant_id: tenantId, subject } });
    return isRecent(row?.seen_at ?? null);
  }

  /** Every runner that has tools or has been seen. */
  async list(catalog: Catalog, tenant: Tenant, query: PageQuery): Promise<Page<Runner>> {
    const tools = [...(await catalog.all(tenant)).values()];
    const withTools = [...new Set(tools.flatMap(({ runner }) => runner ?? []))];
    const rows = await this.db.prisma.$queryRaw<{ subject: string; seen_at: Date | null }[]>`
      SELECT subject, max(seen_at) AS seen_at FROM (
        SELECT subject, seen_at FROM runners WHERE tenant_id = ${tenant.id}
        UNION ALL SELECT unnest(${withTools}::text[]), NULL
      ) known
      WHERE subject COLLATE "C" > ${query.cursor ?? ''}
      GROUP BY subject ORDER BY subject COLLATE "C" LIMIT ${rowsFor(query)}`;
    const show = ({ subject, seen_at }: (typeof rows)[number]): Runner => ({
      subject,
      online: isRecent(seen_at),
      last_seen_at: timeText(seen_at),
      tools: tools.filter(({ runner }) => runner === subject).map(({ name }) => name),
    });
    return toPage(rows, query, (row) => row.subject, show);
  }
}

function isRecent(seenAt: Date | null): boolean {
  return seenAt !== null && Date.now() - seenAt.getTime() < ONLINE_WITHIN_MS;
}
