import { expect, test } from 'vitest';
import { createTenant, echo, eventually, reset, respond, stall, startTarget } from '../support/index.js';
import { finished, newSession, offeredNames, postTurn, toolUse } from '../support/turns.js';

const chatCall = (id, name, args) => ({ id, type: 'function', function: { name, arguments: args } });
const withSchema = (properties, rest = {}) => ({
  call: { input_schema: { type: 'object', properties, ...rest } },
});

async function setUp(tools = { ping: {} }, handler = echo) {
  const [t, target] = await Promise.all([createTenant(), startTarget(handler)]);
  for (const [name, definition] of Object.entries(tools)) await t.httpTool(name, target, definition);
  return { t, target };
}

test.each([
  [
    'openai-chat',
    [chatCall('c1', 'ping', '{"n":1}')],
    { role: 'tool', tool_call_id: 'c1', content: '{"n":1}' },
  ],
  [
    'openai-responses',
    [
      { type: 'reasoning', id: 'rs_1', summary: [] },
      { type: 'function_call', id: 'fc_1', call_id: 'c1', name: 'ping', arguments: '{"n":1}' },
    ],
    { type: 'function_call_output', call_id: 'c1', output: '{"n":1}' },
  ],
  [
    'anthropic',
    [
      { type: 'text', text: 'Sure.' },
      { ...toolUse('web_search'), type: 'server_tool_use' },
      toolUse('ping', { n: 1 }, 'c1'),
    ],
    { type: 'tool_result', tool_use_id: 'c1', content: '{"n":1}', is_error: false },
  ],
  [
    'gemini',
    [{ text: 'Sure.' }, { functionCall: { name: 'ping', args: { n: 1 } }, thoughtSignature: 'abc' }],
    { functionResponse: { name: 'ping', response: { output: { n: 1 } } } },
  ],
  [
    'mcp',
    [{ name: 'ping', arguments: { n: 1 } }],
    { content: [{ type: 'text', text: '{"n":1}' }], structuredContent: { n: 1 }, isError: false },
  ],
])("a turn in the %s format is answered in that provider's shape", async (format, calls, result) => {
  const { t } = await setUp();
  const batch = await postTurn(t.agent, calls, { format });
  expect(batch).toMatchObject({
    status: 'final',
    format,
    calls: [{ status: 'completed', batch_id: batch.id }],
  });
  expect(batch.results).toEqual([result]);
});

test('a success, a rejection, an unknown tool and broken JSON give four results, in order', async () => {
  const { t, target } = await setUp({ ping: {}, refund: { require_approval: true } });
  const calls = [
    chatCall('a', 'ping', '{}'),
    chatCall('b', 'refund', '{}'),
    chatCall('c', 'refnud', '{}'),
    chatCall('d', 'ping', '{"n":'),
  ];
  const open = await postTurn(t.agent, calls, { format: 'openai-chat' });
  expect(open).toMatchObject({ status: 'open', results: null });
  await target.received(1, '/ping');
  await t.reviewer.reject(open.calls[1], { reason: 'Ask for the receipt first.' });

  const batch = await finished(t.agent, open);
  expect(batch.calls.map(({ status }) => status)).toEqual(['completed', 'rejected', 'failed', 'failed']);
  expect(batch.results.map((result) => [result.tool_call_id, result.content])).toEqual([
    ['a', '{}'],
    ['b', expect.stringContaining('Ask for the receipt first.')],
    ['c', expect.stringMatching(/refnud.*refund/s)],
    ['d', expect.stringContaining('not valid JSON')],
  ]);
  expect(target.requests).toHaveLength(1);
});

test("a provider's id is never an idempotency key, within a turn or across turns", async () => {
  const { t, target } = await setUp();
  const again = toolUse('ping', {}, 'call_0');
  const batches = [await postTurn(t.agent, [again, again]), await postTurn(t.agent, [again])];
  const calls = batches.flatMap((batch) => batch.calls);
  expect(new Set(calls.map(({ id }) => id)).size).toBe(3);
  expect(calls.map((call) => call.provider_call_id)).toEqual(['call_0', 'call_0', 'call_0']);
  expect(target.requests).toHaveLength(3);
});

test('the same Idempotency-Key gives the same batch, also to requests that race', async () => {
  const { t, target } = await setUp();
  const post = (n) =>
    t.agent
      .post('/v1/batches?wait=40', { format: 'anthropic', calls: [toolUse('ping', { n })] })
      .set('idempotency-key', 'turn-1');
  const answers = await Promise.all([post(1), post(1), post(1)]);
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 200, 201]);
  expect(new Set(answers.map(({ body }) => body.id)).size).toBe(1);
  expect((await post(2).expect(422)).body.code).toBe('idempotency_mismatch');
  expect(target.requests).toHaveLength(1);
});

