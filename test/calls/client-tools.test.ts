import { describe, expect, test } from 'vitest';
import { type Client, createTenant, idsOf, reset, stall, startTarget, times } from '../support/index.js';

const answer = (client: Client, call, body: unknown) => client.post(`/v1/calls/${call.id}/result`, body);
const claim = async (client: Client, fields = {}, wait = 0) =>
  (await client.post(`/v1/calls/claim?wait=${wait}`, { tools: true, ...fields }).expect(200)).body.data;

async function callersTool(definition = {}) {
  const t = await createTenant();
  await t.tool('pick', definition);
  return t;
}

async function runnersTool(definition = {}) {
  const t = await createTenant();
  const tool = { name: 'pick', description: '', type: 'client', client: {}, ...definition };
  await t.runner.put('/v1/tools/pick', tool).expect(201);
  return t;
}

describe('a result', () => {
  test.each([[{ colour: 'red' }], [null], [false], [''], [[]]])(
    'of %j completes the call',
    async (result) => {
      const t = await callersTool();
      const call = await t.agent.call('pick');
      expect(call.status).toBe('awaiting_result');
      const waiting = t.agent.waitFor(call);
      await answer(t.agent, call, { result }).expect(200);
      expect(await waiting).toMatchObject({ status: 'completed', result, error: null });
    },
  );

  test('may be an error, but not both and not neither', async () => {
    const t = await callersTool();
    const call = await t.agent.call('pick');
    const error = { message: 'No such colour.', type: 'not_found' };
    await answer(t.agent, call, { result: 1, error }).expect(422);
    await answer(t.agent, call, {}).expect(422);
    expect((await answer(t.agent, call, { error }).expect(200)).body).toMatchObject({
      status: 'failed',
      error,
    });
  });

  test('may be repeated, and the first of several stands', async () => {
    const t = await callersTool();
    const call = await t.agent.call('pick');
    const answers = await times(5, (result) => answer(t.agent, call, { result }));
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 409, 409, 409, 409]);
    const result = answers.findIndex(({ status }) => status === 200);
    expect((await answer(t.agent, call, { result }).expect(200)).body.result).toBe(result);
  });

  test('that breaks output_schema or is too large completes with a warning', async () => {
    const t = await callersTool({ client: { output_schema: { type: 'string' } } });
    const wrong = await answer(t.agent, await t.agent.call('pick'), { result: 7 }).expect(200);
    expect(wrong.body).toMatchObject({ status: 'completed', result: 7, warnings: [expect.any(String)] });

    const result = 'x'.repeat(10.5 * 1024 * 1024);
    const large = await answer(t.agent, await t.agent.call('pick'), { result }).expect(200);
    expect([large.body.status, large.body.warnings.length]).toEqual(['completed', 1]);
    expect(large.body.result.length).toBeLessThanOrEqual(10 * 1024 * 1024);
  });

  test('is never taken for a held call, which cannot be claimed either', async () => {
    const t = await callersTool({ require_approval: true });
    const held = await t.agent.call('pick');
    await answer(t.agent, held, { result: 1 }).expect(409);
    expect(await claim(t.agent)).toEqual([]);
    await t.reviewer.approve(held);
    await t.agent.waitFor(held, 'awaiting_result');
    await answer(t.agent, held, { result: 1 }).expect(200);
  });

  test("comes only from the call's own kind of answerer", async () => {
    const [t, target] = await Promise.all([runnersTool(), startTarget(stall)]);
    await t.tool('own');
    await t.httpTool('remote', target);
    const [runners, callers] = [await t.agent.call('pick'), await t.agent.call('own')];
    const remote = await t.agent.call('remote', {}, { wait: 0 });
    await target.received();
    await answer(t.agent, runners, { result: 1 }).expect(403);
    await answer(t.admin, runners, { result: 1 }).expect(403);
    await answer(t.admin, callers, { result: 1 }).expect(403);
    await answer(t.agent, remote, { result: 1 }).expect(403);

    const stranger = await t.key({ role: 'runner', subject: 'stranger' });
    expect([403, 404]).toContain((await answer(stranger, runners, { result: 1 })).status);
    expect(await claim(stranger)).toEqual([]);
    expect(idsOf(await claim(t.agent, { max: 9 }))).toEqual([callers.id]);
    expect(idsOf(await claim(t.runner, { max: 9 }))).toEqual([runners.id]);
  });
});

test("revoking a key denies the calls that wait for a runner, and no other key's", async () => {
  const t = await runnersTool();
  const [doomed, spared] = [
    await t.agent.call('pick', {}, { wait: 0 }),
    await t.admin.call('pick', {}, { wait: 0 }),
  ];
  await t.admin.delete(`/v1/keys/${t.agent.keyId}`).expect(204);
  expect(await t.admin.waitFor(doomed)).toMatchObject({ status: 'denied', decision: { source: 'key' } });
  expect(idsOf(await claim(t.runner, { max: 9 }))).toEqual([spared.id]);
});

test('runners that have tools and those that were only seen are listed in pages, each once', async () => {
  const t = await runnersTool();
  for (const subject of ['Zed', 'spare']) await claim(await t.key({ role: 'runner', subject }));
  const first = await t.admin.read('/v1/runners?limit=2');
  expect(first.data).toMatchObject([
    { subject: 'Zed', online: true, tools: [] },
    { subject: 'runner', last_seen_at: null, tools: ['pick'] },
  ]);
  await claim(t.runner);
  expect((await t.admin.read('/v1/runners')).data).toMatchObject(Array(3).fill({ online: true }));
  expect(await t.admin.read(`/v1/runners?cursor=${first.next_cursor}`)).toMatchObject({
    data: [{ subject: 'spare' }],
    next_cursor: null,
  });
});

