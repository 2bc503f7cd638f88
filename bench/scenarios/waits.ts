import { setTimeout as sleep } from 'node:timers/promises';
import { Pool } from 'undici';
import { copyCall } from '../history.js';
import { percentile } from '../load.js';
import { atMost, printTable } from '../report.js';
import {
  echoArguments,
  echoTenant,
  memoryMiB,
  peakMemoryDuring,
  type Stage,
  startToolbooth,
} from '../stage.js';

export const about = '5,000 open long polls';

const WAITS = 5000;
const WAIT_SECONDS = 12;

const CONNECTIONS = `
  SELECT count(*)::int AS open, count(*) FILTER (WHERE state <> 'idle')::int AS busy FROM pg_stat_activity
  WHERE datname = current_database() AND application_name = 'toolbooth'`;

export async function run(stage: Stage): Promise<void> {
  const cluster = await startToolbooth(stage);
  const tenant = await echoTenant(stage, cluster);
  await tenant.policy({ preset: 'paranoid' });
  await copyCall(cluster, (await tenant.agent.call('echo', echoArguments(1))).id, 'a', WAITS - 1);
  const calls: { id: string }[] = await cluster.sql('SELECT id FROM calls');
  const before = memoryMiB(cluster);

  const pool = new Pool(tenant.url);
  const headers = { authorization: `Bearer ${tenant.agent.key}` };
  const polls = Promise.all(
    calls.map(async ({ id }) => {
      const { body } = await pool.request({
        method: 'GET',
        path: `/v1/calls/${id}?wait=${WAIT_SECONDS}`,
        headers,
      });
      if (((await body.json()) as { status: string }).status !== 'pending_approval')
        throw new Error('A long poll failed.');
    }),
  );
  const [peak] = await peakMemoryDuring(cluster, sleep((WAIT_SECONDS - 4) * 1000));
  // The duties and the shared poll each borrow a connection for a moment, so one sample could catch them.
  const samples: { open: number; busy: number }[] = [];
  while (samples.length < 21) samples.push((await sleep(50, cluster.sql(CONNECTIONS)))[0]);
  const busy = percentile(
    samples.map((sample) => sample.busy),
    0.5,
  );
  // A request that has not been answered may not have reached the server yet, so the server does the counting.
  const metrics = await cluster.operator.get('/metrics').expect(200);
  const stillOpen = Number(/^toolbooth_open_waits (\d+)/m.exec(metrics.text)?.[1]);
  await polls.finally(() => pool.destroy());
  if (stillOpen !== WAITS) throw new Error(`The server had only ${stillOpen} long polls open at once.`);

  printTable(
    ['Long polls', 'value'],
    [
      ['Open at once', String(stillOpen)],
      ['Connections in its pools', String(Math.max(...samples.map(({ open }) => open)))],

      ['Memory before, MiB', before],
    ],
  );
  atMost("the server's peak memory, MiB", peak, 400);
  atMost('connections in use, median of 21 samples', busy, 0);
}
