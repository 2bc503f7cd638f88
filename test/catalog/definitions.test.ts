import { describe, expect, test } from 'vitest';
import { createTenant, startTarget, times } from '../support/index.js';

const pick = { name: 'pick', description: 'Picks one.', type: 'client', client: {} };
const target = await startTarget();

describe('a definition', () => {
  test('is created once, read, listed and deleted', async () => {
    const { admin, agent } = await createTenant();
    const { body } = await admin.post('/v1/tools', pick).expect(201);
    expect(body).toMatchObject({
      ...pick,
      version: 1,
      risk: 'caution',
      category: 'custom',
      cost_tier: 'free',
      enabled: true,
      idempotent: false,
      max_attempts: 3,
      timeout: 30,
      result_timeout: 3600,
    });
    await admin.post('/v1/tools', pick).expect(409);
    expect(await admin.read('/v1/tools/pick')).toEqual(body);
    expect(await agent.read('/v1/tools')).toMatchObject({ data: [{ name: 'pick' }], next_cursor: null });

    await admin.delete('/v1/tools/pick').expect(204);
    await admin.delete('/v1/tools/pick').expect(404);
    await admin.get('/v1/tools/pick').expect(404);
    await agent.post('/v1/calls', { tool: 'pick' }).expect(404);
  });

  test.each([
    ['GET', true],
    ['HEAD', true],
    ['POST', false],
    ['PUT', false],
    ['DELETE', false],
  ])('with the method %s has idempotent %s', async (method, idempotent) => {
    const t = await createTenant();
    expect(await t.httpTool('ping', target, { call: { method } })).toMatchObject({ idempotent });
  });

  test('may be YAML, also with a byte order mark and CRLF', async () => {
    const { admin } = await createTenant();
    const yaml =
      'name: pick\ndescription: |\n  Two\n  lines\ntype: client\nclient: {}\nfixed: {id: 9007199254740995}\n';
    const put = (text: string) => admin.put('/v1/tools/pick', text).type('application/yaml');
    const clean = await put(yaml).expect(201);
    expect(clean.body.description).toBe('Two\nlines\n');
    expect(clean.text).toContain('"id":9007199254740995');
    const saved = await put(`\uFEFF${yaml.replaceAll('\n', '\r\n')}`).expect(200);
    expect(saved.body).toEqual(clean.body);
  });

  test.each([
    ['/name', { name: '1st' }],
    ['/name', { name: 'x'.repeat(129) }],
    ['/description', { description: undefined }],
    ['/type', { type: 'carrier_pigeon' }],
    ['/risk', { risk: 'mild' }],
    ['/timeout', { timeout: 901 }],
    ['/max_attempts', { max_attempts: 0 }],
    ['/cache_ttl', { cache_ttl: 60 }],
    ['/call', { call: { url: target.url } }],
    ['/call', { type: 'call', client: undefined }],
  ])('is refused at %s for %j, and nothing is stored', async (pointer, change) => {
    const { admin } = await createTenant();
    const { body } = await admin.post('/v1/tools', { ...pick, ...change }).expect(422);
    expect(body.errors.map((error) => error.pointer)).toContain(pointer);
    expect((await admin.read('/v1/tools')).data).toEqual([]);
  });

  test('cannot be put under another name', async () => {
    const { admin } = await createTenant();
    await admin.put('/v1/tools/other', pick).expect(422);
  });

  test.each(['constructor', '__proto__', 'a.b-c_d', 'x'.repeat(128)])('may be named %s', async (name) => {
    const t = await createTenant();
    await t.agent.post('/v1/calls', { tool: name }).expect(404);
    await t.tool(name, { description: '' });
    expect(await t.agent.call(name)).toMatchObject({ tool: name, status: 'awaiting_result' });
  });
});

