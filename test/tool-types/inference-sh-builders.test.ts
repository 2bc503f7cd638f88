import { createHmac } from 'node:crypto';
import { createJiti } from 'jiti';
import { expect, test } from 'vitest';
import { createTenant, startTarget } from '../support/index.js';

// Plain Node cannot import this package, whose own imports have no extensions.
const sdk = await createJiti(import.meta.url).import('@inferencesh/sdk');

const [t, target] = await Promise.all([createTenant(), startTarget()]);
await t.secret('SHOP_KEY', 'k-123456');

const store = async (builder) => (await t.admin.post('/v1/tools', builder.build()).expect(201)).body;

test('tool() makes a client tool whose schema is enforced', async () => {
  await store(
    sdk
      .tool('pick')
      .param('colour', sdk.enumOf(['red', 'blue']))
      .param('count', sdk.optional(sdk.integer())),
  );
  await t.agent.post('/v1/calls', { tool: 'pick', arguments: { colour: 'green' } }).expect(422);
  const call = await t.agent.call('pick', { colour: 'red' });
  await t.agent.post(`/v1/calls/${call.id}/result`, { result: 'picked' }).expect(200);
  expect((await t.agent.waitFor(call)).result).toBe('picked');
});

test('callTool() makes a call tool', async () => {
  const builder = sdk
    .callTool('find', `${target.url}/find`)
    .method('GET')
    .param('q', sdk.string('What to find'));
  const tool = await store(builder.auth({ apiKey: 'SHOP_KEY' }).header('X-Shop', '{{context.shop}}'));
  expect(tool).toMatchObject({ type: 'call', idempotent: true, call: { method: 'GET' } });
  expect((await t.agent.call('find', { q: 'tea' }, { context: { shop: 'north' } })).status).toBe('completed');
  expect(await target.received(1, '/find')).toMatchObject({
    url: '/find?q=tea',
    headers: { 'x-api-key': 'k-123456', 'x-shop': 'north' },
  });
});

test('httpTool() with requireApproval() holds its call', async () => {
  const builder = sdk
    .httpTool('refund', `${target.url}/refund`)
    .auth({ bearer: 'SHOP_KEY' })
    .requireApproval();
  await store(builder.param('lines', sdk.array(sdk.object({ cents: sdk.integer() }))));
  await t.reviewer.approve(await t.agent.call('refund', { lines: [{ cents: 5 }] }));
  expect(await target.received(1, '/refund')).toMatchObject({
    text: '{"lines":[{"cents":5}]}',
    headers: { authorization: 'Bearer k-123456' },
  });
});

test('webhookTool() makes a signed webhook', async () => {
  const tool = await store(
    sdk.webhookTool('notify', `${target.url}/notify`).secret('shared').param('text', sdk.string()),
  );
  expect(tool).toMatchObject({ type: 'webhook', webhook: { secret: '***' } });
  expect((await t.agent.call('notify', { text: 'hi' })).result).toEqual({ ok: true });
  const { bytes, headers } = await target.received(1, '/notify');
  expect(headers['x-webhook-signature']).toBe(
    `sha256=${createHmac('sha256', 'shared').update(bytes).digest('hex')}`,
  );
});
