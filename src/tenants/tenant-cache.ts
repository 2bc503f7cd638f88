import { LRUCache } from 'lru-cache';
import type { Database, Rows } from '../db/database.js';
import { groupCommit } from '../db/group-commit.js';
import { cacheBytes, heapBytesOf, LoadingCache } from '../runtime/fair-cache.js';
import type { Tenant } from './tenant.js';

/** What `snapshot` needs of a row. */
export const SNAPSHOT_COLUMNS = 'id, name, suspended, has_pauses, limits, config_version, catalog_version';

const READ_TENANTS = {
  name: 'read_tenants',
  text: `SELECT ${SNAPSHOT_COLUMNS} FROM tenants WHERE id = ANY($1) AND deleted_at IS NULL`,
};

const USUAL_ENTRY_BYTES = 4096;

/** Snapshots of tenants. Each owns the cached configuration of its version, which a change leaves behind. */
export class TenantCache {
  private readonly snapshots = new LRUCache<string, Tenant>({ max: 10_000 });
  private readonly memos: LoadingCache;
  private readonly read: (id: string) => Promise<Rows.Tenant | undefined>;

  constructor(db: Database, memoBytes = cacheBytes('configuration')) {
    this.memos = new LoadingCache(memoBytes);
    this.read = groupCommit(async (ids: string[]) => {
      const rows = await db.run<Rows.Tenant>(READ_TENANTS, [[...new Set(ids)]]);
      return ids.map((id) => rows.find((row) => row.id === id));
    });
  }

  /** The tenant as the database has it now. */
  async current(id: string): Promise<Tenant | undefined> {
    const row = await this.read(id);
    if (!row) {
      this.snapshots.delete(id);
      return undefined;
    }
    const known = this.snapshots.get(id);
    if (known?.configVersion === row.config_version) return known;
    const tenant = this.snapshot(row);
    this.snapshots.set(id, tenant);
    return tenant;
  }

  /** The tenant as last seen, if that is at least `version`. What relies on it must check the version. */
  async known(id: string, version = 0): Promise<Tenant | undefined> {
    const known = this.snapshots.get(id);
    return known && known.configVersion >= version ? known : this.current(id);
  }

  /** For a row that is already read. It is not kept. */
  snapshot(row: Rows.Tenant): Tenant {
    return {
      id: row.id,
      name: row.name,
      suspended: row.suspended,
      hasPauses: row.has_pauses,
      limits: JSON.parse(row.limits),
      configVersion: row.config_version,
      catalogVersion: row.catalog_version,
      memo: (key, load, bytesOf = heapBytesOf) =>
        this.memos.get(
          row.id,
          `${row.config_version} ${key}`,
          load,
          (value) => USUAL_ENTRY_BYTES + bytesOf(value),
        ),
    };
  }
}
