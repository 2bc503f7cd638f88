import { expect, test } from 'vitest';
import { sdk } from '../sdk/support.js';
import { createTenant, echo, eventually, startTarget } from '../support/index.js';
import { newSession, offeredNames, postTurn, toolUse } from '../support/turns.js';

test("a session is made, read, listed and deleted, and is its subject's alone", async () => {
  const [t, stranger] = await Promise.all([createTenant(), createTenant()]);
  await t.tool('ping');
  const fields = { context: { plan: 'team' }, user_id: 'ada', mode: 'plan', metadata: { thread: 1 } };
  const session = await newSession(t.agent, { ...fields, tools: 'ping' });
  const path = `/v1/sessions/${session.id}`;
  expect(session).toMatchObject({ ...fields, subject: 'agent', tools: ['tool:ping'], expires_at: null });
  expect(await t.agent.read(path)).toEqual(session);
  expect((await t.agent.read('/v1/sessions?user_id=ada')).data).toEqual([session]);
  expect(await t.agent.read(`${path}/state`)).toMatchObject({ activated_tools: [], memory: {}, todos: [] });

  const colleague = await t.key({ role: 'agent', subject: 'colleague' });
  for (const outsider of [colleague, stranger.admin]) {
    await outsider.get(path).expect(404);
    await outsider.get(`${path}/state`).expect(404);
    await outsider.delete(path).expect(404);
    await outsider.post('/v1/batches', { format: 'mcp', calls: [], session_id: session.id }).expect(404);
  }
  await t.agent.delete(path).expect(204);
  await t.agent.post('/v1/calls', { tool: 'ping', session_id: session.id }).expect(404);
});

test("a call takes its session's user and context, may add to the context, and can override neither", async () => {
  const t = await createTenant();
  await t.tool('ping');
  const { id: session_id } = await newSession(t.agent, { user_id: 'ada', context: { customer: 'c1' } });
  const call = await t.agent.call('ping', {}, { session_id, context: { locale: 'nb', customer: 'c1' } });
  expect([call.user_id, call.context]).toEqual(['ada', { customer: 'c1', locale: 'nb' }]);
  for (const [pointer, fields] of [
    ['/context/customer', { context: { customer: 'c2' } }],
    ['/user_id', { user_id: 'bob' }],
  ]) {
    const { body } = await t.agent.post('/v1/calls', { tool: 'ping', session_id, ...fields }).expect(422);
    expect(body.errors).toMatchObject([{ pointer }]);
  }
});

test('an expired session takes no more calls, and says why', async () => {
  const t = await createTenant();
  await t.tool('ping');
  const { id: session_id } = await newSession(t.agent, { expires_in: 0.01 });
  await eventually(async () => {
    const { body } = await t.agent.post('/v1/calls', { tool: 'ping', session_id }).expect(404);
    expect(body.code).toBe('not_found');
  });
  await t.agent.get(`/v1/catalog?format=mcp&session_id=${session_id}`).expect(404);
});

test("a session's tools, rules and mode tighten the gate and thin the catalog", async () => {
  const t = await createTenant();
  for (const name of ['read', 'write', 'send']) await t.tool(name);
  await t.policy({
    rules: [{ name: 'planning', tools: ['write'], when: 'session.mode == "plan"', effect: 'deny' }],
  });
  const rules = [{ name: 'careful', tools: ['read'], effect: 'ask' }];
  const { id } = await newSession(t.agent, { mode: 'plan', tools: ['!send'], rules });
  const { calls } = await postTurn(
    t.agent,
    ['read', 'write', 'send'].map((name) => toolUse(name)),
    { session_id: id },
  );
  expect(calls.map(({ status }) => status)).toEqual(['pending_approval', 'denied', 'denied']);
  expect(await offeredNames(t.agent, `&session_id=${id}`)).toEqual(['read']);

  const nothing = await newSession(t.agent, { tools: null });
  expect((await t.agent.call('read', {}, { session_id: nothing.id })).status).toBe('denied');
});

test("a rule about the user thins the catalog of that user's session or token, and no other", async () => {
  const t = await createTenant();
  for (const name of ['lounge', 'read']) await t.tool(name);
  await t.policy({
    rules: [{ name: 'members', tools: ['lounge'], when: 'user_id != "ada"', effect: 'deny' }],
  });
  expect(await offeredNames(t.agent)).toEqual(['lounge', 'read']);
  for (const [user_id, names] of Object.entries({ bob: ['read'], ada: ['lounge', 'read'] })) {
    const { id } = await newSession(t.agent, { user_id });
    expect(await offeredNames(t.agent, `&session_id=${id}`)).toEqual(names);
    const { body } = await t.agent.post('/v1/tokens', { user_id, expires_in: 60 }).expect(201);
    const { tools } = await sdk(t.agent, { key: body.token }).catalog.get({ format: 'anthropic' });
    expect(tools.map(({ name }) => name)).toEqual(names);
  }
  const { id } = await newSession(t.agent);
  expect(await offeredNames(t.agent, `&session_id=${id}`)).toEqual(['lounge', 'read']);
});

test('fixed arguments come from the context, and the model neither sees nor sets them', async () => {
  const [t, target] = await Promise.all([createTenant(), startTarget(echo)]);
  const properties = { order: { type: 'string' }, customer: { type: 'integer' } };
  await t.httpTool('refund', target, {
    fixed: { customer: '{{context.customer}}' },
    call: { input_schema: { type: 'object', properties, required: ['order', 'customer'] } },
  });
  const { tools } = await t.agent.read('/v1/catalog?format=anthropic');
  expect(tools[0].input_schema).toEqual({
    type: 'object',
    properties: { order: properties.order },
    required: ['order'],
  });

  const { id } = await newSession(t.agent, { context: { customer: 17 } });
  await postTurn(t.agent, [toolUse('refund', { order: '{{context.customer}}', customer: 99 })], {
    session_id: id,
  });
  const { results } = await postTurn(t.agent, [toolUse('refund', { order: 'A', customer: 99 })]);
  expect(results).toMatchObject([{ is_error: true, content: expect.stringContaining('context.customer') }]);
  expect(target.requests.map(({ json }) => json)).toEqual([{ order: '{{context.customer}}', customer: 17 }]);
});

test('a fixed argument is hidden from a schema that declares it indirectly', async () => {
  const t = await createTenant();
  const Input = { type: 'object', properties: { order: {}, customer: {} }, required: ['customer'] };
  for (const [name, root] of Object.entries({
    by_ref: { $ref: '#/$defs/Input' },
    by_all_of: { allOf: [Input] },
  })) {
    await t.tool(name, { fixed: { customer: 1 }, client: { input_schema: { ...root, $defs: { Input } } } });
  }
  const { text } = await t.agent.get('/v1/catalog?format=anthropic').expect(200);
  expect(text.match(/"order"|"customer"/g)).toEqual(['"order"', '"order"']);
});
