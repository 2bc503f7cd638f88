import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import {
  blockQueue,
  type Cluster,
  ENGINE_MODES,
  eventually,
  type Handler,
  inTurn,
  reset,
  respond,
  stall,
  startCluster,
  startTarget,
  type TestTenant,
} from '../support/index.js';

const JSON_TYPE = { 'content-type': 'application/json' };

const cutShort: Handler = ({ response }) => {
  response.writeHead(200, { 'content-length': 100 }).write('{"ok":', () => response.destroy());
};

// What the target does on the first attempt, and where that leaves an idempotent tool and any other.
const FIRST_ATTEMPTS: [string, Handler, string, string][] = [
  ['429', respond(429), 'retried', 'retried'],
  ['400', respond(400), 'failed', 'failed'],
  ['408', respond(408), 'failed', 'failed'],
  ['500', respond(500), 'retried', 'failed'],
  ['503', respond(503), 'retried', 'failed'],
  ['502', respond(502), 'retried', 'outcome_unknown'],
  ['504', respond(504), 'retried', 'outcome_unknown'],
  ['a reset', reset, 'retried', 'outcome_unknown'],
  ['half an answer', cutShort, 'retried', 'outcome_unknown'],
  ['silence', stall, 'retried', 'outcome_unknown'],
];

const WITHDRAWALS: [string, (t: TestTenant) => PromiseLike<unknown>][] = [
  [
    'the tool is disabled',
    async (t) => t.tool('act', { ...(await t.admin.read('/v1/tools/act')), enabled: false }),
  ],
  ['the tool is deleted', (t) => t.admin.delete('/v1/tools/act').expect(204)],
  ['the key is revoked', (t) => t.admin.delete(`/v1/keys/${t.agent.keyId}`).expect(204)],
  ['policy denies it', (t) => t.policy({ rules: [{ name: 'stop', tools: ['act'], effect: 'deny' }] })],
];

