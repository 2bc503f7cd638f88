import { expect, test } from 'vitest';
import { eventually, respond, startCluster, startTarget } from '../support/index.js';
import { CLIENT, startOAuthServer } from './oauth-server.js';

const cluster = await startCluster({ processes: ['api,worker', 'api,worker'] });
const ann = { user_id: 'ann' };

async function calendar(fields = {}) {
  const t = await cluster.createTenant();
  const put = (body) => t.admin.put('/v1/providers/cal', { ...CLIENT, ...body });
  const { redirect_uri } = (await put({ issuer: cluster.outside.url }).expect(201)).body;
  const oauth = await startOAuthServer(redirect_uri);
  await put({ issuer: oauth.issuer, scopes: ['openid'], ...fields }).expect(200);
  const target = await startTarget(async (request) => {
    const token = request.headers.authorization.slice('Bearer '.length);
    request.reply((await oauth.isActive(token)) ? 200 : 401, { token });
  });
  await t.httpTool('events', target, {
    max_attempts: 1,
    call: { auth: { type: 'credential', provider: 'cal' } },
  });
  return {
    t,
    oauth,
    target,
    lastToken: () => target.requests.at(-1).headers.authorization.slice('Bearer '.length),
    expire: () =>
      cluster.sql('UPDATE connections SET expires_at = now(), renew_at = now() WHERE tenant_id = $1', [t.id]),
    async connect() {
      const { body } = await t.agent.post('/v1/connections', { provider: 'cal', ...ann }).expect(201);
      expect((await fetch(await oauth.consent(body.authorize_url))).status).toBe(200);
      return `/v1/connections/${body.id}`;
    },
  };
}

test('a call with no connection offers a link, which connects that user alone, once', async () => {
  const { t, oauth, lastToken, expire } = await calendar();
  const { status, error } = await t.agent.call('events', {}, ann);
  expect([status, error.type]).toEqual(['failed', 'authorization']);
  const link = /http\S+$/.exec(error.hint)[0];
  expect((await fetch(link.replace('/connect/', '/connect/x'))).status).toBe(404);
  const back = await oauth.consent(link);
  const page = await fetch(back);
  expect([page.status, page.headers.get('content-type')]).toEqual([200, 'text/plain; charset=utf-8']);
  expect([(await fetch(back)).status, (await fetch(link)).status]).toEqual([404, 404]);

  const call = await t.agent.call('events', {}, ann);
  expect(call.status).toBe('completed');
  const stored = await cluster.sql('SELECT * FROM connections JOIN providers USING (tenant_id)');
  const visible = JSON.stringify([call, stored, cluster.logs, await t.admin.read('/v1/providers')]);
  for (const secret of [lastToken(), CLIENT.client_secret]) expect(visible).not.toContain(secret);
  for (const other of [{ user_id: 'bob' }, {}])
    expect((await t.agent.call('events', {}, other)).error.type).toBe('authorization');

  const open = async () => (await fetch(link, { redirect: 'manual' })).status;
  await expire();
  expect(await open()).toBe(404);
  await t.agent.delete(`/v1/connections/${(await t.agent.read('/v1/connections?user_id=ann')).data[0].id}`);
  await t.agent.call('events', {}, ann);
  expect(await open()).toBe(404);
});

test('a grant with nulls, a list of scopes and no token type is taken', async () => {
  const grant = { access_token: 'granted', refresh_token: null, expires_in: null, scope: ['a', 'b'] };
  const [t, endpoint] = await Promise.all([cluster.createTenant(), startTarget(respond(200, grant))]);
  const provider = { ...CLIENT, grant: 'client_credentials', token_url: endpoint.url };
  await t.admin.put('/v1/providers/loose', provider).expect(201);
  const { body } = await t.admin.post('/v1/connections', { provider: 'loose' }).expect(201);
  expect(body).toMatchObject({ status: 'active', scopes: ['a', 'b'], expires_at: null });
});

