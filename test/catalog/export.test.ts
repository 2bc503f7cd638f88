import { expect, test } from 'vitest';
import { Client, createTenant } from '../support/index.js';
import { newSession, offeredNames } from '../support/turns.js';

const schema = { type: 'object', properties: { order: { type: 'string' } }, required: ['order'] };
const found = async (client, query) =>
  (await client.read(`/v1/catalog/search?${query}`)).data.map(({ name }) => name);

test("each format is the provider's own", async () => {
  const t = await createTenant();
  const [name, description] = ['refund', 'Refunds an order.'];
  await t.tool(name, {
    description,
    display_name: 'Refund',
    client: { input_schema: schema, output_schema: schema },
  });
  const annotations = { readOnlyHint: false, destructiveHint: true, idempotentHint: false };
  const expected = {
    'openai-chat': { type: 'function', function: { name, description, parameters: schema } },
    'openai-responses': { type: 'function', name, description, parameters: schema, strict: false },
    anthropic: { name, description, input_schema: schema },
    gemini: { functionDeclarations: [{ name, description, parametersJsonSchema: schema }] },
    mcp: { name, title: 'Refund', description, inputSchema: schema, outputSchema: schema, annotations },
  };
  for (const [format, tool] of Object.entries(expected)) {
    expect(await t.agent.read(`/v1/catalog?format=${format}`)).toEqual({ tools: [tool], warnings: [] });
  }
  expect((await t.agent.get('/v1/catalog?format=openai').expect(422)).body.detail).toContain('openai-chat');
});

test('the catalog and search leave out what this caller could never run', async () => {
  const t = await createTenant();
  const tools = {
    open: { category: 'shop' },
    held: { require_approval: true },
    hidden: { hidden: true },
    disabled: { enabled: false },
    blocked: { risk: 'blocked' },
    denied: {},
    sometimes: {},
  };
  for (const [name, definition] of Object.entries(tools))
    await t.tool(name, { description: 'Parcels.', ...definition });
  await t.policy({
    rules: [
      { name: 'never', tools: ['denied'], effect: 'deny' },
      { name: 'large', tools: ['sometimes'], when: 'args.n > 1', effect: 'deny' },
    ],
  });
  const narrow = await t.key({ role: 'agent', subject: 'narrow', tools: ['held', 'hidden'] });
  const session = await newSession(t.agent, { tools: ['!held'] });
  const views = [
    [t.agent, '', ['held', 'open', 'sometimes']],
    [t.agent, '&select=category:shop,held', ['held', 'open']],
    [t.agent, `&session_id=${session.id}`, ['open', 'sometimes']],
    [narrow, '', ['held']],
  ];
  for (const [client, query, names] of views) {
    expect(await offeredNames(client, query)).toEqual(names);
    expect((await found(client, `q=parcel${query}`)).sort()).toEqual(names);
  }
  await t.agent.get('/v1/catalog?format=mcp&select=shoop').expect(422);
  await narrow.get(`/v1/catalog?format=mcp&session_id=${session.id}`).expect(404);
});

test('the catalog and search follow each change at once, and keep to their tenant', async () => {
  const [t, other] = await Promise.all([createTenant(), createTenant()]);
  const state = async ({ agent }) => [await offeredNames(agent), await found(agent, 'q=weather')];
  await t.tool('one', { description: 'Tells the weather.' });
  expect([await state(t), await state(other)]).toEqual([
    [['one'], ['one']],
    [[], []],
  ]);
  await t.tool('one', { description: 'Tells the time.' });
  await t.tool('two', { description: 'Forecasts the weather.', deferred: true });
  expect(await state(t)).toEqual([['one'], ['two']]);
  await t.admin.delete('/v1/tools/two').expect(204);
  await t.policy({ rules: [{ name: 'none', effect: 'deny' }] });
  expect(await state(t)).toEqual([[], []]);
});

test('search gives names, descriptions and falling scores, up to the limit', async () => {
  const t = await createTenant();
  await t.tool('orders.refund', { description: 'Refunds an order.' });
  await t.tool('orders.list', { description: 'Lists orders.' });
  const { data } = await t.agent.read('/v1/catalog/search?q=I%27d like my order refunded');
  expect(data).toEqual([
    { name: 'orders.refund', description: 'Refunds an order.', score: expect.any(Number) },
    { name: 'orders.list', description: 'Lists orders.', score: expect.any(Number) },
  ]);
  expect(data[0].score).toBeGreaterThan(data[1].score);
  expect(await found(t.agent, 'q=order&limit=1')).toHaveLength(1);
  await t.agent.get('/v1/catalog/search').expect(422);
});

test('a long message in any script fits in a search', async () => {
  const t = await createTenant();
  await t.tool('weather', { description: '查询天气' });
  const q = `${'这是很长的背景。'.repeat(600)}明天天气怎么样？`;
  expect(await found(t.agent, new URLSearchParams({ q }))).toEqual(['weather']);
});

test('a bound too large for a double keeps its digits', async () => {
  const t = await createTenant();
  const input = '{"properties":{"id":{"type":"integer","maximum":9223372036854775807}}}';
  await t.admin.post('/v1/imports/tools', `[{"name":"big","parameters":${input}}]`).expect(200);
  expect((await t.agent.get('/v1/catalog?format=gemini')).text).toContain('"maximum":9223372036854775807');
});

test('a key that is held to certain users, and a token, each get their own catalog', async () => {
  const t = await createTenant();
  for (const name of ['one', 'two']) await t.tool(name);
  const key = await t.key({ role: 'agent', subject: 'desk', user_ids: ['ada'] });
  const session = await newSession(key, { user_id: 'ada', tools: ['one'] });
  const { body } = await key.post('/v1/tokens', { expires_in: 60, session_id: session.id }).expect(201);
  expect(await offeredNames(key)).toEqual(['one', 'two']);
  expect(await offeredNames(new Client(t.url, body.token))).toEqual(['one']);
});
