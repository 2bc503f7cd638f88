import { expect, test } from 'vitest';
import { echo, stall, startCluster, startTarget, times } from '../support/index.js';

test("a busy tenant's job that can get no slot does not keep a newcomer's several calls waiting", async () => {
  const cluster = await startCluster({ slots: 32, eager: false });
  async function tenantWithCalls(count, running) {
    const [t, target] = await Promise.all([cluster.createTenant(), startTarget(stall)]);
    await t.httpTool('work', target, { timeout: 300 });
    const start = () => t.agent.call('work', {}, { wait: 0 });
    const calls = await times(running, start);
    await target.received(running);
    while (calls.length < count) calls.push(await start());
    return { t, target, calls };
  }

  // The first fills its window, and the second holds as many slots as are left free.
  await tenantWithCalls(28, 28);
  const busy = await tenantWithCalls(3, 2);
  const { t, target, calls } = await tenantWithCalls(7, 1);
  target.handler = echo;
  target.requests[0].reply();

  for (const call of calls) expect((await t.agent.waitFor(call)).status).toBe('completed');
  expect(busy.target.requests).toHaveLength(2);
});

test('a newcomer starts without the queue while two busy tenants hold all but the last slots', async () => {
  const cluster = await startCluster({ slots: 64 });
  for (const count of [56, 4]) {
    const [t, target] = await Promise.all([cluster.createTenant(), startTarget(stall)]);
    await t.httpTool('work', target, { timeout: 300 });
    await times(count, () => t.agent.call('work', {}, { wait: 0 }));
    await target.received(count);
  }
  const t = await cluster.createTenant();
  await t.httpTool('work', await startTarget(echo));

  const call = await t.agent.call('work');
  expect(call.status).toBe('completed');
  // Only a call that is stored as running has both times from one statement.
  expect(call.started_at).toBe(call.created_at);
});
