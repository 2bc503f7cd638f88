// Loads that store much, and then read or delete it.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { echo, respond, startTarget } from '../../../test/support/target.js';
import type { TestTenant } from '../../../test/support/tenant.js';
import { copyCall, copyEvents } from '../../history.js';
import {
  type Answer,
  answeredOrRefused,
  atOnce,
  errorOf,
  fromClients,
  type Load,
  MIB,
  open,
  type Scene,
  send,
  times,
  turnOf,
  wideText,
} from './load.js';

const LONGEST_PURGE_MS = 120_000;

const memory: Load = {
  about: '600 memory_set of 1 MiB, then memory_getall',
  async prepare(scene) {
    const { admin, agent } = await scene.createTenant();
    await admin.post('/v1/imports/builtins', { select: ['category:memory'] }).expect(200);
    const { id: session_id } = (await agent.post('/v1/sessions', {}).expect(201)).body;
    const value = 'x'.repeat(MIB - 16);
    return async () => {
      const count = scene.size(600, 3);
      await fromClients(2, count, async (n) => {
        const body = `{"tool":"memory_set","session_id":"${session_id}","arguments":{"key":"k${n}","value":"${value}"}}`;
        const { start } = await send(agent, 'POST /v1/calls?wait=60', { body });
        assert.match(start, /"status":"completed"/);
      });
      const all = await agent.call('memory_getall', {}, { session_id });
      if (all.status === 'completed') assert.equal(Object.keys(all.result).length, count);
      else assert.match(all.error.hint, /"after"/);
      const first = await agent.call('memory_getall', { after: '' }, { session_id });
      assert.equal(first.result.values.k0, value);
      answeredOrRefused([await send(agent, `GET /v1/sessions/${session_id}/state`)], value.length);
      return `${count} kept, read in pages`;
    };
  },
};

const largeTools: Load = {
  about: '1,100 tools of 1 MB, then a misspelt name, a search, a listing and the catalog',
  async prepare(scene) {
    const { admin, agent } = await scene.createTenant();
    const input_schema = { type: 'object', description: 'word '.repeat(200_000) };
    const body = Buffer.from(
      JSON.stringify({ description: 'A report.', type: 'client', client: { input_schema } }),
    );
    return async () => {
      const puts = await fromClients(2, scene.size(1100, 3), (n) =>
        send(admin, `PUT /v1/tools/report_${n}`, { body }),
      );
      const error = await errorOf(agent, 'reprot_1');
      assert(error.context.suggestions.includes('report_1'), error.hint);
      assert.equal((await agent.read('/v1/catalog/search?q=report_1')).data[0].name, 'report_1');
      answeredOrRefused([await send(admin, 'GET /v1/tools')], body.length);
      answeredOrRefused([await send(agent, 'GET /v1/catalog?format=anthropic&select=report_1')], 1_000_000);
      const whole = await send(agent, 'GET /v1/catalog?format=anthropic');
      assert.match(whole.start, scene.isFullSize ? /may be at most \d+ MiB/ : /report_0/);
      return answeredOrRefused(puts);
    };
  },
};

const largeLists: Load = {
  about: '300 listings at once of 30 sessions with 3.8 MiB of context, and then of 200 skills of 200 kB',
  async prepare(scene) {
    const { admin, agent } = await scene.createTenant();
    const context = { notes: wideText(scene.size(3.8 * MIB, 100_000)) };
    for (let n = 0; n < scene.size(30, 2); n++) await agent.post('/v1/sessions', { context }).expect(201);
    const skill = { description: 'A skill.', instructions: wideText(199_000) };
    for (let n = 0; n < scene.size(200, 1); n++) await admin.put(`/v1/skills/skill-${n}`, skill).expect(201);
    return async () => {
      const answers: Answer[] = [];
      for (const list of ['sessions', 'skills']) {
        const pages = await atOnce(scene.size(300, 2), () => send(admin, `GET /v1/${list}?limit=500`));
        answeredOrRefused(pages, scene.size(32_000_000, 199_000));
        answers.push(...pages);
      }
      return answeredOrRefused(answers);
    };
  },
};

const definitionReads: Load = {
  about: '600 reads at once of an app with 2 MB of source',
  async prepare(scene) {
    const { admin } = await scene.createTenant();
    const source = `// ${wideText(scene.size(2_000_000, 300_000))}\nexport function run() {}`;
    await admin
      .put('/v1/apps/big/app', { runtime: 'javascript', source, functions: { run: {} } })
      .expect(201);
    return async () =>
      answeredOrRefused(
        await atOnce(scene.size(600, 4), () => send(admin, 'GET /v1/apps/big/app')),
        source.length,
      );
  },
};

