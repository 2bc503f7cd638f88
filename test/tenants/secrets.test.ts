import { expect, test } from 'vitest';
import { createTenant, eventually, sharedServer, startTarget } from '../support/index.js';

async function toolWithSecret(definition = {}) {
  const [t, target] = await Promise.all([createTenant(), startTarget()]);
  await t.secret('TOKEN', 'first-value');
  await t.httpTool('ping', target, { call: { auth: { type: 'bearer', secret: 'TOKEN' } }, ...definition });
  const sent = () => target.requests.map((request) => request.headers.authorization);
  return { t, sent };
}

test('a secret is write-only, and encrypted at rest', async () => {
  const [t, server] = await Promise.all([createTenant(), sharedServer()]);
  const value = 'correct-horse-battery-staple';
  const seen = [
    (await t.admin.put('/v1/secrets/TOKEN', { value }).expect(201)).body,
    (await t.admin.put('/v1/secrets/TOKEN', { value }).expect(200)).body,
    (await t.admin.put('/v1/secrets/TOKEN', { value, hosts: 7 }).expect(422)).body,
    (await t.admin.put('/v1/secrets/TOKEN', `{"value": ${value}}`).expect(400)).body,
    (await t.admin.put('/v1/secrets/TOKEN', `value: [${value}`).type('application/yaml')).body,
    await t.admin.read('/v1/secrets/TOKEN'),
    await t.admin.read('/v1/secrets'),
    await server.sql('SELECT * FROM secrets WHERE tenant_id = $1', [t.id]),
    await eventually(async () => {
      const events = await t.admin.read('/v1/events');
      expect(events.data.map((event) => event.type)).toContain('secret.created');
      return events;
    }),
    await server.logs(),
  ];
  expect(JSON.stringify(seen)).not.toContain(value);
  expect(JSON.stringify(seen)).not.toContain(btoa(value));
});

test('a new value is used by the very next call', async () => {
  const { t, sent } = await toolWithSecret();
  await t.agent.call('ping');
  await t.secret('TOKEN', 'second-value');
  await t.agent.call('ping');
  expect(sent()).toEqual(['Bearer first-value', 'Bearer second-value']);
});

test("a user's own value comes before the tenant's", async () => {
  const { t, sent } = await toolWithSecret();
  await t.admin.put('/v1/secrets/TOKEN?user_id=ann', { value: 'anns-value' }).expect(201);
  await t.agent.call('ping', {}, { user_id: 'ann' });
  await t.agent.call('ping', {}, { user_id: 'bob' });
  await t.admin.delete('/v1/secrets/TOKEN?user_id=ann').expect(204);
  await t.agent.call('ping', {}, { user_id: 'ann' });
  expect(sent()).toEqual(['Bearer anns-value', 'Bearer first-value', 'Bearer first-value']);
});

test('`hosts` keeps a secret from any other host', async () => {
  const { t, sent } = await toolWithSecret();
  await t.secret('TOKEN', 'bound-value', { hosts: ['127.0.0.2'] });
  const call = await t.agent.call('ping');
  expect(call).toMatchObject({ status: 'failed', error: { message: expect.stringContaining('TOKEN') } });
  await t.secret('TOKEN', 'bound-value', { hosts: ['127.0.0.1'] });
  await t.agent.call('ping');
  expect(sent()).toEqual(['Bearer bound-value']);
});

test('a missing secret fails the call at once, naming it and the fix', async () => {
  const { t, sent } = await toolWithSecret();
  await t.admin.delete('/v1/secrets/TOKEN').expect(204);
  await t.admin.get('/v1/secrets/TOKEN').expect(404);
  const call = await t.agent.call('ping');
  expect(call.status).toBe('failed');
  expect(call.attempts).toBeLessThanOrEqual(1);
  expect(`${call.error.message} ${call.error.hint}`).toContain('/v1/secrets/TOKEN');
  expect(sent()).toEqual([]);
});

test('a runner cannot test guesses at a secret by naming it in a schema', async () => {
  const own = await createTenant();
  await own.secret('PIN', 'open-sesame');
  const client = { input_schema: { type: 'object', examples: [{ secret: 'PIN' }] } };
  await own.runner.put('/v1/tools/guess', { description: '', type: 'client', client }).expect(201);
  const { id } = await own.agent.call('guess');
  const result = ['wrong-guess', 'open-sesame'];
  expect((await own.runner.post(`/v1/calls/${id}/result`, { result }).expect(200)).body.result).toEqual(
    result,
  );
});
