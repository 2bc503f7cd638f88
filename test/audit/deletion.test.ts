import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { verifyExport } from '../../src/audit/verifier.js';
import {
  createTenant,
  eventually,
  idsOf,
  respond,
  runCli,
  scratchFolder,
  sharedServer,
  startTarget,
  type TestTenant,
} from '../support/index.js';
import { newSession, postTurn, toolUse } from '../support/turns.js';
import { allEvents, exportedLines, openStream } from './reading.js';

const server = await sharedServer();
const jwks = await server.anonymous.read('/.well-known/jwks.json');
const target = await startTarget(respond(200, { done: true }));

const TIMES = {
  calls: ['created_at', 'finished_at'],
  batches: ['created_at', 'finished_at'],
  sessions: ['created_at', 'expires_at'],
  budget_spends: ['resets_at'],
  idempotency_keys: ['check_at'],
};

/** Makes all that the tenant has done so far older. Its events are sealed anew, as one batch. */
async function age(t: TestTenant, days: number) {
  await t.admin.read('/v1/audit/checkpoint');
  const earlier = (column: string) => `${column} = ${column} - interval '${days} days'`;
  const mine = `tenant_id = '${t.id}'`;
  await server.sql(`
    SET session_replication_role = replica;
    ${Object.entries(TIMES)
      .map(([table, columns]) => `UPDATE ${table} SET ${columns.map(earlier)} WHERE ${mine};`)
      .join('\n')}
    INSERT INTO packed_unsealed_events (tenant_id, type, actor, resource_id, data, at)
      SELECT tenant_id, type, actor, resource_id, data, at - interval '${days} days' FROM events WHERE ${mine} ORDER BY sequence;
    DELETE FROM events WHERE ${mine};
    DELETE FROM chain_heads WHERE ${mine}`);
  return t.admin.read('/v1/audit/checkpoint');
}

const count = async (t: TestTenant, table: string) =>
  (await server.sql(`SELECT FROM ${table} WHERE tenant_id = $1`, [t.id])).length;

const deleteAfter = (t: TestTenant, delete_after_days: number) =>
  t.admin.put('/v1/settings', { delete_after_days }).expect(200);

const deletions = (t: TestTenant, passes: number) =>
  eventually(async () => {
    const events = await allEvents(t.admin, 'type=history.deleted');
    expect(events).toHaveLength(passes);
    return events.at(-1).data;
  });

async function* each(lines: string[]) {
  yield* lines;
}

async function tenantWithTools() {
  const t = await createTenant();
  await t.httpTool('ship', target);
  await t.httpTool('refund', target, { require_approval: true });
  return t;
}

test('history is kept until a tenant says otherwise, and for at least a week', async () => {
  const t = await createTenant();
  expect(await t.admin.read('/v1/settings')).toMatchObject({ delete_after_days: null });
  const { body } = await t.admin.put('/v1/settings', { delete_after_days: 6.9 }).expect(422);
  expect(body.detail).toMatch(/delete_after_days.*7/);
});

