import { expect, test } from 'vitest';
import {
  blockQueue,
  createTenant,
  eventually,
  respond,
  sharedServer,
  startTarget,
} from '../../support/index.js';
import { backdate, CHARGE, openShop, RULES } from './shop.js';

test.concurrent.for([{}, 'client', 'runner'] as const)(
  'a charge is disputed while its refund is held, and after approval nothing is handed over: %j',
  async (kind) => {
    const { t, charge, refund, refunds } = await openShop({ refund: kind });
    const [first, second] = [await refund(2000), await refund(2000)];
    expect((await t.reviewer.read(`/v1/approvals/${first.id}`)).facts).toEqual({ charge });
    await t.reviewer.approve(first);
    expect((await t.agent.waitFor(first, 'awaiting_result')).status).toBe(
      typeof kind === 'string' ? 'awaiting_result' : 'completed',
    );
    const sent = refunds();

    charge.disputed = true;
    await t.reviewer.approve(second);
    expect(await t.reviewer.waitFor(second, 'awaiting_result')).toMatchObject({
      status: 'denied',
      attempts: 0,
      answerer: null,
      decision: { rule: 'disputed' },
      facts: { charge: { disputed: true } },
    });
    expect(refunds()).toBe(sent);
  },
);

test.concurrent('a new ask reopens the approval, and the same reviewer may vote again', async () => {
  const { t, charge, refund, refunds } = await openShop();
  const call = await refund(2000);
  const first = await t.reviewer.read(`/v1/approvals/${call.id}`);
  expect(first).not.toHaveProperty('earlier_facts');
  charge.flagged = true;
  await t.reviewer.approve(call);
  await t.agent.waitFor(call, 'pending_approval');
  expect(await t.reviewer.read(`/v1/approvals/${call.id}`)).toMatchObject({
    status: 'pending',
    asks: [{ rule: 'flagged', met: false }],
    votes: [],
    can_decide: true,
    decided_at: null,
    facts: { charge: { flagged: true } },
    earlier_facts: first.facts,
  });
  expect(refunds()).toBe(0);
  await t.reviewer.approve(call);
  expect((await t.agent.waitFor(call)).status).toBe('completed');
  expect(await t.reviewer.read(`/v1/approvals/${call.id}`)).not.toHaveProperty('earlier_facts');
  const events = (await t.admin.read(`/v1/calls/${call.id}/events`)).data;
  const hashes = events.filter(({ type }) => type === 'approval.voted').map(({ data }) => data.facts_hash);
  expect(new Set(hashes).size).toBe(2);
  expect(events.findLast(({ type }) => type === 'call.queued').data.facts_hash).toBe(hashes[1]);
});

test.concurrent('earlier facts are kept from the customer, and go with an edit and with erasure', async () => {
  const rules = [{ ...RULES[2], approval: { by: 'user' } }];
  const { t, charge } = await openShop({ refund: { require_approval: true }, policy: { rules } });
  const bot = await t.key({ role: 'agent', subject: 'bot', confirms_users: true });
  const hold = (cents) => bot.call('refund', { charge: 'ch_1', cents }, { user_id: 'ada' });
  const [edited, erased] = [await hold(1), await hold(2)];
  charge.flagged = true;
  for (const call of [edited, erased]) {
    await t.reviewer.approve(call);
    await bot.waitFor(call, 'pending_approval');
  }
  const path = `/v1/approvals/${erased.id}`;
  const { token } = (
    await bot.post('/v1/tokens', { expires_in: 600, user_id: 'ada', approves: true }).expect(201)
  ).body;
  const { body: confirming } = await bot.get(path).set('authorization', `Bearer ${token}`).expect(200);
  expect(confirming).not.toHaveProperty('earlier_facts');

  const afterEdit = await t.reviewer.approve(edited, { arguments: { charge: 'ch_1', cents: 3 } });
  expect(afterEdit).not.toHaveProperty('earlier_facts');
  expect((await t.reviewer.reject(erased)).earlier_facts.charge.flagged).toBe(false);
  await t.admin.post('/v1/erasures', { user_id: 'ada' });
  expect(await t.reviewer.read(path)).not.toHaveProperty('earlier_facts');
});

test.concurrent('a call that grew old in the backlog is judged again, and gives its budget share back', async () => {
  const budgets = [{ per: 'tenant', tools: ['refund'], calls: 2 }];
  const { t, charge, refund, lookUps } = await openShop({ policy: { budgets } });
  const unblock = await blockQueue(t);
  const [young, old] = [await refund(100, { wait: 0 }), await refund(100, { wait: 0 })];
  expect((await refund(100)).decision.source).toBe('budget');
  await backdate(old, 'facts_fresh_until');
  charge.flagged = true;
  await unblock();
  expect((await t.agent.waitFor(young)).status).toBe('completed');
  expect((await t.agent.waitFor(old, 'pending_approval')).decision.rule).toBe('flagged');
  expect(lookUps()).toBe(4);

  charge.flagged = false;
  expect((await refund(100)).status).toBe('completed');
  await t.reviewer.approve(old);
  expect(await t.agent.waitFor(old)).toMatchObject({ status: 'denied', decision: { source: 'budget' } });
});

