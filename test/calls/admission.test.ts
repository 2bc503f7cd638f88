import { describe, expect, test } from 'vitest';
import { createTenant, echo, eventually, idsOf, sharedServer, startTarget, times } from '../support/index.js';

const input_schema = {
  type: 'object',
  properties: { cents: { type: 'integer' }, address: { type: 'object' } },
  additionalProperties: false,
};

async function refundTool(definition = {}) {
  const [t, target] = await Promise.all([createTenant(), startTarget(echo)]);
  await t.httpTool('refund', target, { call: { input_schema }, ...definition });
  return { t, target };
}

test('a call runs, and comes back whole', async () => {
  const { t, target } = await refundTool({ cost_usd: 0.02 });
  const setting = { context: { shop: 'eu' }, user_id: 'ann', reason: 'It broke.', metadata: { ticket: 7 } };
  const call = await t.agent.call('refund', { cents: 1 }, setting);
  expect(call).toMatchObject({
    id: expect.stringMatching(/^call_/),
    tool: 'refund',
    tool_version: 1,
    status: 'completed',
    arguments: { cents: 1 },
    proposed_arguments: { cents: 1 },
    repairs: [],
    subject: 'agent',
    ...setting,
    decision: { effect: 'allow' },
    result: { cents: 1 },
    error: null,
    warnings: [],
    attempts: 1,
    cached: false,
    cost_usd: 0.02,
  });
  expect(call.created_at <= call.started_at && call.started_at <= call.finished_at).toBe(true);
  expect(await t.agent.read(`/v1/calls/${call.id}`)).toEqual(call);
  expect(target.requests.map((request) => request.headers['idempotency-key'])).toEqual([call.id]);
});

test('its timeline tells what happened, and the logs hold no payload', async () => {
  const { t } = await refundTool({ require_approval: true });
  const held = await t.agent.call('refund', { address: { street: 'Private Lane' } });
  await t.reviewer.approve(held);
  await t.agent.waitFor(held);
  await eventually(async () => {
    const { data } = await t.agent.read(`/v1/calls/${held.id}/events`);
    expect(data.map((event) => event.type).filter((type) => type.startsWith('call.'))).toEqual([
      'call.pending_approval',
      'call.queued',
      'call.running',
      'call.completed',
    ]);
  });
  expect(await (await sharedServer()).logs()).not.toContain('Private Lane');
});

describe('a call that cannot run is still recorded', () => {
  test('an unknown tool, with near names', async () => {
    const { t } = await refundTool();
    const { body } = await t.agent.post('/v1/calls', { tool: 'refnud' }).expect(404);
    expect(body).toMatchObject({ code: 'unknown_tool', detail: expect.stringContaining('refund') });
    expect(await t.agent.read(`/v1/calls/${body.call_id}`)).toMatchObject({
      status: 'failed',
      tool_version: null,
      error: { type: 'not_found' },
    });
  });

  test.each([[{ cents: 'many' }], ['{"cents": 1'], ['[]'], [7]])('the arguments %j', async (args) => {
    const { t, target } = await refundTool();
    const { body } = await t.agent.post('/v1/calls', { tool: 'refund', arguments: args }).expect(422);
    expect(body.code).toBe('invalid_arguments');
    expect(await t.agent.read(`/v1/calls/${body.call_id}`)).toMatchObject({
      status: 'failed',
      proposed_arguments: args,
      error: { type: 'validation', recoverable: true },
    });
    expect(target.requests).toEqual([]);
  });

  test('one bad call among many at once fails alone', async () => {
    const { t, target } = await refundTool();
    const bodyOf = (n: number) => ({ tool: n % 5 ? 'refund' : 'absent', arguments: { cents: n } });
    const answers = await times(40, (n) => t.agent.post('/v1/calls?wait=30', bodyOf(n)));
    for (const [n, { status, body }] of answers.entries()) {
      expect([status, body.result]).toEqual(n % 5 ? [201, { cents: n }] : [404, undefined]);
    }
    expect(target.requests).toHaveLength(32);
  });
});

