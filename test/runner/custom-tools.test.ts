import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createTenant, eventually, REPOSITORY } from '../support/index.js';
import { startModel } from '../support/model.js';
import { amend, launchRunner, startRunner, workspaceWith } from './process.js';
import { writeFiles } from './workbench.js';

const DISCOVER = ['--tools', 'none', '--discover'];
const inFolder = (files) =>
  Object.fromEntries(
    Object.entries(files).map(([name, source]) => [
      `.toolbooth/tools/${name}`,
      name.endsWith('.cjs')
        ? source
        : `import { defineToolset, integer, tool } from 'toolbooth/sdk';\n${source}`,
    ]),
  );
const saying = (name, answer, more = '') => `export default tool('${name}')${more}.handler(() => ${answer});`;

const t = await createTenant();
const root = workspaceWith({
  '.toolbooth/tools/notes.ts': readFileSync(join(REPOSITORY, 'examples/toolset/notes.ts')),
  ...inFolder({
    'deep/word.mjs': `import { word } from './_word.mjs';\n${saying('word', 'word')}`,
    'deep/_word.mjs': "export const word = 'first';",
    '_private.ts': saying('private', '1'),
    '_drafts/draft.ts': saying('draft', '1'),
    'broken.ts': 'export default (;',
    'plain.cjs': "module.exports = require('toolbooth/sdk').tool('plain').handler(() => 'cjs');",
    'odd.js': `export const limit = await Promise.resolve(3);
      export const next = tool('next').param('id', integer()).handler(({ id }) => id + 1n);
      export const circular = tool('circular').handler(() => { const a = {}; a.a = a; return a; });
      export const large = tool('large').handler(() => 'é'.repeat(6_000_000));
      export const stray = tool('stray').handler(() => { Promise.reject(new Error('stray')); throw new Error('Boom.'); });
      export const patient = tool('patient').idempotent().handler((_, { signal, progress, sessionId }) => {
        progress({ sessionId });
        return new Promise((_, reject) => signal.addEventListener('abort', () => reject(console.log('aborted'))));
      });`,
  }),
  '.toolbooth/runner.yaml': `mcp:\n  - command: ${process.execPath} ${REPOSITORY}test/runner/mcp-server.js\n    prefix: sums_\n    pass_env: SUMS_TOKEN\n`,
});
const runner = await startRunner(t.runner, root, DISCOVER, { SUMS_TOKEN: 'given', OTHER_TOKEN: 'kept back' });
const run = (tool, args = {}, more = {}) => t.agent.call(tool, args, { until: '', ...more });
const newSession = async () => (await t.agent.post('/v1/sessions', {}).expect(201)).body.id;
const names = async (select) =>
  (await t.admin.read(`/v1/tools?select=${select}`)).data.map(({ name }) => name);

describe('the example toolset', () => {
  test('is registered as a toolset, with its tools at caution unless they say otherwise', async () => {
    expect(await names('toolset:notes')).toEqual([
      'add_note',
      'export_notes',
      'open_notebook',
      'summarise_notes',
    ]);
    expect(await t.admin.read('/v1/tools/add_note')).toMatchObject({ risk: 'caution', category: 'notes' });
    expect((await t.admin.read('/v1/tools/export_notes')).hidden).toBe(true);
  });

  test('keeps state for each session, and samples a model', async () => {
    const model = await startModel('Buy milk.');
    await t.admin
      .put('/v1/agents/acme/writer', { instructions: 'Write.', model: model.config(), tools: [] })
      .expect(201);
    const [mine, other] = [{ session_id: await newSession() }, { session_id: await newSession() }];
    await run('open_notebook', { notebook: 'home' }, mine);
    expect((await run('add_note', { text: 'milk' }, mine)).result).toEqual({
      notebook: 'home',
      text: 'milk',
    });
    expect((await run('add_note', { text: 'x' }, other)).error).toMatchObject({
      type: 'validation',
      hint: 'Call open_notebook first.',
    });
    expect((await run('summarise_notes', {}, mine)).result).toBe('Buy milk.');
    expect(model.requests[0].json.messages.at(-1).content).toBe('milk');
    expect((await run('export_notes')).result).toEqual([{ notebook: 'home', text: 'milk' }]);
  });
});

