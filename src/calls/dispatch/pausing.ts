// What a pause does to calls. Storing one raises the configuration's version, which every statement that starts or
// offers a call checks. So whoever is about to do that looks again, and finds the pause. Marking the calls that merely
// wait comes after that: it stops their clocks, and shows the reason.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Catalog } from '../../catalog/catalog.js';
import { typeOf } from '../../catalog/definition.js';
import { pauseFor, pauseText } from '../../catalog/pauses.js';
import type { Pause } from '../../contract/pauses.js';
import { Problem } from '../../contract/problem.js';
import type { Database } from '../../db/database.js';
import { SYSTEM } from '../../tenants/events.js';
import type { Tenant } from '../../tenants/tenant.js';
import type { TenantCache } from '../../tenants/tenant-cache.js';
import type { CallRow } from '../call-row.js';
import { toolOf } from '../read/stored-call.js';
import { claimsTopic, type Wakeups } from '../read/wakeups.js';
import { MAY_BE_PAUSED, PAUSE, UNPAUSE } from '../transitions/pauses.js';
import { runTransition, type Transitions } from '../transitions/transition.js';
import type { Dispatcher } from './dispatcher.js';

const CALLS_PER_PART = 500;
/** How long a request waits for statements under way, and then for the calls to be marked. A sweep does the rest. */
const PATIENCE_MS = { writers: 10_000, marking: 3000 };

// A statement takes this lock before its snapshot, so any that may yet commit on an older configuration holds it.
const FIND_WRITERS = {
  name: 'find_writers_of_calls',
  text: `
    SELECT virtualtransaction AS id FROM pg_locks
    WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database())
      AND relation = 'calls'::regclass AND mode = 'RowExclusiveLock' AND granted`,
};

const FIND_WAITING = {
  name: 'find_calls_to_pause',
  text: `
    SELECT id, tenant_id, tool, tool_version, subject, runner, pause FROM listed_calls c
    WHERE tenant_id = $1 AND (status, id) > ($2, $3) AND status <= $2 AND (${MAY_BE_PAUSED}) IS TRUE
    ORDER BY status, id LIMIT ${CALLS_PER_PART}`,
};

type Waiting = Pick<CallRow, 'id' | 'tenant_id' | 'tool' | 'tool_version' | 'subject' | 'runner' | 'pause'>;

export interface PausingParts {
  db: Database;
  catalog: Catalog;
  tenants: TenantCache;
  dispatcher: Dispatcher;
  wakeups: Wakeups;
}

/** For whoever is about to start a call under this configuration. If it gives true, they must leave the call be. */
export async function pauseIfCovered(
  { catalog, transitions }: { catalog: Catalog; transitions: Transitions },
  tenant: Tenant,
  call: CallRow,
): Promise<boolean> {
  if (!tenant.hasPauses) return false;
  const pause = await pauseFor(catalog, tenant, await toolOf(catalog, call), call.subject);
  if (!pause || isFollowingUp(call)) return false;
  await transitions.apply(PAUSE, pausing(tenant, call, pause));
  return true;
}

/** Resolves once no call that a new pause covers can start any more. */
export async function takeEffect(parts: PausingParts, tenantId: string): Promise<void> {
  if (!(await outlastWriters(parts.db, PATIENCE_MS.writers))) {
    throw new Problem(
      'unavailable',
      'The pause is stored, but a statement from before it is still under way and may start a call. Send it again.',
      { retryAfter: 1 },
    );
  }
  await markAtOnce(parts, tenantId);
}

/** Does now what the sweep would do within a second. */
export async function markAtOnce(parts: PausingParts, tenantId: string): Promise<void> {
  const tenant = await parts.tenants.current(tenantId);
  if (tenant) await markCalls(parts, tenant, AbortSignal.timeout(PATIENCE_MS.marking));
}

/** Waits for the statements that are writing calls now, and says whether all ended in time. */
export async function outlastWriters(db: Database, patienceMs: number): Promise<boolean> {
  const writers = async (): Promise<string[]> =>
    (await db.run<{ id: string }>(FIND_WRITERS)).map(({ id }) => id);
  const giveUpAt = performance.now() + patienceMs;
  for (let [left, ms] = [await writers(), 5]; left.length > 0; ms = Math.min(2 * ms, 200)) {
    if (performance.now() > giveUpAt) return false;
    await sleep(ms);
    left = (await writers()).filter((id) => left.includes(id));
  }
  return true;
}

/** Marks the tenant's waiting calls that a pause covers, and lets the others go. Holds come first, as they may expire. */
export async function markCalls(parts: PausingParts, tenant: Tenant, signal?: AbortSignal): Promise<void> {
  for (const status of ['pending_approval', 'awaiting_result', 'queued']) {
    for (let after: string | undefined = ''; after !== undefined && !signal?.aborted; ) {
      const calls: Waiting[] = await parts.db.run<Waiting>(FIND_WAITING, [tenant.id, status, after]);
      await markPart(parts, tenant, calls);
      after = calls.at(CALLS_PER_PART - 1)?.id;
    }
  }
}

async function markPart(
  { db, catalog, dispatcher, wakeups }: PausingParts,
  tenant: Tenant,
  calls: Waiting[],
): Promise<void> {
  const toPause: ReturnType<typeof pausing>[] = [];
  const toLetGo: (Waiting & { is_client: boolean })[] = [];
  for (const call of calls) {
    const tool = await toolOf(catalog, call);
    const pause = await pauseFor(catalog, tenant, tool, call.subject);
    if (pause && pauseText(pause) !== call.pause) toPause.push(pausing(tenant, call, pause));
    if (!pause && call.pause !== null)
      toLetGo.push({ ...call, is_client: !typeOf(catalog.types, tool).execute });
  }
  if (toPause.length > 0) await runTransition(db, PAUSE, toPause);
  if (toLetGo.length === 0) return;
  const judged = { actor: SYSTEM, config_version: tenant.configVersion };
  await runTransition(
    db,
    UNPAUSE,
    toLetGo.map((call) => ({ ...call, ...judged })),
  );
  dispatcher.topUp(tenant.id);
  const claimants = toLetGo
    .filter(({ is_client }) => is_client)
    .map(({ runner, subject }) => runner ?? subject);
  for (const claimant of new Set(claimants)) wakeups.publish(claimsTopic(tenant.id, claimant));
}

function pausing(
  { configVersion }: Tenant,
  { id, tenant_id }: Waiting,
  pause: Pause,
): NonNullable<typeof PAUSE.input> {
  return {
    id,
    tenant_id,
    actor: SYSTEM,
    config_version: configVersion,
    pause: pauseText(pause) as string,
    since: pause.updated_at,
  };
}

/** As in `MAY_BE_PAUSED`. */
function isFollowingUp({ status, sent, attempts, state, tries }: CallRow): boolean {
  return status === 'queued' && sent && attempts > 0 && (state !== null || tries === 0);
}
