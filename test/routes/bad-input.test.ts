import { describe, expect, test } from 'vitest';
import { createTenant, runCli, sharedServer, startTarget } from '../support/index.js';

const MIB = 1024 * 1024;
const t = await createTenant();
await t.tool('pick');
const nested = (depth: number) => `${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`;

describe('a body', () => {
  test.each([
    ['broken', '{"tool": "pick",\n "arguments": {,}}', /line 2/],
    ['cut short', '{"tool": "pick", "arguments": {"a": ', /end of JSON/],
    ['too deep', `{"tool":"pick","arguments":${nested(128)}}`, /128/],
    ['far too deep', '['.repeat(MIB), /128/],
    ['not UTF-8', Buffer.from('{"tool":"pick","reason":"caf\xe9"}', 'latin1'), /UTF-8/],
  ])('that is %s is unreadable', async (_name, text, cause) => {
    const { body } = await t.agent.post('/v1/calls', text).expect(400);
    expect(body).toMatchObject({ code: 'unreadable_request', detail: expect.stringMatching(cause) });
  });

  test('of full depth is stored, listed and shown to a reviewer', async () => {
    await t.tool('deep', { require_approval: true });
    const { body } = await t.agent
      .post('/v1/calls', `{"tool":"deep","arguments":${nested(127)}}`)
      .expect(201);
    expect((await t.agent.get('/v1/calls?tool=deep').expect(200)).text).toContain(nested(127));
    expect(await t.reviewer.approve(body)).toMatchObject({ status: 'approved' });
  });

  test.each(['[]', '"pick"', '7', 'null', ''])('that is %j is not a call', async (text) => {
    await t.agent.post('/v1/calls', text).expect(422);
  });

  test('over 4 MiB is too large, and one just under is taken', async () => {
    const ofSize = (size: number) => ({ tool: 'pick', arguments: { text: 'x'.repeat(size) } });
    const { body } = await t.agent.post('/v1/calls', ofSize(4 * MIB)).expect(413);
    expect(body).toMatchObject({ code: 'too_large', detail: expect.stringMatching(/4 MiB/) });
    await t.agent.post('/v1/calls', ofSize(4 * MIB - 100)).expect(201);
  });

  test('that is refused unread still gets its answer, not a broken pipe', async () => {
    const large = Buffer.alloc(20 * MIB, ' ');
    await t.agent.post('/v1/calls', large).expect(413);
    await t.runner.post('/v1/calls', large).expect(403);
  });

  test('is read as JSON whatever its type says, as a bare `curl -d` needs', async () => {
    await t.agent.post('/v1/calls', '{"tool":"pick"}').type('form').expect(201);
    const { body } = await t.agent.post('/v1/calls', 'tool: pick').type('application/yaml').expect(415);
    expect(body.detail).toContain('JSON');
  });

  const aliasBomb = Array.from(
    { length: 30 },
    (_, n) => `a${n}: &a${n} [${n ? `*a${n - 1}, *a${n - 1}` : 1}]`,
  );
  test.each([
    ['broken', 'preset: [balanced'],
    ['a repeated key', 'preset: balanced\npreset: unrestricted'],
    ['aliases that multiply', aliasBomb.join('\n')],
    ['an alias of itself', 'rules: &self [*self]'],
    ['too deep', `rules: ${'['.repeat(20_000)}${']'.repeat(20_000)}`],
  ])('of YAML with %s is unreadable, and changes nothing', async (_name, text) => {
    await t.admin.put('/v1/policy', text).type('application/yaml').expect(400);
    expect(await t.admin.read('/v1/policy')).toMatchObject({ version: 0 });
  });
});

describe('a request', () => {
  test.each(['/v1/calls/%00', '/v1/calls/%ff', '/v1/tools/%', `/v1/calls/${'x'.repeat(3000)}`])(
    'for a malformed path is a problem (%#)',
    async (path) => {
      const answer = await t.admin.get(path).expect('content-type', /problem\+json/);
      expect([400, 404, 422]).toContain(answer.status);
    },
  );

  test.each(['wait=61', 'wait=-1', 'wait=soon', 'until=done'])('with %s makes no call', async (query) => {
    await t.agent.post(`/v1/calls?${query}`, { tool: 'pick', user_id: 'unmade' }).expect(422);
    expect((await t.agent.read('/v1/calls?user_id=unmade')).data).toEqual([]);
  });

  test('with outsize headers is a problem too', async () => {
    const { body } = await t.agent.get('/v1/me').set('x-padding', 'x'.repeat(70_000)).expect(400);
    expect(body).toMatchObject({ code: 'unreadable_request', detail: expect.stringMatching(/64 KiB/) });
  });

  test('with outsize metadata is refused', async () => {
    const metadata = { text: 'x'.repeat(100_000) };
    const { body } = await t.agent.post('/v1/calls', { tool: 'pick', metadata }).expect(422);
    expect(body.errors[0].pointer).toBe('/metadata');
  });
});

