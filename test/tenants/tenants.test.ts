import { randomUUID } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { Client, createTenant, eventually, sharedServer, startTarget, times } from '../support/index.js';

const { operator, url, sql } = await sharedServer();

describe('the operator', () => {
  test('creates a tenant, and sees its admin key once', async () => {
    const name = randomUUID();
    const { body } = await operator.post('/v1/tenants', { name }).expect(201);
    const me = await new Client(url, body.admin_key).read('/v1/me');
    expect(me.role).toBe('admin');
    expect(JSON.stringify(me.tenant)).toContain(body.id);

    const again = await operator.get(`/v1/tenants/${body.id}`).expect(200);
    expect(again.body).toMatchObject({ id: body.id, name, suspended: false });
    expect(again.text).not.toContain(body.admin_key);
  });

  test('cannot take a name twice, even at the same moment', async () => {
    const name = randomUUID();
    const answers = await times(4, () => operator.post('/v1/tenants', { name }));
    expect(answers.map((answer) => answer.status).sort()).toEqual([201, 409, 409, 409]);
  });

  test('suspends a tenant and lets it back in', async () => {
    const t = await createTenant();
    await t.tool('pick');
    await t.agent.call('pick');
    await operator.patch(`/v1/tenants/${t.id}`, { suspended: true }).expect(200);
    const refused = await t.agent.post('/v1/calls', { tool: 'pick' }).expect(403);
    expect(refused.body.code).toBe('tenant_suspended');
    await t.admin.get('/v1/tools').expect(403);

    await operator.patch(`/v1/tenants/${t.id}`, { suspended: false }).expect(200);
    await t.agent.call('pick');
  });

  test('replaces a lost admin key, and the tenant can see that it did', async () => {
    const t = await createTenant();
    const { body } = await operator.post(`/v1/tenants/${t.id}/keys`).expect(201);
    const admin = new Client(url, body.key);
    expect(await admin.read('/v1/me')).toMatchObject({ role: 'admin' });
    await eventually(async () => {
      const { data } = await admin.read('/v1/events?type=key.created');
      expect(data.find((event) => event.data.id === body.id).actor).toMatch(/operator/);
    });
  });

  test('deletes a tenant with all that it holds', async () => {
    const t = await createTenant();
    await t.httpTool('ping', await startTarget());
    await t.secret('TOKEN', 'some-value');
    await t.agent.call('ping');
    await operator.delete(`/v1/tenants/${t.id}`).expect(204);
    await operator.get(`/v1/tenants/${t.id}`).expect(404);
    await t.agent.get('/v1/me').expect(401);
  });

  test.each([{ concurrency: 0 }, { unfinished_calls: 1.5 }, { egress_allow: ['127.0.0.1/99'] }])(
    'is told which limit is wrong in %j',
    async (limits) => {
      const { body } = await operator.post('/v1/tenants', { name: randomUUID(), limits }).expect(422);
      expect(body.errors[0].pointer).toContain(`/limits/${Object.keys(limits)[0]}`);
    },
  );
});

