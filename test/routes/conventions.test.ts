import { describe, expect, test } from 'vitest';
import { createTenant, idsOf, sharedServer, times } from '../support/index.js';

const { anonymous } = await sharedServer();
const t = await createTenant();
await t.tool('pick');

test.each(['/healthz', '/readyz', '/openapi.json', '/docs'])('%s needs no key', async (path) => {
  await anonymous.get(path).redirects(1).expect(200);
});

test("the API's docs come with their scripts and their document, and no other file", async () => {
  await anonymous
    .get('/docs/static/swagger-initializer.js')
    .expect(200)
    .expect('content-type', /javascript/);
  await anonymous.get('/docs/static/swagger-ui.css').expect(200).expect('content-type', /css/);
  expect(await anonymous.read('/docs/json')).toEqual(await anonymous.read('/openapi.json'));
  for (const path of ['/docs/absent', '/docs/static/absent.js'])
    expect((await anonymous.get(path).expect(404)).body.code).toBe('not_found');
});

test('an error is an RFC 9457 problem with a stable code', async () => {
  for (const path of ['/v1/tools/absent', '/v1/absent']) {
    const answer = await t.admin
      .get(path)
      .expect(404)
      .expect('content-type', /^application\/problem\+json/);
    const text = expect.any(String);
    expect(answer.body).toMatchObject({
      status: 404,
      code: 'not_found',
      type: text,
      title: text,
      detail: text,
    });
  }
});

describe('an unknown field is refused, with the nearest known one', () => {
  test('in a body', async () => {
    const { body } = await t.agent.post('/v1/calls', { tool: 'pick', argumnets: {} }).expect(422);
    expect(body.errors).toEqual([{ pointer: '/argumnets', detail: expect.stringContaining('arguments') }]);
  });

  test('deep in a body', async () => {
    const { body } = await t.admin.put('/v1/policy', { approval: { qourum: 2 } }).expect(422);
    expect(body.errors).toEqual([{ pointer: '/approval/qourum', detail: expect.stringContaining('quorum') }]);
  });

  test('in a query', async () => {
    const { body } = await t.agent.get('/v1/calls?stauts=queued').expect(422);
    expect(body.detail).toContain('status');
    await t.agent.get('/v1/me?verbose=1').expect(422);
  });

  test('in a POST that takes no body', async () => {
    const call = await t.agent.call('pick');
    await t.agent.post(`/v1/calls/${call.id}/cancel`, { forcefully: true }).expect(422);
  });
});

test('a field of the wrong type is not coerced', async () => {
  const { body } = await t.admin.put('/v1/policy', { approval: { quorum: '2' } }).expect(422);
  expect(body.errors[0].pointer).toBe('/approval/quorum');
});

test('an optional field that is null counts as absent', async () => {
  const nulls = { session_id: null, context: null, user_id: null, reason: null, metadata: null };
  expect(await t.agent.call('pick', null, nulls)).toMatchObject({
    arguments: {},
    context: {},
    user_id: null,
  });
  const tool = await t.tool('nulls', { risk: null, timeout: null, client: { input_schema: null } });
  expect(tool).toMatchObject({ risk: 'caution', timeout: 30 });
  await t.agent.post('/v1/calls', { tool: null }).expect(422);
});

test("a null inside the caller's own data is kept", async () => {
  const own = { context: { a: null }, metadata: { b: null } };
  expect(await t.agent.call('pick', { c: null }, own)).toMatchObject({ arguments: { c: null }, ...own });
});

test.each([
  ['no body', undefined, undefined],
  ['an empty JSON body', '', 'application/json'],
  ['an empty object', '{}', 'application/json'],
  ['an empty form, as curl sends', '', 'application/x-www-form-urlencoded'],
])('a POST that needs no body takes %s', async (_name, body, type) => {
  const call = await t.agent.call('pick');
  const request = t.agent.post(`/v1/calls/${call.id}/cancel`, body);
  await (type ? request.type(type) : request).expect(200);
});

test('JSON may have a byte order mark and a charset', async () => {
  await t.agent
    .post('/v1/calls', '\uFEFF{"tool":"pick"}\r\n')
    .type('application/json; charset=UTF-8')
    .expect(201);
});

describe('paging', () => {
  test('gives 50 by default, and visits each item once while the list grows', async () => {
    const own = await createTenant();
    await own.tool('pick');
    const made = await times(55, () => own.agent.call('pick', {}, { wait: 0 }));
    expect((await own.agent.read('/v1/calls')).data).toHaveLength(50);

    const seen = [];
    for (let cursor = ''; cursor !== null; ) {
      const page = await own.agent.read(`/v1/calls?limit=11${cursor && `&cursor=${cursor}`}`);
      seen.push(...idsOf(page.data));
      cursor = page.next_cursor;
      await own.agent.call('pick');
    }
    expect(seen).toEqual(idsOf(made).sort().reverse());
  });

  test.each(['/v1/tools', '/v1/secrets', '/v1/keys', '/v1/approvals'])('works on %s', async (path) => {
    const own = await createTenant();
    for (const name of ['b', 'A', '_c']) {
      await Promise.all([own.tool(name, { require_approval: true }), own.secret(name, 'some-value')]);
      await own.agent.call(name);
    }
    const all = await own.admin.read(path);
    const first = await own.admin.read(`${path}?limit=2`);
    const rest = await own.admin.read(`${path}?limit=2&cursor=${encodeURIComponent(first.next_cursor)}`);
    expect(first.data).toHaveLength(2);
    expect({ data: [...first.data, ...rest.data], next_cursor: rest.next_cursor }).toEqual(all);
  });

  test.each(['limit=0', 'limit=501', 'limit=many', 'limit=1.5', 'since=yesterday', 'status=done'])(
    'refuses %s',
    async (query) => {
      const { body } = await t.agent.get(`/v1/calls?${query}`).expect(422);
      expect(body.errors[0].pointer).toContain(query.split('=')[0]);
    },
  );
});