describe('arguments', () => {
  test('may be an empty string, JSON text, or hold an object as JSON text, which is decoded once', async () => {
    const { t, target } = await refundTool();
    await t.agent.call('refund', '');
    await t.agent.call('refund', '{"cents": 5}');
    const repaired = await t.agent.call('refund', { address: '{"note":"{\\"a\\":1}"}' });
    expect(repaired.repairs).toMatchObject([{ pointer: '/address' }]);
    const sent = target.requests.map((request) => request.json);
    expect(sent).toEqual([{}, { cents: 5 }, { address: { note: '{"a":1}' } }]);
  });

  test('that are `fixed` come from the context, whatever the model sends', async () => {
    const { t, target } = await refundTool({ fixed: { customer: '{{context.customer}}' }, call: {} });
    const context = { customer: 'ann' };
    await t.agent.call('refund', { cents: 1 }, { context });
    await t.agent.post('/v1/calls?wait=30', { tool: 'refund', arguments: { customer: 'bob' }, context });
    await t.agent.post('/v1/calls?wait=30', { tool: 'refund', arguments: { customer: 'bob' } }).expect(422);
    expect(target.requests[0].json).toEqual({ cents: 1, customer: 'ann' });
    expect(target.requests.filter((request) => request.json.customer !== 'ann')).toEqual([]);
  });

  test('keep every digit in storage, in review, in the request and in the result', async () => {
    const { t, target } = await refundTool({ require_approval: true });
    const exact = '{"cents":9007199254740995}';
    const made = await t.agent.post('/v1/calls', `{"tool":"refund","arguments":${exact}}`).expect(201);
    const review = await t.reviewer.get(`/v1/approvals/${made.body.id}`).expect(200);
    expect(review.text).toContain(`"arguments":${exact}`);
    expect(review.body.preview.text).toContain('9007199254740995');
    await t.reviewer.approve(made.body);
    const done = await t.agent.get(`/v1/calls/${made.body.id}?wait=30`).expect(200);
    expect(done.text).toContain(`"result":${exact}`);
    expect(target.requests.map((request) => request.text)).toEqual([exact]);
  });
});

describe.each([
  ['NUL', 'a\u0000b'],
  ['a lone surrogate', 'a\ud800b'],
  ['quotes and escapes', `'"\\{a,b}$1`],
])('text with %s', (_name, text) => {
  test('survives as an argument, a key, a reason, a comment and a result', async () => {
    const { t, target } = await refundTool({ require_approval: true, description: text });
    const own = { [text]: text };
    const held = await t.agent.call(
      'refund',
      { address: own },
      { reason: text, context: own, metadata: own },
    );
    expect((await t.reviewer.approve(held, { comment: text })).votes).toMatchObject([{ comment: text }]);
    expect(await t.agent.waitFor(held)).toMatchObject({
      status: 'completed',
      result: { address: own },
      reason: text,
      context: own,
      metadata: own,
    });
    expect(target.requests).toHaveLength(1);
  });

  test("survives in a rejection and in a client's error", async () => {
    const { t } = await refundTool({ require_approval: true });
    const held = await t.agent.call('refund');
    await t.reviewer.reject(held, { reason: text });
    expect((await t.agent.waitFor(held)).error.message).toContain(text);

    await t.tool('pick');
    const waiting = await t.agent.call('pick');
    await t.agent.post(`/v1/calls/${waiting.id}/result`, { error: { message: text } }).expect(200);
    expect((await t.agent.waitFor(waiting)).error.message).toBe(text);
  });
});

test('a wait that runs out gives the call as it stands', async () => {
  const { t } = await refundTool({ require_approval: true });
  const held = await t.agent.call('refund', {}, { wait: 0.05, until: '' });
  expect(await t.agent.read(`/v1/calls/${held.id}?wait=0.05`)).toMatchObject({ status: 'pending_approval' });
});

test('the list is newest first, and filters', async () => {
  const { t } = await refundTool();
  await t.tool('pick');
  const first = await t.agent.call('refund', {}, { user_id: 'ann' });
  const second = await t.agent.call('pick');
  const third = await t.agent.call('refund');
  const list = async (query: string) => idsOf((await t.agent.read(`/v1/calls?${query}`)).data);
  expect(await list('')).toEqual(idsOf([third, second, first]));
  expect(await list('status=awaiting_result,failed')).toEqual([second.id]);
  expect(await list('tool=refund')).toEqual([third.id, first.id]);
  expect(await list('tool=refund&user_id=ann')).toEqual([first.id]);
  expect(await list(`since=${second.created_at}`)).toEqual([third.id, second.id]);
  expect(await list(`before=${second.created_at}`)).toEqual([first.id]);
  expect(await list(`parent_id=${first.id}`)).toEqual([]);
});
