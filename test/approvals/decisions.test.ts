import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { type Client, createTenant, echo, idsOf, startTarget, times } from '../support/index.js';

const input_schema = {
  type: 'object',
  properties: { seats: { type: 'integer', maximum: 10 }, recursive: { type: 'boolean', default: true } },
};

async function heldCall(policy?: object, setting = {}) {
  const [t, target] = await Promise.all([createTenant(), startTarget(echo)]);
  await t.httpTool('book', target, { require_approval: true, call: { input_schema } });
  if (policy) await t.policy(policy);
  const held = await t.agent.call('book', { seats: 9 }, setting);
  const decide = (client: Client, verb: string, body?: unknown) =>
    client.post(`/v1/approvals/${held.id}/${verb}`, body);
  return { t, target, held, decide, approval: () => t.reviewer.read(`/v1/approvals/${held.id}`) };
}

describe('approving', () => {
  test('runs exactly what the reviewer saw, defaults included', async () => {
    const { t, target, held, approval } = await heldCall();
    const frozen = { seats: 9, recursive: true };
    const pending = await approval();
    expect(pending).toMatchObject({
      id: held.id,
      status: 'pending',
      call: { status: 'pending_approval', arguments: frozen, proposed_arguments: { seats: 9 } },
      preview: { kind: 'http', text: expect.stringContaining('recursive') },
      required: { quorum: 1, groups: [] },
      votes: [],
      can_decide: true,
    });
    expect((Date.parse(pending.expires_at) - Date.parse(held.created_at)) / 1000).toBeCloseTo(86_400, -2);
    expect(target.requests).toEqual([]);

    expect(
      await t.reviewer.approve(held, { comment: 'Fine.', arguments_hash: pending.arguments_hash }),
    ).toMatchObject({
      status: 'approved',
      votes: [{ subject: 'reviewer', comment: 'Fine.' }],
      can_decide: false,
    });
    expect(await t.agent.waitFor(held)).toMatchObject({ status: 'completed', result: frozen });
    expect(target.requests.map((request) => request.json)).toEqual([frozen]);
  });

  test('runs the version of the tool that was held, not a later one', async () => {
    const { t, target, held, approval } = await heldCall();
    await t.httpTool('book', target, { fixed: { extra: 1 }, call: { url: `${target.url}/elsewhere` } });
    expect((await approval()).preview.text).not.toContain('elsewhere');
    await t.reviewer.approve(held);
    expect(await t.agent.waitFor(held)).toMatchObject({ status: 'completed', tool_version: 1 });
    expect(target.requests.map(({ path, json }) => [path, json])).toEqual([['/book', held.arguments]]);
  });

  test('again returns the decision, and anything else is too late', async () => {
    const { t, target, held, decide } = await heldCall();
    await times(4, () => t.reviewer.approve(held));
    await t.agent.waitFor(held);
    expect((await t.reviewer.approve(held)).votes).toHaveLength(1);
    expect((await decide(t.reviewer, 'reject').expect(409)).body.code).toBe('approval_closed');
    await decide(t.reviewer, 'approve', { arguments: { seats: 1 } }).expect(409);
    await decide(t.admin, 'approve').expect(409);
    expect(target.requests).toHaveLength(1);
  });

  test("is refused to an agent, a runner and another tenant's reviewer", async () => {
    const { t, target, decide, approval } = await heldCall();
    for (const verb of ['approve', 'reject']) {
      await decide(t.agent, verb).expect(403);
      await decide(t.runner, verb).expect(403);
      await decide((await createTenant()).reviewer, verb).expect(404);
    }
    expect(await approval()).toMatchObject({ status: 'pending', votes: [] });
    expect(target.requests).toEqual([]);
  });

  test('after the deadline is refused, whether or not a sweep has come by', async () => {
    const { t, target, held, decide } = await heldCall({ approval: { expires_in: 0.05 } });
    await sleep(60);
    await decide(t.reviewer, 'approve').expect(409);
    expect(await t.agent.read(`/v1/calls/${held.id}`)).toMatchObject({ status: 'expired' });
    expect(target.requests).toEqual([]);
  });

  test.each(['agent', 'ann'])(
    'is refused to %s, who asked or was asked for, unless allow_self',
    async (subject) => {
      const strict = await heldCall(undefined, { user_id: 'ann' });
      const self = await strict.t.key({ role: 'reviewer', subject });
      expect(await self.read(`/v1/approvals/${strict.held.id}`)).toMatchObject({ can_decide: false });
      const { body } = await strict.decide(self, 'approve').expect(403);
      expect(body).toMatchObject({ code: 'self_approval', detail: expect.stringContaining('allow_self') });

      const lax = await heldCall({ approval: { allow_self: true } }, { user_id: 'ann' });
      await (await lax.t.key({ role: 'reviewer', subject })).approve(lax.held);
    },
  );

  test('a call that was never held finds no approval', async () => {
    const t = await createTenant();
    await t.tool('pick');
    const { id } = await t.agent.call('pick');
    await t.reviewer.get(`/v1/approvals/${id}`).expect(404);
    await t.reviewer.post(`/v1/approvals/${id}/approve`).expect(404);
  });
});

