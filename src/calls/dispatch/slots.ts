import type { MemoryAccount } from '../../runtime/memory.js';
import { memoryBudget } from '../../runtime/memory.js';
import { Signal } from '../../runtime/signal.js';

/** The right to run one call in this process. */
export interface Slot {
  /** For all that the call reads while it is in the slot. */
  memory: MemoryAccount;
  release(): void;
}

/** How many calls this process may run at once. One that is not a worker has none. */
export class Slots {
  busy = 0;
  draining = false;
  private readonly heldByTenant = new Map<string, number>();
  private readonly released = new Signal();

  constructor(
    readonly total: number,
    private readonly allowsEagerStart: boolean,
  ) {}

  get free(): number {
    return this.total - this.busy;
  }

  heldBy(tenantId: string): number {
    return this.heldByTenant.get(tenantId) ?? 0;
  }

  /**
   * A tenant's window cannot keep slots for a newcomer, since two busy tenants' windows cover them all. So the last
   * sixteenth goes only to a tenant that holds fewer slots than are still free.
   */
  hold(tenantId: string): Slot | undefined {
    const held = this.heldBy(tenantId);
    if (this.draining || (this.free <= this.reserve && held >= this.free)) return undefined;
    this.busy++;
    this.heldByTenant.set(tenantId, held + 1);
    const memory = memoryBudget.open(tenantId);
    return {
      memory,
      release: () => {
        memory.close();
        this.busy--;
        const left = this.heldBy(tenantId) - 1;
        if (left === 0) this.heldByTenant.delete(tenantId);
        else this.heldByTenant.set(tenantId, left);
        this.released.fire();
      },
    };
  }

  /** Half of the last sixteenth is left to the queue, so that eager starts cannot keep its calls waiting. */
  holdForEagerStart(tenantId: string): Slot | undefined {
    return this.allowsEagerStart && this.free > Math.ceil(this.reserve / 2) ? this.hold(tenantId) : undefined;
  }

  private get reserve(): number {
    return Math.floor(this.total / 16);
  }

  /** Resolves when a slot is next released. */
  freed(): Promise<void> {
    return this.released.next();
  }

  /** Allows no more eager starts, and resolves when every slot is free. */
  async drain(): Promise<void> {
    this.draining = true;
    while (this.busy > 0) await this.freed();
  }
}
