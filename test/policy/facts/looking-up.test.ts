import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import {
  blockQueue,
  createTenant,
  eventually,
  inTurn,
  respond,
  sharedServer,
  stall,
  startTarget,
} from '../../support/index.js';
import { appTool } from '../../support/published.js';
import { CHARGE, openShop } from './shop.js';

test.concurrent('a look-up that hangs is given up after ten seconds, and holds up no other call', async () => {
  const tenant = await createTenant({ limits: { concurrency: 1 } });
  const { t, target, refund, refunds } = await openShop({ tenant });
  await t.httpTool('other', target.on('/get_charge', stall));
  const asking = refund(100);
  const hanging = await target.received(1, '/get_charge');
  expect((await t.agent.call('other')).status).toBe('completed');
  expect(hanging.open).toBe(true);
  const call = await asking;
  expect(call).toMatchObject({ status: 'denied', error: { recoverable: true } });
  await hanging.closed;
  expect(refunds()).toBe(0);
  expect((await t.reviewer.read(`/v1/calls/${call.id}`)).fact_errors).toHaveProperty('charge');
});

test.concurrent('rules read what the gate looked up, and the look-up is on record', async () => {
  const call = { headers: { authorization: 'Bearer ${{secrets.SHOP}}' } };
  const { t, target, charge, refund, refunds } = await openShop({ source: { call, require_approval: true } });
  await t.secret('SHOP?user_id=ada', 'the-key-of-ada');
  const allowed = await refund(100, { user_id: 'ada' });
  expect(allowed.status).toBe('completed');
  expect(target.requests[0].headers.authorization).toBe('Bearer the-key-of-ada');
  expect((await refund(5001, { user_id: 'ada' })).decision).toMatchObject({
    effect: 'deny',
    rule: 'too-much',
  });
  expect(refunds()).toBe(1);

  expect((await t.reviewer.read(`/v1/calls/${allowed.id}`)).facts).toEqual({ charge });
  expect((await t.admin.read(`/v1/calls?fact_of=${allowed.id}`)).data).toMatchObject([
    { tool: 'get_charge', fact_of: allowed.id, user_id: 'ada', status: 'completed', result: charge },
  ]);
  const [{ salt }] = await (await sharedServer()).sql('SELECT salt FROM calls WHERE id = $1', [allowed.id]);
  const [first] = (await t.admin.read(`/v1/calls/${allowed.id}/events`)).data;
  expect(first.data.facts_hash).toBe(
    createHash('sha256')
      .update(salt + JSON.stringify({ charge }))
      .digest('hex'),
  );

  await t.admin.post('/v1/erasures', { user_id: 'ada' });
  const erased = (await t.admin.read('/v1/calls')).data;
  expect(erased).toHaveLength(4);
  expect(JSON.stringify(erased)).not.toMatch(/\b5000\b/);
});

test.concurrent('the model is told whether trying later may help, and a failed fact fails has() too', async () => {
  const rules = [{ name: 'known', when: 'has(facts.charge) && facts.charge.disputed', effect: 'deny' }];
  const { t, target, answer, refund } = await openShop({ policy: { rules }, source: { max_attempts: 2 } });
  const unknown = await t.agent.call('refund', { charge: 'ch_2' });
  expect(unknown).toMatchObject({ status: 'denied', error: { recoverable: false } });
  target.on('/get_charge', inTurn(respond(503), respond(503), respond(503), answer));
  expect((await refund(100)).error).toMatchObject({
    recoverable: true,
    hint: expect.stringMatching(/later/),
  });
  const second = await refund(100);
  expect(second.status).toBe('completed');
  expect((await t.admin.read(`/v1/calls?fact_of=${second.id}`)).data).toMatchObject([{ attempts: 2 }]);
  await t.admin.delete('/v1/tools/get_charge');
  expect((await refund(100)).status).toBe('denied');
});

test.concurrent('a charge that does not exist is blamed on the fact, under the first rule that reads it', async () => {
  const { t } = await openShop();
  expect(await t.agent.call('refund', { charge: 'ch_2', cents: 1 })).toMatchObject({
    decision: { rule: 'disputed', reason: expect.stringContaining('the fact "charge" could not be had') },
    error: { recoverable: false, hint: expect.stringContaining('may not exist') },
  });
});

