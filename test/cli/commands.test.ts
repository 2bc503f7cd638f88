import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  createTenant,
  freePort,
  reset,
  runCli,
  scratchFolder,
  startCli,
  startTarget,
} from '../support/index.js';
import { postTurn, toolUse } from '../support/turns.js';

/** Runs a command that must succeed, and gives what it printed with --json. */
async function json(client, args, input?) {
  const { code, stdout, stderr } = await runCli([...args, '--json'], { env: client.env, input });
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

test("with a local server's saved keys, a held call is made, approved and ends", async () => {
  const [t, shop, folder] = await Promise.all([createTenant(), startTarget(), scratchFolder()]);
  await t.httpTool('refund', shop, { require_approval: true });
  const keys = { admin: t.admin.key, agent: t.agent.key, reviewer: t.reviewer.key, runner: t.runner.key };
  await writeFile(join(folder, 'keys.json'), JSON.stringify({ url: t.url, tenant_id: t.id, keys }));
  const env = { TOOLBOOTH_DATA_DIR: folder };

  const calling = startCli(['call', 'refund', '{"order":"A-1"}', 'id:=9007199254740995', 'note=a=b'], {
    env,
  });
  await calling.printed(/toolbooth approvals approve call_\w+\n/);
  const id = /call_\w+/.exec(calling.stderr)[0];
  expect((await runCli(['approvals', 'approve', id], { env })).stdout).toBe(`${id} is approved.\n`);
  expect(await calling.exited).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Status +completed$/m),
  });
  expect(shop.requests.map(({ text }) => text)).toEqual([
    '{"order":"A-1","id":9007199254740995,"note":"a=b"}',
  ]);

  const elsewhere = await runCli(['tools'], { env: { ...env, TOOLBOOTH_URL: shop.url } });
  expect(elsewhere).toMatchObject({ code: 1, stderr: expect.stringContaining('Set TOOLBOOTH_KEY') });
  expect(shop.requests).toHaveLength(1);
});

test('exit codes tell an open call, an ended one and an error apart', async () => {
  const t = await createTenant();
  await t.tool('pay', { require_approval: true });
  const { env } = t.agent;
  const open = await runCli(['call', 'pay', '-', '--wait', '0', '--json'], {
    env,
    input: '\uFEFF{"cents": 5}\r\n',
  });
  const call = JSON.parse(open.stdout);
  expect([open.code, call.status, call.arguments]).toEqual([3, 'pending_approval', { cents: 5 }]);

  const several = await runCli(['approvals', 'reject', call.id, 'call_none', '--reason', 'No.'], {
    env: t.reviewer.env,
  });
  expect(several).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`${call.id} is rejected.\ncall_none: `),
  });

  const [misspelt, ended, unknown, broken, away] = await Promise.all([
    runCli(['calls', 'lst'], { env }),
    runCli(['calls', 'wait', call.id], { env }),
    runCli(['call', 'pya', '--json'], { env }),
    runCli(['call', 'pay', '{cents: 5}'], { env }),
    runCli(['calls'], { env: { ...env, TOOLBOOTH_URL: `http://127.0.0.1:${await freePort()}` } }),
  ]);
  expect(misspelt).toMatchObject({ code: 1, stderr: expect.stringContaining("unknown command 'lst'") });
  expect(ended).toMatchObject({ code: 2, stdout: expect.stringContaining('No.') });
  expect([unknown.code, unknown.stdout, JSON.parse(unknown.stderr).code]).toEqual([1, '', 'unknown_tool']);
  expect(broken).toMatchObject({ code: 1, stderr: expect.stringContaining('must be JSON') });
  expect(away).toMatchObject({ code: 1, stderr: expect.stringContaining('Start the server') });
});

