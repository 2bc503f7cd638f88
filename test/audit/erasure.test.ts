import { expect, test } from 'vitest';
import { createTenant, echo, eventually, respond, sharedServer, startTarget } from '../support/index.js';
import { exportedLines } from './reading.js';

const server = await sharedServer();
const target = await startTarget(echo);

/** The tables in which any row holds the text. */
async function tablesHolding(text) {
  const rows = await server.sql(
    `SELECT table_name FROM information_schema.tables WHERE table_schema = 'public' AND
       strpos(query_to_xml(format('SELECT 1 FROM %I t WHERE strpos(t::text, %L) > 0 LIMIT 1', table_name, $1::text),
         false, true, '')::text, '<row') > 0`,
    [text],
  );
  return rows.map(({ table_name }) => table_name).sort();
}

/** The columns that hold the text, and of which the planner's statistics keep samples. */
async function sampledColumnsHolding(text) {
  await server.sql('ANALYZE calls, batches, sessions, session_state');
  const rows = await server.sql(
    `WITH sampled AS MATERIALIZED (
       SELECT tablename, attname::text FROM pg_stats JOIN pg_tables USING (schemaname, tablename) WHERE schemaname = 'public')
     SELECT tablename || '.' || attname AS name FROM sampled WHERE strpos(query_to_xml(
       format('SELECT 1 FROM %I WHERE strpos(%I::text, %L) > 0 LIMIT 1', tablename, attname, $1::text),
       false, true, '')::text, '<row') > 0`,
    [text],
  );
  return rows.map(({ name }) => name);
}

test("an erasure removes all that a user's calls held, and leaves the chain as it was", async () => {
  const t = await createTenant();
  const mark = `private-${t.id}`;
  target.on('/fail', respond(400, { mark }));
  await Promise.all([
    t.httpTool('note', target, { require_approval: true }),
    t.httpTool('fail', target),
    t.httpTool('plain', target),
    t.tool('pick'),
  ]);
  await t.policy({
    rules: [{ name: 'lookup', tools: ['note'], when: '{"a": true}[args.mark]', effect: 'ask' }],
  });
  const ada = { user_id: 'ada', metadata: { mark } };
  const { body: session } = await t.agent.post('/v1/sessions', { ...ada, context: { mark } }).expect(201);
  const edited = await t.agent.call(
    'note',
    { mark },
    { ...ada, session_id: session.id, reason: `${mark}\u0000` },
  );
  await t.reviewer.approve(edited, { arguments: { mark, more: 1 }, comment: mark });
  await t.agent.waitFor(edited);
  await t.reviewer.reject(await t.agent.call('note', { mark }, ada), { reason: mark });
  await t.agent.call('fail', { mark }, ada);
  await t.agent.post('/v1/calls', { tool: 'plain', arguments: `{"${mark}`, ...ada }).expect(422);
  await t.admin.post('/v1/imports/builtins', { select: 'memory_set' }).expect(200);
  for (const place of [{ session_id: session.id }, {}])
    await t.agent.call('memory_set', { key: 'k', value: mark }, { ...ada, ...place });
  const calls = [{ type: 'tool_use', id: 'use_1', name: 'plain', input: { mark } }];
  const { body: batch } = await t.agent
    .post('/v1/batches?wait=30', { format: 'anthropic', calls, ...ada })
    .expect(201);
  const open = await t.agent.call('pick', { kept: true }, { user_id: 'ada' });
  const bobs = await t.agent.call('plain', { kept: true }, { user_id: 'bob' });
  expect(await tablesHolding(mark)).toEqual([
    'batches',
    'calls',
    'listed_calls',
    'session_state',
    'sessions',
  ]);
  expect(await sampledColumnsHolding(t.id)).toContain('calls.tenant_id');
  expect(await sampledColumnsHolding(mark)).toEqual([]);
  const hashesOf = (lines) => lines.map((line) => JSON.parse(line).hash);
  const before = hashesOf(await exportedLines(t.admin));

  const { body } = await t.admin.post('/v1/erasures', { user_id: 'ada' }).expect(201);

  expect(body).toMatchObject({ calls: 7, batches: 1, sessions: 1, skipped_calls: 1 });
  expect(await tablesHolding(mark)).toEqual([]);
  expect(await t.reviewer.read(`/v1/approvals/${edited.id}`)).toMatchObject({
    status: 'approved',
    votes: [{ subject: 'reviewer', decision: 'approve' }],
    call: { status: 'completed', result: null, erased_at: expect.any(String) },
  });
  expect((await t.agent.read(`/v1/batches/${batch.id}`)).status).toBe('final');
  for (const { id } of [open, bobs])
    expect((await t.agent.read(`/v1/calls/${id}`)).arguments).toEqual({ kept: true });
  await t.agent.post('/v1/calls', { tool: 'plain', session_id: session.id }).expect(404);
  expect(hashesOf(await exportedLines(t.admin)).slice(0, before.length)).toEqual(before);
  expect(await t.admin.read('/v1/audit/verify')).toMatchObject({ ok: true });
  expect((await t.admin.post('/v1/erasures', { user_id: 'ada' })).body).toMatchObject({
    calls: 0,
    batches: 0,
    sessions: 0,
  });
});

