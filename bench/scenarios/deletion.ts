import type { Cluster } from '../../test/support/cluster.js';
import { sql } from '../../test/support/postgres.js';
import type { TestTenant } from '../../test/support/tenant.js';
import { copyCall, copyEvents } from '../history.js';
import { type Figures, load, warmUp } from '../load.js';
import { atMost, figure, printTable } from '../report.js';
import { calling, echoArguments, echoTenant, type Stage, startToolbooth, takingTurns } from '../stage.js';

export const about =
  'Deleting old calls beside live traffic, and the size of a database that keeps ten seconds';

/** These are for the default `--seconds`, and shrink with it. */
const OLD_CALLS = 1_000_000;
const STEP_SECONDS = 10;
const STEPS = 9;
const LONGEST_DELETION_MS = 900_000;

export async function run(stage: Stage): Promise<void> {
  const scale = Math.min(1, stage.pace.seconds / 2);
  await besideTraffic(stage, Math.round(OLD_CALLS * scale), STEP_SECONDS * scale);
  await underSteadyLoad(stage, STEP_SECONDS * scale);
}

async function besideTraffic(stage: Stage, oldCalls: number, seconds: number): Promise<void> {
  const cluster = await startToolbooth(stage);
  const tenant = await echoTenant(stage, cluster);
  const oldEvents = await makeHistory(cluster, tenant, oldCalls);
  const live = calling('Calls', tenant);
  await warmUp(live, 64, seconds / 5, 15 * seconds);
  // Live traffic has vacuums of its own, about one a minute, so a short sample would leave them out.
  const before: Figures[] = [];
  while (before.length < 24) before.push(await load(live, 64, seconds / 2));

  await tenant.admin.put('/v1/settings', { delete_after_days: 7 }).expect(200);
  const began = performance.now();
  const during: Figures[] = [];
  const lastOld = 'SELECT FROM events WHERE tenant_id = $1 AND sequence = $2';
  while ((await cluster.sql(lastOld, [tenant.id, oldEvents])).length > 0) {
    if (performance.now() - began > LONGEST_DELETION_MS) throw new Error('The deletion did not end.');
    during.push(await load(live, 64, seconds / 2));
  }
  const took = (performance.now() - began) / 1000;
  const [{ left }] = await cluster.sql(
    `SELECT count(*)::int AS left FROM calls WHERE created_at < now() - interval '7 days'`,
  );
  if (left > 0) throw new Error(`${left} old calls are left.`);
  await cluster.stop();
  // Its vacuum must not run beside the next measurement.
  const { pathname } = new URL(cluster.databaseUrl);
  await sql(stage.postgresUrl, `DROP DATABASE ${pathname.slice(1)} WITH (FORCE)`);

  const [[usual, usualP99], [perSecond, p99]] = [before, during].map(meanAndWorst);
  printTable(
    ['Live calls from 64 clients', 'per second', 'worst p99 ms'],
    [
      ['Before', usual, usualP99],
      ['During the deletion', perSecond, p99],
    ],
  );
  console.log(`  ${figure(oldCalls)} calls and ${figure(oldEvents)} events went in ${figure(took)} s.`);
  atMost('throughput lost, %', 100 * (1 - perSecond / usual), 20);
}

function meanAndWorst(samples: Figures[]): [perSecond: number, p99: number] {
  const total = samples.reduce((sum, { perSecond }) => sum + perSecond, 0);
  return [total / samples.length, Math.max(...samples.map(({ p99 }) => p99))];
}

/** A month-old history of so many calls. It gives the number of their events. */
async function makeHistory(cluster: Cluster, tenant: TestTenant, calls: number): Promise<number> {
  const seal = () => tenant.admin.read('/v1/audit/checkpoint');
  const { id } = await tenant.agent.call('echo', echoArguments(7));
  await seal();
  const monthAgo = `now() - interval '30 days'`;
  await cluster.sql(`
    SET session_replication_role = replica;
    UPDATE calls SET created_at = ${monthAgo}, finished_at = ${monthAgo};
    UPDATE events SET at = ${monthAgo}`);
  await Promise.all([copyCall(cluster, id, 'a', calls - 1), copyEvents(cluster, id, 'a', calls - 1)]);
  // The chain can start only after an event that really was sealed.
  await cluster.sql(
    `INSERT INTO unsealed_events (tenant_id, type, actor, resource_id, data, at)
     VALUES ($1, 'tenant.updated', 'operator', $1, '{}', ${monthAgo})`,
    [tenant.id],
  );
  const { events } = await seal();
  await Promise.all(['calls', 'packed_events'].map((table) => cluster.sql(`VACUUM ANALYZE ${table}`)));
  await cluster.sql('CHECKPOINT');
  return events;
}

/** One step stands for the week that a tenant must keep, so the vacuum is made to come sooner too. */
async function underSteadyLoad(stage: Stage, seconds: number): Promise<void> {
  const cluster = await startToolbooth(stage);
  const tenant = await echoTenant(stage, cluster);
  const turns = await takingTurns('Turns', tenant);
  await tenant.admin.put('/v1/settings', { delete_after_days: 7 }).expect(200);
  await cluster.sql('UPDATE tenant_settings SET delete_after_days = $1, deletion_due_at = now()', [
    seconds / 86_400,
  ]);
  await cluster.sql(`ALTER SYSTEM SET autovacuum_naptime = '1s'`);
  await cluster.sql('SELECT pg_reload_conf()');
  for (const table of ['calls', 'packed_unsealed_events'])
    await cluster.sql(`ALTER TABLE ${table} SET (autovacuum_vacuum_threshold = ${Math.ceil(200 * seconds)})`);
  const mib = async (): Promise<number> =>
    (await cluster.sql('SELECT pg_database_size(current_database())::float8 / 2 ^ 20 AS mib'))[0].mib;

  const steps = [{ turns: 0, mib: await mib() }];
  while (steps.length <= STEPS) {
    const { perSecond } = await load(turns, 8, seconds);
    steps.push({ turns: steps[steps.length - 1].turns + perSecond * seconds, mib: await mib() });
    // The week of the idempotency keys is shortened likewise.
    await cluster.sql(
      `UPDATE idempotency_keys SET check_at = now() WHERE check_at < now() + interval '7 days' - $1 * interval '1 second'`,
      [1.2 * seconds],
    );
  }
  printTable(
    ['Seconds of turns', 'turns so far', 'database MiB'],
    steps.map((step, index) => [figure(index * seconds), step.turns, step.mib]),
  );
  const growth = (from: number, to: number): number =>
    (steps[to].mib - steps[from].mib) / (steps[to].turns - steps[from].turns);
  atMost(
    'growth for each turn, last third / before anything is deleted',
    growth((2 * STEPS) / 3, STEPS) / growth(0, 1),
    0.1,
  );
}
