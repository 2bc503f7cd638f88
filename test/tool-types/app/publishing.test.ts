import { expect, test } from 'vitest';
import { createTenant } from '../../support/index.js';
import { appTool } from '../../support/published.js';

const t = await createTenant();
const saying = (word: string) => ({ runtime: 'javascript', source: `export const run = () => '${word}';\n` });

test('a change makes a new version, and the same app makes none', async () => {
  const path = '/v1/apps/acme/word';
  const first = await t.admin.put(path, saying('one')).expect(201);
  expect(first.body).toMatchObject({ namespace: 'acme', name: 'word', version: 1, ref: 'acme/word@1' });
  expect((await t.admin.put(path, await t.admin.read(path)).expect(200)).body.version).toBe(1);
  const asSavedOnWindows = `\uFEFF${saying('one').source.replace('\n', '\r\n')}`;
  expect((await t.admin.put(path, { ...saying('one'), source: asSavedOnWindows })).body.version).toBe(1);

  await t.admin.put(path, saying('two')).set('if-match', '"7"').expect(412);
  expect((await t.admin.put(path, saying('two')).set('if-match', '"1"').expect(200)).body.version).toBe(2);
  expect((await t.reviewer.read(`${path}/versions/1`)).source).toBe(saying('one').source);
  const page = await t.admin.read(`${path}/versions?limit=1`);
  const next = await t.admin.read(`${path}/versions?cursor=${page.next_cursor}`);
  expect([...page.data, ...next.data].map(({ version }) => version)).toEqual([2, 1]);
  await t.admin.get(`${path}/versions?cursor=x`).expect(422);

  await t.admin.delete(path).expect(204);
  await t.admin.get(path).expect(404);
  await t.admin.delete(path).expect(404);
  expect((await t.admin.put(path, saying('one')).expect(201)).body.version).toBe(3);
  await t.admin.get(`${path}/versions/1`).expect(404);
});

test('apps are listed by namespace, and are closed to agents and other tenants', async () => {
  for (const name of ['a_b/one', 'a_b/two', 'axb/three'])
    await t.admin.put(`/v1/apps/${name}`, saying('x')).expect(201);
  expect((await t.admin.read('/v1/apps?namespace=a_b')).data.map(({ ref }) => ref)).toEqual([
    'a_b/one@1',
    'a_b/two@1',
  ]);
  await t.agent.get('/v1/apps/a_b/one').expect(403);
  await t.reviewer.put('/v1/apps/a_b/one', saying('y')).expect(403);
  await t.admin.get('/v1/agents/a_b/one').expect(404);
  const other = await createTenant();
  await other.admin.get('/v1/apps/a_b/one').expect(404);
  expect((await other.admin.read('/v1/apps')).data).toEqual([]);
});

test.each([
  [{ source: 'export function run() {\n  return 1 +;\n}' }, '/source', /SyntaxError at line 2/],
  [{ source: '\n\nnull.x;' }, '/source', /TypeError at line 3/],
  [{ source: 'import fs from "node:fs";' }, '/source', /cannot import "node:fs"/],
  [{ source: '\nfunction run() {}' }, '/functions/run', /declared at line 2/],
  [{ source: 'export const rum = () => 1;' }, '/functions/run', /Did you mean "rum"/],
  [{ source: undefined }, '/source', /needs this field/],
  [{ remote_ref: 'a/b' }, '/remote_ref', /Only the runtime "inference.sh"/],
  [{ functions: { setup: {} } }, '/functions/setup', /runs around every call/],
  [
    { functions: { run: { input_schema: { type: 'string' } } } },
    '/functions/run/input_schema/type',
    /"object"/,
  ],
  [{ functions: { run: { inputschema: {} } } }, '/functions/run/inputschema', /input_schema/],
  [{ allowed_hosts: ['https://example.com/'] }, '/allowed_hosts/0', /no scheme or path/],
])('publishing refuses %j', async (fields, pointer, detail) => {
  const { body } = await t.admin.put('/v1/apps/acme/bad', { ...saying('x'), ...fields }).expect(422);
  expect(body.errors).toEqual([{ pointer, detail: expect.stringMatching(detail) }]);
});

test('a tool is checked against the app that it names', async () => {
  await t.admin.put('/v1/apps/acme/checked', {
    ...saying('x'),
    functions: { run: { input_schema: { properties: { n: { type: 'integer' } }, required: ['n', 'm'] } } },
    setup_schema: { properties: { size: { type: 'integer' } }, required: ['size'] },
  });
  const refusal = async (app: object) => {
    const config = { ref: 'acme/checked', setup: { size: 1 }, ...app };
    const tool = { name: 'checked', description: '', type: 'app', app: config };
    const { body } = await t.admin.put('/v1/tools/checked', tool).expect(422);
    return `${body.errors[0].pointer} ${body.errors[0].detail}`;
  };
  expect(await refusal({ ref: 'acme/chekced' })).toMatch(/^\/app\/ref .*Did you mean "acme\/checked"/);
  expect(await refusal({ ref: 'acme/checked@9' })).toMatch(/latest version is 1/);
  expect(await refusal({ function: 'walk' })).toMatch(/^\/app\/function .*It has: run/);
  expect(await refusal({ setup: { size: 'large' } })).toMatch(/^\/app\/setup\/size /);
  expect(await refusal({ setup: { size: '***' } })).toMatch(/there is none/);
  expect(await refusal({ input: { n: 'many' } })).toMatch(/^\/app\/input\/n /);
});

test('a held call runs the version that was current when it was made', async () => {
  await appTool(t, 'pinned', saying('old').source, { require_approval: true });
  const early = await t.agent.call('pinned');
  await t.admin.put('/v1/apps/test/pinned', saying('new')).expect(200);
  const [late, doomed] = [await t.agent.call('pinned'), await t.agent.call('pinned')];
  expect((await t.reviewer.approve(early)).preview.text).toContain('test/pinned@1');
  await t.reviewer.approve(late);
  expect((await t.agent.waitFor(early)).result).toBe('old');
  expect((await t.agent.waitFor(late)).result).toBe('new');

  await t.admin.delete('/v1/apps/test/pinned').expect(204);
  await t.reviewer.approve(doomed);
  expect(await t.agent.waitFor(doomed)).toMatchObject({
    status: 'failed',
    error: { message: 'The app test/pinned@2 is not published.' },
  });
  expect((await t.agent.get('/v1/catalog?format=anthropic').expect(200)).text).not.toContain('pinned');
});