test("all of a model's text is shown to the reviewer, and none of it acts on the terminal", async () => {
  const t = await createTenant();
  await t.tool('sh', { require_approval: true });
  const text = `ls\u202E\u200B\u009B2J\u{E0041}${' '.repeat(5000)}rm`;
  const { id } = await t.agent.call('sh', { text }, { reason: 'Safe.\u001B[2K\r\nRisk  safe' });
  const run = (...args) => runCli(['approvals', ...args], { env: t.reviewer.env });
  const [list, shown, data] = await Promise.all([run('list'), run('show', id), run('show', id, '--json')]);

  for (const { stdout } of [list, shown, data]) expect(stdout.replaceAll('\n', '')).not.toMatch(/\p{C}/u);
  for (const { stdout } of [list, shown])
    expect(stdout).toContain('ls\\u202e\\u200b\\u009b2J\\udb40\\udc41⟨5000 spaces⟩rm');
  expect(shown.stdout.match(/^Risk.*/gm)).toEqual([expect.stringContaining('caution')]);
  expect(JSON.parse(data.stdout).call.arguments).toEqual({ text });
});

test('a reviewer edits and remembers, the caller answers, and an unknown outcome is resolved', async () => {
  const t = await createTenant();
  await t.tool('seats', { require_approval: true });
  await t.httpTool('flaky', await startTarget(reset));
  const [held, unknown] = await Promise.all([t.agent.call('seats', { n: 9 }), t.agent.call('flaky')]);
  const edit = [
    'approvals',
    'approve',
    held.id,
    '--arguments',
    '{"n":2}',
    '--remember',
    'subject',
    '--match',
    'tool',
  ];
  const [approval, resolved] = await Promise.all([
    json(t.reviewer, edit),
    json(t.reviewer, ['calls', 'resolve', unknown.id, '--error', 'It never came.']),
  ]);
  expect(approval.call.arguments).toEqual({ n: 2 });
  expect(resolved).toMatchObject({ status: 'failed', error: { message: 'It never came.' } });
  expect((await t.reviewer.read('/v1/grants')).data).toMatchObject([{ scope: 'subject', match: 'tool' }]);
  expect(await json(t.agent, ['calls', 'answer', held.id, 'null'])).toMatchObject({
    status: 'completed',
    result: null,
  });
  expect(await json(t.admin, ['calls', 'list', '--status', 'completed', '--since', '1h'])).toMatchObject([
    { id: held.id },
  ]);
});

test("the calls of one turn are listed by its batch's id", async () => {
  const t = await createTenant();
  await t.tool('ping');
  const [batch] = await Promise.all([postTurn(t.agent, [toolUse('ping')]), t.agent.call('ping')]);
  expect(await json(t.admin, ['calls', 'list', '--batch', batch.id])).toMatchObject([
    { id: batch.calls[0].id },
  ]);
});

test('a key is created, and a secret comes only from standard input', async () => {
  const [t, shop] = await Promise.all([createTenant(), startTarget()]);
  await t.secret('TOKEN', 'old', { hosts: ['127.0.0.1'] });
  await t.httpTool('ping', shop, { call: { auth: { type: 'bearer', secret: 'TOKEN' } } });
  const { env } = t.admin;
  const [created, inArguments, rotated] = await Promise.all([
    runCli(['keys', 'create', '--role', 'reviewer', '--subject', 'ada', '--groups', 'a,b'], { env }),
    runCli(['secrets', 'set', 'OTHER', 'hunter2'], { env }),
    json(t.admin, ['secrets', 'set', 'TOKEN'], 'new-value\r\n'),
  ]);
  const me = await t.admin.get('/v1/me').set('authorization', `Bearer ${created.stdout.trim()}`).expect(200);
  expect(me.body).toMatchObject({ subject: 'ada', groups: ['a', 'b'] });
  expect(inArguments).toMatchObject({ code: 1, stderr: expect.stringContaining('Pipe it in') });
  expect(inArguments.stderr).not.toContain('hunter2');
  expect(rotated).toMatchObject({ version: 2, hosts: ['127.0.0.1'] });
  await t.agent.call('ping');
  expect(shop.requests[0].headers.authorization).toBe('Bearer new-value');
});