test('old history goes, and the chain verifies from a signed start', async () => {
  const [t, neighbour] = await Promise.all([tenantWithTools(), tenantWithTools()]);
  await t.admin
    .put('/v1/notifications/app', { kind: 'webhook', url: `${target.url}/hook`, events: ['call.completed'] })
    .expect(201);
  await t.httpTool('find', target, { idempotent: true });
  await t.policy({
    facts: [{ name: 'order', tools: ['ship'], from: 'find', arguments: {} }],
    budgets: [
      { per: 'user', calls: 100, window: 60 },
      { per: 'session', calls: 100 },
      { per: 'session', sum: 2, max: 100 },
      { per: 'session', by: 'tool.name', max: 100 },
      { per: 'tenant', calls: 100 },
    ],
  });
  const [brief, lasting] = [await newSession(t.agent, { expires_in: 600 }), await newSession(t.agent)];
  const batch = await postTurn(t.agent, [toolUse('ship', {}, 'a'), toolUse('ship', {}, 'b')], {
    session_id: brief.id,
  });
  const send = () =>
    t.agent.post('/v1/calls?wait=40', { tool: 'ship', session_id: lasting.id }).set('idempotency-key', 'k');
  const old = (await send().expect(201)).body;
  const ofNeighbour = await neighbour.agent.call('ship');
  await eventually(async () =>
    expect((await t.admin.read('/v1/deliveries?status=delivered')).data).toHaveLength(3),
  );
  await server.sql(
    `INSERT INTO slack_cards (tenant_id, notification, call_id, channel, ts, expires_at) VALUES ($1, 'app', $2, 'C1', '1', 'infinity')`,
    [t.id, old.id],
  );
  // More than one part of them.
  await server.sql(
    `INSERT INTO calls SELECT (json_populate_record(calls, json_build_object('id', 'call_00' || copy))).*
     FROM calls, generate_series(1, 600) copy WHERE id = $1`,
    [old.id],
  );
  const idle = await newSession(t.agent);
  await age(neighbour, 30);
  const outdated = await age(t, 8);
  await t.policy({});
  const recent = await t.agent.call('ship');
  const saved = await t.admin.read('/v1/audit/checkpoint');
  const whole = await exportedLines(t.admin);

  await deleteAfter(t, 7);
  expect(await deletions(t, 1)).toMatchObject({ calls: 606, batches: 1, sessions: 1 });
  await eventually(async () => {
    const [{ first }] = await server.sql(
      'SELECT min(sequence)::int AS first FROM events WHERE tenant_id = $1',
      [t.id],
    );
    expect(first).toBe(outdated.events + 1);
  });
  expect(idsOf((await t.admin.read('/v1/calls')).data)).toEqual([recent.id]);
  for (const path of [`calls/${old.id}`, `batches/${batch.id}`, `sessions/${brief.id}`])
    await t.admin.get(`/v1/${path}`).expect(404);
  await eventually(async () => expect((await t.admin.read('/v1/deliveries')).data).toHaveLength(1));
  expect(await count(t, 'slack_cards')).toBe(0);
  await t.agent.get(`/v1/sessions/${idle.id}`).expect(200);
  const counts = await server.sql('SELECT key FROM budget_spends WHERE tenant_id = $1 ORDER BY key', [t.id]);
  expect(counts.map(({ key }) => key)).toEqual([
    expect.stringContaining(lasting.id),
    expect.stringContaining(lasting.id),
    expect.stringContaining(lasting.id),
    expect.stringMatching(/^tenant:/),
  ]);
  await neighbour.agent.read(`/v1/calls/${ofNeighbour.id}`);

  // Readers go on with the oldest event that is kept.
  const firstKept = JSON.parse(whole[outdated.events]).id;
  expect((await allEvents(t.admin))[0].id).toBe(firstKept);
  const stream = await openStream(t.admin, '', { 'last-event-id': JSON.parse(whole[1]).id });
  expect(await stream.next()).toMatchObject({ id: firstKept });
  stream.close();

  const lines = await exportedLines(t.admin);
  const deleted = { events: outdated.events, until: JSON.parse(whole[outdated.events - 1]).timestamp };
  for (const { jws } of [saved, outdated])
    expect(await t.admin.read(`/v1/audit/verify?checkpoint=${jws}`)).toMatchObject({
      ok: true,
      events: lines.length,
      deleted,
    });
  const folder = scratchFolder();
  for (const [name, text] of Object.entries({
    export: lines.join('\n'),
    jwks: JSON.stringify(jwks),
    saved: JSON.stringify(saved),
  }))
    writeFileSync(join(folder, name), text);
  const offline = await runCli(['audit', 'verify', 'export', '--jwks', 'jwks', '--checkpoint', 'saved'], {
    cwd: folder,
  });
  expect(offline).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`The ${deleted.events} before them`),
  });
  expect(await verifyExport(each(whole), jwks)).toMatchObject({ ok: true, events: whole.length });

  // Nobody else can make a chain start later, and a checkpoint that shows nothing does not pass for one that does.
  const { start, ...first } = JSON.parse(lines[0]);
  const withStart = (line: string, jws: string) => JSON.stringify({ ...JSON.parse(line), start: jws });
  const afterSaved = lines.slice(saved.events - deleted.events);
  const early = { ...outdated, events: 3 };
  for (const [tampered, checkpoints, reason] of [
    [lines.with(0, JSON.stringify(first)), [], /Event 1 is missing/],
    [[withStart(lines[1], start), ...lines.slice(2)], [], /is missing/],
    [afterSaved.with(0, withStart(afterSaved[0], saved.jws)), [], /wrong kind/],
    [lines.with(1, withStart(lines[1], start)), [], /is not the first/],
    [lines, [{ ...outdated, hash: saved.hash }], /differs from the saved checkpoint/],
    [lines, [early], /shows nothing/],
  ])
    expect((await verifyExport(each(tampered), jwks, checkpoints)).reason).toMatch(reason);
  expect(await verifyExport(each(lines), jwks, [early, saved])).toMatchObject({ ok: true });
  await expect(server.sql('DELETE FROM events WHERE tenant_id = $1', [t.id])).rejects.toThrow(
    /cannot be changed or removed/,
  );

  // The idempotency key went with its call.
  expect((await send().expect(201)).body.id).not.toBe(old.id);
  await t.operator.delete(`/v1/tenants/${t.id}`).expect(204);
  await eventually(async () => expect(await count(t, 'chain_starts')).toBe(0));
});

