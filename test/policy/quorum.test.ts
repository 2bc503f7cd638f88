import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Client, createTenant, eventually, sharedServer, startTarget } from '../support/index.js';

const target = await startTarget();
const ask = (name, approval = {}, when = undefined) => ({ name, effect: 'ask', approval, when });
const reviewerOf = (t, subject, ...groups) => t.key({ role: 'reviewer', subject, groups });
const vote = (reviewer, call, body = {}) => reviewer.post(`/v1/approvals/${call.id}/approve`, body);

async function gated(policy, tool = {}) {
  const t = await createTenant();
  await t.httpTool('pay', target, tool);
  await t.policy(policy);
  return t;
}

describe('quorum', () => {
  test("every asking layer's quorum and groups must be met, and the shortest expiry holds", async () => {
    const t = await gated({ rules: [ask('two', { quorum: 2, groups: ['finance'] })] });
    const agent = await t.key({
      role: 'agent',
      subject: 'bot',
      rules: [ask('legal', { groups: ['legal'], expires_in: 100 })],
    });
    const [ada, adaAgain, bob, cy] = await Promise.all([
      reviewerOf(t, 'ada', 'finance'),
      reviewerOf(t, 'ada', 'finance'),
      reviewerOf(t, 'bob', 'finance'),
      reviewerOf(t, 'cy', 'legal'),
    ]);
    const held = await agent.call('pay');

    await vote(t.reviewer, held).expect(403);
    await t.reviewer.post(`/v1/approvals/${held.id}/reject`).expect(403);
    await ada.approve(held);
    expect((await adaAgain.approve(held)).votes).toHaveLength(1);
    const waiting = await cy.approve(held);
    expect(waiting.status).toBe('pending');
    expect(Date.parse(waiting.expires_at) - Date.parse(held.created_at)).toBeLessThan(101_000);
    expect((await bob.approve(held)).status).toBe('approved');
    expect((await agent.waitFor(held)).status).toBe('completed');
  });

  test('neither the subject that asked nor its user may approve, unless the tenant allows it', async () => {
    const t = await gated({ preset: 'paranoid' });
    const held = await t.admin.call('pay', {}, { user_id: 'reviewer' });
    for (const self of [t.admin, t.reviewer])
      expect((await vote(self, held).expect(403)).body.code).toBe('self_approval');
    await t.policy({ preset: 'paranoid', approval: { allow_self: true } });
    expect((await t.admin.approve(await t.admin.call('pay'))).status).toBe('approved');
  });

  test('an edit into a stricter rule needs the quorum of that rule', async () => {
    const t = await gated({ rules: [ask('big', { quorum: 2 }, 'args.n > 10'), ask('any')] });
    const held = await t.agent.call('pay', { n: 1 });
    expect(await t.reviewer.approve(held, { arguments: { n: 11 } })).toMatchObject({
      status: 'pending',
      required: { quorum: 2 },
    });
  });

  test('mending a misspelt group reaches the held call, and no other change of groups does', async () => {
    const rules = (groups, quorum) => [
      ask('manned', { groups: [groups[0]] }, 'args.n == 0'),
      ask('stricter', { groups: [groups[1]], quorum }, 'args.n == 1'),
      ask('misspelt', { groups: [groups[1]] }, 'args.n == 2'),
    ];
    const t = await gated({ rules: rules(['legal', 'finanse'], 1) });
    const [, fay] = await Promise.all([reviewerOf(t, 'lee', 'legal'), reviewerOf(t, 'fay', 'finance')]);
    const held = [];
    for (const n of [0, 1, 2]) held.push(await t.agent.call('pay', { n }));
    await vote(fay, held[2]).expect(403);
    await t.policy({ rules: rules(['finance', 'finance'], 2) });
    const { sql } = await sharedServer();
    const due = () => sql('SELECT FROM tenants WHERE id = $1 AND recheck_due_at IS NOT NULL', [t.id]);
    await eventually(async () => expect(await due()).toEqual([]));
    expect((await fay.read(`/v1/approvals/${held[2].id}`)).asks).toMatchObject([
      { escalated_to: ['finance'] },
    ]);
    expect(await Promise.all(held.map(async (call) => (await vote(fay, call)).status))).toEqual([
      403, 403, 200,
    ]);
    expect((await t.agent.waitFor(held[2])).status).toBe('completed');

    // With an identity provider, a group that no key is in may well have members.
    await t.admin.put('/v1/identity', { issuer: (await startTarget()).url, audience: t.id }).expect(201);
    await t.policy({ rules: rules(['auditors', 'auditors'], 1) });
    const forAuditors = await t.agent.call('pay', { n: 2 });
    await t.policy({ rules: rules(['finance', 'finance'], 1) });
    await eventually(async () => expect(await due()).toEqual([]));
    await vote(fay, forAuditors).expect(403);
  });

  test('deciding many gives each its own outcome', async () => {
    const t = await gated({ rules: [ask('big', { quorum: 2 }, 'args.n > 10'), ask('any')] });
    const calls = await Promise.all([1, 11, 2].map((n) => t.agent.call('pay', { n })));
    await t.reviewer.reject(calls[2]);
    const ids = [...calls.map(({ id }) => id), 'call_unknown'];
    const { body } = await t.reviewer.post('/v1/approvals/decide', { ids, decision: 'approve' }).expect(200);
    expect(body.data.map(({ status, error }) => error?.status ?? status)).toEqual([
      'approved',
      'pending',
      409,
      404,
    ]);
  });

  test('no order of votes, confirmations, edits, escalation, cancellation and expiry runs a call without every ask met on those very arguments', async () => {
    const server = await sharedServer();
    const terms = { groups: ['finance'], escalate: [{ after: 3600, groups: ['deputies'] }] };
    const t = await gated({
      approval: terms,
      rules: [ask('big', { quorum: 3 }, 'args.n >= 3'), ask('any', { quorum: 2 })],
    });
    // The key's own asks: for an even `n` the user's, and otherwise any one reviewer's.
    const rules = [ask('mine', { by: 'user' }, 'int(args.n) % 2 == 0'), ask('one', { groups: [] })];
    const agent = await t.key({ role: 'agent', subject: 'agent', rules, confirms_users: true });
    const { body } = await agent.post('/v1/tokens', { expires_in: 600, user_id: 'eve', approves: true });
    const [DEPUTY, USER] = [3, 4];
    const reviewers = [
      ...(await Promise.all(['ada', 'bob', 'cy'].map((name) => reviewerOf(t, name, 'finance')))),
      await reviewerOf(t, 'user:eve', 'deputies'),
      new Client(t.url, body.token),
    ];
    const who = fc.nat(DEPUTY);
    const action = fc.oneof(
      { weight: 14, arbitrary: fc.record({ kind: fc.constant('vote'), who }) },
      {
        weight: 4,
        arbitrary: fc.record({ kind: fc.constant('edit'), who, n: fc.integer({ min: 1, max: 4 }) }),
      },
      { weight: 6, arbitrary: fc.constant({ kind: 'vote', who: USER }) },
      { weight: 2, arbitrary: fc.constant({ kind: 'escalate' }) },
      { weight: 1, arbitrary: fc.record({ kind: fc.constantFrom('reject', 'cancel', 'expire'), who }) },
    );
    // The actions of one round race each other.
    const scenarios = fc.sample(
      fc.array(fc.array(action, { minLength: 1, maxLength: 3 }), { minLength: 3, maxLength: 6 }),
      { seed: 11, numRuns: 40 },
    );

    async function play(rounds, scenario) {
      const held = await agent.call('pay', { scenario, n: 0 }, { user_id: 'eve' });
      const path = `/v1/approvals/${held.id}`;
      const approversOf = Array.from({ length: 5 }, () => new Set());
      let stoppedWhileHeld = false;
      let mayBeEscalated = false;
      async function act({ kind, who, n }, seen) {
        if (kind === 'cancel') return t.agent.post(`/v1/calls/${held.id}/cancel`);
        if (kind === 'escalate') {
          mayBeEscalated = true;
          const age =
            "UPDATE calls SET created_at = now() - interval '2 h', timer_at = timer_at - interval '2 h' WHERE id = $1";
          await server.sql(age, [held.id]);
          const due = "SELECT FROM calls WHERE id = $1 AND status = 'pending_approval' AND timer_at < now()";
          return eventually(async () => expect(await server.sql(due, [held.id])).toEqual([]));
        }
        if (kind === 'expire') {
          const expire =
            "UPDATE calls SET due_at = now(), approval_expires_at = now() WHERE id = $1 AND status = 'pending_approval' RETURNING id";
          if ((await server.sql(expire, [held.id])).length > 0) stoppedWhileHeld = true;
          return;
        }
        const edit = kind === 'edit' ? { arguments: { scenario, n } } : {};
        const { status } = await (kind === 'reject'
          ? reviewers[who].post(`${path}/reject`)
          : vote(reviewers[who], held, { arguments_hash: seen.arguments_hash, ...edit }));
        expect([200, 409, { [DEPUTY]: 403, [USER]: 404 }[who]]).toContain(status);
        if (status !== 200) return;
        if (kind === 'reject') stoppedWhileHeld = true;
        else if (who !== DEPUTY || mayBeEscalated) approversOf[n ?? seen.call.arguments.n].add(who);
      }
      for (const round of rounds) {
        const seen = await t.reviewer.read(path);
        await Promise.all(round.map((step) => act(step, seen)));
      }
      const approval = await t.reviewer.read(path);
      if (approval.status === 'approved') await t.agent.waitFor(held);
      const sent = target.requests
        .filter(({ json }) => json?.scenario === scenario)
        .map(({ json }) => json.n);
      expect(sent.length).toBeLessThanOrEqual(approval.status === 'approved' && !stoppedWhileHeld ? 1 : 0);
      for (const n of sent) {
        const isConfirmed = approversOf[n].delete(USER);
        expect(isConfirmed || n % 2 === 1, JSON.stringify(rounds)).toBe(true);
        expect(approversOf[n].size, JSON.stringify(rounds)).toBeGreaterThanOrEqual(n >= 3 ? 3 : 2);
      }
      // Nor is a call left held with nothing to wait for, as it would be if an escalation had met an ask.
      if (approval.status === 'pending') expect(approval.asks.map(({ met }) => met)).toContain(false);
      return sent;
    }

    const ran = (await Promise.all(scenarios.map(play))).flat();
    expect(ran.length).toBeGreaterThan(8);
    expect(ran.length).toBeLessThan(scenarios.length);
  });
});

