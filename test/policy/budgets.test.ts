import { expect, test } from 'vitest';
import { createTenant, eventually, respond, startTarget } from '../support/index.js';

const target = await startTarget();

async function budgeted(budgets, tool = {}) {
  const t = await createTenant();
  await t.httpTool('send', target, tool);
  await t.policy({ budgets });
  const statuses = async (count, fields = {}) => {
    const seen = [];
    while (seen.length < count) seen.push((await t.agent.call('send', {}, fields)).status);
    return seen.join(' ');
  };
  return { t, statuses };
}

test('money adds up exactly, for each session', async () => {
  const { t, statuses } = await budgeted([{ per: 'session', usd: 0.3 }], { cost_usd: 0.1 });
  const session = async () => ({ session_id: (await t.agent.post('/v1/sessions', {})).body.id });
  expect(await statuses(4, await session())).toBe('completed completed completed denied');
  expect(await statuses(1, await session())).toBe('completed');
});

test('a call that one budget refuses draws on no other, and a raised limit keeps what was spent', async () => {
  const budgets = (calls) => [
    { per: 'tenant', calls },
    { per: 'user', calls: 1 },
  ];
  const { t, statuses } = await budgeted(budgets(2));
  expect(await statuses(3, { user_id: 'ada' })).toBe('completed denied denied');
  const asUser = (user_id) => statuses(1, { user_id });
  expect([await asUser('bob'), await asUser('cy')]).toEqual(['completed', 'denied']);
  await t.policy({ budgets: budgets(3) });
  expect([await asUser('cy'), await asUser('di')]).toEqual(['completed', 'denied']);
});

test.each(['user', 'session'])('naming no %s is no way round its budget', async (per) => {
  const { t, statuses } = await budgeted([{ per, calls: 1 }]);
  expect(await statuses(2)).toBe('completed denied');
  expect(await statuses(2, { user_id: 'agent' })).toBe('completed denied');
  expect((await t.admin.call('send')).status).toBe('completed');
});

test('a budget of nothing allows nothing', async () => {
  const { statuses } = await budgeted([{ per: 'tenant', calls: 0 }]);
  expect(await statuses(1)).toBe('denied');
});

test('a window starts afresh', async () => {
  const { t, statuses } = await budgeted([{ per: 'subject', calls: 1, window: 1 }]);
  const calls = ['a', 'b'].map((id) => ({ type: 'tool_use', id, name: 'send', input: {} }));
  const { body } = await t.agent.post('/v1/batches?wait=30', { format: 'anthropic', calls });
  expect(body.calls.map(({ status }) => status)).toEqual(['completed', 'denied']);
  await eventually(async () => expect(await statuses(1)).toBe('completed'));
});

test.each([
  [[{ calls: 1, window: 3600 }], true, /within 3600 seconds.*wait/],
  [
    [
      { calls: 1, window: 60 },
      { calls: 1, window: 3600 },
    ],
    true,
    /within 3600 seconds/,
  ],
  [[{ calls: 1, window: 60 }, { calls: 1 }], false, /^Do not repeat it/],
  [[{ sum: 2, max: 1, window: 60 }], false, /^Do not repeat it/],
])('the model is told to wait only where that helps: %j', async (budgets, recoverable, hint) => {
  const { t, statuses } = await budgeted(budgets.map((budget) => ({ per: 'tenant', ...budget })));
  await statuses(1);
  expect((await t.agent.call('send')).error).toMatchObject({
    recoverable,
    hint: expect.stringMatching(hint),
  });
});

test('held calls spend nothing until they are approved', async () => {
  const { t } = await budgeted([{ per: 'tenant', calls: 1 }], { require_approval: true });
  const [rejected, approved, late] = await Promise.all([1, 2, 3].map(() => t.agent.call('send')));
  await t.reviewer.reject(rejected);
  await t.reviewer.approve(approved);
  await t.reviewer.approve(late);
  expect((await t.agent.waitFor(approved)).status).toBe('completed');
  expect(await t.agent.waitFor(late)).toMatchObject({ status: 'denied', decision: { source: 'budget' } });
  expect(await t.agent.call('send')).toMatchObject({ status: 'denied', decision: { source: 'budget' } });
});

test('a call that sent nothing gives its share back, and one that the target refused does not', async () => {
  const { t, statuses } = await budgeted([{ per: 'tenant', calls: 2 }]);
  const gone = await startTarget();
  await gone.stop();
  await t.httpTool('unreachable', gone, { max_attempts: 1 });
  await t.httpTool('refused', await startTarget(respond(400)));
  expect((await t.agent.call('refused')).status).toBe('failed');
  expect((await t.agent.call('unreachable')).status).toBe('failed');
  await eventually(async () => expect(await statuses(1)).toBe('completed'));
  expect(await statuses(1)).toBe('denied');
});

test('a repeated request spends once, and still gets its call when the budget is spent', async () => {
  const { t, statuses } = await budgeted([{ per: 'tenant', calls: 2 }]);
  const send = () => t.agent.post('/v1/calls?wait=30', { tool: 'send' }).set('idempotency-key', 'once');
  const answers = await Promise.all([send(), send(), send()]);
  expect(answers.map(({ body }) => body.status)).toEqual(Array(3).fill('completed'));
  expect(await statuses(2)).toBe('completed denied');
  expect((await send().expect(200)).body.id).toBe(answers[0].body.id);
});

test("the operator's request rate gives 429 with Retry-After, to that tenant alone", async () => {
  const [t, neighbour] = await Promise.all([createTenant(), createTenant()]);
  await t.operator.patch(`/v1/tenants/${t.id}`, { limits: { requests_per_second: 0.1 } }).expect(200);
  const answers = await Promise.all(Array.from({ length: 10 }, () => t.agent.get('/v1/me')));
  const refused = answers.filter(({ status }) => status === 429);
  expect(refused.length).toBeGreaterThanOrEqual(8);
  expect(Number(refused[0].headers['retry-after'])).toBeGreaterThan(0);
  await neighbour.agent.get('/v1/me').expect(200);
});