describe.each(ENGINE_MODES)('on the $queue queue, with eager start $eager', (mode) => {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = await startCluster({ ...mode, leaseSeconds: 3 });
  });
  afterAll(() => cluster.stop());

  async function httpTool(handler: Handler, definition = {}) {
    const [t, target] = await Promise.all([cluster.createTenant(), startTarget(handler)]);
    await t.httpTool('act', target, definition);
    return { t, target };
  }

  async function runnersTool(definition = {}) {
    const t = await cluster.createTenant();
    const tool = { name: 'act', description: '', type: 'client', client: {}, ...definition };
    await t.runner.post('/v1/tools', tool).expect(201);
    const claim = async () =>
      (await t.runner.post('/v1/calls/claim?wait=30', { tools: true }).expect(200)).body.data[0];
    const answer = ({ id, claim_token }, result) =>
      t.runner.post(`/v1/calls/${id}/result`, { claim_token, result });
    return { t, claim, answer };
  }

  describe.concurrent.each([true, false])('a tool with idempotent %s', (idempotent) => {
    const ifSent = (safeStatus: string) => (idempotent ? safeStatus : 'outcome_unknown');
    const rows = FIRST_ATTEMPTS.map(([name, handler, ...ends]) => [name, ends[idempotent ? 0 : 1], handler]);

    test.each(rows)('after %s is %s', async (_name, end, handler) => {
      const timeout = handler === stall ? 2 : 30;
      const { t, target } = await httpTool(inTurn(handler, respond(200)), { idempotent, timeout });
      const call = await t.agent.call('act', { n: 1 });
      const attempts = end === 'retried' ? 2 : 1;
      expect(call).toMatchObject({ status: end === 'retried' ? 'completed' : end, attempts });
      expect(call.error === null).toBe(end === 'retried');
      const sent = target.requests.map((request) => [request.headers['idempotency-key'], request.text]);
      expect(sent).toEqual(Array(attempts).fill([call.id, '{"n":1}']));
    });

    test('fails after max_attempts when nothing could be sent', async () => {
      const { t, target } = await httpTool(respond(200), { idempotent, max_attempts: 2 });
      await target.stop();
      const call = await t.agent.call('act');
      expect(call).toMatchObject({ status: 'failed', attempts: 2, error: { type: 'connection' } });
    });

    test('is left alone for as long as Retry-After asks', async () => {
      const { t, target } = await httpTool(respond(429, {}, { 'retry-after': '2' }), {
        idempotent,
        max_attempts: 2,
      });
      expect(await t.agent.call('act')).toMatchObject({ status: 'failed', attempts: 2 });
      expect(target.requests[1].at - target.requests[0].at).toBeGreaterThanOrEqual(2000);
    });

    test('completes with a warning when its answer breaks output_schema', async () => {
      const { t } = await httpTool(respond(200), { idempotent, call: { output_schema: { type: 'array' } } });
      const call = await t.agent.call('act');
      expect(call).toMatchObject({
        status: 'completed',
        result: { ok: true },
        warnings: [expect.any(String)],
      });
    });

    test(`is ${ifSent('cancelled')} when cancelled after sending`, async () => {
      const { t, target } = await httpTool(stall, { idempotent });
      const made = t.agent.call('act');
      const id = (await target.received()).headers['idempotency-key'];
      await t.agent.post(`/v1/calls/${id}/cancel`).expect(200);
      expect(await made).toMatchObject({ status: ifSent('cancelled') });
    });

    test('fails at result_timeout when no runner took it', async () => {
      const { t } = await runnersTool({ idempotent, result_timeout: 0.2 });
      const call = await t.agent.call('act', {}, { until: '' });
      expect(call).toMatchObject({ status: 'failed', error: { type: 'timeout' } });
    });

    test(`is ${ifSent('failed')} at result_timeout when it was left to the caller`, async () => {
      const t = await cluster.createTenant();
      await t.tool('act', { idempotent, result_timeout: 0.2 });
      const call = await t.agent.call('act', {}, { until: '' });
      expect(call).toMatchObject({ status: ifSent('failed'), error: { type: 'timeout' } });
      await t.agent.post(`/v1/calls/${call.id}/result`, { result: 'late' }).expect(idempotent ? 409 : 200);
    });

    test(`is ${ifSent('failed')} at result_timeout when a webhook never calls back`, async () => {
      const [t, target] = await Promise.all([cluster.createTenant(), startTarget()]);
      const webhook = { url: target.url, mode: 'async' };
      await t.tool('act', { type: 'webhook', webhook, idempotent, result_timeout: 0.2 });
      expect(await t.agent.call('act', {}, { until: '' })).toMatchObject({ status: ifSent('failed') });
      expect(target.requests).toHaveLength(1);
    });
  });

  // A process keeps a call's row from admitting to finishing, and reads back only what it expects to have changed.
  test.concurrent.each([
    ['completed', respond(200, '{"id":9007199254740993,"text":"\\u0000\\ud800"}', JSON_TYPE)],
    ['failed', respond(400)],
    ['outcome_unknown', respond(502)],
  ])('a caller who waits is given the %s call just as it is stored', async (status, handler) => {
    const { t } = await httpTool(handler, { cost_usd: 0.25 });
    const odd = { text: '\0\ud800' };
    const { body, text } = await t.agent
      .post('/v1/calls?wait=30', { tool: 'act', arguments: odd, context: odd, reason: odd.text })
      .expect(201);
    expect(body.status).toBe(status);
    expect(text).toBe((await t.agent.get(`/v1/calls/${body.id}`).expect(200)).text);
  });

  describe.concurrent('leases', () => {
    test('a slow call outlasts its lease, and is sent once', async () => {
      const { t, target } = await httpTool((request) => setTimeout(() => request.reply(), 5000));
      expect(await t.agent.call('act')).toMatchObject({ status: 'completed', attempts: 1 });
      const { data } = await t.admin.read('/v1/events?type=call.outcome_unknown');
      expect([data.length, target.requests.length]).toEqual([0, 1]);
    });

    test('heartbeats keep a claim alive', async () => {
      const { t, claim, answer } = await runnersTool();
      await t.agent.call('act');
      const kept = await claim();
      const heartbeat = async () =>
        (await t.runner.post(`/v1/calls/${kept.id}/heartbeat`, { claim_token: kept.claim_token })).status;
      // They go out on a timer, so that one slow answer holds up none of the next.
      const beats = [heartbeat()];
      const beating = setInterval(() => beats.push(heartbeat()), 300);
      try {
        // A younger claim that lapses shows that a whole lease has passed, and that a sweep has come by.
        for (let lease = 0; lease < 2; lease++) {
          await t.agent.call('act');
          expect(await t.agent.waitFor(await claim())).toMatchObject({ status: 'outcome_unknown' });
          expect((await t.agent.read(`/v1/calls/${kept.id}`)).finished_at).toBeNull();
        }
      } finally {
        clearInterval(beating);
      }
      expect(new Set(await Promise.all(beats))).toEqual(new Set([200]));
      await answer(kept, 'done').expect(200);
    });

    test('a lapsed claim on an idempotent tool goes to the next runner, and the first cannot answer', async () => {
      const { t, claim, answer } = await runnersTool({ idempotent: true });
      await t.agent.call('act');
      const [first, second] = [await claim(), await claim()];
      await answer(first, 'stale').expect(409);
      expect((await answer(second, 'fresh').expect(200)).body).toMatchObject({
        result: 'fresh',
        attempts: 2,
      });
    });

    test('a lapsed claim on any other is outcome_unknown, which its late answer settles once', async () => {
      const { t, claim, answer } = await runnersTool();
      await t.agent.call('act');
      const claimed = await claim();
      expect(await t.agent.waitFor(claimed)).toMatchObject({ status: 'outcome_unknown' });
      expect((await answer(claimed, 'late').expect(200)).body).toMatchObject({
        status: 'completed',
        error: null,
      });
      await answer(claimed, 'later').expect(409);
    });
  });

  describe.concurrent('before any attempt', () => {
    test.each(WITHDRAWALS)('a queued and a held call are denied when %s', async (_name, withdraw) => {
      const { t, target } = await httpTool(respond(200));
      await t.policy({ rules: [{ name: 'ask', when: 'has(args.ask)', effect: 'ask' }] });
      const unblock = await blockQueue(t);
      const calls = [await t.agent.call('act', {}, { wait: 0 }), await t.agent.call('act', { ask: true })];
      expect(calls).toMatchObject([{ status: 'queued' }, { status: 'pending_approval' }]);
      await withdraw(t);
      await unblock();
      // The approval may already be closed. If it is not, approving must not help.
      expect([200, 409]).toContain((await t.reviewer.post(`/v1/approvals/${calls[1].id}/approve`)).status);
      for (const call of calls)
        expect(await t.admin.waitFor(call)).toMatchObject({ status: 'denied', attempts: 0 });
      expect(target.requests).toEqual([]);
    });

    test('a held call leaves the inbox by itself when its tool is deleted', async () => {
      const { t } = await httpTool(respond(200), { require_approval: true });
      const held = await t.agent.call('act');
      await t.admin.delete('/v1/tools/act').expect(204);
      expect(await t.agent.waitFor(held)).toMatchObject({ status: 'denied' });
      expect((await t.reviewer.read('/v1/approvals?status=pending')).data).toEqual([]);
    });

    test('a queued call is denied when its tenant is suspended', async () => {
      const { t, target } = await httpTool(respond(200));
      const unblock = await blockQueue(t);
      const { id } = await t.agent.call('act', {}, { wait: 0 });
      await t.operator.patch(`/v1/tenants/${t.id}`, { suspended: true }).expect(200);
      await unblock();
      // A suspended tenant cannot ask.
      const status = () => cluster.sql('SELECT status FROM calls WHERE id = $1', [id]);
      await eventually(async () => expect(await status()).toEqual([{ status: 'denied' }]));
      expect(target.requests).toEqual([]);
    });

    test('a cancelled call never runs, and a finished one cannot be cancelled', async () => {
      const { t, target } = await httpTool(respond(200));
      const unblock = await blockQueue(t);
      const queued = await t.agent.call('act', { n: 1 }, { wait: 0 });
      for (let again = 0; again < 2; again++) {
        const { body } = await t.agent.post(`/v1/calls/${queued.id}/cancel`).expect(200);
        expect(body).toMatchObject({
          status: 'cancelled',
          attempts: 0,
          error: { message: expect.any(String) },
        });
      }
      await unblock();
      const next = await t.agent.call('act', { n: 2 });
      await t.agent.post(`/v1/calls/${next.id}/cancel`);
      expect(await t.agent.waitFor(next)).toEqual(next);
      expect(target.requests.map((request) => request.json)).toEqual([{ n: 2 }]);
    });

    test('a held call expires when nobody decides', async () => {
      const { t } = await httpTool(respond(200), { require_approval: true });
      await t.policy({ approval: { expires_in: 0.2 } });
      const call = await t.agent.call('act', {}, { until: '' });
      expect(call).toMatchObject({ status: 'expired', error: { type: expect.any(String) } });
      expect(await t.reviewer.read(`/v1/approvals/${call.id}`)).toMatchObject({ status: 'expired' });
    });
  });
});