test("an erasure finds what the user wrote over another's value, in a session that has no user", async () => {
  const t = await createTenant();
  const mark = `private-${t.id}`;
  await t.admin.post('/v1/imports/builtins', { select: 'memory_set' }).expect(200);
  const session_id = (await t.agent.post('/v1/sessions', {}).expect(201)).body.id;
  await t.agent.call('memory_set', { key: 'k', value: 'plain' }, { session_id });
  await t.agent.call('memory_set', { key: 'k', value: mark }, { session_id, user_id: 'ada' });
  expect(await tablesHolding(mark)).toContain('session_state');
  await t.admin.post('/v1/erasures', { user_id: 'ada' }).expect(201);
  expect(await tablesHolding(mark)).toEqual([]);
});

test.each(['erasure', 'retention'])(
  '%s leaves no digest of a request, and a retry runs nothing',
  async (way) => {
    const t = await createTenant();
    await Promise.all([t.httpTool('plain', target), t.tool('pick')]);
    const ada = { user_id: 'ada' };
    const send = (key, path, body) => t.agent.post(`${path}?wait=30`, body).set('idempotency-key', key);
    const call = () => send('call', '/v1/calls', { tool: 'plain', arguments: { pin: 1234 }, ...ada });
    const calls = [{ type: 'tool_use', id: 'use_1', name: 'plain', input: { pin: 1234 } }];
    const batch = () => send('batch', '/v1/batches', { format: 'anthropic', calls, ...ada });
    const made = [(await call().expect(201)).body.id, (await batch().expect(201)).body.id];
    const open = await t.agent.post('/v1/calls', { tool: 'pick', ...ada }).set('idempotency-key', 'open');
    // The host does not wait for this call's end, so its key stays for a repeat to join.
    await t.httpTool('held', target, { require_approval: true });
    await t.agent
      .post('/mcp?user_id=ada&wait=0', {
        jsonrpc: '2.0',
        id: 1,
        method: 'tools/call',
        params: { name: 'held' },
      })
      .set('accept', 'application/json, text/event-stream');
    await t.reviewer.reject((await t.reviewer.read('/v1/approvals')).data[0]);
    const withDigests = async () => {
      const query = `SELECT resource_id FROM idempotency_keys WHERE tenant_id = $1 AND (fingerprint <> 'erased' OR key LIKE 'mcp%')`;
      return (await server.sql(query, [t.id])).map(({ resource_id }) => resource_id);
    };
    expect(await withDigests()).toHaveLength(4);

    if (way === 'erasure') await t.admin.post('/v1/erasures', ada).expect(201);
    else await t.admin.put('/v1/settings', { retention_days: 0.000001 }).expect(200);

    await eventually(async () => expect(await withDigests()).toEqual([open.body.id]));
    expect([(await call().expect(200)).body.id, (await batch().expect(200)).body.id]).toEqual(made);
  },
);

