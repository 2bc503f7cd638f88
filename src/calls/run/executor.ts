// Runs one step of a call whose lease is committed, and saves what came of it.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { Problem } from '../../contract/problem.js';
import { isOutage } from '../../db/outage.js';
import { afterIoFor } from '../../runtime/after-io.js';
import { faultOf } from '../../runtime/fault.js';
import type { MemoryAccount } from '../../runtime/memory.js';
import type { Outcome } from '../../tool-types/tool-type.js';
import type { CallRow } from '../call-row.js';
import type { Slot } from '../dispatch/slots.js';
import type { Addition } from '../transitions/marks.js';
import type { HostParts } from './host.js';
import { hostFor } from './host.js';
import { Lease, type LeaseParts } from './lease.js';
import type { OutcomeParts } from './outcome.js';
import { type Ran, saveOutcome } from './outcome.js';
import { failureOf, runStep } from './step.js';

const SAVE_AGAIN_MS = 250;

/** The span of one step of a call. */
export interface AttemptSpan {
  traceparent: string;
  end(outcome: Outcome): void;
}

export interface ExecutorParts extends HostParts, OutcomeParts, LeaseParts {
  /** Absent unless tracing is on. */
  traceAttempt: ((call: CallRow) => AttemptSpan) | undefined;
}

/** Runs calls in this process, whether they came from the queue or straight from the gate. */
export class Executor {
  private readonly leases = new Set<Lease>();

  constructor(private readonly parts: ExecutorParts) {}

  /** Runs a call that is already `running`, and frees its slot afterwards. It never throws. */
  async run(call: CallRow, slot: Slot): Promise<void> {
    const lease = new Lease(this.parts, call);
    this.leases.add(lease);
    try {
      // One statement starts up to hundreds of calls.
      await afterIoFor(call.tenant_id);
      await execute(this.parts, lease, slot.memory);
    } catch (error) {
      logLeftToSweep(this.parts.platform.log, call.id, error);
    } finally {
      lease.end();
      this.leases.delete(lease);
      slot.release();
    }
  }

  async renewLeases(): Promise<void> {
    await Promise.all([...this.leases].map((lease) => lease.renew()));
  }
}

export function logLeftToSweep(log: Logger, call: string, error: unknown): void {
  log[isOutage(error) ? 'debug' : 'error']({ call, fault: faultOf(error) }, 'a call is left to the sweep');
}

async function execute(parts: ExecutorParts, lease: Lease, memory: MemoryAccount): Promise<void> {
  const span = parts.traceAttempt?.(lease.call);
  const carried: Addition[] = [];
  const ran = await runStep(parts, lease, {
    memory,
    traceparent: span?.traceparent ?? lease.call.traceparent,
    hostOf: (call) => hostFor(parts, call, memory, carried),
  });
  span?.end(ran.outcome);
  ran.progress = lease.progress;
  ran.carried = carried;
  try {
    await saveUntilDone(parts, lease, ran);
  } catch (error) {
    const outcome = failureOf(parts.platform.log, lease, error, ran.secrets, 'unknown');
    await saveUntilDone(parts, lease, { ...ran, outcome, maxAttempts: 0 });
  }
}

/** If saving fails, it is the save that is tried again, never the call. */
async function saveUntilDone(parts: ExecutorParts, { call }: Lease, ran: Ran): Promise<void> {
  for (;;) {
    try {
      return await saveOutcome(parts, call, ran);
    } catch (error) {
      if (!isOutage(error) && !(error instanceof Problem && error.code === 'unavailable')) throw error;
      await sleep(SAVE_AGAIN_MS);
    }
  }
}
