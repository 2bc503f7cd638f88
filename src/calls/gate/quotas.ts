import { LRUCache } from 'lru-cache';
import { LIMITS } from '../../contract/limits.js';
import { Problem } from '../../contract/problem.js';
import { OPEN_STATUSES } from '../../contract/statuses.js';
import type { Database, Statement } from '../../db/database.js';
import type { Tenant } from '../../tenants/tenant.js';
import { bytesOf, PAYLOAD_BYTES } from '../call-row.js';

import { Intake } from './intake.js';
import { Meter } from './meter.js';

const COUNT_UNFINISHED = {
  name: 'count_unfinished_calls',
  // The ordering keeps the plan on the index of statuses.
  text: `SELECT count(*)::float8 AS used FROM (
           SELECT FROM calls WHERE tenant_id = $1 AND status IN ('${OPEN_STATUSES.join("', '")}') ORDER BY status, id
         ) unfinished`,
};

const STORED_BYTES = {
  calls: PAYLOAD_BYTES,
  batches: bytesOf(['requests', 'metadata', 'results']),
  sessions: bytesOf(['context', 'metadata']),
  session_state: bytesOf(['key', 'value']),
};

const SUM_STORED = {
  name: 'sum_stored_bytes',
  text: `SELECT (${Object.entries(STORED_BYTES)
    .map(([table, bytes]) => `(SELECT coalesce(sum(${bytes}), 0) FROM ${table} WHERE tenant_id = $1)`)
    .join(' + ')})::float8 AS used`,
};

/** The limits that keep one tenant from filling the database or the process. */
export class Quotas {
  private readonly meters = new LRUCache<string, Meter>({ max: 20_000 });
  private readonly intake = new Intake();
  private readonly openWaits = new Map<string, number>();

  constructor(private readonly db: Database) {}

  /** Takes room for new calls, or throws a 429. Call the returned function once they are written. */
  async makeRoom(tenant: Tenant, calls: number, bytes: number): Promise<() => void> {
    const leave = this.intake.enter(tenant.id, calls, bytes);
    try {
      const written = await this.makeRoomInDatabase(tenant, calls, bytes);
      return () => {
        leave();
        written();
      };
    } catch (error) {
      leave();
      throw error;
    }
  }

  private async makeRoomInDatabase(tenant: Tenant, calls: number, bytes: number): Promise<() => void> {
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