test('a rejection ends the call, and the model is told why', async () => {
  const { t, target, held, decide } = await heldCall();
  expect(await t.reviewer.reject(held, { reason: 'Too many seats.' })).toMatchObject({ status: 'rejected' });
  await t.reviewer.reject(held);
  await decide(t.reviewer, 'approve').expect(409);
  expect(await t.agent.waitFor(held)).toMatchObject({
    status: 'rejected',
    error: { message: expect.stringContaining('Too many seats.') },
  });
  expect(target.requests).toEqual([]);
});

test('cancelling a held call closes its approval', async () => {
  const { t, held, decide, approval } = await heldCall();
  await t.agent.post(`/v1/calls/${held.id}/cancel`).expect(200);
  expect(await approval()).toMatchObject({ status: 'cancelled', call: { status: 'cancelled' } });
  await decide(t.reviewer, 'approve').expect(409);
});

describe('an edit', () => {
  test('is what runs; the proposal is kept, and the model is told', async () => {
    const { t, target, held } = await heldCall();
    await t.reviewer.approve(held, { arguments: { seats: 2 } });
    const sent = { seats: 2, recursive: true };
    const call = await t.agent.waitFor(held);
    expect(call).toMatchObject({ arguments: sent, proposed_arguments: { seats: 9 }, edited: true });
    expect(target.requests.map((request) => request.json)).toEqual([sent]);
    await t.reviewer.approve(held, { arguments: { seats: 2 } });
  });

  test('that is invalid, or made on a stale reading, changes nothing', async () => {
    const { t, decide, approval } = await heldCall();
    const before = await approval();
    const invalid = await decide(t.reviewer, 'approve', { arguments: { seats: 11 } }).expect(422);
    expect(invalid.body.errors[0].pointer).toContain('/seats');
    const stale = await decide(t.reviewer, 'approve', { arguments_hash: '0'.repeat(64) }).expect(409);
    expect(stale.body.code).toBe('stale_arguments');
    expect(await approval()).toEqual(before);
  });

  test('by two reviewers at once runs the one that was accepted', async () => {
    const { t, target, held, decide } = await heldCall();
    const answers = await times(2, (seats) =>
      decide([t.reviewer, t.admin][seats], 'approve', { arguments: { seats } }),
    );
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 409]);
    await t.agent.waitFor(held);
    expect(target.requests.map(({ json }) => json.seats)).toEqual([answers.findIndex(({ ok }) => ok)]);
  });
});

test('the inbox filters, and decides several at once with an outcome for each', async () => {
  const { t, held } = await heldCall();
  await t.tool('pick', { require_approval: true });
  const own = await t.agent.call('pick', {}, { user_id: 'reviewer' });
  const inbox = async (query: string) => idsOf((await t.reviewer.read(`/v1/approvals?${query}`)).data).sort();
  expect(await inbox('status=pending')).toEqual([held.id, own.id]);
  expect(await inbox('tool=pick')).toEqual([own.id]);
  expect(await inbox('user_id=reviewer')).toEqual([own.id]);
  expect(await inbox('can_decide=true')).toEqual([held.id]);

  const ids = [own.id, 'call_absent', held.id];
  const { body } = await t.reviewer.post('/v1/approvals/decide', { ids, decision: 'approve' }).expect(200);
  expect(idsOf(body.data)).toEqual(ids);
  expect(await inbox('status=approved')).toEqual([held.id]);
  expect(await inbox('status=pending')).toEqual([own.id]);
});

test.each([
  [undefined, ['dangerous']],
  ['paranoid', ['safe', 'caution', 'dangerous']],
  ['balanced', ['caution', 'dangerous']],
  ['trusting', ['dangerous']],
  ['unrestricted', []],
])('the preset %s asks for %j, and never runs what is blocked', async (preset, asked) => {
  const t = await createTenant();
  if (preset) await t.policy({ preset });
  const statusOf = async (name: string, definition: object) => {
    await t.tool(name, definition);
    return (await t.agent.call(name)).status;
  };
  for (const risk of ['safe', 'caution', 'dangerous']) {
    expect(await statusOf(risk, { risk })).toBe(
      asked.includes(risk) ? 'pending_approval' : 'awaiting_result',
    );
  }
  expect(await statusOf('blocked', { risk: 'blocked', require_approval: true })).toBe('denied');
  expect(await statusOf('off', { risk: 'safe', enabled: false })).toBe('denied');
  expect(await statusOf('gated', { risk: 'safe', require_approval: true })).toBe('pending_approval');
});