test('twelve calls on two workers meet an expired token: one refresh, and a later 503 keeps the connection', async () => {
  const { t, oauth, connect, expire } = await calendar();
  const connection = await connect();
  await expire();
  const calls = await Promise.all(
    Array.from({ length: 12 }, (_, index) =>
      t.agent.at(cluster.processes[index % 2]).call('events', {}, ann),
    ),
  );
  expect(calls.map(({ status }) => status)).toEqual(Array(12).fill('completed'));
  expect(oauth.grants).toEqual(['authorization_code', 'refresh_token']);

  await expire();
  oauth.isDown = true;
  expect(await t.agent.call('events', {}, ann)).toMatchObject({
    status: 'failed',
    error: { type: 'connection' },
  });
  expect(await t.agent.read(connection)).toMatchObject({ status: 'active' });
  oauth.isDown = false;
  expect(await t.agent.call('events', {}, ann)).toMatchObject({ status: 'completed' });
  expect(oauth.grants).toEqual(['authorization_code', 'refresh_token', 'refresh_token']);
});

test.each(['deletion', 'erasure'])('%s revokes the tokens at the provider', async (way) => {
  const { t, oauth, connect, lastToken } = await calendar();
  const connection = await connect();
  await t.agent.call('events', {}, ann);
  expect(await oauth.isActive(lastToken())).toBe(true);
  await (await t.key({ role: 'agent', subject: 'bobs', user_ids: ['bob'] })).delete(connection).expect(404);
  await (way === 'deletion' ? t.agent.delete(connection) : t.admin.post('/v1/erasures', ann));
  expect(await oauth.isActive(lastToken())).toBe(false);
  await t.agent.get(connection).expect(404);
});

test('a cached result outlasts a renewal, but not its connection or a new consent', async () => {
  const { t, target, connect, expire } = await calendar();
  const call = { auth: { type: 'credential', provider: 'cal' } };
  await t.httpTool('cached', target, { idempotent: true, cache_ttl: 600, call });
  const ask = () => t.agent.call('cached', {}, ann);
  const connection = await connect();
  await ask();
  await expire();
  await t.agent.call('events', {}, ann);
  expect(await ask()).toMatchObject({ cached: true });
  await connect();
  expect([(await ask()).cached, (await ask()).cached]).toEqual([false, true]);
  await t.agent.delete(connection).expect(204);
  expect(await ask()).toMatchObject({ status: 'failed', error: { type: 'authorization' } });
});

test("deleting a tenant revokes its users' tokens, with a client secret that is one of its secrets", async () => {
  const { t, oauth, connect, lastToken } = await calendar({ client_secret: '${{secrets.CLIENT}}' });
  await t.secret('CLIENT', CLIENT.client_secret);
  await connect();
  await t.agent.call('events', {}, ann);
  expect(await oauth.isActive(lastToken())).toBe(true);
  await t.operator.delete(`/v1/tenants/${t.id}`).expect(204);
  await eventually(async () => expect(await oauth.isActive(lastToken())).toBe(false));
});

test('deleting a provider revokes the tokens of all its connections', async () => {
  const { t, oauth, connect, lastToken } = await calendar();
  const connection = await connect();
  await t.agent.call('events', {}, ann);
  expect(await oauth.isActive(lastToken())).toBe(true);
  await t.admin.delete('/v1/providers/cal').expect(204);
  expect(await oauth.isActive(lastToken())).toBe(false);
  await t.agent.get(connection).expect(404);
});

test('a provider that gets another client revokes the tokens of the old one', async () => {
  const { t, oauth, connect, lastToken } = await calendar();
  await connect();
  await t.agent.call('events', {}, ann);
  const { name, version, updated_at, redirect_uri, ...provider } = await t.admin.read('/v1/providers/cal');
  await t.admin.put('/v1/providers/cal', { ...provider, scopes: ['openid'] }).expect(200);
  expect(await oauth.isActive(lastToken())).toBe(true);
  await t.admin
    .put('/v1/providers/cal', { ...provider, client_id: 'other', client_secret: 'other-secret' })
    .expect(200);
  expect(await oauth.isActive(lastToken())).toBe(false);
});

