import { expect, test } from 'vitest';
import { hasRedis, startCluster, startTarget } from '../support/index.js';

// Tests that run in both modes would pass just as well if the setting did nothing.
test.skipIf(!hasRedis)('only an eager start runs a call while the queue is down', async () => {
  const [cluster, target] = await Promise.all([
    startCluster({ queue: 'redis', leaseSeconds: 3 }),
    startTarget(),
  ]);
  const [queueing, t] = await Promise.all([
    cluster.add('api,worker', { TOOLBOOTH_EAGER: 'false' }),
    cluster.createTenant(),
  ]);
  await t.httpTool('ship', target);
  await cluster.redis.stop();

  expect(await t.agent.call('ship')).toMatchObject({ status: 'completed' });
  const queued = await t.agent.at(queueing).call('ship', {}, { wait: 0.5 });
  expect([queued.status, target.requests.length]).toEqual(['queued', 1]);

  await cluster.redis.start();
  expect(await t.agent.waitFor(queued)).toMatchObject({ status: 'completed', attempts: 1 });
});