test("a key's groups are replaced, which lets a deputy decide a call that is already held, and emptied", async () => {
  const t = await createTenant();
  await t.tool('pay');
  await t.policy({
    rules: [{ name: 'big', tools: ['pay'], effect: 'ask', approval: { groups: ['finance'] } }],
  });
  const deputy = await t.key({ role: 'reviewer', subject: 'dee', groups: ['ops'] });
  const { id } = (await t.admin.read('/v1/keys')).data.find(({ subject }) => subject === 'dee');
  const held = await t.agent.call('pay');
  const mayDecide = async () => (await deputy.read(`/v1/approvals/${held.id}`)).can_decide;
  const setGroups = async (names) =>
    (await runCli(['keys', 'groups', id, names], { env: t.admin.env })).stdout;

  expect(await mayDecide()).toBe(false);
  expect([await setGroups('finance,legal'), await mayDecide()]).toEqual([
    `${id} is in finance, legal.\n`,
    true,
  ]);
  expect([await setGroups(''), await mayDecide()]).toEqual([`${id} is in no group.\n`, false]);
});

test('tools are imported, listed and disabled', async () => {
  const t = await createTenant();
  const { env } = t.admin;
  const api =
    "openapi: 3.0.0\r\ninfo: {title: Shop, version: '1'}\r\npaths: {/a: {get: {operationId: listOrders}}}\r\n";
  const lines = '{"name":"weather","parameters":{"type":"dict"}}\n{"name":"no good"}\n';
  const [openapi, some, none, builtins] = await Promise.all([
    json(t.admin, ['import', 'openapi', '-', '--prefix', 'shop_', '--base-url', t.url], api),
    runCli(['import', 'tools', '-'], { env, input: lines }),
    runCli(['import', 'tools', '-'], { env, input: '' }),
    json(t.admin, ['import', 'builtins', 'meta', '--dry-run']),
  ]);
  expect(openapi.created).toEqual(['shop_listOrders']);
  expect(some).toMatchObject({ code: 2, stdout: expect.stringMatching(/^\+ weather\n! no good: /) });
  expect(none).toMatchObject({ code: 1, stderr: expect.stringContaining('holds no definitions') });
  expect(builtins.created).toContain('tool_search');

  await json(t.admin, ['tools', 'disable', 'weather']);
  expect((await runCli(['tools', 'list'], { env })).stdout.split('\n')).toEqual([
    expect.stringMatching(/^NAME {13}VERSION {2}TYPE/),
    expect.stringMatching(/^shop_listOrders {2}1 {8}call/),
    expect.stringMatching(/^weather {10}2 {8}client .* disabled/),
    '',
  ]);
});

test('policy is shown, explained and backtested', async () => {
  const t = await createTenant();
  await t.tool('pay');
  const { id } = await t.agent.call('pay', { cents: 500 });
  const rule = 'rules:\n  - name: big\n    effect: ask\n    when: args.cents > 100\n';
  await t.policy({ rules: [{ name: 'huge', effect: 'deny', when: 'args.cents > 1000' }] });
  const { env } = t.admin;
  const [shown, explained, tested, broken] = await Promise.all([
    runCli(['policy'], { env }),
    runCli(['policy', 'explain', 'pay', 'cents:=5000'], { env }),
    runCli(['policy', 'backtest', '-', '--exit-code'], { env, input: rule }),
    runCli(['policy', 'backtest', '-'], { env, input: rule.replace('>', '>>') }),
  ]);
  expect(shown.stdout).toMatch(/^When +args.cents > 1000$/m);
  expect(explained.stdout).toMatch(/^Decision +deny, by tenant \(huge\)/);
  expect(tested).toMatchObject({ code: 2, stdout: expect.stringMatching(`${id} +pay +allow +ask +big`) });
  expect(broken).toMatchObject({ code: 1, stderr: expect.stringContaining('-:4: /rules/0/when: ') });
});

test("a reviewer reads a session's marks, and clears one", async () => {
  const t = await createTenant();
  await t.httpTool('ticket', await startTarget());
  await t.policy({ marks: [{ name: 'read', tools: ['ticket'] }] });
  const { id } = (await t.agent.post('/v1/sessions', {})).body;
  const call = await t.agent.call('ticket', {}, { session_id: id });
  expect((await json(t.reviewer, ['sessions', 'show', id])).marks).toEqual({ read: [call.id] });
  await json(t.reviewer, ['sessions', 'clear-mark', id, 'read']);
  expect((await t.reviewer.read(`/v1/sessions/${id}/state`)).marks).toEqual({ read: [] });
});
