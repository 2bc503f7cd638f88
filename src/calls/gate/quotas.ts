import { LRUCache } from 'lru-cache';
import { LIMITS } from '../../contract/limits.js';
import { Problem } from '../../contract/problem.js';
import { OPEN_STATUSES } from '../../contract/statuses.js';
import type { Database } from '../../db/database.js';
import { type MemoryAccount, WEIGHT } from '../../runtime/memory.js';
import { shareIsFull } from '../../tenants/memory-share.js';
import { takeStorage } from '../../tenants/stored-bytes.js';
import type { Tenant } from '../../tenants/tenant.js';
import { Usage, type Written } from '../../tenants/usage.js';

const COUNT_UNFINISHED = {
  name: 'count_unfinished_calls',
  // The ordering keeps the plan on the index of statuses.
  text: `SELECT count(*)::float8 AS used FROM (
           SELECT FROM listed_calls WHERE tenant_id = $1 AND status IN ('${OPEN_STATUSES.join("', '")}') ORDER BY status, id
         ) unfinished`,
};

/** Roughly what a call takes in memory, beside its payloads. */
const CALL_BYTES = 4096;

/** The limits that keep one tenant from filling the database or the process. */
export class Quotas {
  private readonly usages = new LRUCache<string, Usage>({ max: 20_000 });

  constructor(private readonly db: Database) {}

  /** Takes room for new calls, or throws a 429. */
  async makeRoom(tenant: Tenant, calls: number, bytes: number, memory: MemoryAccount): Promise<Written> {
    // The request has room for its body already. A session's context and a tool's defaults can add far more.
    const lacking = calls * CALL_BYTES + bytes * WEIGHT.written - memory.reserved;
    if (lacking > 0 && !memory.tryReserve(lacking)) throw shareIsFull();

    const { unfinished_calls = LIMITS.unfinishedCallsPerTenant, stored_bytes } = tenant.limits;
    const callsWritten = await this.unfinishedCalls(tenant).take(calls, unfinished_calls);
    if (!callsWritten) {
      throw full(
        `The tenant's limit of ${unfinished_calls} unfinished calls is reached. Let some end, or cancel them.`,
      );
    }
    if (stored_bytes === undefined) return callsWritten;
    const bytesWritten = await takeStorage(this.db, tenant, bytes).catch((error) => {
      callsWritten(false);
      throw error;
    });
    return (mayBeStored) => {
      callsWritten(mayBeStored);
      bytesWritten(mayBeStored);
    };
  }

  private unfinishedCalls({ id }: Tenant): Usage {
    const measure = async (): Promise<number> =>
      (await this.db.run<{ used: number }>(COUNT_UNFINISHED, [id]))[0]?.used ?? 0;
    const usage = this.usages.get(id) ?? new Usage(measure);
    this.usages.set(id, usage);
    return usage;
  }
}

function full(detail: string): Problem {
  return new Problem('limit_reached', detail, { retryAfter: 5 });
}
