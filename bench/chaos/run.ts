import { scratchFolder } from '../../test/support/cleanup.js';
import { type Cluster, startClusterOn } from '../../test/support/cluster.js';
import { startPostgres } from '../../test/support/postgres.js';
import { eventually } from '../../test/support/signals.js';
import type { TestTenant } from '../../test/support/tenant.js';
import { PatientApi } from './api.js';
import { type Plan, runErrand } from './errands.js';
import { type Fault, LEASE_SECONDS, PROCESSES, planFaults } from './faults.js';
import { type Errand, type FaultRecord, type History, KINDS, type StoredCall } from './history.js';
import { Random } from './random.js';
import { SABOTAGE, type Sabotage } from './sabotage.js';
import { startWorld, storeTools } from './world.js';

const CLIENTS = 24;

export interface ChaosOptions {
  seed: string;
  calls: number;
  faults: number;
  queue: 'postgres' | 'redis';
  eager: boolean;
  sabotage?: Sabotage;
}

export async function runChaos(options: ChaosOptions): Promise<{ history: History; logs: string }> {
  const postgres = await startPostgres(scratchFolder());
  const { queue, eager } = options;
  const cluster = await startClusterOn(postgres.url, {
    optimised: true,
    processes: PROCESSES,
    queue,
    eager,
    leaseSeconds: LEASE_SECONDS,
  });
  const api = new PatientApi(cluster.processes.slice(0, 2).map((server) => server.url));
  const world = await startWorld(api);
  const tenants = [await cluster.createTenant(), await cluster.createTenant()];
  for (const tenant of tenants) await storeTools(tenant, world);
  if (options.sabotage) await cluster.sql(SABOTAGE[options.sabotage]);

  const random = new Random(options.seed);
  const rounds = intoRounds(planFaults(options.faults, cluster, postgres, random), random);
  const errands: Errand[] = [];
  const faults: FaultRecord[] = [];
  for (const [index, round] of rounds.entries()) {
    const count = Math.ceil((options.calls - errands.length) / (rounds.length - index));
    const plans = Array.from({ length: count }, (_, offset) => ({
      kind: random.pick(KINDS),
      tenant: random.pick(tenants),
      arguments: { ticket: `ticket-${errands.length + offset}`, cents: random.between(1, 100_000) },
    }));
    const played = await playRound(api, plans, round, random.between(count >> 1, (3 * count) >> 2));
    errands.push(...played.errands);
    faults.push(...played.faults);
    console.log(`${String(errands.length).padStart(6)} calls  ${round.map(({ name }) => name).join(' + ')}`);
    await untilReady(cluster);
    // Each stuck call costs minutes, and one is enough.
    if (played.errands.some((errand) => errand.trouble)) break;
  }

  const audit = await verifyAudit(api, tenants);
  const history = { errands, faults, audit, deliveries: world.deliveries, calls: await readCalls(cluster) };
  return { history, logs: cluster.logs };
}

/** One round in four has two faults at once. */
function intoRounds(faults: Fault[], random: Random): Fault[][] {
  const rounds: Fault[][] = [];
  for (const fault of faults) {
    const last = rounds.at(-1);
    if (last?.length === 1 && last[0]?.victim !== fault.victim && random.between(1, 4) === 1)
      last.push(fault);
    else rounds.push([fault]);
  }
  return rounds.length > 0 ? rounds : [[]];
}

/** The first errands of a round meet a healthy system. The faults strike as errand `strikeAt` starts. */
async function playRound(
  api: PatientApi,
  plans: Plan[],
  faults: Fault[],
  strikeAt: number,
): Promise<Pick<History, 'errands' | 'faults'>> {
  const errands: Errand[] = [];
  const waiting = plans.entries();
  let inflicted: Promise<FaultRecord[]> = Promise.resolve([]);
  async function client(): Promise<void> {
    for (const [index, plan] of waiting) {
      if (index === strikeAt) inflicted = Promise.all(faults.map(inflict));
      errands.push(await runErrand(api, plan));
    }
  }
  await Promise.all(Array.from({ length: CLIENTS }, client));
  return { errands, faults: await inflicted };
}

async function inflict(fault: Fault): Promise<FaultRecord> {
  const from = performance.now();
  await fault.inflict();
  return { name: fault.name, interruptsWork: fault.interruptsWork, from, to: performance.now() };
}

async function untilReady(cluster: Cluster): Promise<void> {
  for (const server of cluster.processes) {
    if (!server.child.running) throw new Error(`A process died by itself:\n${server.logs.slice(-4000)}`);
    await eventually(() => cluster.operator.at(server).get('/readyz').expect(200));
  }
}

async function verifyAudit(api: PatientApi, tenants: TestTenant[]): Promise<History['audit']> {
  let audit = { ok: false, unsealed: 0 };
  await eventually(async () => {
    const verify = ({ admin }: TestTenant): Promise<History['audit']> =>
      api.send('GET /v1/audit/verify', { key: admin.key });
    const chains = await Promise.all(tenants.map(verify));
    audit = {
      ok: chains.every(({ ok }) => ok),
      unsealed: chains.reduce((sum, { unsealed }) => sum + unsealed, 0),
    };
    if (audit.unsealed > 0) throw new Error('The sealer is behind.');
  }).catch((error) => console.error(error.message));
  return audit;
}

function readCalls(cluster: Cluster): Promise<StoredCall[]> {
  return cluster.sql(`
    SELECT id, parent_id, status, result, arguments::json ->> 'ticket' AS ticket,
      EXISTS (
        SELECT FROM events
        WHERE events.tenant_id = calls.tenant_id AND resource_id = calls.id
          AND type IN ('call.' || calls.status, 'call.resolved')
      ) AS audited
    FROM calls`);
}