test('an erased result is not served from the cache', async () => {
  const t = await createTenant();
  await t.httpTool('lookup', target, { idempotent: true, cache_ttl: 600 });
  await t.agent.call('lookup', {}, { user_id: 'ada' });
  expect((await t.agent.call('lookup', {}, { user_id: 'ada' })).cached).toBe(true);
  await t.admin.post('/v1/erasures', { user_id: 'ada' }).expect(201);
  expect(await t.agent.call('lookup', {}, { user_id: 'ada' })).toMatchObject({
    cached: false,
    status: 'completed',
  });
});

test('retention is off until it is set, and then erases calls once they have ended', async () => {
  const [t, neighbour] = await Promise.all([createTenant(), createTenant()]);
  await Promise.all([t.httpTool('plain', target), t.tool('pick'), neighbour.httpTool('plain', target)]);
  const open = await t.agent.call('pick', { n: 1 });
  const [done, neighbours] = await Promise.all(
    [t, neighbour].map(({ agent }) => agent.call('plain', { n: 1 })),
  );
  const erasedAt = async (tenant, call) => (await tenant.agent.read(`/v1/calls/${call.id}`)).erased_at;
  expect(await t.admin.read('/v1/settings')).toMatchObject({ retention_days: null, version: 0 });

  await t.admin.put('/v1/settings', { retention_days: 1e-6 }).expect(200);
  await eventually(async () => expect(await erasedAt(t, done)).not.toBeNull());
  expect([await erasedAt(t, open), await erasedAt(neighbour, neighbours)]).toEqual([null, null]);
  await t.agent.post(`/v1/calls/${open.id}/result`, { result: 1 }).expect(200);
  await eventually(async () => expect(await erasedAt(t, open)).not.toBeNull());
  expect(await t.admin.read('/v1/audit/verify')).toMatchObject({ ok: true });
});

test('settings can be read and put back, and faulty ones are refused', async () => {
  const t = await createTenant();
  const wanted = { retention_days: 90, web_search: { provider: 'searxng', url: target.url } };
  const { body } = await t.admin.put('/v1/settings', wanted).expect(200);
  expect(body).toMatchObject({ ...wanted, version: 1 });
  expect((await t.admin.put('/v1/settings', await t.admin.read('/v1/settings'))).body).toEqual(body);
  await t.admin.put('/v1/settings', {}).set('if-match', '"7"').expect(412);
  for (const web_search of [
    { provider: 'searxng' },
    { provider: 'jina', url: 'file:///x' },
    { provider: 'bing' },
  ]) {
    await t.admin.put('/v1/settings', { web_search }).expect(422);
  }
  expect((await t.admin.put('/v1/settings', {})).body).toMatchObject({
    retention_days: null,
    web_search: null,
  });
});

test('an erasure reaches more rows than one statement takes', async () => {
  const t = await createTenant();
  await server.sql(
    `WITH many AS (SELECT $1::text AS tenant_id, $1 || n AS id FROM generate_series(1, 2100) n), made AS (
       INSERT INTO batches (id, tenant_id, subject, user_id, format, requests, results, created_at, finished_at)
       SELECT id, tenant_id, 'agent', 'ada', 'mcp', '[]', '["private"]', now(), now() FROM many
     ), keyed AS (
       INSERT INTO idempotency_keys (tenant_id, subject, key, fingerprint, resource_id, check_at)
       SELECT tenant_id, 'agent', id, 'private', id, now() + interval '1 day' FROM many
     )
     INSERT INTO session_state (tenant_id, owner, namespace, key, value, user_id, updated_at)
     SELECT tenant_id, 'ada', 'memory', id, '"private"', 'ada', now() FROM many`,
    [t.id],
  );
  expect((await t.admin.post('/v1/erasures', { user_id: 'ada' })).body).toMatchObject({ batches: 2100 });
  const left = await server.sql(
    `SELECT FROM batches WHERE tenant_id = $1 AND results <> '[]'
     UNION ALL SELECT FROM idempotency_keys WHERE tenant_id = $1 AND fingerprint = 'private'
     UNION ALL SELECT FROM session_state WHERE tenant_id = $1`,
    [t.id],
  );
  expect(left).toEqual([]);
});