describe('a claim', () => {
  test('waits for a call, carries progress and ends with a result', async () => {
    const t = await runnersTool();
    const claiming = claim(t.runner, { tools: ['pick'] }, 30);
    const call = await t.agent.call('pick', { from: ['red'] }, { wait: 0 });
    const [{ claim_token, ...claimed }] = await claiming;
    expect(claimed).toMatchObject({ id: call.id, arguments: { from: ['red'] } });

    const beat = await t.runner
      .post(`/v1/calls/${call.id}/heartbeat`, { claim_token, progress: 0.5 })
      .expect(200);
    expect(beat.body.cancelled).toBe(false);
    const seen = await t.agent.get(`/v1/calls/${call.id}`).expect(200);
    expect(seen.body.progress).toBe(0.5);
    expect(seen.text).not.toContain(claim_token);
    expect(JSON.stringify(await t.admin.read('/v1/runners'))).toContain('"runner"');

    await answer(t.runner, call, { result: 'red', claim_token }).expect(200);
    expect(await t.agent.waitFor(call)).toMatchObject({ status: 'completed', result: 'red', attempts: 1 });
  });

  test('is exclusive, however many ask at once', async () => {
    const t = await runnersTool();
    const calls = await times(20, () => t.agent.call('pick'));
    const claims = await times(8, () => claim(t.runner, { max: 3 }));
    expect(Math.max(...claims.map((batch) => batch.length))).toBe(3);
    const claimed = [...claims.flat(), ...(await claim(t.runner, { max: 20 }))];
    expect(idsOf(claimed).sort()).toEqual(idsOf(calls).sort());
  });

  test('takes only the tools that it selects', async () => {
    const t = await callersTool();
    await t.tool('drop');
    await t.agent.call('pick');
    expect(await claim(t.agent, { tools: ['drop'] })).toEqual([]);
    expect(await claim(t.agent, { tools: null })).toEqual([]);
  });

  test('shuts out whoever lacks its token', async () => {
    const t = await runnersTool();
    const call = await t.agent.call('pick');
    await claim(t.runner);
    for (const request of [
      answer(t.runner, call, { result: 1 }),
      answer(t.runner, call, { result: 1, claim_token: 'guess' }),
      t.runner.post(`/v1/calls/${call.id}/heartbeat`, { claim_token: 'guess' }),
    ]) {
      expect([403, 409]).toContain((await request).status);
    }
    expect((await t.agent.read(`/v1/calls/${call.id}`)).finished_at).toBeNull();
  });

  test.each([
    [true, 'cancelled'],
    [false, 'outcome_unknown'],
  ])('learns of a cancellation from its heartbeat (idempotent: %s)', async (idempotent, status) => {
    const t = await runnersTool({ idempotent });
    const call = await t.agent.call('pick');
    const [{ claim_token }] = await claim(t.runner);
    await t.agent.post(`/v1/calls/${call.id}/cancel`).expect(200);
    const beat = await t.runner.post(`/v1/calls/${call.id}/heartbeat`, { claim_token }).expect(200);
    expect(beat.body).toMatchObject({ cancelled: true, status });
  });

  test('is not handed a call whose tool has been disabled', async () => {
    const t = await runnersTool();
    const call = await t.agent.call('pick');
    await t.admin
      .put('/v1/tools/pick', { ...(await t.admin.read('/v1/tools/pick')), enabled: false })
      .expect(200);
    expect(await claim(t.runner)).toEqual([]);
    expect(await t.agent.waitFor(call)).toMatchObject({ status: 'denied' });
  });

  test('whose asker has hung up takes nothing', async () => {
    const t = await runnersTool();
    await expect(t.runner.post('/v1/calls/claim?wait=30', { tools: true }).timeout(300)).rejects.toThrow(
      /Timeout/,
    );
    await t.runner.read('/v1/me');
    const call = await t.agent.call('pick', {}, { wait: 0 });
    expect(idsOf(await claim(t.runner, {}, 30))).toEqual([call.id]);
  });
});

describe('resolving', () => {
  async function unknownOutcome() {
    const t = await createTenant();
    await t.httpTool('refund', await startTarget(reset));
    const call = await t.agent.call('refund');
    expect(call.status).toBe('outcome_unknown');
    return {
      t,
      resolve: (client: Client, body: unknown) => client.post(`/v1/calls/${call.id}/resolve`, body),
    };
  }

  test('settles an unknown outcome once, and only a reviewer may', async () => {
    const { t, resolve } = await unknownOutcome();
    await resolve(t.agent, { result: 'refunded' }).expect(403);
    const { body } = await resolve(t.reviewer, { result: 'refunded' }).expect(200);
    expect(body).toMatchObject({ status: 'completed', result: 'refunded', error: null });
    await resolve(t.reviewer, { error: { message: 'It never arrived.' } }).expect(409);
  });

  test('may say that it failed', async () => {
    const { t, resolve } = await unknownOutcome();
    const error = { message: 'It never arrived.' };
    expect((await resolve(t.reviewer, { error }).expect(200)).body).toMatchObject({
      status: 'failed',
      error,
    });
  });

  test('is for no other status', async () => {
    const t = await callersTool();
    const call = await t.agent.call('pick');
    await t.reviewer.post(`/v1/calls/${call.id}/resolve`, { result: 1 }).expect(409);
  });
});
