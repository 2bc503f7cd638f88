import { Webhook } from 'standardwebhooks';
import { expect, test } from 'vitest';
import { answerCallback, verifyWebhook, WebhookError, webhookTool } from '../../src/sdk/index.js';
import { createTenant, startTarget } from '../support/index.js';
import { sdk } from './support.js';

const SECRET = `whsec_${Buffer.from('a key of thirty-two bytes, here.').toString('base64')}`;

function signed(body, sentAt = new Date()) {
  const headers = {
    'Webhook-Id': 'msg_1',
    'Webhook-Timestamp': String(Math.floor(sentAt.getTime() / 1000)),
    'Webhook-Signature': `v2,other ${new Webhook(SECRET).sign('msg_1', sentAt, body)}`,
  };
  return { headers, body };
}

test("a receiver verifies the server's webhook and answers its callback", async () => {
  const [t, receiver] = await Promise.all([createTenant(), startTarget()]);
  await sdk(t.admin).tools.put(webhookTool('deploy', receiver.url).secret('plain sécret').mode('async'));
  const running = sdk(t.agent).calls.run({ tool: 'deploy', arguments: { build: 9007199254740995n } });
  const { headers, bytes } = await receiver.received(1);
  const { id, payload } = await verifyWebhook({ headers, body: bytes }, 'plain sécret');
  expect(await answerCallback(payload, { result: payload.arguments })).toEqual({ id, status: 'completed' });
  expect(await running).toMatchObject({ id, result: { build: 9007199254740995n } });
  await expect(answerCallback(payload, { result: 'another' })).rejects.toMatchObject({ status: 409 });
});

test('what the reference library signs is accepted, as a Request and under either of two secrets', async () => {
  const request = new Request('http://localhost/hook', { method: 'POST', ...signed('{"a":"é"}') });
  expect(await verifyWebhook(request, ['retired', SECRET])).toEqual({ id: 'msg_1', payload: { a: 'é' } });
});

test.each([
  ['a changed body', { ...signed('{"a":1}'), body: '{"a":2}' }, 'does not match'],
  [
    'a changed id',
    { body: '{}', headers: { ...signed('{}').headers, 'Webhook-Id': 'msg_2' } },
    'does not match',
  ],
  [
    'a malformed signature',
    { body: '{}', headers: { ...signed('{}').headers, 'Webhook-Signature': 'v1,!' } },
    'does not match',
  ],
  ['an old request', signed('{}', new Date(Date.now() - 600_000)), 'timestamp'],
  ['a request from the future', signed('{}', new Date(Date.now() + 600_000)), 'timestamp'],
  ['an unsigned request', { body: '{}', headers: {} }, 'no webhook-id header'],
])('%s is refused', async (_name, request, cause) => {
  const error = await verifyWebhook(request, SECRET).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(WebhookError);
  expect(error.message).toContain(cause);
});

test("the receiver's own mistakes are named", async () => {
  await expect(verifyWebhook(signed('{}'), undefined)).rejects.toThrow('needs the signing secret');
  await expect(verifyWebhook({ ...signed('{}'), body: {} }, SECRET)).rejects.toThrow('needs the raw body');
});
