import { describe, expect, test } from 'vitest';
import {
  blockQueue,
  eventually,
  hasRedis,
  idsOf,
  respond,
  stall,
  startCluster,
  startPostgres,
  startTarget,
  type Target,
  TWO_MODES,
  times,
} from '../support/index.js';

const callsSeenBy = (target: Target) =>
  target.requests.map(({ headers }) => headers['idempotency-key']).sort();

describe.concurrent('an outage', () => {
  test.each(TWO_MODES)('of Postgres gives 503, and loses no result ($queue queue)', async (mode) => {
    const [postgres, target] = await Promise.all([startPostgres(), startTarget(stall)]);
    const cluster = await startCluster({ ...mode, postgres, leaseSeconds: 5 });
    const t = await cluster.createTenant();
    await t.httpTool('refund', target);
    const running = await t.agent.call('refund', {}, { wait: 0.2 });
    const request = await target.received();

    await postgres.stop();
    request.reply(200, 'refunded');
    target.handler = respond(200);
    for (const refused of [
      t.agent.post('/v1/calls', { tool: 'refund' }),
      t.agent.get(`/v1/calls/${running.id}`),
      t.admin.put('/v1/secrets/TOKEN', { value: 'some-value' }),
      t.operator.get('/v1/tenants'),
    ]) {
      const { body, headers } = await refused.expect(503);
      expect([body.code, headers['retry-after']]).toEqual(['unavailable', expect.any(String)]);
    }
    await t.agent.get('/readyz').expect(503);
    await t.agent.get('/healthz').expect(200);

    await postgres.start();
    await eventually(() => t.agent.get('/readyz').expect(200));
    await eventually(async () =>
      expect(await t.agent.waitFor(running)).toMatchObject({ result: 'refunded' }),
    );
    const next = await t.agent.call('refund', {}, { wait: 0 });
    expect(await t.agent.waitFor(next)).toMatchObject({ status: 'completed' });
    expect(callsSeenBy(target)).toEqual([running.id, next.id]);
    await cluster.stop();
  });

  test.skipIf(!hasRedis)('of Redis refuses no call, and emptying it loses none', async () => {
    const cluster = await startCluster({ queue: 'redis', processes: ['api', 'worker'], leaseSeconds: 3 });
    const [t, target] = await Promise.all([cluster.createTenant(), startTarget()]);
    const [, worker] = cluster.processes;
    await t.httpTool('refund', target);
    const submit = (count: number) => times(count, () => t.agent.call('refund', {}, { wait: 0 }));
    const allComplete = async (calls) => {
      for (const call of calls)
        expect(await t.agent.waitFor(call)).toMatchObject({ status: 'completed', attempts: 1 });
    };

    await cluster.redis.stop();
    const whileDown = await submit(5);
    await cluster.redis.start();
    await allComplete(whileDown);

    worker.pause();
    const emptied = await submit(30);
    await cluster.redis.flush();
    worker.resume();
    await allComplete(emptied);

    const unblock = await blockQueue(t);
    const backlog = await submit(5);
    await cluster.redis.flush();
    await unblock();
    await allComplete(backlog);
    expect(callsSeenBy(target)).toEqual(idsOf([...whileDown, ...emptied, ...backlog]).sort());
    await cluster.stop();
  });
});