test.concurrent('facts read earlier ones, go through lists, and run together where they can', async () => {
  const t = await createTenant();
  const target = await startTarget();
  target.on('/get_trip', async (request) => {
    await target.received(1, '/get_user');
    request.reply(200, { legs: Array.from({ length: request.json.legs }, (_, number) => ({ number })) });
  });
  target.on('/get_flight', (request) =>
    request.reply(request.json.number === request.json.lost ? 404 : 200, request.json),
  );
  for (const name of ['get_trip', 'get_user', 'get_flight', 'cancel'])
    await t.httpTool(name, target, { idempotent: true });
  const tools = ['cancel'];
  await t.policy({
    facts: [
      { name: 'trip', tools, from: 'get_trip', arguments: { legs: 'args.legs' } },
      {
        name: 'legs',
        tools,
        each: 'facts.trip.legs',
        from: 'get_flight',
        arguments: { number: 'item.number', lost: 'args.lost' },
      },
      { name: 'user', tools, from: 'get_user', arguments: { limit: 1 } },
      { name: 'skipped', tools, when: 'args.legs < 0', from: 'get_user' },
      { name: 'other', tools: ['get_flight'], from: 'get_user' },
    ],
    rules: [
      {
        name: 'legs',
        tools,
        when: 'size(facts.legs) != args.legs || has(facts.skipped) || has(facts.other)',
        effect: 'deny',
      },
    ],
    budgets: [{ per: 'tenant', tools: ['get_flight'], calls: 0 }],
  });
  const cancel = (legs, lost = -1) => t.admin.call('cancel', { legs, lost });
  expect((await cancel(2)).facts.legs).toEqual([0, 1].map((number) => ({ number, lost: -1 })));
  expect((await cancel(0)).status).toBe('completed');
  expect((await cancel(48)).status).toBe('completed');
  expect(target.requestsTo('/get_flight')).toHaveLength(50);
  expect(await cancel(49)).toMatchObject({
    status: 'denied',
    fact_errors: { legs: expect.stringMatching(/48 left/) },
  });
  expect(target.requestsTo('/get_flight')).toHaveLength(50);
  expect(await cancel(3, 1)).toMatchObject({
    status: 'denied',
    fact_errors: { legs: expect.stringMatching(/404/) },
  });
});

test.concurrent('nothing is looked up for a call that is invalid, out of reach or a repeat', async () => {
  const input_schema = { type: 'object', properties: { charge: {}, cents: {} }, required: ['charge'] };
  const { t, lookUps } = await openShop({ refund: { call: { input_schema } } });
  await t.agent.post('/v1/calls', { tool: 'refund', arguments: {} }).expect(422);
  const limited = await t.key({ role: 'agent', subject: 'limited', tools: [] });
  expect((await limited.call('refund', { charge: 'ch_1', cents: 1 })).decision.source).toBe('key');
  expect(lookUps()).toBe(0);

  // A key needs no right to the tool that a fact comes from.
  const refunder = await t.key({ role: 'agent', subject: 'refunder', tools: ['refund'] });
  const body = { tool: 'refund', arguments: { charge: 'ch_1', cents: 1 } };
  const send = () => refunder.post('/v1/calls?wait=30', body).set('idempotency-key', 'once');
  expect((await send().expect(201)).body.status).toBe('completed');
  await send().expect(200);
  expect(lookUps()).toBe(1);
});

test.concurrent("a batch's look-ups run together, and skip the tenant's backlog", async () => {
  const { t, target, answer } = await openShop();
  await blockQueue(t);
  target.on('/get_charge', (request) => target.received(2, '/get_charge').then(() => answer(request)));
  const calls = [100, 9000].map((cents) => ({
    type: 'tool_use',
    id: `t${cents}`,
    name: 'refund',
    input: { charge: 'ch_1', cents },
  }));
  const { body } = await t.agent.post('/v1/batches', { format: 'anthropic', calls }).expect(201);
  expect(body.calls.map(({ status }) => status)).toEqual(['queued', 'denied']);
});

test.concurrent("a cached look-up is shared with no caller's own call, and a held call gets past it", async () => {
  const { t, charge, refund, lookUps } = await openShop({ source: { cache_ttl: 600, hidden: false } });
  await refund(1);
  const held = await refund(2000);
  expect(lookUps()).toBe(1);
  expect((await t.agent.call('get_charge', { id: 'ch_1' })).cached).toBe(false);
  charge.disputed = true;
  await t.reviewer.approve(held);
  expect((await t.agent.waitFor(held)).status).toBe('denied');
});

test.concurrent('a secret that a look-up echoes is scrubbed from the fact, and a huge result is no fact', async () => {
  const call = { headers: { authorization: '${{secrets.SHOP}}' } };
  const { t, target } = await openShop({ source: { call }, policy: { rules: [] } });
  await t.secret('SHOP', 'a-very-secret-key');
  target.on('/get_charge', (request) => request.reply(200, { seen: request.headers.authorization }));
  const { facts } = await t.admin.call('refund', { charge: 'ch_1' });
  expect(facts.charge.seen).toBeTypeOf('string');
  expect(facts.charge.seen).not.toContain('secret-key');
  target.on('/get_charge', respond(200, 'x'.repeat(1024 * 1024)));
  expect((await t.admin.call('refund', { charge: 'ch_1' })).fact_errors.charge).toMatch(/1 MiB/);
});