const erasure: Load = {
  about: 'Erasing a user with 80 calls whose errors are 9 MiB',
  async prepare(scene) {
    const count = scene.size(80, 3);
    const tenant = await scene.createTenant();
    await tenant.tool('review');
    const { id } = await tenant.agent.call('review', {}, { user_id: 'ada' });
    const context = { log: wideText(scene.size(9 * MIB, 2 * MIB)) };
    const error = { type: 'timeout', message: 'Too slow.', recoverable: false, context };
    await tenant.agent.post(`/v1/calls/${id}/result`, { error }).expect(200);
    await copyCall(scene, id, 'a', count - 1, { isRecent: true });
    return async () => {
      const { body } = await tenant.admin.post('/v1/erasures', { user_id: 'ada' });
      assert.equal(body.calls, count);
      const left = { ...error, message: '[erased]', hint: null, context: null };
      assert.deepEqual((await tenant.agent.read(`/v1/calls/${id}`)).error, left);
      return `${count} erased`;
    };
  },
};

const fullMarks: Load = {
  about: '300 calls at once in a session whose rules read 15 marks of 1 MB',
  async prepare(scene) {
    const tenant = await scene.createTenant();
    const addresses = times(scene.size(9900, 100), (n) => `person-${n}-${'x'.repeat(70)}@example.com`);
    await tenant.httpTool('contacts', await startTarget(respond(200, { addresses })));
    await tenant.tool('mail');
    const names = times(scene.size(15, 2), (n) => `seen_${n}`);
    await tenant.policy({
      marks: names.map((name) => ({ name, tools: ['contacts'], values: 'result.addresses' })),
      rules: names.map((name) => ({
        name,
        tools: ['mail'],
        when: `!(args.to in marks.${name})`,
        effect: 'deny',
      })),
    });
    const { id: session_id } = (await tenant.agent.post('/v1/sessions', {}).expect(201)).body;
    await tenant.agent.call('contacts', {}, { session_id });
    const body = JSON.stringify({ tool: 'mail', arguments: { to: addresses[1] }, session_id });
    return async () => {
      const answers = await atOnce(scene.size(300, 2), () => send(tenant.agent, 'POST /v1/calls', { body }));
      for (const { status, start } of answers)
        assert(status === 429 || start.includes('"awaiting_result"'), start);
      return answeredOrRefused(answers);
    };
  },
};

const eventReads: Load = {
  about: '300 pages of 500 events with 7 kB of metadata, and then 100 streams that catch up on 2,400',
  async prepare(scene) {
    const tenant = await scene.createTenant();
    await tenant.tool('review', { require_approval: true });
    const metadata = { rows: times(450, (n) => ({ n, t: [] })) };
    const body = JSON.stringify({ tool: 'review', metadata });
    await fromClients(20, scene.size(1200, 10), () => send(tenant.agent, 'POST /v1/calls', { body }));
    const last = (await tenant.admin.read('/v1/events?cursor=now')).next_cursor;
    // As a client does, it comes back if the stream breaks off.
    async function catchUp(cursor: string): Promise<void> {
      const headers = { accept: 'text/event-stream' };
      const { body: stream } = await open(tenant.admin, `GET /v1/events?cursor=${cursor}`, { headers });
      let end = '';
      try {
        for await (const chunk of stream) {
          end = (end + chunk.toString('latin1')).slice(-20_000);
          if (end.includes(`id: ${last}\n`)) return;
        }
      } catch {
        await sleep(1000);
      }
      return catchUp(end.match(/evt_\d{16}/)?.[0] ?? cursor);
    }
    return async () => {
      const pages = await atOnce(scene.size(300, 2), () => send(tenant.admin, 'GET /v1/events?limit=500'));
      await atOnce(scene.size(100, 2), (n) => catchUp(`evt_${String(1 + 7 * n).padStart(16, '0')}`));
      return `${answeredOrRefused(pages, scene.size(3_000_000, 100_000))}, and every stream caught up`;
    };
  },
};

const importing: Load = {
  about: 'An import of 20,000 tools, with 12 secret writes meanwhile',
  async prepare(scene) {
    const tenant = await scene.createTenant();
    const tools = times(scene.size(20_000, 200), (n) => ({
      name: `operation_${n}`,
      description: `Carries out operation ${n} on an order.`,
      input_schema: {
        type: 'object',
        properties: { order: { type: 'string' }, [`n${n}`]: { type: 'integer' } },
      },
    }));
    const body = JSON.stringify({ tools });
    return async () => {
      let isOver = false;
      const imported = tenant.admin.post('/v1/imports/tools', body).expect(200);
      const done = Promise.resolve(imported).finally(() => {
        isOver = true;
      });
      // Twelve writers go on until the end, so that some meet the import while it holds the tenant's lock.
      const writes = atOnce(12, async (n) => {
        do await tenant.secret(`SECRET_${n}`, randomUUID());
        while (!(await sleep(scene.size(500, 50), isOver)));
      });
      const [report] = await Promise.all([done, writes]);
      assert.equal(report.body.created.length, tools.length);
      assert.equal((await errorOf(tenant.agent, 'operatoin_7')).context.suggestions[0], 'operation_7');
      answeredOrRefused([await send(tenant.agent, 'GET /v1/catalog?format=anthropic')], tools.length * 100);
      return `${tools.length} created`;
    };
  },
};

