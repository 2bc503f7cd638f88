import { expect, test } from 'vitest';
import { type Client, createTenant, sharedServer, stall, startTarget, times } from '../support/index.js';
import { newSession, toolUse } from '../support/turns.js';

const refund = { tool: 'refund', arguments: { order: 'A-1', cents: 1 } };
const send = (client: Client, body: unknown = refund, query = 'wait=30') =>
  client.post(`/v1/calls?${query}`, body).set('idempotency-key', 'order-A-1');

async function refundTool(handler?, definition = {}) {
  const [t, target] = await Promise.all([createTenant(), startTarget(handler)]);
  await t.httpTool('refund', target, definition);
  return { t, target };
}

test('the same request again gives the same call, however it is spelled', async () => {
  const { t, target } = await refundTool();
  const first = await send(t.agent).expect(201);
  const respelled = '{ "arguments": {"cents": 1, "order": "A-1"}, "tool": "refund" }';
  expect((await send(t.agent, respelled, 'wait=0').expect(200)).body).toEqual(first.body);
  expect(target.requests).toHaveLength(1);
});

test('requests that race make one call', async () => {
  const { t, target } = await refundTool();
  const answers = await times(12, () => send(t.agent));
  expect(answers.map((answer) => answer.status).sort()).toEqual([...Array(11).fill(200), 201]);
  expect(new Set(answers.map(({ body }) => `${body.id} ${body.status}`)).size).toBe(1);
  expect(target.requests).toHaveLength(1);
});

test('a retry while the target stalls makes one call and one request, and the outcome is unknown', async () => {
  const { t, target } = await refundTool(stall, { timeout: 1 });
  const first = await send(t.agent, refund, 'wait=0').expect(201);
  await target.received();
  const retry = await send(t.agent).expect(200);
  expect(retry.body).toMatchObject({
    id: first.body.id,
    status: 'outcome_unknown',
    error: { type: 'timeout' },
  });
  expect((await t.agent.read('/v1/calls')).data).toHaveLength(1);
  expect(target.requests).toHaveLength(1);
});

test.each([
  [{ arguments: { order: 'A-1', cents: 2 } }],
  [{ user_id: 'bob' }],
  [{ context: { shop: 'eu' } }],
  [{ tool: 'other' }],
])('the key is refused for a request that differs in %j', async (change) => {
  const { t, target } = await refundTool();
  await send(t.agent).expect(201);
  const { body } = await send(t.agent, { ...refund, ...change }).expect(422);
  expect(body.code).toBe('idempotency_mismatch');
  expect(target.requests).toHaveLength(1);
});

test('a key belongs to its subject', async () => {
  const { t } = await refundTool();
  await send(t.agent).expect(201);
  await send(await t.key({ role: 'agent', subject: 'agent' })).expect(200);
  await send(await t.key({ role: 'agent', subject: 'other' })).expect(201);
});

test("a user's token cannot read another user's call by repeating its key", async () => {
  const { t } = await refundTool();
  const sendAs = async (user_id: string) => {
    const { body } = await t.agent.post('/v1/tokens', { expires_in: 60, user_id }).expect(201);
    return send(t.agent).set('authorization', `Bearer ${body.token}`);
  };
  const anns = await sendAs('ann');
  expect(anns.status).toBe(201);
  expect((await sendAs('bob')).text).not.toContain(anns.body.id);
});

test('an error is repeated too, even once its cause has gone', async () => {
  const [t, target] = await Promise.all([createTenant(), startTarget()]);
  const first = await send(t.agent).expect(404);
  await t.httpTool('refund', target);
  expect((await send(t.agent).expect(404)).body).toEqual(first.body);
  expect(target.requests).toEqual([]);
});

test('a call is repeated after its tool has gone', async () => {
  const { t } = await refundTool();
  const first = await send(t.agent).expect(201);
  await t.admin.delete('/v1/tools/refund').expect(204);
  expect((await send(t.agent).expect(200)).body).toEqual(first.body);
});

test('a retry finds its call even when the tenant may make no new one', async () => {
  const t = await createTenant({ limits: { unfinished_calls: 1 } });
  await t.tool('refund');
  await send(t.agent, refund, 'wait=0').expect(201);
  await send(t.agent, refund, 'wait=0').expect(200);
});

test.each([
  ['calls', { tool: 'pick' }],
  ['batches', { format: 'anthropic', calls: [toolUse('pick')] }],
])('a retry finds what it made in /v1/%s after its session has ended', async (resource, request) => {
  const t = await createTenant();
  await t.tool('pick');
  const session = await newSession(t.agent);
  const send = (key: string) =>
    t.agent.post(`/v1/${resource}`, { ...request, session_id: session.id }).set('idempotency-key', key);
  const first = await send('one').expect(201);
  const { sql } = await sharedServer();
  for (const end of [
    () => sql(`UPDATE sessions SET expires_at = now() - interval '1 second' WHERE id = $1`, [session.id]),
    () => t.agent.delete(`/v1/sessions/${session.id}`).expect(204),
  ]) {
    await end();
    expect((await send('one').expect(200)).body.id).toBe(first.body.id);
    await send('two').expect(404);
  }
});
