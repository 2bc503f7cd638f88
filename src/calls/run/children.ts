// Calls that a running call makes. They pass the same gate, with the rights of whoever made their parent.

import type { Catalog } from '../../catalog/catalog.js';
import { CallFailure } from '../../contract/call-error.js';
import { LIMITS } from '../../contract/limits.js';
import { Problem } from '../../contract/problem.js';
import { isFinal } from '../../contract/statuses.js';
import type { Database, StatementRunner } from '../../db/database.js';
import type { JsonValue } from '../../json/index.js';
import type { Layer } from '../../policy/verdict.js';
import type { MemoryAccount } from '../../runtime/memory.js';
import { SYSTEM } from '../../tenants/events.js';
import type { TenantCache } from '../../tenants/tenant-cache.js';
import type { ChildRequest, Children } from '../../tool-types/host.js';
import { NO_ROOM_UNDER_ROOT } from '../../tool-types/host.js';
import type { CallRow } from '../call-row.js';
import { cancel } from '../end/cancel.js';
import type { Lifecycle } from '../end/lifecycle.js';
import type { Admission, Gate } from '../gate/gate.js';
import { NotAdmitted } from '../gate/store.js';
import type { CallReader, ReadParts } from '../read/reader.js';
import { loadCall } from '../read/stored-call.js';
import { standingWithin } from '../standing.js';
import { type BeginWait, WAIT } from '../transitions/running.js';
import { type MovedCall, runTransition } from '../transitions/transition.js';

export interface ChildrenParts {
  db: Database;
  tenants: TenantCache;
  catalog: Catalog;
  gate: Gate;
  reader: CallReader;
  lifecycle: Lifecycle;
}

const LOCK_ROOT = { name: 'lock_root', text: 'SELECT pg_advisory_xact_lock(hashtextextended($1, 3))' };
const COUNT_UNDER_ROOT = {
  name: 'count_calls_under_root',
  text: 'SELECT count(*)::int AS calls FROM calls WHERE root_id = $1',
};

/**
 * Commits a call's wait and its children as one. It does nothing if the call's lease is gone. Children past the
 * limit under one root are not made, so that an agent which calls itself cannot go on recording refusals.
 */
export async function waitForChildren(
  parts: ChildrenParts,
  parent: CallRow,
  wait: BeginWait,
  children: Children,
  memory: MemoryAccount,
): Promise<void> {
  const { gate, lifecycle } = parts;
  const root_id = parent.root_id ?? parent.id;
  const proposals = children.calls.slice(0, await roomUnder(parts.db, root_id));
  if (proposals.length === 0) {
    await lifecycle.move(WAIT, { ...wait, wake_in: 0 });
    return;
  }
  let waiting: MovedCall | undefined;
  try {
    await gate.admit({
      standing: inheritedStanding(parts, parent, children.layer),
      proposals,
      memory,
      skipsQuotas: true,
      lineage: {
        ...inherited(parent),
        parent_id: parent.id,
        root_id,
        depth: parent.depth + 1,
        step: children.step,
      },
      async alongside(transaction, ids) {
        await takeRoomUnder(transaction, root_id, ids.length);
        const input = { ...wait, awaits: [...wait.awaits, ...ids], has_children: true, result_timeout: null };
        [waiting] = await runTransition(transaction, WAIT, [input]);
        return waiting !== undefined;
      },
    });
  } catch (error) {
    if (error instanceof NotAdmitted) return;
    if (error instanceof RootIsFull) return waitForChildren(parts, parent, wait, children, memory);
    if (error instanceof Problem && error.code === 'too_large')
      throw new CallFailure('validation', error.message);
    throw error;
  }
  if (waiting) await lifecycle.announce(waiting);
}

/** Starts a call beside `spawner`, under the same parent. */
export async function spawn(
  parts: ChildrenParts & ReadParts,
  spawner: CallRow,
  request: ChildRequest,
  state?: JsonValue,
): Promise<CallRow> {
  const { gate, reader, memory } = parts;
  const { tenant_id, subject, parent_id, root_id, depth } = spawner;
  const admitting = gate.admit({
    standing: inheritedStanding(parts, spawner),
    proposals: [{ ...request, state }],
    memory,
    skipsQuotas: true,
    lineage: { ...inherited(spawner), parent_id, root_id, depth, spawned_by: spawner.id },
    idempotency: { tenant_id, subject, key: `spawned by ${spawner.id}`, fingerprint: '' },
    alongside:
      root_id === null ? undefined : (transaction) => takeRoomUnder(transaction, root_id, 1).then(() => true),
  });
  const { id, calls } = await admitting.catch((error) => {
    throw error instanceof RootIsFull ? new CallFailure('permission', NO_ROOM_UNDER_ROOT) : error;
  });
  const call = calls?.[0] ?? ((await reader.find(memory, tenant_id, id)) as CallRow);
  // A parent that ended meanwhile has already cancelled the children that it knew of.
  const parent = parent_id === null ? undefined : await reader.head(tenant_id, parent_id);
  return parent && isFinal(parent.status) ? cancel(parts, call, SYSTEM) : call;
}

function inherited({ metadata, traceparent }: CallRow): Pick<CallRow, 'metadata' | 'traceparent'> {
  return { metadata, traceparent };
}

function inheritedStanding(parts: ChildrenParts, call: CallRow, layer?: Layer): Admission['standing'] {
  return async (fresh) => {
    const tenant = await (fresh
      ? parts.tenants.current(call.tenant_id)
      : parts.tenants.known(call.tenant_id));
    if (!tenant) throw new CallFailure('permission', 'The tenant has been deleted.');
    const standing = standingWithin(
      (await loadCall(parts.catalog, tenant, call, tenant.id)).standing,
      layer?.source === 'agent',
    );
    return { ...standing, layers: layer ? [...standing.layers, layer] : standing.layers };
  };
}

/** It is a `Problem`, so that the gate answers a repeat of what it has already accepted. */
class RootIsFull extends Problem {
  constructor() {
    super('limit_reached', NO_ROOM_UNDER_ROOT);
  }
}

async function roomUnder(runner: StatementRunner, rootId: string): Promise<number> {
  const [{ calls = 0 } = {}] = await runner.run<{ calls: number }>(COUNT_UNDER_ROOT, [rootId]);
  return Math.max(0, LIMITS.callsPerRoot - calls);
}

/** Many calls under one root may take a step at once, so they count under a lock. */
async function takeRoomUnder(transaction: StatementRunner, rootId: string, calls: number): Promise<void> {
  await transaction.run(LOCK_ROOT, [rootId]);
  if ((await roomUnder(transaction, rootId)) < calls) throw new RootIsFull();
}
