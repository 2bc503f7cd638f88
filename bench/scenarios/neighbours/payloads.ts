// Loads of large requests, replies and answers.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { respond, startTarget } from '../../../test/support/target.js';
import type { TestTenant } from '../../../test/support/tenant.js';
import {
  type Answer,
  answeredOrRefused,
  atOnce,
  type Load,
  MIB,
  type Scene,
  send,
  times,
  turnOf,
  wideText,
} from './load.js';

const LONGEST_RUN_MS = 150_000;

async function tenantWithReport(scene: Scene, bytes: number, settings = {}): Promise<TestTenant> {
  const reply = respond(200, Buffer.from(wideText(bytes)), { 'content-type': 'text/plain; charset=utf-8' });
  const tenant = await scene.createTenant();
  await tenant.httpTool('report', await startTarget(reply), settings);
  return tenant;
}

/** It asks the database, so that the check is no load of its own. */
async function allComplete(scene: Scene, tenant: TestTenant, count: number, bytes: number): Promise<string> {
  const giveUpAt = Date.now() + LONGEST_RUN_MS;
  for (;;) {
    const [{ ended, whole }] = await scene.sql(
      `SELECT count(finished_at)::int AS ended,
              count(*) FILTER (WHERE status = 'completed' AND octet_length(result) >= $2)::int AS whole
       FROM calls WHERE tenant_id = $1`,
      [tenant.id, Math.floor(bytes)],
    );
    if (ended >= count || Date.now() > giveUpAt) {
      assert.equal(whole, count, `${whole} of ${count} calls completed with their whole reply.`);
      return `${count} completed`;
    }
    await sleep(250);
  }
}

const batchReplies: Load = {
  about: 'A batch of 128 whose replies are 9 MiB of text',
  async prepare(scene) {
    const [count, bytes] = [scene.size(128, 4), scene.size(9 * MIB, 2 * MIB)];
    const tenant = await tenantWithReport(scene, bytes);
    return async () => {
      const body = JSON.stringify(turnOf('report', count));
      answeredOrRefused([await send(tenant.agent, 'POST /v1/batches?wait=60', { body })]);
      return allComplete(scene, tenant, count, bytes);
    };
  },
};

const resultReads: Load = {
  about: '300 reads of one 9 MiB result',
  async prepare(scene) {
    const bytes = scene.size(9 * MIB, 2 * MIB);
    const { agent } = await tenantWithReport(scene, bytes);
    const { id } = await agent.call('report');
    return async () =>
      answeredOrRefused(await atOnce(scene.size(300, 8), () => send(agent, `GET /v1/calls/${id}`)), bytes);
  },
};

const cachedResults: Load = {
  about: '300 turns at once, each of three calls that the cache answers with 9 MiB',
  async prepare(scene) {
    const bytes = scene.size(9 * MIB, MIB);
    const { agent } = await tenantWithReport(scene, bytes, { idempotent: true, cache_ttl: 600 });
    await agent.call('report');
    const body = JSON.stringify(turnOf('report', 3));
    return async () => {
      const answers = await atOnce(scene.size(300, 2), () =>
        send(agent, 'POST /v1/batches?wait=60', { body }),
      );
      return answeredOrRefused(answers, 3 * bytes);
    };
  },
};

const callWaits: Load = {
  about: '250 waits on one call with 3.9 MiB of arguments',
  async prepare(scene) {
    const bytes = scene.size(3.9 * MIB, MIB);
    const tenant = await scene.createTenant();
    await tenant.tool('review');
    const { id } = await tenant.agent.call('review', { text: wideText(bytes) });
    return async () => {
      const waits = atOnce(scene.size(250, 8), () => send(tenant.agent, `GET /v1/calls/${id}?wait=60`));
      await sleep(scene.size(3000, 0));
      await tenant.agent.post(`/v1/calls/${id}/result`, { result: 'fine' }).expect(200);
      return answeredOrRefused(await waits, bytes);
    };
  },
};

const batchReplay: Load = {
  about: 'Four replays of the key of a batch with 32 results of 9 MiB',
  async prepare(scene) {
    const [count, bytes] = [scene.size(32, 2), scene.size(9 * MIB, 2 * MIB)];
    const tenant = await tenantWithReport(scene, bytes);
    const turn = { body: JSON.stringify(turnOf('report', count)), headers: { 'idempotency-key': 'turn-1' } };
    answeredOrRefused([await send(tenant.agent, 'POST /v1/batches', turn)]);
    await allComplete(scene, tenant, count, bytes);
    return async () => {
      const replays = await atOnce(4, () => send(tenant.agent, 'POST /v1/batches?wait=60', turn));
      await allComplete(scene, tenant, count, bytes);
      return answeredOrRefused(replays);
    };
  },
};

const denseBodies: Load = {
  about: '300 bodies of 3.8 MiB of small values at once',
  async prepare(scene) {
    const tenant = await scene.createTenant();
    await tenant.tool('plot');
    const points = times(Math.floor(scene.size(3.8 * MIB, MIB / 4) / 8), (n) => ({ x: n % 10 }));
    const body = Buffer.from(JSON.stringify({ tool: 'plot', arguments: { points } }));
    return async () =>
      answeredOrRefused(
        await atOnce(scene.size(300, 4), () => send(tenant.agent, 'POST /v1/calls', { body })),
      );
  },
};