test('calls run in parallel, and results keep the order of the calls', async () => {
  const { t, target } = await setUp({ first: {}, second: {} }, stall);
  const pending = postTurn(t.agent, [toolUse('first'), toolUse('second')]);
  const [first, second] = await Promise.all([target.received(1, '/first'), target.received(1, '/second')]);
  second.reply(200, 'two');
  first.reply(200, 'one');
  expect((await pending).results.map(({ content }) => content)).toEqual(['one', 'two']);
});

test('strict mode sends null for an optional nested field, and the target gets none', async () => {
  const address = {
    type: 'object',
    properties: { city: { type: 'string' }, floor: { type: 'integer' } },
    required: ['city'],
  };
  const { t, target } = await setUp({ ship: withSchema({ address }, { required: ['address'] }) });
  const { tools } = await t.agent.read('/v1/catalog?format=openai-chat&strict=true');
  expect(tools[0].function.strict).toBe(true);
  expect(tools[0].function.parameters.properties.address).toMatchObject({
    properties: { floor: { type: ['integer', 'null'] } },
    required: ['city', 'floor'],
    additionalProperties: false,
  });
  await postTurn(t.agent, [chatCall('a', 'ship', '{"address":{"city":"Oslo","floor":null}}')], {
    format: 'openai-chat',
  });
  expect(target.requests[0].json).toEqual({ address: { city: 'Oslo' } });
});

test('a root oneOf goes out as an object with a warning, and is still enforced', async () => {
  const id = { $defs: { Id: { type: 'integer' } }, $ref: '#/oneOf/0/properties/id/$defs/Id' };
  const oneOf = [
    { properties: { id }, required: ['id'] },
    { properties: { email: { type: 'string' } }, required: ['email'] },
  ];
  const { t, target } = await setUp({ find: { call: { input_schema: { oneOf } } } });
  const { tools, warnings } = await t.agent.read('/v1/catalog?format=anthropic');
  expect(tools[0].input_schema).toEqual({
    type: 'object',
    properties: { id: { $ref: '#/$defs/Id' }, email: { type: 'string' } },
    description: 'Give exactly one of: (id) or (email).',
    $defs: { Id: { type: 'integer' } },
  });
  expect(warnings).toEqual([expect.stringMatching(/^find: .*oneOf/)]);
  const { results } = await postTurn(t.agent, [
    toolUse('find', { id: 1, email: 'a' }),
    toolUse('find', { id: 1 }),
  ]);
  expect([results.map((result) => result.is_error), target.requests.length]).toEqual([[true, false], 1]);
});

test('two 80-character names that differ at the end get distinct aliases that route back', async () => {
  const names = ['a', 'b'].map((last) => 'n'.repeat(79) + last);
  const { t } = await setUp(Object.fromEntries(names.map((name) => [name, {}])));
  const aliases = await offeredNames(t.agent);
  expect(aliases).toEqual(names.map(() => expect.stringMatching(/^[\w-]{1,64}$/)));
  const parts = aliases.map((name) => ({ functionCall: { name } }));
  const batch = await postTurn(t.agent, parts, { format: 'gemini' });
  expect(batch.calls.map(({ tool, status }) => [tool, status])).toEqual(
    names.map((name) => [name, 'completed']),
  );
  expect(batch.results.map(({ functionResponse }) => functionResponse.name)).toEqual(aliases);
  expect((await t.agent.call(aliases[1])).tool).toBe(names[1]);
  await t.admin.post('/v1/tools', { name: aliases[0], description: '', type: 'client' }).expect(422);
});

test('a 3 MB result is a marked preview, and read_result pages the rest without an import', async () => {
  const whole = Array.from({ length: 250_000 }, (_, line) => `"line" ${line}`).join('\n');
  const { t } = await setUp({ dump: {} }, respond(200, whole));
  const { results, calls } = await postTurn(t.agent, [toolUse('dump')]);
  const [preview, note] = results[0].content.split('\n\n[Truncated');
  expect(results[0].content.length).toBeLessThanOrEqual(25_000);
  expect(calls[0].result === whole).toBe(true);

  const next = JSON.parse(/read_result with (\{.*\})/.exec(note)[1]);
  const last = { ...next, offset: whole.length - 5 };
  const pages = await postTurn(t.agent, [
    toolUse('read_result', { ...next, limit: 1e6 }),
    toolUse('read_result', last),
  ]);
  const [page, end] = pages.results.map(({ content }) => JSON.parse(content));
  expect(preview + page.text).toBe(whole.slice(0, page.next_offset));
  expect(end).toMatchObject({ text: whole.slice(-5), next_offset: null, total_characters: whole.length });
});