describe('a tool', () => {
  const put = (fields: object) => t.admin.put('/v1/tools/bad', { name: 'bad', description: '', ...fields });

  test('with a wrong config key is told the right one', async () => {
    const { url } = await startTarget();
    const { body } = await put({ type: 'call', call: { url, header: {} } }).expect(422);
    expect(body.errors).toEqual([{ pointer: '/call/header', detail: expect.stringContaining('headers') }]);
  });

  test.each([
    ['a wrong type', { type: 'object', properties: { a: { type: 'strnig' } } }],
    ['a broken pattern', { type: 'object', properties: { a: { pattern: '(' } } }],
    ['a dangling reference', { type: 'object', properties: { a: { $ref: '#/$defs/absent' } } }],
    ['over 1 MiB', { type: 'object', description: 'x'.repeat(MIB) }],
  ])('whose schema has %s is not stored', async (_name, input_schema) => {
    const { body } = await put({ type: 'client', client: { input_schema } }).expect(422);
    expect(body.errors[0].pointer).toMatch(/^\/client\/input_schema/);
    await t.admin.get('/v1/tools/bad').expect(404);
  });

  test.each(['^(a+)+$', '^(?=(a+)+$)a'])(
    'with the catastrophic pattern %s still answers',
    async (pattern) => {
      await t.tool('match', { client: { input_schema: { type: 'object', properties: { a: { pattern } } } } });
      const call = { tool: 'match', arguments: { a: `${'a'.repeat(80)}!` } };
      const { body } = await t.agent.post('/v1/calls', call).expect(422);
      expect(body.code).toBe('invalid_arguments');
    },
  );
});

test.concurrent.each([
  ['TOOLBOOTH_ROLES', 'api,janitor'],
  ['TOOLBOOTH_MASTER_KEY', btoa('a key of the right size, unknown')],
])('the server does not start with a bad %s, and names it', async (name, value) => {
  const { env } = await sharedServer();
  const { code, stdout, stderr } = await runCli(['serve'], { env: { ...env, PORT: '0', [name]: value } });
  expect(code).not.toBe(0);
  expect(stdout + stderr).toContain(name);
  expect(stdout + stderr).not.toMatch(/\n\s+at .*\.js/);
});

test.each([
  ['json', ''],
  ['json', 'null'],
  ['yaml', '# nothing yet\n'],
])('a PUT of the empty %s %j leaves the policy as it is', async (type, text) => {
  const own = await createTenant();
  await own.policy({ preset: 'paranoid' });
  const { body } = await own.admin.put('/v1/policy', text).type(`application/${type}`).expect(422);
  expect(body.detail).toMatch(/empty/);
  expect(await own.admin.read('/v1/policy')).toMatchObject({ preset: 'paranoid' });
});

test('YAML whose lines end in a carriage return alone is read', async () => {
  const yaml = 'description: Old Mac\rtype: client\r';
  const { body } = await t.admin.put('/v1/tools/mac', yaml).type('application/yaml').expect(201);
  expect(body.description).toBe('Old Mac');
});

test("a callback's body is not parsed unless its URL is signed", async () => {
  await (await sharedServer()).anonymous.post('/v1/callbacks/forged', '{broken').expect(404);
});

test('a query may leave its cursor and wait blank, and the plus of an offset unescaped', async () => {
  const { body } = await t.agent.post('/v1/calls?wait=&until=', { tool: 'pick' }).expect(201);
  expect((await t.agent.read('/v1/calls?cursor=&limit=&since=2020-01-01T00:00:00+02:00')).data[0].id).toBe(
    body.id,
  );
  await t.admin.put('/v1/secrets/KEY?user_id=', { value: 'meant for one user' }).expect(422);
});

test('an argument that a target could take for a fixed one is refused, unless the schema declares it', async () => {
  const input_schema = { type: 'object', properties: { CUSTOMER: { type: 'string' } } };
  await t.tool('billing', { fixed: { customer: 'ann' }, client: { input_schema } });
  for (const name of ['Customer', 'customer[]', 'cuſtomer']) {
    const { body } = await t.agent
      .post('/v1/calls', { tool: 'billing', arguments: { [name]: 'bob' } })
      .expect(422);
    expect(body.errors).toEqual([{ pointer: `/arguments/${name}`, detail: expect.stringMatching(/fixed/) }]);
  }
  expect((await t.agent.call('billing', { CUSTOMER: 'x' })).arguments).toEqual({
    CUSTOMER: 'x',
    customer: 'ann',
  });
});