test('what is still needed stays, with its whole timeline', async () => {
  const t = await tenantWithTools();
  const done = await t.agent.call('ship');
  const batch = await postTurn(t.agent, [toolUse('ship'), toolUse('refund')]);
  const granted = await t.agent.call('refund', { order: 1 });
  await t.reviewer.approve(granted, { remember: { scope: 'subject', match: 'exact', expires_in: 600 } });
  await t.agent.waitFor(granted);
  await t.agent.waitFor(batch.calls[0]);
  await age(t, 8);

  await deleteAfter(t, 7);
  expect(await deletions(t, 1)).toMatchObject({ calls: 1, batches: 0 });
  await t.agent.get(`/v1/calls/${done.id}`).expect(404);
  await t.reviewer.approve(batch.calls[1]);
  expect((await t.agent.read(`/v1/batches/${batch.id}?wait=40`)).results).toHaveLength(2);

  // The batch has only just ended, so its older call stays too.
  await t.admin.delete(`/v1/grants/${(await t.admin.read('/v1/grants')).data[0].id}`).expect(204);
  await deleteAfter(t, 7.5);
  expect(await deletions(t, 2)).toMatchObject({ calls: 1, batches: 0 });
  expect((await t.agent.read(`/v1/batches/${batch.id}`)).calls).toHaveLength(2);
  expect((await t.agent.read(`/v1/calls/${batch.calls[1].id}/events`)).data[0].type).toBe(
    'call.pending_approval',
  );
  expect(await t.admin.read('/v1/audit/verify')).not.toHaveProperty('deleted');
});

test('events that were backdated in the database get no signed deletion', async () => {
  const t = await tenantWithTools();
  await t.admin.read('/v1/audit/checkpoint');
  await server.sql(
    `SET session_replication_role = replica; UPDATE events SET at = at - interval '8 days' WHERE tenant_id = '${t.id}'`,
  );
  await t.tool('later');
  await t.admin.read('/v1/audit/checkpoint');
  await deleteAfter(t, 7);
  await eventually(async () =>
    expect(await server.logs()).toMatch(new RegExp(`${t.id}.*left to the next pass`)),
  );
  expect(await t.admin.read('/v1/audit/verify')).toMatchObject({ ok: false, first_bad: 1 });
  expect(await count(t, 'chain_starts')).toBe(0);
});
