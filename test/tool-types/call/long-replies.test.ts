import { expect, test } from 'vitest';
import { createTenant, respond, startTarget } from '../../support/index.js';

const SECRET = 'sk live/42+x';
const t = await createTenant();
await t.secret('KEY', SECRET);

async function answerTo(body: string, type: string) {
  const target = await startTarget(respond(200, body, { 'content-type': type }));
  await t.httpTool('long', target, { call: { auth: { type: 'bearer', secret: 'KEY' } } });
  return t.agent.post('/v1/calls?wait=60', { tool: 'long' }).expect(201);
}

test('a long reply is scrubbed, and keeps every digit', async () => {
  const rows = (key: string) =>
    `[${`{"id":9007199254740995,"pad":"${'x'.repeat(1000)}","key":"${key}"},`.repeat(1000)}0]`;
  const { text } = await answerTo(rows(encodeURIComponent(SECRET)), 'application/json');
  expect(text.includes(`"result":${rows('[redacted]')}`)).toBe(true);
});

test('a long reply that is not the JSON it claims to be keeps its warning', async () => {
  const { body } = await answerTo(`{${'x'.repeat(600_000)}`, 'application/json');
  expect(body).toMatchObject({ status: 'completed', warnings: [expect.stringMatching(/not usable JSON/)] });
  expect(body.result).toHaveLength(600_001);
});
