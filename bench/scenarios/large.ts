import { copyCall, copyEvents } from '../history.js';
import { briefly, compare } from '../load.js';
import { atLeast, atMost, printFigures } from '../report.js';
import { calling, echoArguments, echoTenant, reading, type Stage, startToolbooth } from '../stage.js';

export const about = '1,000,000 stored calls and 100,000 held, with their events, beside a small database';

const LISTS = [
  '/v1/calls',
  '/v1/calls?status=pending_approval',
  '/v1/calls?tool=slow',
  '/v1/approvals?status=pending',
  '/v1/approvals?order=expiring',
  '/v1/events',
];

async function withHistory(stage: Stage, stored: number, held: number) {
  const cluster = await startToolbooth(stage);
  const tenant = await echoTenant(stage, cluster);
  await tenant.admin
    .put('/v1/tools/slow', { ...(await tenant.admin.read('/v1/tools/slow')), require_approval: true })
    .expect(200);
  for (const [tool, series, copies] of [
    ['echo', 'a', stored],
    ['slow', 'b', held],
  ] as const) {
    const { id } = await tenant.agent.call(tool, echoArguments(1));
    await tenant.agent.read(`/v1/calls/${id}/events`);
    await Promise.all([copyCall(cluster, id, series, copies), copyEvents(cluster, id, series, copies)]);
  }
  await cluster.sql('VACUUM ANALYZE');
  await cluster.sql('CHECKPOINT');
  return tenant;
}

export async function run(stage: Stage): Promise<void> {
  const [small, large] = [await withHistory(stage, 1000, 100), await withHistory(stage, 1_000_000, 100_000)];

  const lists = LISTS.flatMap((path) => [
    reading(`${path}, small`, small, path),
    reading(`${path}, large`, large, path),
  ]);
  const listed = await compare(lists, 1, briefly(briefly(stage.pace)));
  printFigures('1 client', lists, listed);
  const subjects = [calling('Calls, small', small), calling('Calls, large', large)];
  const called = await compare(subjects, 64, stage.pace);
  printFigures('64 clients', subjects, called);

  atLeast('throughput, large / small', called[1].perSecond / called[0].perSecond, 0.8);
  for (const [index, path] of LISTS.entries())
    atMost(`${path}, large / small`, listed[2 * index + 1].p50 / listed[2 * index].p50, 1.2);
}
