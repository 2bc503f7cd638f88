import { LRUCache } from 'lru-cache';
import { LIMITS } from '../../contract/limits.js';
import { Problem } from '../../contract/problem.js';
import { OPEN_STATUSES } from '../../contract/statuses.js';
import type { Database, Statement } from '../../db/database.js';
import type { Tenant } from '../../tenants/tenant.js';

const COUNT_UNFINISHED = {
  name: 'count_unfinished_calls',
  // The ordering keeps the plan on the index of statuses.
  text: `SELECT count(*)::float8 AS used FROM (
           SELECT FROM calls WHERE tenant_id = $1 AND status IN ('${OPEN_STATUSES.join("', '")}') ORDER BY status, id
         ) unfinished`,
};

const SUM_STORED = {
  name: 'sum_stored_bytes',
  text: `SELECT coalesce(sum(octet_length(arguments) + coalesce(octet_length(result), 0)), 0)::float8 AS used
         FROM calls WHERE tenant_id = $1`,
};

/** A count is trusted for this many times as long as it took, so counting takes a bounded share of the time. */
const TRUST_FACTOR = 200;
const TRUST_FACTOR_AT_LIMIT = 10;
const QUICK_COUNT_MS = 20;

/** An amount that is costly to measure: measured now and then, and added to in between. */
class Meter {
  private used = 0;
  /** What was let in and is not in the database yet, which a measurement would miss. */
  private uncommitted = 0;
  private measuredAt = Number.NEGATIVE_INFINITY;
  private tookMs = 0;
  private measuring: Promise<void> | undefined;

  constructor(private readonly measure: () => Promise<number>) {}

  /** Takes room if there is any, and returns what to call once the write is over. */
  async take(amount: number, limit: number): Promise<(() => void) | undefined> {
    const age = performance.now() - this.measuredAt;
    const looksFull = this.used + amount > limit;
    const mayRecount = this.tookMs < QUICK_COUNT_MS || age > this.tookMs * TRUST_FACTOR_AT_LIMIT;
    // Far from the limit a stale count does no harm, so nobody waits for the new one.
    const isNear =
      this.used + amount > limit - Math.max(limit / 10, 1000) || age === Number.POSITIVE_INFINITY;
    if ((looksFull || isNear) && mayRecount) await this.remeasure();
    else if (age > Math.max(1000, this.tookMs * TRUST_FACTOR)) this.remeasure().catch(() => {});
    if (this.used + amount > limit) return undefined;
    this.used += amount;
    this.uncommitted += amount;
    return () => {
      this.uncommitted -= amount;
    };
  }

  private remeasure(): Promise<void> {
    this.measuring ??= (async () => {
      const [startedAt, usedBefore, uncommitted] = [performance.now(), this.used, this.uncommitted];
      const measured = await this.measure();
      this.used = measured + uncommitted + (this.used - usedBefore);
      this.measuredAt = performance.now();
      this.tookMs = this.measuredAt - startedAt;
    })().finally(() => {
      this.measuring = undefined;
    });
    return this.measuring;
  }
}

/** The limits that keep one tenant from filling the database or the process. */
export class Quotas {
  private readonly meters = new LRUCache<string, Meter>({ max: 20_000 });
  private readonly openWaits = new Map<string, number>();

  constructor(private readonly db: Database) {}

  /** Takes room for new calls, or throws a 429. Call the returned function once they are written. */
  async makeRoom(tenant: Tenant, calls: number, bytes: number): Promise<() => void> {
    const { unfinished_calls = LIMITS.unfinishedCallsPerTenant, stored_bytes } = tenant.limits;
    const callsWritten = await this.meter(tenant, COUNT_UNFINISHED).take(calls, unfinished_calls);
    if (!callsWritten) {
      throw full(
        `The tenant's limit of ${unfinished_calls} unfinished calls is reached. Let some end, or cancel them.`,
      );
    }
    if (stored_bytes === undefined) return callsWritten;
    const bytesWritten = await this.meter(tenant, SUM_STORED).take(bytes, stored_bytes).finally(callsWritten);
    if (bytesWritten) return bytesWritten;
    throw full(
      `The tenant's limit of ${stored_bytes} stored bytes is reached. Set retention_days, or ask the operator.`,
    );
  }

  /** Counts a long poll, and returns what to call when it ends. */
  openWait(tenantId: string): () => void {
    this.checkRoomToWait(tenantId);
    this.openWaits.set(tenantId, (this.openWaits.get(tenantId) ?? 0) + 1);
    return () => {
      const left = (this.openWaits.get(tenantId) ?? 1) - 1;
      if (left === 0) this.openWaits.delete(tenantId);
      else this.openWaits.set(tenantId, left);
    };
  }

  checkRoomToWait(tenantId: string): void {
    if (this.hasRoomToWait(tenantId)) return;
    throw full(
      `The tenant's limit of ${LIMITS.openWaitsPerTenant} open waits is reached. Leave out "wait", or try again.`,
    );
  }

  hasRoomToWait(tenantId: string): boolean {
    return (this.openWaits.get(tenantId) ?? 0) < LIMITS.openWaitsPerTenant;
  }

  private meter(tenant: Tenant, statement: Statement): Meter {
    const key = `${tenant.id} ${statement.name}`;
    const measure = async (): Promise<number> =>
      (await this.db.run<{ used: number }>(statement, [tenant.id]))[0]?.used ?? 0;
    const meter = this.meters.get(key) ?? new Meter(measure);
    this.meters.set(key, meter);
    return meter;
  }
}

function full(detail: string): Problem {
  return new Problem('limit_reached', detail, { retryAfter: 5 });
}