test.concurrent('a policy with a faulty fact is refused with its place, and the old one stays', async () => {
  const { t, target } = await openShop();
  await t.tool('ask_me', { idempotent: true });
  await t.tool('hook', { type: 'webhook', idempotent: true, webhook: { url: target.url, mode: 'async' } });
  const reading = (name, other) => ({ ...CHARGE, name, arguments: { id: `facts.${other}.id` } });
  const faults = [
    [{ facts: [{ ...CHARGE, from: 'get_chrage' }] }, '/facts/0/from', /Did you mean.*get_charge/],
    [{ facts: [{ ...CHARGE, from: 'refund' }] }, '/facts/0/from', /not idempotent/],
    [{ facts: [{ ...CHARGE, from: 'ask_me' }] }, '/facts/0/from', /type client/],
    [{ facts: [{ ...CHARGE, from: 'hook' }] }, '/facts/0/from', /async/],
    [{ facts: [reading('a', 'b'), reading('b', 'a')] }, '/facts/0/arguments/id', /circle/],
    [{ facts: [reading('a', 'a')] }, '/facts/0/arguments/id', /circle/],
    [{ facts: [CHARGE, CHARGE] }, '/facts/1/name', /earlier fact/],
    [{ facts: [{ ...CHARGE, name: 'the-charge' }] }, '/facts/0/name', /underscores/],
    [{ facts: [{ ...CHARGE, arguments: { 'a/b': 'item.id' } }] }, '/facts/0/arguments/a~1b', /"item" is not/],
    [{ facts: [{ ...CHARGE, each: 'args.' }] }, '/facts/0/each', /line 1/],
    [{ facts: [{ ...CHARGE, tools: ['refnud'] }] }, '/facts/0/tools/0', /refund/],
    [
      { facts: [CHARGE], rules: [{ name: 'r', when: 'facts.order.paid', effect: 'deny' }] },
      '/rules/0/when',
      /facts.order/,
    ],
  ] as const;
  for (const [policy, pointer, detail] of faults) {
    const { body } = await t.admin.put('/v1/policy', policy).expect(422);
    expect(body.errors).toMatchObject([{ pointer, detail: expect.stringMatching(detail) }]);
  }
  expect(await t.admin.read('/v1/policy')).toMatchObject({ version: 1, facts: [{ name: 'charge' }] });
  const rules = [{ name: 'probe', when: 'facts.charge.amount > 10', effect: 'deny' }];
  expect((await t.agent.post('/v1/sessions', { rules }).expect(422)).body.detail).toMatch(/only the tenant/);
});

test.concurrent('a fact can come from a webhook, an app or an MCP server', async () => {
  const t = await createTenant();
  const target = await startTarget();
  target.on('/check', (request) => request.reply(200, { safe: request.json.team === 'blue' }));
  target.on('/mcp', (request) => {
    const { id, method } = request.json ?? {};
    const result = {
      initialize: {
        protocolVersion: '2025-11-25',
        capabilities: { tools: {} },
        serverInfo: { name: 's', version: '1' },
      },
      'tools/list': { tools: [{ name: 'stock', inputSchema: { type: 'object' } }] },
      'tools/call': { content: [{ type: 'text', text: '{"left": 3}' }] },
    }[method];
    if (result) request.reply(200, { jsonrpc: '2.0', id, result });
    else request.reply(method === 'notifications/initialized' ? 202 : 400);
  });
  await t.admin.put('/v1/mcp-servers/up', { url: `${target.url}/mcp` }).expect(201);
  await t.admin.post('/v1/imports/mcp', { server: 'up' }).expect(200);
  await t.tool('stock', { ...(await t.admin.read('/v1/tools/stock')), idempotent: true });
  await t.tool('check', { type: 'webhook', idempotent: true, webhook: { url: `${target.url}/check` } });
  await appTool(t, 'double', 'export const run = ({ n }) => 2 * n;', { idempotent: true });
  await t.httpTool('ship', target);
  await t.policy({
    facts: [
      { name: 'check', from: 'check', arguments: { team: 'context.team' } },
      { name: 'stock', from: 'stock' },
      { name: 'double', from: 'double', arguments: { n: 'facts.stock.left' } },
    ],
  });
  const { facts } = await t.admin.call('ship', {}, { context: { team: 'blue' } });
  expect(facts).toEqual({ check: { safe: true }, stock: { left: 3 }, double: 6 });
});

test.concurrent('facts count towards stored_bytes, and nothing is looked up past it', async () => {
  const tenant = await createTenant({ limits: { stored_bytes: 150_000 } });
  const { t, target, lookUps } = await openShop({ tenant, policy: { rules: [] } });
  // The look-up's result fits the limit, and with the call's copy of it the limit is passed.
  target.on('/get_charge', respond(200, 'x'.repeat(100_000)));
  const send = () => t.agent.post('/v1/calls', { tool: 'refund', arguments: { charge: 'ch_1' } });
  await send();
  await eventually(() => send().expect(429));
  await eventually(async () => {
    const before = lookUps();
    await send().expect(429);
    expect(lookUps()).toBe(before);
  });
});