test.concurrent("a runner's claim gets an old call only if its facts still allow it", async () => {
  const { t, charge, refund, lookUps } = await openShop({ refund: 'runner' });
  const [fine, tooMuch] = [await refund(100), await refund(900)];
  for (const call of [fine, tooMuch]) await backdate(call, 'facts_fresh_until');
  charge.amount = 500;
  const { body } = await t.runner.post('/v1/calls/claim', { tools: true, max: 5 }).expect(200);
  expect(body.data.map(({ id }) => id)).toEqual([fine.id]);
  expect(body.data[0]).not.toHaveProperty('facts');
  expect((await t.agent.waitFor(tooMuch)).status).toBe('denied');
  expect(lookUps()).toBe(4);
});

test.concurrent('while its facts cannot be had a call waits, and after an hour it fails unsent', async () => {
  const { t, target, answer, refund, refunds } = await openShop();
  const [lucky, unlucky] = [await refund(2000), await refund(2000)];
  target.on('/get_charge', respond(503));
  const { sql } = await sharedServer();
  for (const call of [lucky, unlucky]) await t.reviewer.approve(call);
  await eventually(async () => {
    const waiting = await sql('SELECT FROM calls WHERE tenant_id = $1 AND facts_deadline IS NOT NULL', [
      t.id,
    ]);
    expect(waiting).toHaveLength(2);
  });
  await backdate(unlucky, 'facts_deadline');
  expect(await t.agent.waitFor(unlucky)).toMatchObject({
    status: 'failed',
    attempts: 0,
    error: { recoverable: true },
  });
  expect((await t.agent.read(`/v1/calls/${lucky.id}`)).status).toBe('queued');
  expect(refunds()).toBe(0);
  target.on('/get_charge', answer);
  expect((await t.agent.waitFor(lucky)).status).toBe('completed');
  expect(refunds()).toBe(1);
});

test.concurrent('an edit is judged on facts of its own', async () => {
  const { t, target, charge, refund } = await openShop();
  target.on('/get_charge', (request) =>
    request.reply(200, { ...charge, ...request.json, disputed: request.json.id === 'ch_2' }),
  );
  const call = await refund(2000);
  const edit = (id) =>
    t.reviewer.post(`/v1/approvals/${call.id}/approve`, { arguments: { charge: id, cents: 1500 } });
  expect((await edit('ch_2')).body.code).toBe('edit_denied');
  expect((await t.reviewer.read(`/v1/approvals/${call.id}`)).facts.charge.id).toBe('ch_1');
  expect((await edit('ch_3').expect(200)).body.facts.charge.id).toBe('ch_3');
  expect((await t.agent.waitFor(call)).status).toBe('completed');
});

test.concurrent('a fact that is declared later denies no waiting call until it has been looked up', async () => {
  const { t, charge, refund, refunds } = await openShop({ policy: { facts: [], rules: RULES.slice(3) } });
  const [held, doomed] = [await refund(2000), await refund(2001)];
  const unblock = await blockQueue(t);
  const queued = await refund(900, { wait: 0 });
  const sure = { name: 'sure', when: 'args.cents == 2001', tools: ['refund'], effect: 'deny' };
  await t.policy({ facts: [CHARGE], rules: [sure, ...RULES] });
  // This denial shows that the sweep has been by.
  expect((await t.agent.waitFor(doomed)).decision.rule).toBe('sure');
  charge.amount = 800;
  await unblock();
  expect((await t.agent.waitFor(queued)).decision.reason).toMatch(/"too-much" matches/);
  charge.amount = 5000;
  await t.reviewer.approve(held);
  expect((await t.agent.waitFor(held)).status).toBe('completed');
  expect(refunds()).toBe(1);
});

test('a mark that came while a call was held reopens it, and its reviewers see that mark', async () => {
  const marks = [{ name: 'read', tools: ['ticket'] }];
  const rules = [
    { name: 'after-reading', tools: ['refund'], when: 'size(marks.read) > 0', effect: 'ask' },
    { name: 'large', tools: ['refund'], when: 'args.cents > 1000', effect: 'ask' },
  ];
  const tenant = await createTenant();
  await tenant.httpTool('ticket', await startTarget());
  const { t, refund, refunds } = await openShop({ tenant, policy: { marks, rules } });
  const inSession = { session_id: (await t.agent.post('/v1/sessions', {})).body.id };
  const held = await refund(4500, inSession);
  const ticket = await t.agent.call('ticket', {}, inSession);
  await t.reviewer.approve(held);
  await eventually(async () =>
    expect(await t.reviewer.read(`/v1/approvals/${held.id}`)).toMatchObject({
      status: 'pending',
      asks: [{ rule: 'after-reading' }],
      marks: { read: [ticket.id] },
    }),
  );
  expect(refunds()).toBe(0);
});
