import { expect, test } from 'vitest';
import { createTenant, echo, respond, startTarget } from '../../support/index.js';
import { newSession, offeredNames } from '../../support/turns.js';

async function withMeta() {
  const t = await createTenant();
  await t.admin.post('/v1/imports/builtins', { select: 'meta' }).expect(200);
  return t;
}
const toEnd = { until: '' };

test('built-ins are listed, and imported by selector', async () => {
  const t = await createTenant();
  const meta = ['tool_search', 'call_status', 'read_result', 'batch'];
  const { data } = await t.agent.read('/v1/builtins?select=meta');
  expect(data.map(({ name }) => name)).toEqual(meta);
  expect(data[0]).toMatchObject({ category: 'meta', risk: 'safe', input_schema: { required: ['query'] } });
  expect(await offeredNames(t.agent)).toEqual([]);

  const take = (select, query = '') => t.admin.post(`/v1/imports/builtins${query}`, { select });
  expect((await take('meta', '?dry_run=true').expect(200)).body.created).toEqual(meta);
  expect((await take(['meta', '!batch']).expect(200)).body.created).toEqual(meta.slice(0, 3));
  expect((await take('meta').expect(200)).body).toMatchObject({
    created: ['batch'],
    unchanged: meta.slice(0, 3),
  });
  expect(await offeredNames(t.agent)).toEqual(meta.toSorted());
  expect((await take('metta').expect(422)).body.detail).toContain('meta');
  await t.agent.post('/v1/imports/builtins', { select: 'meta' }).expect(403);
});

test('a built-in can be given another name, and an unknown one is refused with the choices', async () => {
  const t = await createTenant();
  const internal = (operation) => ({ type: 'internal', internal: { category: 'meta', operation } });
  expect(await t.tool('find', internal('tool_search'))).toMatchObject({ risk: 'safe', category: 'meta' });
  expect((await t.agent.call('find', { query: 'zebra' })).result).toMatchObject({ tools: [] });
  const { body } = await t.admin
    .post('/v1/tools', { name: 'x', description: '', ...internal('tool_serch') })
    .expect(422);
  expect(body.errors).toEqual([
    { pointer: '/internal/operation', detail: expect.stringContaining('"tool_search"') },
  ]);
});

test('tool_search activates deferred tools for its own session, within its rights', async () => {
  const t = await withMeta();
  for (const name of ['weather', 'weather_secret', 'weather_barred', 'stocks']) {
    await t.tool(name, { deferred: true, hidden: name === 'weather_secret' });
  }
  const [mine, other] = [
    await newSession(t.agent, { tools: ['!weather_barred'] }),
    await newSession(t.agent),
  ];
  const custom = ({ id }) => offeredNames(t.agent, `&select=category:custom&session_id=${id}`);
  const search = (query) => t.agent.call('tool_search', { query }, { session_id: mine.id });
  expect(await custom(mine)).toEqual([]);

  const [{ result }] = await Promise.all([search('weather'), search('stocks')]);
  expect(result).toMatchObject({
    tools: [{ name: 'weather', input_schema: { type: 'object' } }],
    activated: ['weather'],
  });
  expect([await custom(mine), await custom(other)]).toEqual([['stocks', 'weather'], []]);
  expect((await t.agent.read(`/v1/sessions/${mine.id}/state`)).activated_tools.sort()).toEqual([
    'stocks',
    'weather',
  ]);

  const alone = await t.agent.call('tool_search', { query: 'stocks' });
  expect(alone.result).toMatchObject({ activated: [], note: expect.stringContaining('no session') });
});