const strictCatalog: Load = {
  about: 'Strict catalogs with one schema of 1 MiB',
  async prepare(scene) {
    const tenant = await scene.createTenant();
    const fields = times(scene.size(31_000, 6000), (n) => [`field_${n}`, { type: 'string' }]);
    const groups = times(10, (n) => [
      `group_${n}`,
      { type: 'object', properties: Object.fromEntries(fields.filter((_, index) => index % 10 === n)) },
    ]);
    const input_schema = { type: 'object', properties: Object.fromEntries(groups) };
    return async () => {
      await tenant.tool('form', { client: { input_schema } });
      const formats = ['openai-chat', 'openai-responses', 'anthropic', 'gemini', 'mcp'];
      const reads = await fromClients(2, scene.size(30, 5), (n) =>
        send(tenant.agent, `GET /v1/catalog?strict=true&format=${formats[n % formats.length]}`),
      );
      return answeredOrRefused(reads, JSON.stringify(input_schema).length);
    };
  },
};

async function tenantWithHistory(scene: Scene, calls: number): Promise<[TestTenant, string]> {
  const tenant = await scene.createTenant();
  await tenant.httpTool('echo', await startTarget(echo));
  const { id } = await tenant.agent.call('echo', { order: 'A-1' });
  await copyCall(scene, id, 'a', calls - 1, { isRecent: true });
  return [tenant, id];
}

const stats: Load = {
  about: '30 requests for statistics of 100,000 calls',
  async prepare(scene) {
    const calls = scene.size(100_000, 500);
    const [{ admin }] = await tenantWithHistory(scene, calls);
    return async () => {
      // Each asks for other buckets, so that no answer can serve two.
      const answers = await atOnce(scene.size(30, 10), (n) =>
        send(admin, `GET /v1/stats?bucket_seconds=${600 + n}`),
      );
      for (const { status, start } of answers)
        assert(status === 429 || start.includes(`"calls":${calls}`), start);
      return answeredOrRefused(answers);
    };
  },
};

const deleteTenant: Load = {
  about: 'Deleting a tenant with 100,000 calls while it makes keyed ones',
  async prepare(scene) {
    const calls = scene.size(100_000, 300);
    const [tenant, id] = await tenantWithHistory(scene, calls);
    await tenant.admin.read('/v1/events');
    await copyEvents(scene, id, 'a', calls - 1);
    const body = JSON.stringify(turnOf('echo', 1));
    return async () => {
      const calling = atOnce(4, async () => {
        for (;;) {
          const headers = { 'idempotency-key': randomUUID() };
          const { status, start } = await send(tenant.agent, 'POST /v1/batches?wait=1', { body, headers });
          if (status === 401) return;
          assert(status < 500, start);
          await sleep(20);
        }
      });
      await Promise.all([
        calling,
        sleep(100).then(() => scene.operator.delete(`/v1/tenants/${tenant.id}`).expect(204)),
      ]);
      const giveUpAt = Date.now() + LONGEST_PURGE_MS;
      // The chain goes after its tenant, and its head last of all.
      const lastRows =
        'SELECT FROM tenants WHERE id = $1 UNION ALL SELECT FROM chain_heads WHERE tenant_id = $1';
      while ((await scene.sql(lastRows, [tenant.id])).length > 0) {
        assert(Date.now() < giveUpAt, 'The tenant was never purged.');
        await sleep(250);
      }
      const tables = await scene.sql(
        `SELECT table_name FROM information_schema.columns WHERE column_name = 'tenant_id' AND table_schema = current_schema()`,
      );
      for (const { table_name } of tables) {
        const left = await scene.sql(`SELECT FROM ${table_name} WHERE tenant_id = $1 LIMIT 1`, [tenant.id]);
        assert.equal(left.length, 0, `The tenant still has rows in ${table_name}.`);
      }
      return 'nothing left';
    };
  },
};

export const STORE_LOADS = {
  memory,
  'large-tools': largeTools,
  'large-lists': largeLists,
  'definition-reads': definitionReads,
  erasure,
  'full-marks': fullMarks,
  'event-reads': eventReads,
  import: importing,
  'strict-catalog': strictCatalog,
  stats,
  'delete-tenant': deleteTenant,
};