test("the model is told a reviewer's edit, and nothing of the fixed arguments", async () => {
  const schema = withSchema({ seats: { type: 'integer' }, note: {}, rush: {}, room: {}, account: {} });
  const book = { ...schema, require_approval: true, fixed: { account: 'acct-secret' } };
  const { t } = await setUp({ book }, respond(200, 'Booked.'));
  const calls = [chatCall('a', 'book', '{"seats":9,"rush":true,"room":"A","account":"mine"}')];
  const open = await postTurn(t.agent, calls, { format: 'openai-chat' });
  await t.reviewer.approve(open.calls[0], { arguments: { seats: 2, room: 'A', note: 'By the window' } });
  const [{ content }] = (await finished(t.agent, open)).results;
  expect(content).toMatch(/^Booked\./);
  for (const told of [
    'seats was changed from 9 to 2',
    'rush was removed',
    'note was set to "By the window"',
  ]) {
    expect(content).toContain(told);
  }
  expect(content).not.toMatch(/acct-secret|room/);
});

test('results never change, even when an unknown outcome is resolved', async () => {
  const { t } = await setUp({ pay: {} }, reset);
  const { body: open } = await t.agent
    .post('/v1/batches', { format: 'anthropic', calls: [toolUse('pay')] })
    .expect(201);
  const before = await finished(t.agent, open);
  expect(before.results).toMatchObject([
    { is_error: true, content: expect.stringContaining('Do not simply retry') },
  ]);
  await t.reviewer.post(`/v1/calls/${open.calls[0].id}/resolve`, { result: 'paid' }).expect(200);
  const after = await finished(t.agent, open);
  expect([after.calls[0].status, after.results]).toEqual(['completed', before.results]);
});

test('a batch that nobody polls finishes, and its event carries its metadata', async () => {
  const { t } = await setUp({ refund: { require_approval: true } });
  const open = await postTurn(t.agent, [toolUse('refund')], { metadata: { thread: 7 } });
  await t.reviewer.approve(open.calls[0]);
  await eventually(async () => {
    const { data } = await t.admin.read('/v1/events?type=batch.finished');
    expect(data.map((event) => event.data)).toMatchObject([{ id: open.id, metadata: { thread: 7 } }]);
  });
});

test("a model cannot call a hidden tool, or one outside the request's or the session's tools", async () => {
  const { t, target } = await setUp({ ping: {}, wipe: { hidden: true }, other: {} });
  const session = await newSession(t.agent, { tools: ['!ping'] });
  const calls = [toolUse('wipe'), toolUse('wip'), toolUse('other'), toolUse('ping')];
  const batch = await postTurn(t.agent, calls, { tools: ['ping', 'wipe'], session_id: session.id });
  expect(batch.calls.map(({ status }) => status)).toEqual(['failed', 'failed', 'denied', 'denied']);
  expect(batch.results[1].content).not.toContain('wipe');
  expect(target.requests).toEqual([]);
  expect((await t.agent.call('wipe')).status).toBe('completed');
});

test('whatever a model writes gets one result', async () => {
  const { t } = await setUp();
  const odd = ['', 'a\u0000b', 'x'.repeat(50_000), '\ud83d', '__proto__'];
  const calls = [
    ...odd.map((text) => toolUse(text, {}, text)),
    { type: 'tool_use' },
    ...[[1], 7, '"text"'].map((input) => toolUse('ping', input)),
  ];
  const { results } = await postTurn(t.agent, [null, 'text', ...calls]);
  expect(results.map((result) => result.is_error)).toEqual(calls.map(() => true));
  expect(results.slice(0, odd.length).map((result) => result.tool_use_id)).toEqual(odd);
});

test('a chat completion call that lacks its function still gets a result', async () => {
  const t = await createTenant();
  const { results } = await postTurn(t.agent, [{ id: 'c1', type: 'function' }], { format: 'openai-chat' });
  expect(results).toEqual([
    { role: 'tool', tool_call_id: 'c1', content: expect.stringContaining('no tool') },
  ]);
});

test('a 64-bit integer keeps its digits both ways', async () => {
  const { t, target } = await setUp();
  const body =
    '{"format":"gemini","calls":[{"functionCall":{"name":"ping","args":{"id":9007199254740995}}}]}';
  const { text } = await t.agent.post('/v1/batches?wait=40', body).expect(201);
  expect(target.requests[0].text).toBe('{"id":9007199254740995}');
  expect(text).toContain('"output":{"id":9007199254740995}');
});