describe('versions', () => {
  test('rise with each change, and are never reused after a delete', async () => {
    const { admin } = await createTenant();
    const put = async (description: string, status: number) =>
      (await admin.put('/v1/tools/pick', { ...pick, description }).expect(status)).body.version;
    expect([await put('a', 201), await put('a', 200), await put('b', 200)]).toEqual([1, 1, 2]);
    await admin.delete('/v1/tools/pick').expect(204);
    expect(await put('b', 201)).toBe(3);

    const { data } = await admin.read('/v1/tools/pick/versions');
    expect(data.map((tool) => `${tool.version}${tool.description}`).sort()).toEqual(['1a', '2b', '3b']);
  });

  test('do not rise when what a GET returned is put back', async () => {
    const t = await createTenant();
    await t.httpTool('ping', target, { fixed: { a: 1 }, call: { headers: { 'x-a': 'b' } } });
    await t.tool('hook', { type: 'webhook', webhook: { url: target.url, secret: 'a-literal-secret' } });
    await t.tool('pick', {
      client: { input_schema: { type: 'object', properties: { a: { const: null } } } },
    });
    for (const name of ['ping', 'hook', 'pick']) {
      const read = await t.admin.read(`/v1/tools/${name}`);
      expect((await t.admin.put(`/v1/tools/${name}`, read).expect(200)).body).toEqual(read);
    }
  });

  test('are distinct when changes race', async () => {
    const t = await createTenant();
    const tools = await times(6, (index) => t.tool('pick', { description: `${index}` }));
    expect(tools.map((tool) => tool.version).sort()).toEqual([1, 2, 3, 4, 5, 6]);
  });

  test('If-Match lets one of two editors through', async () => {
    const t = await createTenant();
    await t.tool('pick');
    const { etag } = (await t.admin.get('/v1/tools/pick').expect(200)).headers;
    const edit = (index: number) =>
      t.admin.put('/v1/tools/pick', { ...pick, description: `${index}` }).set('if-match', etag);
    expect((await times(2, edit)).map((answer) => answer.status).sort()).toEqual([200, 412]);
    expect(await t.admin.read('/v1/tools/pick')).toMatchObject({ version: 2 });

    await t.admin.put('/v1/tools/pick', pick).set('if-match', '*').expect(200);
    await t.admin
      .put('/v1/tools/absent', { ...pick, name: 'absent' })
      .set('if-match', '*')
      .expect(412);
  });

  test('If-Match guards the policy too', async () => {
    const t = await createTenant();
    await t.policy({ preset: 'balanced' });
    const { etag } = (await t.admin.get('/v1/policy').expect(200)).headers;
    await t.admin.put('/v1/policy', { preset: 'paranoid' }).set('if-match', etag).expect(200);
    await t.admin.put('/v1/policy', { preset: 'unrestricted' }).set('if-match', etag).expect(412);
    expect(await t.admin.read('/v1/policy')).toMatchObject({ preset: 'paranoid', version: 2 });
  });
});

describe('a runner', () => {
  const strict = { ...pick, risk: 'dangerous', require_approval: true, idempotent: false, hidden: true };

  test('registers and tightens its own client tools, and nothing else', async () => {
    const t = await createTenant();
    const other = await t.key({ role: 'runner', subject: 'other' });
    await t.runner.put('/v1/tools/pick', pick).expect(201);
    await t.runner.put('/v1/tools/pick', strict).expect(200);
    await other.put('/v1/tools/pick', strict).expect(403);
    await other.delete('/v1/tools/pick').expect(403);

    const http = { name: 'ping', description: '', type: 'call', call: { url: target.url } };
    await t.runner.post('/v1/tools', http).expect(403);
    await t.tool('admins');
    await t.runner.put('/v1/tools/admins', { ...strict, name: 'admins' }).expect(403);
    await t.runner.delete('/v1/tools/admins').expect(403);
  });

  test.each([{ risk: 'caution' }, { require_approval: false }, { idempotent: true }, { hidden: false }])(
    'cannot loosen a tool to %j, even after a delete, but an admin can',
    async (looser) => {
      const { runner, admin } = await createTenant();
      await runner.put('/v1/tools/pick', strict).expect(201);
      const { body } = await runner.put('/v1/tools/pick', { ...strict, ...looser }).expect(403);
      expect(body.detail).toContain(Object.keys(looser)[0]);
      await runner.delete('/v1/tools/pick').expect(204);
      await runner.post('/v1/tools', { ...strict, ...looser }).expect(403);
      await admin.put('/v1/tools/pick', { ...strict, ...looser }).expect(201);
    },
  );

  test('still serves its tool after an admin has edited it', async () => {
    const t = await createTenant();
    await t.runner.put('/v1/tools/pick', pick).expect(201);
    await t.admin
      .put('/v1/tools/pick', { ...(await t.admin.read('/v1/tools/pick')), risk: 'safe' })
      .expect(200);
    const call = await t.agent.call('pick');
    const { body } = await t.runner.post('/v1/calls/claim?wait=30', { tools: ['pick'] }).expect(200);
    expect(body.data).toMatchObject([{ id: call.id }]);
  });
});