const densePolicy: Load = {
  about: 'Calls and trials with 3.8 MiB of small values, which a budget and then facts read',
  async prepare(scene) {
    const tenant = await tenantWithReport(scene, 100, { idempotent: true });
    await tenant.tool('plot');
    const points = times(Math.floor(scene.size(3.8 * MIB, MIB / 4) / 8), (n) => ({ x: n % 10 }));
    const body = Buffer.from(JSON.stringify({ tool: 'plot', arguments: { n: 1, points } }));
    const policies = [
      { budgets: [{ per: 'tenant', sum: 'args.n', max: 100 }] },
      { facts: [{ name: 'checked', tools: ['plot'], from: 'report', arguments: { all: 'args.points' } }] },
    ];
    return async () => {
      const answers: Answer[] = [];
      for (const policy of policies) {
        await tenant.policy(policy);
        answers.push(await send(tenant.agent, 'POST /v1/calls', { body }));
        answers.push(await send(tenant.admin, 'POST /v1/policy/explain', { body }));
      }
      return answeredOrRefused(answers, body.length / 2);
    };
  },
};

const largeDefinitions: Load = {
  about: '150 calls at once of a tool with a default of 1 MB, and of an app with 3 MB of setup',
  async prepare(scene) {
    const tenant = await scene.createTenant();
    const input_schema = {
      type: 'object',
      properties: { notes: { default: wideText(scene.size(1_000_000, 30_000)) } },
    };
    await tenant.tool('review', { client: { input_schema } });
    const source = 'export const run = (input, { setup }) => setup.notes.length;';
    await tenant.admin
      .put('/v1/apps/big/app', { runtime: 'javascript', source, functions: { run: {} } })
      .expect(201);
    const setup = { notes: wideText(scene.size(3_000_000, 30_000)) };
    await tenant.tool('measure', { type: 'app', app: { ref: 'big/app', setup } });
    const burst = (path: string, tool: string) =>
      atOnce(scene.size(150, 2), () =>
        send(tenant.agent, `POST ${path}`, { body: JSON.stringify({ tool }) }),
      );
    return async () => {
      const filled = await burst('/v1/calls', 'review');
      answeredOrRefused(filled, input_schema.properties.notes.default.length);
      const measured = await burst('/v1/calls?wait=60', 'measure');
      for (const { status, start } of measured)
        assert(status === 429 || start.includes(`"result":${setup.notes.length}`), start);
      return answeredOrRefused([...filled, ...measured]);
    };
  },
};

const largeReplies: Load = {
  about: '112 replies of 8.6 MB of JSON, beside a refund that answers 450 kB with a time-out of 10 s',
  async prepare(scene) {
    const [count, bytes] = [scene.size(112, 3), scene.size(8_600_000, 1_000_000)];
    const tenant = await scene.createTenant();
    await tenant.httpTool('report', await startRecordsTarget(bytes));
    return async () => {
      await atOnce(count, () => tenant.agent.post('/v1/calls', { tool: 'report' }).expect(201));
      return allComplete(scene, tenant, count, bytes);
    };
  },
  async quiet(tenant) {
    await tenant.httpTool('refund', await startRecordsTarget(450_000), { timeout: 10 });
    return { tool: 'refund', input: { cents: 4200 }, everyMs: 400 };
  },
};

function startRecordsTarget(bytes: number) {
  const record = { id: 1234, state: 'settled', tags: [1, 2] };
  const records = times(Math.ceil(bytes / JSON.stringify(record).length), () => record);
  return startTarget(
    respond(200, Buffer.from(JSON.stringify(records)), { 'content-type': 'application/json' }),
  );
}

const largeSessions: Load = {
  about: 'Turns in 150 sessions at once, each with 3.8 MiB of context',
  async prepare(scene) {
    const { agent } = await tenantWithReport(scene, 100);
    const context = { notes: wideText(scene.size(3.8 * MIB, 100_000)) };
    const bodies: string[] = [];
    for (let n = 0; n < scene.size(150, 3); n++) {
      const { id } = (await agent.post('/v1/sessions', { context }).expect(201)).body;
      bodies.push(JSON.stringify({ ...turnOf('report', 1), session_id: id }));
    }
    return async () =>
      answeredOrRefused(
        await atOnce(bodies.length, (n) => send(agent, 'POST /v1/batches?wait=60', { body: bodies[n] })),
      );
  },
};

export const PAYLOAD_LOADS = {
  'batch-replies': batchReplies,
  'result-reads': resultReads,
  'cached-results': cachedResults,
  'call-waits': callWaits,
  'batch-replay': batchReplay,
  'dense-bodies': denseBodies,
  'dense-policy': densePolicy,
  'large-definitions': largeDefinitions,
  'large-replies': largeReplies,
  'large-sessions': largeSessions,
};