test('a turn without calls is final at once, and one in the wrong format or too long is refused', async () => {
  const { t, target } = await setUp();
  expect(await postTurn(t.agent, [{ type: 'text', text: 'Done.' }])).toMatchObject({
    status: 'final',
    results: [],
  });
  const refusal = async (fields) => (await t.agent.post('/v1/batches', fields).expect(422)).body.detail;
  expect(await refusal({ format: 'openai-chat', calls: [toolUse('ping')] })).toContain('"anthropic"');
  expect(
    await refusal({ format: 'anthropic', calls: [{ role: 'assistant', content: [toolUse('ping')] }] }),
  ).toContain('/calls/0');
  expect(await refusal({ format: 'anthropic', calls: Array(129).fill(toolUse('ping')) })).toContain('128');
  expect(target.requests).toEqual([]);
  expect((await postTurn(t.agent, Array(128).fill(toolUse('ping')))).results).toHaveLength(128);
});

test("a provider's whole reply is refused with the part of it to send", async () => {
  const t = await createTenant();
  const message = { role: 'assistant', content: [], tool_calls: [chatCall('c1', 'ping', '{}')] };
  const content = { role: 'model', parts: [{ functionCall: { name: 'ping', args: {} } }] };
  const whole = (part) => `This is a whole reply or message. Send its "${part}" as "calls".`;
  const other = `Expected array. Send the provider's "tool_calls", "output", "content" or "parts" as "calls".`;
  for (const [format, calls, detail] of [
    ['anthropic', { role: 'assistant', content: [toolUse('ping')] }, whole('content')],
    ['openai-chat', { choices: [{ message }] }, whole('choices[0].message.tool_calls')],
    ['openai-chat', message, whole('tool_calls')],
    ['openai-responses', { object: 'response', output: [] }, whole('output')],
    ['gemini', { candidates: [{ content }] }, whole('candidates[0].content.parts')],
    ['gemini', content, whole('parts')],
    ['openai-chat', { choices: [null], content: 'Done.' }, other],
    ['anthropic', 'Done.', other],
  ]) {
    const { body } = await t.agent.post('/v1/batches', { format, calls }).expect(422);
    expect(body.errors).toEqual([{ pointer: '/calls', detail }]);
  }
});

test("a batch is its subject's and the reviewers' to read", async () => {
  const [{ t }, stranger] = await Promise.all([setUp(), createTenant()]);
  const [older, { id }] = [await postTurn(t.agent, []), await postTurn(t.agent, [toolUse('ping')])];
  const colleague = await t.key({ role: 'agent', subject: 'colleague' });
  await t.reviewer.get(`/v1/batches/${id}`).expect(200);
  await colleague.get(`/v1/batches/${id}`).expect(404);
  await stranger.admin.get(`/v1/batches/${id}`).expect(404);
  await t.reviewer.post('/v1/batches', { format: 'mcp', calls: [] }).expect(403);
  expect((await t.agent.read('/v1/batches')).data.map((batch) => batch.id)).toEqual([id, older.id]);
  expect((await colleague.read('/v1/batches')).data).toEqual([]);
});

test('a batch of huge results still gives every result, and says which calls it shows only in part', async () => {
  const { t } = await setUp({ dump: {} }, respond(200, 'x'.repeat(9_000_000)));
  const { calls, results } = await postTurn(t.agent, Array(5).fill(toolUse('dump')));
  expect(results.map(({ content }) => content.includes('of 9000000 characters'))).toEqual(
    Array(5).fill(true),
  );
  expect(calls.map(({ result }) => result !== null)).toEqual([true, true, true, true, false]);
  expect(calls[4].warnings).toEqual([expect.stringContaining(`GET /v1/calls/${calls[4].id}`)]);
});

test("a name in a provider's namespace is repaired, and passes the gate as the tool that it names", async () => {
  const [own, target] = await Promise.all([createTenant(), startTarget()]);
  for (const name of ['clock', 'wipe', 'functions.exact', 'exact']) await own.httpTool(name, target);
  await own.policy({ rules: [{ name: 'no-wiping', tools: ['wipe'], effect: 'deny' }] });
  const calls = ['functions.clock', 'default_api.wipe', 'functions.exact', 'functions.absent'].map(
    (name) => ({
      id: name,
      type: 'function',
      function: { name, arguments: 'null' },
    }),
  );
  expect((await postTurn(own.agent, calls, { format: 'openai-chat' })).calls).toMatchObject([
    { tool: 'clock', status: 'completed', repairs: [{ kind: 'tool_name' }, { kind: 'empty_arguments' }] },
    { tool: 'wipe', status: 'denied' },
    { tool: 'functions.exact', repairs: [{ kind: 'empty_arguments' }] },
    { tool: 'functions.absent', error: { type: 'not_found' } },
  ]);
});