test('a change or deletion of a provider reaches its connections, however many', async () => {
  const t = await cluster.createTenant();
  const put = (client_id) =>
    t.admin.put('/v1/providers/cal', { ...CLIENT, client_id, issuer: cluster.outside.url });
  const statuses = () =>
    cluster.sql('SELECT status, count(*)::int FROM connections WHERE tenant_id = $1 GROUP BY 1', [t.id]);
  await put('first').expect(201);
  await cluster.sql(
    `INSERT INTO connections (tenant_id, id, provider, user_id, status, scopes)
     SELECT $1, 'conn_' || n, 'cal', coalesce(nullif(n, 0)::text, ''), 'active', '{}' FROM generate_series(0, 2000) n`,
    [t.id],
  );
  await put('second').expect(200);
  expect(await statuses()).toEqual([{ status: 'expired', count: 2001 }]);
  await t.admin.delete('/v1/providers/cal').expect(204);
  expect(await statuses()).toEqual([]);
});

test('a grant that the user withdrew at the provider ends the connection, and a new link is offered', async () => {
  const { t, oauth, connect, lastToken } = await calendar();
  const connection = await connect();
  await t.agent.call('events', {}, ann);
  await oauth.withdraw(lastToken());
  expect((await t.agent.call('events', {}, ann)).error).toMatchObject({
    context: { status: 401 },
    hint: expect.stringContaining('/oauth/connect/'),
  });
  expect((await t.agent.call('events', {}, ann)).error.hint).toContain('/oauth/connect/');
  expect(await t.agent.read(connection)).toMatchObject({ status: 'expired' });
});

test('a state expires, and a refusal is shown without the text that came with it', async () => {
  const { t, oauth } = await calendar();
  const start = async () =>
    (await t.agent.post('/v1/connections', { provider: 'cal', ...ann })).body.authorize_url;
  const { searchParams } = new URL(await start());
  const page = await fetch(
    `${searchParams.get('redirect_uri')}?state=${searchParams.get('state')}&error=<b>call+us</b>`,
  );
  expect([page.status, await page.text()]).toEqual([403, 'cal was not connected: no code came back.\n']);
  const back = await oauth.consent(await start());
  await cluster.sql('UPDATE consents SET expires_at = now() WHERE tenant_id = $1', [t.id]);
  expect((await fetch(back)).status).toBe(404);
  expect(oauth.grants).toEqual([]);
});

test('client credentials need no consent, and go only to the hosts allowed', async () => {
  const { t, oauth, target } = await calendar({ grant: 'client_credentials', scopes: [] });
  for (const user of [ann, {}])
    expect(await t.agent.call('events', {}, user)).toMatchObject({ status: 'completed' });
  expect(oauth.grants).toEqual(['client_credentials']);
  const provider = await t.admin.read('/v1/providers/cal');
  await t.admin.put('/v1/providers/cal', { ...provider, hosts: ['localhost:1'] }).expect(200);
  expect((await t.agent.call('events')).error.type).toBe('permission');
  expect(target.requests).toHaveLength(2);
});

test('a provider that moves keeps neither its secret nor its tokens', async () => {
  const { t, connect, target } = await calendar();
  const connection = await connect();
  const provider = await t.admin.read('/v1/providers/cal');
  expect((await t.admin.put('/v1/providers/cal', provider).expect(200)).body).toEqual(provider);
  await t.admin.put('/v1/providers/cal', { ...provider, issuer: target.url }).expect(422);
  await t.admin.put('/v1/providers/cal', { ...provider, ...CLIENT, issuer: target.url }).expect(200);
  expect(await t.agent.read(connection)).toMatchObject({ status: 'expired' });
  await t.agent.post('/v1/connections', { provider: 'cal' }).expect(403);
});

test("a token that an async webhook's callback repeats is scrubbed", async () => {
  const { t, connect } = await calendar();
  const [target] = await Promise.all([startTarget(), connect()]);
  const webhook = { url: target.url, mode: 'async', auth: { type: 'credential', provider: 'cal' } };
  await t.admin.post('/v1/tools', { name: 'later', description: '', type: 'webhook', webhook }).expect(201);
  const call = await t.agent.call('later', {}, ann);
  const { headers, json } = await target.received(1);
  await fetch(json.callback_url, { method: 'POST', body: JSON.stringify({ result: headers.authorization }) });
  const { result } = await t.agent.waitFor(call);
  expect(result).toMatch(/^Bearer /);
  expect(result).not.toBe(headers.authorization);
});
