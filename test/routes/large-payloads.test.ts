import { expect, test } from 'vitest';
import { type Client, createTenant } from '../support/index.js';

const MIB = 1024 * 1024;
const large = 'x'.repeat(3.9 * MIB);
const t = await createTenant();
await t.tool('pick');

async function pageSizes(client: Client, path: string) {
  const sizes: number[] = [];
  for (let cursor = ''; cursor !== null; ) {
    const page = await client.read(`${path}${cursor && `&cursor=${cursor}`}`);
    sizes.push(page.data.length);
    cursor = page.next_cursor;
  }
  return sizes;
}

test('a claim takes only the calls that fit in one answer, and leaves the rest', async () => {
  await t.tool('bulky');
  for (let count = 0; count < 10; count++) await t.agent.call('bulky', { large });
  const claim = async () =>
    (await t.agent.post('/v1/calls/claim', { tools: ['bulky'], max: 128 }).expect(200)).body.data;
  expect([(await claim()).length, (await claim()).length]).toEqual([9, 1]);
});

test("a page of calls counts their errors' size too", async () => {
  await t.tool('noisy');
  const error = { message: 'It broke.', context: { log: 'x'.repeat(10.9 * MIB) } };
  for (let count = 0; count < 4; count++) {
    const { id } = await t.agent.call('noisy');
    await t.agent.post(`/v1/calls/${id}/result`, { error }).expect(200);
  }
  expect(await pageSizes(t.agent, '/v1/calls?tool=noisy')).toEqual([3, 1]);
});

test('a page of large sessions ends early, and one of small sessions at its limit', async () => {
  for (let count = 0; count < 10; count++) {
    await t.agent.post('/v1/sessions', { user_id: 'large', context: { large } }).expect(201);
  }
  expect(await pageSizes(t.agent, '/v1/sessions?user_id=large')).toEqual([9, 1]);
  await Promise.all(
    Array.from({ length: 53 }, () => t.agent.post('/v1/sessions', { user_id: 'small' }).expect(201)),
  );
  expect(await pageSizes(t.agent, '/v1/sessions?user_id=small')).toEqual([50, 3]);
  expect(await pageSizes(t.agent, '/v1/sessions?user_id=small&limit=26')).toEqual([26, 26, 1]);
});

test("a batch that would multiply a tool's defaults is refused whole", async () => {
  const properties = { filler: { default: 'x'.repeat(MIB / 2) } };
  await t.tool('padded', { client: { input_schema: { type: 'object', properties } } });
  const calls = Array.from({ length: 128 }, (_, id) => ({
    type: 'tool_use',
    id: `use_${id}`,
    name: 'padded',
    input: {},
  }));
  const { body } = await t.agent.post('/v1/batches', { format: 'anthropic', calls }).expect(413);
  expect(body.detail).toMatch(/128 calls.*32 MiB/);
  expect((await t.agent.read('/v1/calls?tool=padded')).data).toEqual([]);
});

test('fixed arguments cannot multiply the context', async () => {
  await t.tool('echoing', { fixed: { text: '{{context.large}}'.repeat(1000) } });
  const { body } = await t.agent.post('/v1/calls', { tool: 'echoing', context: { large } }).expect(422);
  expect(body.detail).toMatch(/fixed arguments.*4 MiB/);
});
