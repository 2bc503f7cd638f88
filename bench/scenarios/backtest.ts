import { copyCall } from '../history.js';
import { compare, slowestDuring, timed } from '../load.js';
import { atLeast, printTable } from '../report.js';
import {
  calling,
  echoArguments,
  echoTenant,
  memoryMiB,
  peakMemoryDuring,
  rules,
  type Stage,
  startToolbooth,
} from '../stage.js';

export const about = 'A back-test of 100,000 calls under ten rules';

const CALLS = 100_000;

export async function run(stage: Stage): Promise<void> {
  const cluster = await startToolbooth(stage);
  const [tenant, neighbour] = [await echoTenant(stage, cluster), await echoTenant(stage, cluster)];
  await copyCall(cluster, (await tenant.agent.call('echo', echoArguments(7))).id, 'a', CALLS - 1);
  await cluster.sql('VACUUM ANALYZE calls');
  const calls = calling('Calls', neighbour);
  const [{ perSecond }] = await compare([calls], 64, stage.pace);

  const policy = { rules: [...rules(9), { name: 'seven', when: 'args.n == 7', effect: 'ask' }] };
  const backtest = async () => {
    const { body } = await tenant.admin.post('/v1/policy/backtest', { policy }).expect(200);
    if (body.changed !== CALLS) throw new Error(`The back-test found ${body.changed} changes, not ${CALLS}.`);
  };
  const before = memoryMiB(cluster);
  const [peak, [slowest]] = await peakMemoryDuring(cluster, slowestDuring(calls, backtest()));
  const [ms] = await timed(backtest);

  printTable(
    ['Back-test', 'value'],
    [
      ['Calls replayed per second', CALLS / (ms / 1000)],
      ['Calls run per second, 64 clients', perSecond],
      ['Memory before, MiB', before],
      ['Peak memory, MiB', peak],
      ["Another tenant's slowest call meanwhile, ms", slowest],
    ],
  );
  atLeast('replayed / run', CALLS / (ms / 1000) / perSecond, 10);
}
