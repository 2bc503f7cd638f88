import { expect, test } from 'vitest';
import { createTenant, respond, sharedServer, startTarget } from '../support/index.js';

test('counts calls, failures, cost and decisions for each tool, in all and over time', async () => {
  const t = await createTenant();
  await t.httpTool('paid', await startTarget(respond(200, {})), { cost_usd: 0.1 });
  await t.httpTool('broken', await startTarget(respond(400, {})));
  await t.tool('gated', { require_approval: true, cost_usd: 5 });
  for (const tool of ['paid', 'paid', 'paid', 'broken']) await t.agent.call(tool, {}, { user_id: tool });
  await t.reviewer.reject(await t.agent.call('gated', {}));

  const { totals, tools, buckets, truncated } = await t.reviewer.read('/v1/stats?since=1h');
  expect(totals).toMatchObject({ calls: 5, failures: 1, cost_usd: 0.3, held: 1 });
  expect(totals.by_status).toEqual({ completed: 3, failed: 1, rejected: 1 });
  expect(tools).toMatchObject([
    { tool: 'paid', calls: 3, latency_ms: { p50: expect.any(Number) }, time_to_decision_ms: null },
    { tool: 'broken', failures: 1 },
    { tool: 'gated', cost_usd: 0, latency_ms: null, time_to_decision_ms: { p99: expect.any(Number) } },
  ]);
  expect(buckets.length).toBeGreaterThanOrEqual(60);
  expect(buckets.reduce((sum, { calls }) => sum + calls, 0)).toBe(5);
  expect(truncated).toBe(false);

  const limited = await t.key({ role: 'reviewer', subject: 'ada', user_ids: ['broken'] });
  expect((await limited.read('/v1/stats')).totals.calls).toBe(1);
  expect((await t.admin.read('/v1/stats?tool=paid')).totals.calls).toBe(3);
  expect((await t.admin.read('/v1/stats?until=2020-01-01T00:00:00Z')).totals.calls).toBe(0);
  expect((await (await createTenant()).admin.read('/v1/stats')).tools).toEqual([]);
});

test('percentiles are exact', async () => {
  const t = await createTenant();
  await t.httpTool('timed', await startTarget(respond(200, {})));
  for (const ms of [100, 200, 300]) {
    const { id } = await t.agent.call('timed', {});
    const setDuration = `UPDATE calls SET finished_at = started_at + $2 * interval '1 ms' WHERE id = $1`;
    await (await sharedServer()).sql(setDuration, [id, ms]);
  }
  expect((await t.admin.read('/v1/stats')).totals.latency_ms).toEqual({ p50: 200, p95: 290, p99: 298 });
});

test('a since from a clock that runs ahead gives empty figures', async () => {
  const t = await createTenant();
  await t.tool('pick');
  await t.agent.call('pick');
  const since = new Date(Date.now() + 120_000).toISOString();

  expect(await t.admin.read(`/v1/stats?since=${since}`)).toMatchObject({ since, totals: { calls: 0 } });
  await t.admin.get(`/v1/stats?since=${since}&until=${new Date().toISOString()}`).expect(422);
});

test.each(['/v1/stats?since=DAY', '/v1/stats?until=DAYT09:00:00Z', '/v1/calls?since=DAYT23:00:00-05:00'])(
  '%s takes only a day of the calendar',
  async (path) => {
    const { admin } = await createTenant();
    await admin.get(path.replace('DAY', '2024-02-29')).expect(200);
    for (const day of ['2026-02-30', '2025-02-29', '2025-04-31'])
      await admin.get(path.replace('DAY', day)).expect(422);
  },
);

test.each(['since=yesterday', 'since=2999-01-01', 'since=7d&bucket_seconds=1'])(
  'refuses %s',
  async (query) => {
    await (await createTenant()).admin.get(`/v1/stats?${query}`).expect(422);
  },
);