test('call_status needs no import, survives any selector, and can wait', async () => {
  const [t, target] = await Promise.all([createTenant(), startTarget(respond(200, 'Refunded.'))]);
  await t.httpTool('refund', target, { require_approval: true });
  const narrow = await t.key({ role: 'agent', subject: 'narrow', tools: ['refund'] });
  const held = await narrow.call('refund');

  const brief = await narrow.call('call_status', { call_id: held.id, wait: 0.05 }, toEnd);
  expect(brief.result).toMatchObject({
    status: 'pending_approval',
    note: expect.stringContaining('Do not make it again'),
  });
  const waiting = await narrow.call('call_status', { call_id: held.id, wait: 50 });
  expect(waiting.status).toBe('awaiting_result');
  await t.reviewer.approve(held);
  expect((await narrow.waitFor(waiting)).result).toMatchObject({ status: 'completed', result: 'Refunded.' });
});

test('ending a wait for a call leaves that call alone', async () => {
  const t = await createTenant();
  await t.tool('refund', { require_approval: true });
  const held = await t.agent.call('refund');
  const waiting = await t.agent.call('call_status', { call_id: held.id, wait: 50 });
  await t.agent.post(`/v1/calls/${waiting.id}/result`, { result: 'forged' }).expect(403);
  await t.agent.post(`/v1/calls/${waiting.id}/cancel`).expect(200);
  expect((await t.agent.read(`/v1/calls/${held.id}`)).status).toBe('pending_approval');
});

test.each(['call_status', 'read_result'])(
  "%s cannot read another subject's, user's or session's call",
  async (tool) => {
    const [t, target] = await Promise.all([createTenant(), startTarget()]);
    await t.httpTool('ping', target);
    const [mine, other] = [await newSession(t.agent), await newSession(t.agent)];
    const setting = { session_id: mine.id, user_id: 'ada' };
    const args = { call_id: (await t.agent.call('ping', {}, setting)).id };
    const colleague = await t.key({ role: 'agent', subject: 'colleague' });
    expect((await t.agent.call(tool, args, setting)).status).toBe('completed');
    const attempts = await Promise.all([
      colleague.call(tool, args),
      t.agent.call(tool, args, { ...setting, user_id: 'bob' }),
      t.agent.call(tool, args, { ...setting, session_id: other.id }),
    ]);
    expect(attempts.map(({ error }) => error?.type)).toEqual(['not_found', 'not_found', 'not_found']);
  },
);

test('each call inside batch passes the gate on its own', async () => {
  const [t, target] = await Promise.all([withMeta(), startTarget(echo)]);
  await t.httpTool('ping', target);
  await t.httpTool('refund', target, { require_approval: true });
  await t.httpTool('wipe', target, { hidden: true });
  await t.httpTool('barred', target);
  const narrow = await t.key({ role: 'agent', subject: 'narrow', tools: ['!barred'] });
  const calls = ['ping', 'refund', 'wipe', 'barred'].map((tool) => ({ tool, arguments: { from: tool } }));
  const parent = await narrow.call('batch', { calls });

  const { data: held } = await t.reviewer.read('/v1/approvals?status=pending');
  expect(held.map(({ call }) => [call.tool, call.parent_id])).toEqual([['refund', parent.id]]);
  await t.reviewer.approve(held[0]);
  expect((await narrow.waitFor(parent)).result.results).toMatchObject([
    { status: 'completed', result: { from: 'ping' } },
    { status: 'completed', result: { from: 'refund' } },
    { status: 'failed', error: expect.stringContaining('not_found') },
    { status: 'denied', error: expect.stringContaining('denied') },
  ]);
  expect(target.requests).toHaveLength(2);
});

test('batch shares the room among long results, so that each is still shown', async () => {
  const [t, target] = await Promise.all([withMeta(), startTarget(respond(200, '"'.repeat(30_000)))]);
  await t.httpTool('dump', target);
  const { result } = await t.agent.call('batch', { calls: Array(3).fill({ tool: 'dump' }) }, toEnd);
  expect(JSON.stringify(result).length).toBeLessThanOrEqual(25_000);
  expect(result.results.map((one) => one.result)).toEqual(
    Array(3).fill(expect.stringMatching(/^"{1000}.*read_result/s)),
  );
});
