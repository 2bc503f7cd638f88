import { Problem } from '../../contract/problem.js';

const MIB = 1024 * 1024;
const TENANT_BYTES = 64 * MIB;
const PROCESS_BYTES = 256 * MIB;
/** Roughly what a call takes in memory, beside its payloads. */
const CALL_BYTES = 4096;

/** Bounds the calls that wait in this process to be written. If the database falls behind, more are refused at once. */
export class Intake {
  private total = 0;
  private readonly byTenant = new Map<string, number>();

  /** Returns what to call once the write is over. */
  enter(tenantId: string, calls: number, payloadBytes: number): () => void {
    if (this.total >= PROCESS_BYTES) {
      throw new Problem(
        'unavailable',
        'Calls are arriving faster than they can be stored. Try again shortly.',
      );
    }
    if ((this.byTenant.get(tenantId) ?? 0) >= TENANT_BYTES) {
      throw new Problem(
        'rate_limited',
        "This tenant's calls are arriving faster than they can be stored. Try again shortly.",
      );
    }
    const bytes = calls * CALL_BYTES + payloadBytes;
    this.add(tenantId, bytes);
    return () => this.add(tenantId, -bytes);
  }

  private add(tenantId: string, bytes: number): void {
    this.total += bytes;
    const own = (this.byTenant.get(tenantId) ?? 0) + bytes;
    if (own === 0) this.byTenant.delete(tenantId);
    else this.byTenant.set(tenantId, own);
  }
}
