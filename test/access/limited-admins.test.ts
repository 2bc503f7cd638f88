import { expect, test } from 'vitest';
import { Client, createTenant } from '../support/index.js';

const t = await createTenant();
await Promise.all([t.tool('refund'), t.tool('look')]);
const anns = await t.key({ role: 'admin', subject: 'ann-admin', user_ids: ['ann', 'amy'] });
const makeKey = (maker, fields = {}) => maker.post('/v1/keys', { role: 'agent', subject: 'made', ...fields });

test("a key that names no users gets its maker's, and its maker can rotate it", async () => {
  const { body } = await makeKey(anns, { user_ids: null }).expect(201);
  expect(body.user_ids).toEqual(['ann', 'amy']);
  await new Client(t.url, body.key).post('/v1/calls', { tool: 'look', user_id: 'bob' }).expect(403);
  expect((await makeKey(anns, { user_ids: ['amy'] }).expect(201)).body.user_ids).toEqual(['amy']);
  await anns.patch(`/v1/keys/${body.id}`, { expires_in: 60 }).expect(200);
  await anns.delete(`/v1/keys/${body.id}`).expect(204);
});

test('an admin of some users makes no runner, and leaves alone the keys that reach all', async () => {
  expect((await makeKey(anns, { role: 'runner' }).expect(403)).body.detail).toContain('without `user_ids`');
  await anns.patch(`/v1/keys/${t.agent.keyId}`, { expires_in: 0 }).expect(403);
  await anns.delete(`/v1/keys/${t.agent.keyId}`).expect(403);
  await t.agent.get('/v1/me').expect(200);
});

test('an admin of some users gives only its own groups, and an admin of all gives any', async () => {
  const lead = await t.key({ role: 'admin', subject: 'lead', user_ids: ['ann'], groups: ['support'] });
  const reviewer = (groups) => ({ role: 'reviewer', user_ids: ['ann'], groups });
  await makeKey(lead, reviewer(['support'])).expect(201);
  expect((await makeKey(lead, reviewer(['finance'])).expect(403)).body.detail).toContain('"finance"');
  await lead.patch(`/v1/keys/${lead.keyId}`, { groups: ['support', 'finance'] }).expect(403);
  // An agent never votes, so its groups give it nothing.
  await makeKey(lead, { groups: ['finance'] }).expect(201);
  const { body } = await makeKey(t.admin, reviewer(['finance'])).expect(201);
  await lead.patch(`/v1/keys/${body.id}`, { groups: ['finance', 'support'] }).expect(200);
});

test('an admin of some users gives no more time than it has, and an admin of all can rotate its key', async () => {
  const guest = await t.key({ role: 'admin', subject: 'guest', user_ids: ['ann'], expires_in: 3600 });
  const { expires_at: end } = await t.admin.read(`/v1/keys/${guest.keyId}`);
  const expiry = async (request) => (await request).body.expires_at;
  const renew = (id, expires_in) => expiry(guest.patch(`/v1/keys/${id}`, { expires_in }));
  expect(await expiry(makeKey(guest))).toBe(end);
  expect(await expiry(makeKey(guest, { expires_in: 7200 }))).toBe(end);
  expect((await expiry(makeKey(guest, { expires_in: 60 }))) < end).toBe(true);
  expect(await renew(guest.keyId, 7200)).toBe(end);

  const { body: lasting } = await makeKey(anns, { user_ids: ['ann'] }).expect(201);
  const shortened = await renew(lasting.id, 7200);
  expect(shortened > end).toBe(true);
  expect(await renew(lasting.id, 9000)).toBe(shortened);
  expect(await expiry(makeKey(await t.key({ role: 'admin', subject: 'owner', expires_in: 60 })))).toBeNull();
});

test("an admin of some users sets their secrets, and only lists the tenant's", async () => {
  await t.secret('SHARED', 'of-the-tenant');
  await anns.put('/v1/secrets/SHARED?user_id=ann', { value: 'of-ann' }).expect(201);
  await anns.delete('/v1/secrets/SHARED?user_id=ann').expect(204);
  await anns.put('/v1/secrets/SHARED', { value: 'changed' }).expect(403);
  await anns.delete('/v1/secrets/SHARED').expect(403);
  expect((await anns.read('/v1/secrets')).data).toMatchObject([{ name: 'SHARED', version: 1 }]);
});

test('an admin of some users may try an import, but not make it', async () => {
  const body = { tools: [{ name: 'imported', description: 'New.', type: 'client' }] };
  await anns.post('/v1/imports/tools?dry_run=true', body).expect(200);
  for (const query of ['', '?dry_run=false', '?dry_run=true&dry_run=false'])
    await anns.post(`/v1/imports/tools${query}`, body).expect(403);
  await anns.put('/v1/policy?dry_run=true', {}).expect(403);
  await anns.get('/v1/tools/imported').expect(404);
});

test.each([
  [['look', 'refund'], ['look'], 201],
  [['look'], [], 201],
  [['!refund'], ['look', '!refund'], 201],
  [['!refund'], ['!look', '!refund'], 201],
  [['look'], ['refund'], 403],
  [['look'], true, 403],
  [['look'], ['!refund'], 403],
  [['!refund'], ['tool:*'], 403],
  [[], ['look'], 403],
])('an admin with the tools %j asks for a key with %j: %i', async (own, tools, status) => {
  await makeKey(await t.key({ role: 'admin', subject: 'narrow', tools: own }), { tools }).expect(status);
});

test("a key gets its maker's tools and rules, and can add rules only after those", async () => {
  const [never, always] = [
    { name: 'never', effect: 'deny' },
    { name: 'always', effect: 'allow' },
  ];
  const maker = await t.key({ role: 'admin', subject: 'ruled', tools: ['look'], rules: [never] });
  expect((await makeKey(maker).expect(201)).body).toMatchObject({ tools: ['tool:look'], rules: [never] });
  await makeKey(maker, { rules: [{ effect: 'deny', name: 'never' }, always] }).expect(201);
  await makeKey(maker, { rules: [always, never] }).expect(403);
});
