import type { Catalog } from '../catalog/catalog.js';
import type { Database } from '../db/database.js';
import { groupCommit } from '../db/group-commit.js';
import { Sessions } from '../sessions/sessions.js';
import type { Platform } from '../tenants/platform.js';
import type { TenantCache } from '../tenants/tenant-cache.js';
import type { Outcome } from '../tool-types/tool-type.js';
import type { CallRow } from './call-row.js';
import { Dispatcher } from './dispatch/dispatcher.js';
import type { CallQueue } from './dispatch/queue.js';
import { Budgets } from './gate/budgets.js';
import { Quotas } from './gate/quotas.js';
import { CallReader } from './reader.js';
import { RunnerPresence } from './runners.js';
import { type AdmittedCall, insertCalls, type Ticket } from './transitions/admit.js';
import { Transitions } from './transitions/transition.js';
import { Wakeups } from './wakeups.js';

/** A worker's slot, held for one call. */
export interface Slot {
  /** Runs a call that is already `running`, and frees the slot afterwards. */
  run(call: CallRow): void;
  release(): void;
}

/** The span of one step of a call. */
export interface AttemptSpan {
  traceparent: string;
  end(outcome: Outcome): void;
}

/** What the functions of `calls` and of the layers above it depend on. Each process has one. */
export interface Engine {
  platform: Platform;
  db: Database;
  tenants: TenantCache;
  catalog: Catalog;
  sessions: Sessions;
  leaseSeconds: number;
  insert(ticket: Ticket): Promise<AdmittedCall[] | undefined>;
  transitions: Transitions;
  reader: CallReader;
  dispatcher: Dispatcher;
  wakeups: Wakeups;
  budgets: Budgets;
  quotas: Quotas;
  runners: RunnerPresence;
  /** Holds a free slot of this process for an eager start. Absent where calls always go through the queue. */
  holdSlot?(): Slot | undefined;
  /** Hears of each call that this process brings to a final status. */
  onCallEnded?(call: CallRow): void;
  /** Absent unless tracing is on. */
  traceAttempt?(call: CallRow): AttemptSpan;
}

export interface EngineParts {
  tenants: TenantCache;
  catalog: Catalog;
  queue: CallQueue;
  leaseSeconds: number;
  /** What to take the number of slots for, until workers have reported theirs. */
  assumedSlots: number;
}

export function createEngine(platform: Platform, parts: EngineParts): Engine {
  const { db, log } = platform;
  const { tenants, catalog, queue, leaseSeconds, assumedSlots } = parts;
  return {
    platform,
    db,
    tenants,
    catalog,
    sessions: new Sessions(db),
    leaseSeconds,
    insert: groupCommit((tickets: Ticket[]) => insertCalls(db, tickets), { sizeOf: ({ size }) => size }),
    transitions: new Transitions(db),
    reader: new CallReader(db),
    dispatcher: new Dispatcher({ db, log, tenants, queue }, assumedSlots),
    wakeups: new Wakeups(db, log),
    budgets: new Budgets(db),
    quotas: new Quotas(db),
    runners: new RunnerPresence(db),
  };
}