describe('grants', () => {
  const remember = (scope, match) => ({ remember: { scope, match, expires_in: 600 } });

  test('cover their own holder, and only the version that was approved', async () => {
    const t = await gated({}, { require_approval: true, risk: 'dangerous' });
    const status = async (args, user_id) => (await t.agent.call('pay', args, { user_id })).status;
    await t.reviewer.approve(
      await t.agent.call('pay', { n: 1 }, { user_id: 'ada' }),
      remember('user', 'tool'),
    );
    expect([await status({ n: 2 }, 'ada'), await status({ n: 1 }, 'bob'), await status({ n: 1 })]).toEqual([
      'completed',
      'pending_approval',
      'pending_approval',
    ]);
    await t.httpTool('pay', target, { require_approval: true, risk: 'dangerous', timeout: 5 });
    expect(await status({ n: 1 }, 'ada')).toBe('pending_approval');
  });

  test('that are exact cover arguments in any key order, and no other context or user', async () => {
    const t = await gated({ preset: 'paranoid' });
    const same = { context: { shop: 1 }, user_id: 'ada' };
    await t.reviewer.approve(await t.agent.call('pay', { a: 1, b: 2 }, same), remember('subject', 'exact'));
    const variants = [same, { ...same, context: { shop: 2 } }, { ...same, user_id: 'bob' }];
    const calls = await Promise.all(variants.map((fields) => t.agent.call('pay', { b: 2, a: 1 }, fields)));
    expect(calls.map(({ status }) => status)).toEqual(['completed', 'pending_approval', 'pending_approval']);
  });

  test("lift only their own ask: not another rule's, a quorum above 1, a rule's error or a deny", async () => {
    const rules = [
      { name: 'never', when: 'has(args.never)', effect: 'deny' },
      ask('two', { quorum: 2 }, 'args.n > 100'),
      ask('big', {}, 'args.n > 10'),
      ask('any'),
    ];
    const t = await gated({ rules });
    await t.reviewer.approve(await t.agent.call('pay', { n: 1 }), remember('subject', 'tool'));
    const calls = await Promise.all(
      [{ n: 2 }, { n: 11 }, { n: 101 }, {}, { n: 1, never: 1 }].map((args) => t.agent.call('pay', args)),
    );
    expect(calls.map(({ status }) => status)).toEqual([
      'completed',
      ...Array(3).fill('pending_approval'),
      'denied',
    ]);
    const second = await reviewerOf(t, 'second');
    for (const call of calls.slice(2, 4)) {
      for (const reviewer of [t.reviewer, second]) await vote(reviewer, call, remember('subject', 'tool'));
      expect((await t.agent.waitFor(call)).status).toBe('completed');
      expect((await t.agent.call('pay', call.arguments)).status).toBe('pending_approval');
    }

    await t.policy({ rules: [ask('any', { quorum: 2 })] });
    expect((await t.agent.call('pay', { n: 1 })).status).toBe('pending_approval');
  });
});
