import pg from 'pg';
import { expect, test } from 'vitest';
import { onCleanup, startCluster } from '../support/index.js';

test('while the database is behind, a flood is refused at once, and what was accepted is stored', async () => {
  const cluster = await startCluster();
  const [flooder, neighbour] = [await cluster.createTenant(), await cluster.createTenant()];
  for (const t of [flooder, neighbour]) await t.tool('pick', {});
  const blocker = new pg.Client(cluster.databaseUrl);
  await blocker.connect();
  onCleanup(() => blocker.end());
  await blocker.query('BEGIN; LOCK TABLE calls IN SHARE MODE');

  const body = JSON.stringify({ tool: 'pick', arguments: { text: 'x'.repeat(4_000_000) } });
  const flood = Array.from({ length: 19 }, async () => await flooder.agent.post('/v1/calls', body));
  const refused = await Promise.race(flood);
  expect(refused.status).toBe(429);
  expect(refused.headers['retry-after']).toBe('1');
  const ordinary = neighbour.agent.call('pick', {});
  await blocker.query('COMMIT');

  const accepted = (await Promise.all(flood)).filter(({ status }) => status === 201);
  expect(accepted.length).toBeGreaterThanOrEqual(16);
  expect(await cluster.sql('SELECT FROM calls WHERE tenant_id = $1', [flooder.id])).toHaveLength(
    accepted.length,
  );
  expect((await ordinary).status).toBe('awaiting_result');
});
