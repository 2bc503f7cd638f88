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

test.each(['since=yesterday', 'since=2999-01-01', 'since=7d&bucket_seconds=1'])(
  'refuses %s',
  async (query) => {
    await (await createTenant()).admin.get(`/v1/stats?${query}`).expect(422);
  },
);
