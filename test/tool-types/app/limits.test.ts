import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { createTenant, eventually, startCluster, startTarget } from '../../support/index.js';
import { appTool, finished } from '../../support/published.js';

const [t, neighbour] = await Promise.all([createTenant(), createTenant()]);
await appTool(neighbour, 'fine', 'export const run = () => "fine";');

test.each([
  ['loops', 'for (;;);', /time limit of 0.5 s/, 0.5],
  ['backtracks', '/(a+)+$/.test("a".repeat(60) + "!");', /time limit/, 0.5],
  [
    'allocates',
    'const all = []; for (;;) try { all.push(new Uint8Array(1e7)); } catch {}',
    /memory limit of 128 MiB/,
    30,
  ],
  ['recurses', 'return run() + 1;', /stack overflow/, 30],
  ['overflows', 'return "x".repeat(11e6);', /larger than 10 MiB/, 30],
  [
    'nests',
    'let deep = []; for (let i = 0; i < 200; i++) deep = [deep]; return deep;',
    /nested more than 128/,
    30,
  ],
  ['hangs', 'return new Promise(() => {});', /nothing will ever settle/, 30],
  ['floods', 'for (;;) ctx.progress("x".repeat(1e5));', /at most 16 KiB/, 30],
  ['throws', 'throw "just a string";', /just a string/, 30],
])('an app that %s fails its own call, and no other', async (name, body, message, timeout) => {
  await appTool(t, name, `export function run(input, ctx) { ${body} }`, { timeout });
  const [failed, fine] = await Promise.all([finished(t.agent, name, {}), finished(neighbour.agent, 'fine')]);
  expect(failed).toMatchObject({ status: 'failed', error: { message: expect.stringMatching(message) } });
  expect(fine.result).toBe('fine');
});

test('an app may use much memory, call after call', async () => {
  await appTool(t, 'large', 'export async function run() { await 0; return new Uint8Array(100e6).length; }');
  for (const _ of [1, 2]) expect((await finished(t.agent, 'large')).result).toBe(100e6);
});

test("one tenant's stuck apps leave sandboxes for another, and its own wait without a slot", async () => {
  const target = await startTarget(() => {});
  const source = `export const run = async (input, ctx) => (await ctx.fetch('${target.url}')).status;`;
  await appTool(t, 'stuck', source, { published: { allowed_hosts: ['127.0.0.1'] }, timeout: 60 });
  const calls = await Promise.all(Array.from({ length: 10 }, () => t.agent.call('stuck', {}, { wait: 0 })));
  await target.received(8);
  expect((await finished(neighbour.agent, 'fine')).result).toBe('fine');
  await eventually(async () => {
    expect((await t.agent.read('/v1/calls?tool=stuck&status=awaiting_result')).data).not.toEqual([]);
  });
  expect(target.requests).toHaveLength(8);

  target.handler = (request) => request.reply(200);
  for (const request of target.requests) request.reply(200);
  for (const call of calls) expect(await t.agent.waitFor(call)).toMatchObject({ result: 200, attempts: 1 });
});

test('a call that never gets a sandbox fails as one that did not run', async () => {
  const target = await startTarget(() => {});
  const source = `export const run = (input, ctx) => ctx.fetch('${target.url}').then(() => null);`;
  await appTool(t, 'hog', source, { published: { allowed_hosts: ['127.0.0.1'] }, timeout: 60 });
  await appTool(t, 'late', source, { timeout: 0.1, result_timeout: 0.1 });
  await Promise.all(Array.from({ length: 8 }, () => t.agent.call('hog', {}, { wait: 0 })));
  await target.received(8);
  expect(await finished(t.agent, 'late')).toMatchObject({
    status: 'failed',
    error: { message: expect.stringContaining('did not run') },
  });
  for (const request of target.requests) request.reply(200);
});

test('sandboxes start on first use, and die with the server even while they loop', async () => {
  const cluster = await startCluster();
  const [server] = cluster.processes;
  const sandboxes = () =>
    execFileSync('ps', ['-axww', '-o', 'args'], { encoding: 'utf8' })
      .split('\n')
      .filter((line) => line.endsWith(`sandbox/main.js ${server.child.process.pid}`));
  const own = await cluster.createTenant();
  expect(sandboxes()).toEqual([]);

  const target = await startTarget();
  const source = `export function run(input, ctx) { ctx.fetch('${target.url}'); for (;;); }`;
  await appTool(own, 'loop', source, { published: { allowed_hosts: ['127.0.0.1'] } });
  await own.agent.call('loop', {}, { wait: 0 });
  await target.received();
  expect(sandboxes()).toHaveLength(1);
  server.child.process.kill('SIGKILL');
  await eventually(() => expect(sandboxes()).toEqual([]));
});