describe('limits', () => {
  test('requests_per_second answers 429 with Retry-After, to that tenant alone', async () => {
    const [t, neighbour] = await Promise.all([createTenant(), createTenant()]);
    await operator.patch(`/v1/tenants/${t.id}`, { limits: { requests_per_second: 1 } }).expect(200);
    const answers = await times(40, () => t.agent.get('/v1/me'));
    const refused = answers.find((answer) => answer.status === 429);
    expect(refused.body.code).toBe('rate_limited');
    expect(Number(refused.headers['retry-after'])).toBeGreaterThanOrEqual(1);
    await times(40, () => neighbour.agent.read('/v1/me'));
    await eventually(() => t.agent.read('/v1/me'));
  });

  test('unfinished_calls refuses new calls until one ends, and finishes those it took', async () => {
    const t = await createTenant({ limits: { unfinished_calls: 2 } });
    await t.tool('pick');
    const first = await t.agent.call('pick');
    await t.agent.call('pick');
    const refused = await t.agent.post('/v1/calls', { tool: 'pick' }).expect(429);
    expect(refused.body).toMatchObject({
      code: 'limit_reached',
      detail: expect.stringMatching(/unfinished/),
    });
    expect(refused.headers['retry-after']).toBeDefined();

    await t.agent.post(`/v1/calls/${first.id}/result`, { result: 1 }).expect(200);
    await eventually(() => t.agent.call('pick'));
  });

  test('stored_bytes refuses new calls once it is passed', async () => {
    const t = await createTenant({ limits: { stored_bytes: 10_000 } });
    await t.httpTool('keep', await startTarget());
    const store = () =>
      t.agent.post('/v1/calls?wait=30', { tool: 'keep', arguments: { text: 'x'.repeat(6000) } });
    await store().expect(201);
    const refused = await eventually(() => store().expect(429));
    expect(refused.body.detail).toMatch(/10000 stored bytes/);
  });

  test('stored_bytes counts the whole of a history that is too long for one statement, and nobody else’s', async () => {
    const [before, t, after] = [await createTenant(), await createTenant(), await createTenant()];
    const store = (tenant, bytes) =>
      tenant.agent.post('/v1/sessions', { context: { text: 'x'.repeat(bytes) } });
    for (const other of [before, after]) await store(other, 50_000).expect(201);
    // Each holds 100 bytes.
    await sql(
      `INSERT INTO sessions (id, tenant_id, subject, context)
       SELECT 'sess_' || md5($1 || n), $1, 'agent', '{"text":"' || repeat('x', 89) || '"}' FROM generate_series(1, 10001) n`,
      [t.id],
    );
    await operator.patch(`/v1/tenants/${t.id}`, { limits: { stored_bytes: 10_001 * 100 + 150 } }).expect(200);
    await store(t, 151 - 11).expect(429);
    await store(t, 150 - 11).expect(201);
  });

  const text = 'x'.repeat(9000);
  test.each([
    ["a call's context", (t) => t.agent.call('pick', {}, { context: { text } })],
    [
      'an error',
      async (t) =>
        t.agent
          .post(`/v1/calls/${(await t.agent.call('pick')).id}/result`, { error: { message: text } })
          .expect(200),
    ],
    ["a session's context", (t) => t.agent.post('/v1/sessions', { context: { text } }).expect(201)],
  ])('stored_bytes counts %s', async (_what, store) => {
    // A count that was slow is trusted for a while. Another try needs another tenant, since a call that got in counts too.
    await eventually(async () => {
      const t = await createTenant({ limits: { stored_bytes: 10_000 } });
      await t.tool('pick');
      await store(t);
      await t.agent.post('/v1/calls', { tool: 'pick', context: { text } }).expect(429);
    });
  });

  test('egress_allow opens an address to that tenant alone', async () => {
    const target = await startTarget();
    const [open, closed] = await Promise.all([createTenant(), createTenant()]);
    await Promise.all([open.httpTool('ping', target), closed.httpTool('ping', target)]);
    await operator.patch(`/v1/tenants/${closed.id}`, { limits: { egress_allow: [] } }).expect(200);
    expect(await open.agent.call('ping')).toMatchObject({ status: 'completed' });
    expect(await closed.agent.call('ping')).toMatchObject({ status: 'failed' });
    expect(target.requests).toHaveLength(1);
  });
});

test('tenants that use the same names share nothing', async () => {
  const target = await startTarget();
  const tenants = await times(2, () => createTenant());
  for (const [index, t] of tenants.entries()) {
    await t.secret('TOKEN', `token-of-${index}`);
    await t.httpTool('ping', target, { call: { auth: { type: 'bearer', secret: 'TOKEN' } } });
    await t.agent.post('/v1/calls?wait=30', { tool: 'ping' }).set('idempotency-key', 'same').expect(201);
  }
  expect(target.requests.map((request) => request.headers.authorization)).toEqual([
    'Bearer token-of-0',
    'Bearer token-of-1',
  ]);
  for (const t of tenants) expect((await t.admin.read('/v1/calls')).data).toHaveLength(1);
});

test('a rate that is lifted stops refusing calls at once', async () => {
  const slow = await createTenant();
  await slow.tool('pick');
  const limit = (requests_per_second: number | null) =>
    slow.operator.patch(`/v1/tenants/${slow.id}`, { limits: { requests_per_second } }).expect(200);
  await limit(0.001);
  await slow.agent.read('/v1/me');
  await slow.agent.post('/v1/calls', { tool: 'pick' }).expect(429);
  await limit(null);
  await slow.agent.post('/v1/calls', { tool: 'pick' }).expect(201);
});
