import { expect, test } from 'vitest';
import { createTenant, sharedServer, startTarget } from '../support/index.js';

const target = await startTarget();
const big = { name: 'big', tools: ['refund'], when: 'args.cents > 100', effect: 'ask' };

async function shop(policy = {}) {
  const t = await createTenant();
  await t.httpTool('refund', target, {
    call: { input_schema: { type: 'object', properties: { cents: { type: 'integer' } } } },
  });
  await t.policy(policy);
  const backtest = async (draft, fields = {}) =>
    (await t.admin.post('/v1/policy/backtest', { policy: draft, ...fields }).expect(200)).body;
  return { t, backtest };
}

test("explain shows each layer's verdict and agrees with the gate, but stores and spends nothing", async () => {
  const { t } = await shop({
    rules: [{ ...big, approval: { quorum: 2 } }],
    budgets: [{ per: 'tenant', calls: 1 }],
  });
  const key = await t.key({ role: 'agent', subject: 'bot', rules: [{ name: 'fine', effect: 'allow' }] });
  const explain = async (client, cents, fields = {}) =>
    (await client.post('/v1/policy/explain', { tool: 'refund', arguments: { cents }, ...fields }).expect(200))
      .body;

  const held = await explain(key, '101');
  expect(held).toMatchObject({
    arguments: { cents: 101 },
    layers: [
      { source: 'tenant', effect: 'ask', rule: 'big' },
      { source: 'tool', effect: null },
      { source: 'key', effect: 'allow', rule: 'fine' },
    ],
    asks: [{ rule: 'big', quorum: 2 }],
    budgets: [{ description: '1 call per tenant', has_room: true }],
  });
  expect(await explain(t.admin, '101', { key_id: key.keyId })).toEqual(held);
  await t.agent.post('/v1/policy/explain', { tool: 'refund', key_id: key.keyId }).expect(403);
  await key.post('/v1/policy/explain', { tool: 'refnud' }).expect(404);
  await key.post('/v1/policy/explain', { tool: 'refund', arguments: { cents: 'many' } }).expect(422);
  expect((await t.admin.read('/v1/calls')).data).toEqual([]);

  expect((await key.call('refund', { cents: 101 })).decision).toEqual(held.decision);
  expect((await key.call('refund', { cents: 1 })).status).toBe('completed');
  expect(await explain(key, 1)).toMatchObject({
    decision: { source: 'budget' },
    budgets: [{ has_room: false }],
  });
});

test('a back-test lists the calls that a draft would decide otherwise, and changes nothing', async () => {
  const { t, backtest } = await shop({ rules: [big] });
  const small = await t.agent.call('refund', { cents: 60 });
  await t.agent.call('refund', { cents: 1 });
  const large = await t.agent.call('refund', { cents: 500 });
  await t.agent.post('/v1/calls', { tool: 'refund', arguments: { cents: 'many' } }).expect(422);
  const draft = {
    rules: [
      { ...big, name: 'huge', when: 'args.cents > 400', effect: 'deny' },
      { ...big, when: 'args.cents > 50' },
    ],
  };

  expect(await backtest(draft)).toMatchObject({
    evaluated: 3,
    changed: 2,
    skipped: 1,
    changes: [
      { call_id: large.id, from: 'ask', to: 'deny', rule: 'huge' },
      { call_id: small.id, from: 'allow', to: 'ask', rule: 'big' },
    ],
  });
  expect(await backtest(draft, { since: '2999-01-01T00:00:00Z' })).toMatchObject({ evaluated: 0 });
  expect(await t.admin.read('/v1/policy')).toMatchObject({ version: 1 });
  const { body } = await t.admin
    .post('/v1/policy/backtest', { policy: { rules: [{ ...big, when: '>' }] } })
    .expect(422);
  expect(body.errors[0].pointer).toBe('/policy/rules/0/when');
});

test('the stored policy changes nothing, whatever grants, budgets, edits and deletions did', async () => {
  const { t, backtest } = await shop({ rules: [big], budgets: [{ per: 'user', calls: 4 }] });
  const { body: session } = await t.agent.post('/v1/sessions', {
    rules: [{ name: 'no', when: 'session.mode == "plan"', effect: 'deny' }],
    mode: 'plan',
  });
  await t.agent.call('refund', { cents: 1 }, { session_id: session.id });
  await t.agent.delete(`/v1/sessions/${session.id}`).expect(204);
  for (let made = 0; made < 4; made++) await t.agent.call('refund', { cents: 1 }, { user_id: 'ada' });
  expect((await t.agent.call('refund', { cents: 1 }, { user_id: 'ada' })).decision.source).toBe('budget');
  await t.reviewer.approve(await t.agent.call('refund', { cents: 500 }), { arguments: { cents: 5 } });
  await t.reviewer.approve(await t.agent.call('refund', { cents: 500 }), {
    remember: { scope: 'subject', match: 'exact', expires_in: 60 },
  });
  expect((await t.agent.call('refund', { cents: 500 })).decision.source).toBe('grant');
  const held = await t.agent.call('refund', { cents: 600 });
  const policy = await t.admin.read('/v1/policy');
  await t.admin.delete('/v1/tools/refund').expect(204);
  await t.agent.waitFor(held);
  expect(await backtest(policy)).toMatchObject({ evaluated: 10, changed: 0 });
});

test('a back-test reads on through many pages, and through large calls', async () => {
  const { t, backtest } = await shop();
  const { id } = await t.agent.call('refund', { cents: 0 });
  await (await sharedServer()).sql(
    `INSERT INTO calls SELECT copy.* FROM calls, generate_series(1, 1200) n, jsonb_populate_record(calls, jsonb_build_object('id', calls.id || n,
       'arguments', json_build_object('cents', n, 'note', repeat('x', CASE WHEN n < 4 THEN 3000000 ELSE 0 END))::text)) copy
     WHERE calls.id = $1`,
    [id],
  );
  const result = await backtest({ rules: [big] }, { limit: 10 });
  expect(result).toMatchObject({
    evaluated: 1201,
    changed: 1100,
    totals: [{ from: 'allow', to: 'ask', rule: 'big', count: 1100 }],
  });
  expect(result.changes).toHaveLength(10);
});
