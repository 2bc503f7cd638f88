import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { CallRow } from '../calls/call-row.js';
import { pauseIfCovered } from '../calls/dispatch/pausing.js';
import type { Job, JobSource } from '../calls/dispatch/queue.js';
import type { Slot, Slots } from '../calls/dispatch/slots.js';
import { deny, isUnderWay } from '../calls/end/cancel.js';
import { denialNow } from '../calls/gate/judge.js';
import { loadCall } from '../calls/read/stored-call.js';
import type { Executor } from '../calls/run/executor.js';
import { logLeftToSweep } from '../calls/run/executor.js';
import { beginJudging, type JudgeAgainParts, type Judging, judgeAgain } from '../calls/run/judge-again.js';
import { hasNotRun, isOutdated } from '../calls/transitions/fresh-facts.js';
import { START, START_AS_ADMITTED } from '../calls/transitions/running.js';
import { faultOf } from '../runtime/fault.js';
import type { MemoryAccount } from '../runtime/memory.js';
import { SYSTEM } from '../tenants/events.js';

const TAKE_AGAIN_MS = 250;
/**
 * How long a job may wait here for its tenant's slots, before another worker gets a chance at it. Each time round
 * costs several statements, and a tenant that is busy here is probably busy there.
 */
const KEEP_JOB_MS = { newcomer: 25, busy: 250 };

export interface WorkerParts extends JudgeAgainParts {
  log: Logger;
  slots: Slots;
  executor: Executor;
}

/** Fills this process's slots from the queue. */
export class Worker {
  private source: JobSource | undefined;
  /** By tenant, the calls that were taken from the queue and have no slot yet. */
  private readonly kept = new Map<string, string[]>();

  constructor(private readonly parts: WorkerParts) {}

  start(): void {
    this.source = this.parts.dispatcher.queue.open();
    void this.takeJobs(this.source);
  }

  /** Takes no more calls, and resolves when those in its slots are done. */
  drain(): Promise<void> {
    this.source?.close().catch(() => {});
    return this.parts.slots.drain();
  }

  private async takeJobs(source: JobSource): Promise<void> {
    const { slots, log } = this.parts;
    while (!slots.draining) {
      while (slots.free === 0) await slots.freed();
      try {
        const job = slots.draining ? undefined : await source.take();
        if (job) this.accept(job);
      } catch (error) {
        log.debug({ fault: faultOf(error) }, 'cannot take a job');
        await sleep(TAKE_AGAIN_MS);
      }
    }
  }

  /**
   * It does not wait for slots, or a tenant that may have none would keep the head of the queue from everyone else.
   * Such a tenant's jobs are joined, so that only one goes round.
   */
  private accept(job: Job): void {
    const kept = this.kept.get(job.tenant);
    if (kept) kept.push(...job.calls);
    else
      this.place(job).catch((error) =>
        this.parts.log.debug({ fault: faultOf(error) }, 'cannot hand a job back'),
      );
  }

  /** Starts as many of the job's calls as its tenant may have slots, and hands the rest back for any worker to take. */
  private async place({ tenant, calls, priority }: Job): Promise<void> {
    const { slots, dispatcher } = this.parts;
    const left = [...calls];
    this.kept.set(tenant, left);
    let started = 0;
    let timeUp: Promise<'late'> | undefined;
    while (left[0] !== undefined) {
      const slot = slots.hold(tenant);
      if (slot) {
        started++;
        void this.run(tenant, left.shift() as string, slot);
        continue;
      }
      // Without this pause, a job whose tenant may have none of the free slots would be taken again at once.
      timeUp ??= sleep(KEEP_JOB_MS[slots.heldBy(tenant) === 0 ? 'newcomer' : 'busy'], 'late');
      if (slots.draining || (await Promise.race([slots.freed(), timeUp])) === 'late') break;
    }
    this.kept.delete(tenant);
    if (left.length === 0) return;
    const ahead = Math.max(priority + started, slots.heldBy(tenant));
    await dispatcher.queue.add([{ tenant, calls: left, priority: ahead }]);
  }

  private async run(tenantId: string, id: string, slot: Slot): Promise<void> {
    const call = await this.takeLease(slot.memory, tenantId, id).catch((error) =>
      logLeftToSweep(this.parts.log, id, error),
    );
    if (call && 'status' in call) return this.parts.executor.run(call, slot);
    slot.release();
    if (call) await judgeAgain(this.parts, call).catch((error) => logLeftToSweep(this.parts.log, id, error));
  }

  /**
   * Starts a queued call, or takes it to be judged again if its facts are old. It gives `undefined` if another
   * worker has it, or it may not run after all.
   */
  private async takeLease(
    memory: MemoryAccount,
    tenant_id: string,
    id: string,
  ): Promise<CallRow | Judging | undefined> {
    const { tenants, rulebook, reader, lifecycle, dispatcher, leaseSeconds } = this.parts;
    const start = { id, tenant_id, actor: SYSTEM, lease_seconds: leaseSeconds };
    const admitted = dispatcher.takeAdmitted(id);
    let started = admitted && (await lifecycle.moveKnown(admitted, START_AS_ADMITTED, start));
    started ??= await lifecycle.move(START, start);
    while (!started) {
      const [call, tenant] = await Promise.all([
        reader.find(memory, tenant_id, id),
        tenants.current(tenant_id),
      ]);
      if (!tenant || call?.status !== 'queued' || call.dispatched_at === null) return undefined;
      if (await pauseIfCovered(this.parts, tenant, call)) return undefined;
      const judging = await beginJudging(this.parts, tenant, call);
      if (judging || (isOutdated(call) && hasNotRun(call))) return judging;
      // The call is large, or the configuration has changed since it was judged.
      // Work that a target has begun is still followed to its end.
      const isBegun = isUnderWay(call) && !call.repeatable;
      const denial =
        isBegun || call.config_version === tenant.configVersion
          ? undefined
          : await denialNow(rulebook, await loadCall(rulebook.catalog, tenant, call, memory));
      if (denial) await deny(lifecycle, call, denial);
      else
        started = await lifecycle.move(START, {
          ...start,
          has_room: true,
          config_version: tenant.configVersion,
        });
    }
    return started;
  }
}
