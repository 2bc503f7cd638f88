import pg from 'pg';
import { describe, expect, test } from 'vitest';
import { Client, createTenant, sharedServer, startTarget } from '../support/index.js';
import { allEvents, openStream } from './reading.js';

const target = await startTarget();
const idsOf = (events) => [...new Set(events.map(({ data }) => data.id))];

test("a call's timeline ties what was proposed to what was approved and run", async () => {
  const t = await createTenant();
  await t.httpTool('book', target, { require_approval: true });
  const held = await t.agent.call('book', { seats: 9 }, { metadata: { ticket: 7 } });
  await t.reviewer.approve(held, { arguments: { seats: 2 }, comment: 'Only two.' });
  await t.agent.waitFor(held);

  const { data: timeline } = await t.agent.read(`/v1/calls/${held.id}/events`);
  expect(timeline.map(({ type, actor }) => `${type} ${actor}`)).toEqual([
    'call.pending_approval agent',
    'approval.requested agent',
    'approval.edited reviewer',
    'approval.voted reviewer',
    'approval.decided reviewer',
    'call.queued reviewer',
    'call.running system',
    'call.completed system',
  ]);
  const [proposed, , , voted, , , running, completed] = timeline.map(({ data }) => data);
  expect(proposed.proposed_hash).toMatch(/^[0-9a-f]{64}$/);
  expect(running.arguments_hash).toBe(voted.arguments_hash);
  expect(running.arguments_hash).not.toBe(proposed.arguments_hash);
  expect(completed).toMatchObject({
    id: held.id,
    status: 'completed',
    metadata: { ticket: 7 },
    result_hash: expect.any(String),
  });
  expect(JSON.stringify(timeline)).not.toMatch(/seats|Only two/);

  const first = await t.agent.read(`/v1/calls/${held.id}/events?limit=5`);
  const rest = await t.agent.read(`/v1/calls/${held.id}/events?cursor=${first.next_cursor}`);
  expect([...first.data, ...rest.data]).toEqual(timeline);
  await (await t.key({ role: 'agent', subject: 'other' })).get(`/v1/calls/${held.id}/events`).expect(404);
});

test('each change of configuration is an event with its actor, and without its secrets', async () => {
  const t = await createTenant();
  const { next_cursor: now } = await t.admin.read('/v1/events?cursor=now');
  await t.tool('pick');
  await t.tool('pick', { risk: 'safe' });
  await t.admin.delete('/v1/tools/pick').expect(204);
  await t.secret('STRIPE', 'sk-very-secret');
  await t.policy({ preset: 'paranoid' });
  await t.admin.delete(`/v1/keys/${t.runner.keyId}`).expect(204);
  await t.admin.put('/v1/settings', { retention_days: 30 }).expect(200);

  const { data, next_cursor } = await t.admin.read(`/v1/events?cursor=${now}`);
  expect(data.map(({ type }) => type).join(' ')).toBe(
    'tool.created tool.updated tool.deleted secret.created policy.updated key.deleted settings.updated',
  );
  expect(new Set(data.map(({ actor }) => actor))).toEqual(new Set(['admin']));
  expect(JSON.stringify(data)).not.toContain('sk-very-secret');
  expect(await t.admin.read(`/v1/events?cursor=${next_cursor}`)).toEqual({ data: [], next_cursor: null });
  const filtered = await allEvents(t.admin, 'type=tool.*,policy.updated&limit=1');
  expect(filtered).toEqual([data[0], data[1], data[2], data[4]]);
});

test('readers see only the events of what they may see', async () => {
  const t = await createTenant();
  await t.tool('pick');
  const other = await t.key({ role: 'agent', subject: 'other' });
  const forAda = await t.agent.call('pick', {}, { user_id: 'ada' });
  const forBob = await t.agent.call('pick', {}, { user_id: 'bob' });
  const others = await other.call('pick', {}, { user_id: 'ada' });
  const { body } = await t.agent.post('/v1/tokens', { expires_in: 60, user_id: 'bob' });
  const adasAdmin = await t.key({ role: 'admin', subject: 'support', user_ids: ['ada'] });

  expect(idsOf(await allEvents(t.agent))).toEqual([forAda.id, forBob.id]);
  expect(idsOf(await allEvents(new Client(t.url, body.token)))).toEqual([forBob.id]);
  expect(idsOf(await allEvents(adasAdmin))).toEqual([forAda.id, others.id]);
  expect(idsOf(await allEvents(t.reviewer))).toEqual([forAda.id, forBob.id, others.id]);
  expect(await allEvents(t.runner)).toEqual([]);
  await adasAdmin.get('/v1/audit/export').expect(403);
});

test.each(['cursor=17', 'cursor=evt_0000000000999999', 'type=completed', 'type=call.%25'])(
  '%s is refused',
  async (query) => {
    const t = await createTenant();
    const { body } = await t.admin.get(`/v1/events?${query}`).expect(422);
    expect(body.errors[0].pointer).toBe(`/${query.split('=')[0]}`);
  },
);

test('an event that commits after a later one is not skipped', async () => {
  const [t, server] = await Promise.all([createTenant(), sharedServer()]);
  const slowWriter = new pg.Client(server.env.DATABASE_URL);
  await slowWriter.connect();
  await slowWriter.query('BEGIN');
  await slowWriter.query(
    `INSERT INTO unsealed_events (tenant_id, type, actor, resource_id, data) VALUES ($1, 'tool.created', 'admin', 'slow', '{"id":"slow"}')`,
    [t.id],
  );
  await t.tool('fast');
  const before = await t.admin.read('/v1/events?type=tool.created');
  await slowWriter.query('COMMIT');
  await slowWriter.end();
  const after = await t.admin.read(`/v1/events?type=tool.created&cursor=${before.next_cursor}`);
  expect([idsOf(before.data), idsOf(after.data)]).toEqual([['fast'], ['slow']]);
});

describe('the stream', () => {
  test('gives what is past, then what happens, and resumes from Last-Event-ID', async () => {
    const t = await createTenant();
    await t.tool('one');
    const stream = await openStream(t.admin, 'type=tool.*');
    expect(stream.response.headers['content-type']).toMatch(/^text\/event-stream/);
    const first = await stream.next();
    expect(first).toMatchObject({ id: first.data.id, event: 'tool.created', data: { data: { id: 'one' } } });
    await t.tool('two');
    const second = await stream.next();
    expect(second.data.data.id).toBe('two');
    stream.close();

    await t.tool('three');
    const resumed = await openStream(t.admin, 'type=tool.*&cursor=now', { 'last-event-id': second.id });
    expect((await resumed.next()).data.data.id).toBe('three');
    resumed.close();
  });

  test('ends when its key is revoked, and shows nothing from after that', async () => {
    const t = await createTenant();
    await t.tool('pick');
    const stream = await openStream(t.reviewer);
    await t.admin.delete(`/v1/keys/${t.reviewer.keyId}`).expect(204);
    await t.agent.call('pick');
    expect(await stream.next()).toBeNull();
  });

  test('is refused, not started, for a bad cursor', async () => {
    const t = await createTenant();
    const { response } = await openStream(t.admin, '', { 'last-event-id': 'yesterday' });
    expect(response.statusCode).toBe(422);
  });
});
