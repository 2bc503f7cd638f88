import pg from 'pg';
import { describe, expect, inject, test } from 'vitest';
import {
  echo,
  eventually,
  hasRedis,
  runCli,
  sharedServer,
  sql,
  stall,
  startCluster,
  startPostgres,
  startProxy,
  startRedis,
  startTarget,
  times,
} from '../support/index.js';

async function setUp(options, handler = echo) {
  const [cluster, target] = await Promise.all([startCluster(options), startTarget(handler)]);
  const t = await cluster.createTenant();
  await t.httpTool('refund', target);
  const ready = () => eventually(() => t.agent.get('/readyz').expect(200));
  const unready = (cause: RegExp, process = cluster.processes[0]) =>
    eventually(async () =>
      expect((await t.agent.at(process).get('/readyz').expect(503)).body.detail).toMatch(cause),
    );
  const runQueued = async () => {
    const call = await t.agent.call('refund', {}, { wait: 0 });
    expect(await t.agent.waitFor(call)).toMatchObject({ status: 'completed' });
  };
  return { cluster, t, target, ready, unready, runQueued };
}

const sentFor = (target, call) =>
  target.requests.filter(({ headers }) => headers['idempotency-key'] === call.id);

describe.concurrent('Postgres', () => {
  test.for([
    ['its first check', 'pg_backend_pid', /timeout/],
    ['the set-up of a connection for maintenance', 'set_config', /went silent/],
  ])(
    'going silent during %s ends a start-up, which would otherwise hang',
    async ([, text, cause], { expect }) => {
      const proxy = await startProxy(inject('postgresUrl'));
      const add = proxy.links.add.bind(proxy.links);
      proxy.links.add = (link) => {
        link.loseAnswerTo(text);
        return add(link);
      };
      const { env } = await sharedServer();
      const { code, stderr } = await runCli(['serve'], {
        env: { ...env, PORT: '0', DATABASE_URL: proxy.url },
      });
      expect([code, stderr]).toEqual([1, expect.stringMatching(cause)]);
    },
  );

  test('going silent on every old connection gives 503, and each of them is replaced', async () => {
    const proxy = await startProxy(inject('postgresUrl'));
    const { cluster, t, target, ready, runQueued } = await setUp({ postgres: proxy });
    await runQueued();
    target.handler = stall;
    const running = await t.agent.call('refund', {}, { wait: 0 });
    const request = await target.received(2);
    target.handler = echo;

    const old = [...proxy.links];
    for (const name of ['toolbooth\0', 'toolbooth queue', 'toolbooth wake-ups'])
      expect(old.some((link) => link.greeting.includes(name))).toBe(true);
    const sessions = await cluster.sql(
      `SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'toolbooth wake-ups'`,
    );
    for (const link of old) link.silence();
    request.reply(200, 'refunded');
    const refusals = [t.agent.get('/readyz'), t.operator.get('/v1/tenants')];
    for (const { status, body } of await Promise.all(refusals))
      expect([status, body.detail]).toEqual([503, expect.stringContaining('went silent')]);

    await Promise.all(old.map((link) => link.closed));
    await ready();
    expect(await t.agent.waitFor(running)).toMatchObject({ status: 'completed', result: 'refunded' });
    expect(sentFor(target, running)).toHaveLength(1);
    await runQueued();
    // The server's ends would keep their locks.
    await eventually(async () =>
      expect(await cluster.sql('SELECT FROM pg_stat_activity WHERE pid = $1', [sessions[0].pid])).toEqual([]),
    );
    expect(cluster.logs).toContain('went silent');
  });

  test('committing a statement whose answer is lost neither loses nor doubles the call', async () => {
    const proxy = await startProxy(inject('postgresUrl'));
    const { t, target } = await setUp({ postgres: proxy });
    const loseAnswerTo = (text) => {
      for (const link of proxy.links) link.loseAnswerTo(text);
    };
    const submit = () =>
      t.agent
        .post('/v1/calls', { tool: 'refund', arguments: { order: 'lost-answer' } })
        .set('idempotency-key', 'k');

    loseAnswerTo('lost-answer');
    await submit().expect(503);
    loseAnswerTo(undefined);
    const { body: call } = await eventually(() => submit().expect(200));
    expect(await t.agent.waitFor(call)).toMatchObject({ status: 'completed' });
    expect(target.requests).toHaveLength(1);
  });

  test('refusing writes gives 503 with the cause, and results are saved afterwards', async () => {
    const postgres = await startPostgres();
    const { cluster, t, target, ready, unready, runQueued } = await setUp({ postgres }, stall);
    const setReadOnly = async (value: string) => {
      await sql(postgres.url, `ALTER SYSTEM SET default_transaction_read_only = ${value}`);
      await sql(postgres.url, 'SELECT pg_reload_conf()');
    };
    const refusesWrites = async (cause: RegExp) => {
      for (const write of [
        t.agent.post('/v1/calls', { tool: 'refund' }),
        t.admin.put('/v1/secrets/TOKEN', { value: 'some-value' }),
        t.operator.post('/v1/tenants', { name: 'another' }),
      ])
        expect((await write.expect(503)).body.detail).toMatch(cause);
    };
    const refunds = await times(3, () => t.agent.call('refund', {}, { wait: 0 }));
    await target.received(3);

    await setReadOnly('on');
    await unready(/read-only/);
    for (const request of target.requests) request.reply(200, 'refunded');
    target.handler = echo;
    await refusesWrites(/read-only/);
    expect(await t.agent.read(`/v1/calls/${refunds[0].id}`)).toMatchObject({ status: 'running' });
    await setReadOnly('off');
    await ready();
    for (const call of refunds)
      expect(await t.agent.waitFor(call)).toMatchObject({ status: 'completed', result: 'refunded' });
    expect(target.requests).toHaveLength(3);

    // As after a failover, the connections that exist are read-only for good, and new ones are not.
    const [{ name }] = await cluster.sql('SELECT current_database() AS name');
    const pids = `SELECT array_agg(pid) AS pids FROM pg_stat_activity WHERE datname = $1 AND application_name ~ '^toolbooth'`;
    const [{ pids: old }] = await sql(postgres.url, pids, [name]);
    await sql(postgres.url, `ALTER DATABASE ${name} SET default_transaction_read_only = off`);
    await setReadOnly('on');
    await eventually(async () =>
      expect(await cluster.sql('SELECT FROM pg_stat_activity WHERE pid = ANY($1)', [old])).toEqual([]),
    );
    await ready();
    await t.secret('TOKEN', 'some-value');
    await runQueued();

    await cluster.sql(`
      CREATE FUNCTION full_disk() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
      CREATE TRIGGER full_disk BEFORE INSERT ON packed_unsealed_events EXECUTE FUNCTION full_disk()`);
    await refusesWrites(/disk is full/);
    await unready(/disk is full/);
    expect(cluster.logs).toContain('disk is full');
    await cluster.stop();
  });

  test('that drops its connections just as a process begins to listen does not end the process', async () => {
    const { cluster, t, ready } = await setUp();
    const [server] = cluster.processes;
    await server.kill();
    const holder = new pg.Client(cluster.databaseUrl);
    await holder.connect();
    await holder.query('BEGIN; LOCK tenants');
    await server.start();
    const dropFirstQuestion = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
      WHERE datname = current_database() AND wait_event_type = 'Lock' AND query ~ '"deleted_at" IS NULL'`;
    await eventually(async () => expect(await cluster.sql(dropFirstQuestion)).not.toEqual([]));
    await holder.end();
    await ready();
    expect(await t.agent.call('refund')).toMatchObject({ status: 'completed' });
    await cluster.stop();
  });
});

describe.concurrent.skipIf(!hasRedis)('Redis', () => {
  test('that is full makes a worker unready, a silent one is reconnected, and a cluster is refused', async () => {
    const redis = await startRedis();
    const proxy = await startProxy(redis.url);
    const { cluster, t, ready, unready, runQueued } = await setUp({ env: { REDIS_URL: proxy.url } });
    await ready();
    await redis.configure('maxmemory', '1');
    const call = await t.agent.call('refund', {}, { wait: 0 });
    await unready(/Redis is full/);
    await redis.configure('maxmemory', '0');
    expect(await t.agent.waitFor(call)).toMatchObject({ status: 'completed' });

    for (const link of proxy.links) link.silence();
    await runQueued();
    await ready();

    const clustered = await startRedis({ cluster: true });
    const { code, stderr } = await runCli(['serve'], {
      env: { ...cluster.env, PORT: '0', REDIS_URL: clustered.url },
    });
    expect([code, stderr]).toEqual([1, expect.stringContaining('Redis cluster')]);
  });
});