describe('discovery', () => {
  test('skips private and broken files, and takes every kind of module', async () => {
    expect(await names('category:custom')).toEqual([
      'circular',
      'large',
      'next',
      'patient',
      'plain',
      'stray',
      'word',
    ]);
    expect(runner.output).toMatch(/warning: .*broken\.ts is skipped/);
    expect((await run('plain')).result).toBe('cjs');
  });

  test('every handler’s outcome becomes an answer', async () => {
    const { text } = await t.agent.post(
      '/v1/calls?wait=30',
      '{"tool":"next","arguments":{"id":9007199254740995}}',
    );
    expect(text).toContain('"result":9007199254740996');
    expect((await run('stray')).error).toMatchObject({ type: 'internal', message: 'Boom.' });
    expect((await run('circular')).error.message).toMatch(/The tool ran, but/);
    expect((await run('large')).result.slice(0, 40)).toMatch(/had 12000002 bytes/);
  });

  test('a handler reports progress, and hears of a cancellation', async () => {
    const session_id = await newSession();
    const call = await run('patient', {}, { session_id, wait: 0 });
    await eventually(async () =>
      expect((await t.agent.read(`/v1/calls/${call.id}`)).progress).toEqual({ sessionId: session_id }),
    );
    await t.agent.post(`/v1/calls/${call.id}/cancel`).expect(200);
    await runner.printed(/aborted/);
  });

  test('reloads what changes, keeps a broken file’s last version, and withdraws a deleted one', async () => {
    const save = (files) => writeFiles(root, inFolder(files));
    const living = (version) => `export default defineToolset({ name: 'living',
      setup: () => console.log('up ${version}'), cleanup: () => console.log('down ${version}'),
      tools: [tool('version').handler(() => ${version})] });`;
    expect((await run('word')).result).toBe('first');
    save({ 'deep/_word.mjs': "export const word = 'second';" });
    await eventually(async () => expect((await run('word')).result).toBe('second'));

    save({ 'living.ts': living(1) });
    await runner.printed(/^Serving .*version/m);
    save({ 'living.ts': living(2) });
    await runner.printed(/up 1.*down 1.*up 2/s);
    save({ 'living.ts': 'export default (;' });
    await runner.printed(/living\.ts was not reloaded/);
    expect((await run('version')).result).toBe(2);

    rmSync(join(root, '.toolbooth/tools/living.ts'));
    await eventually(() => t.admin.get('/v1/tools/version').expect(404));
    await t.admin.get('/v1/toolsets/living').expect(404);
    expect(runner.output).toContain('down 2');
  });

  test('a stricter definition takes effect, but not over what an admin has lifted', async () => {
    const define = async (description, more) => {
      writeFiles(
        root,
        inFolder({
          'plain.cjs': `module.exports = require('toolbooth/sdk').tool('plain').describe('${description}')${more}.handler(() => 1);`,
        }),
      );
      return eventually(async () => {
        const stored = await t.admin.read('/v1/tools/plain');
        expect(stored.description).toBe(description);
        return stored;
      });
    };
    expect(await define('a', '.requireApproval()')).toMatchObject({ require_approval: true });
    await amend(t, 'plain', { require_approval: false });
    expect(await define('b', ".requireApproval().risk('dangerous')")).toMatchObject({
      require_approval: false,
      risk: 'dangerous',
    });
    expect(await define('c', ".risk('safe')")).toMatchObject({ risk: 'dangerous' });
  });

  test.each([
    [
      { 'a.ts': saying('twin', '1'), 'b/c.js': saying('twin', '2') },
      /Two tools are named twin: .*tools\/a\.ts.*tools\/b\/c\.js/,
    ],
    [{ 'a.ts': saying('grep', '1') }, /named grep: .*built-in.*tools\/a\.ts/],
    [{ 'a.ts': "export const idle = tool('idle');" }, /idle in .*a\.ts \(export idle\) has no handler/],
    [
      { 'a.ts': "export default defineToolset({ name: 's', tools: [tool('idle').build()] });" },
      /idle in .*a\.ts \(toolset s, tool 1\) has no handler/,
    ],
  ])('stops start-up at mistake %#', async (files, message) => {
    const { code, stderr } = await launchRunner(t.runner, workspaceWith(inFolder(files)), ['--discover'])
      .exited;
    expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
  });
});

describe('a local MCP server', () => {
  test('has its tools behind the gate, and its hints never lower a risk', async () => {
    expect((await run('sums_add', { a: 1, b: 2 })).result).toEqual({
      content: [{ type: 'text', text: '3' }],
      structuredContent: { sum: 3 },
    });
    await t.agent.post('/v1/calls', { tool: 'sums_add', arguments: { a: 1 } }).expect(422);
    expect((await t.admin.read('/v1/tools/sums_add')).risk).toBe('caution');
    expect((await run('sums_refuse')).error).toMatchObject({ type: 'dependency', message: 'Not now.' });
    expect((await run('sums_secrets')).result.content[0].text).toBe('SUMS_TOKEN');
  });

  test('that dies during a call leaves it unanswered, and is started again', async () => {
    const held = await t.agent.call('sums_crash', {});
    expect(held.status).toBe('pending_approval');
    await t.reviewer.approve(held);
    await runner.printed(/sums_crash .* is left without an answer/);
    expect((await run('sums_add', { a: 2, b: 2 })).result.structuredContent).toEqual({ sum: 4 });
    expect((await t.agent.read(`/v1/calls/${held.id}`)).status).toBe('awaiting_result');
  });
});
