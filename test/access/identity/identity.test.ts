import { generateKeyPair } from 'jose';
import { expect, test } from 'vitest';
import { Client, createTenant, respond, startTarget } from '../../support/index.js';
import { startProvider } from './provider.js';

async function trusting(fields = {}) {
  const [t, provider] = await Promise.all([createTenant(), startProvider()]);
  const identity = { issuer: provider.issuer, audience: 'toolbooth', ...fields };
  await t.admin.put('/v1/identity', identity).expect(201);
  const as = async (...token) => new Client(t.url, await provider.token(...token));
  return { t, provider, identity, as };
}

test('an agent calls and a reviewer of the right group approves, each with a token', async () => {
  const { t, as } = await trusting({
    role_claim: 'realm.roles',
    role_mapping: { lead: 'reviewer' },
    default_role: 'agent',
  });
  await t.httpTool('refund', await startTarget(respond(200, {})), { require_approval: true });
  const bot = await as({ sub: 'bot', realm: { roles: ['admin', 'constructor'] } });
  const ada = await as({ realm: { roles: ['staff', 'lead'] }, groups: ['finance'] });
  expect(await bot.read('/v1/me')).toMatchObject({ tenant_id: t.id, role: 'agent', key_id: null });
  expect(await ada.read('/v1/me')).toMatchObject({ role: 'reviewer', subject: 'ada', groups: ['finance'] });
  // It stands in for a key, and so says whom it acts for.
  const asserted = { user_id: 'bob', context: { customer: 17 } };
  const held = await bot.call('refund', {}, asserted);
  await ada.approve(held);
  expect(await bot.waitFor(held)).toMatchObject({ status: 'completed', subject: 'bot', ...asserted });

  await t.admin.delete('/v1/identity').expect(204);
  await bot.post('/v1/calls', { tool: 'refund', arguments: {} }).expect(401);
  const { data } = await t.admin.read('/v1/events?type=identity.*');
  expect(data.map(({ type }) => type)).toEqual(['identity.created', 'identity.deleted']);
});

test('refuses a token that is wrong in any one way, and fetches no address that it names', async () => {
  const { t, provider, as } = await trusting({ required_claims: { org: 'acme' } });
  const stranger = await startTarget(respond(200, {}));
  const org = 'acme';
  await (await as({ org })).get('/v1/me').expect(200);
  const [, payload] = (await provider.token({ org })).split('.');
  const tokens = await Promise.all([
    ...[
      { iss: stranger.url },
      { aud: 'other' },
      { exp: 1 },
      { exp: undefined },
      { nbf: 4e9 },
      { sub: undefined },
      { sub: 'a\0' },
      { org: 'other' },
    ].map((claims) => provider.token({ org, ...claims })),
    provider.token({ org }, { alg: 'HS256' }, new Uint8Array(32)),
    provider.token({ org }, { jku: stranger.url }, (await generateKeyPair('RS256')).privateKey),
    `${Buffer.from('{"alg":"none"}').toString('base64url')}.${payload}.`,
    'a.b.c',
  ]);
  for (const token of tokens) {
    for (const bearer of [token, `${t.id}:${token}`])
      await new Client(t.url, bearer).get('/v1/me').expect(401);
  }
  await (await as({ org, role: 'boss' })).get('/v1/me').expect(403);
  expect(stranger.requests).toEqual([]);
});

test('follows a rotation of keys, and asks only a few times for keys that do not exist', async () => {
  const { provider, as } = await trusting();
  const old = await as({});
  await old.get('/v1/me').expect(200);
  await provider.rotate();
  await (await as({})).get('/v1/me').expect(200);
  for (let tries = 0; tries < 10; tries++) await old.get('/v1/me').expect(401);
  expect(provider.paths.filter((path) => path === '/jwks')).toHaveLength(3);
});

test("tenants that share an issuer can neither capture nor block each other's tokens", async () => {
  const { t, provider, identity, as } = await trusting();
  const other = await createTenant();
  const tenantOf = async (client) => (await client.read('/v1/me')).tenant_id;
  for (const audience of ['toolbooth', `api://${t.id}`])
    await other.admin.put('/v1/identity', { ...identity, audience }).expect(409);

  await other.admin.put('/v1/identity', { ...identity, audience: 'account' }).expect(201);
  expect(await tenantOf(await as({ aud: 'account' }))).toBe(other.id);
  expect(await tenantOf(await as({ aud: ['toolbooth', 'account'] }))).toBe(t.id);
  expect(await tenantOf(await as({ aud: ['account', 'toolbooth'] }))).toBe(t.id);
  const crm = await as({ aud: ['crm', 'toolbooth'] });
  expect(await tenantOf(crm)).toBe(t.id);
  await other.admin.put('/v1/identity', { ...identity, audience: 'wiki' }).expect(200);
  expect(await tenantOf(await as({ aud: ['toolbooth', 'wiki'] }))).toBe(t.id);
  const disputed = await as({ aud: ['wiki', 'toolbooth'] });
  expect((await disputed.get('/v1/me').expect(401)).body.detail).toContain('several tenants');
  await new Client(t.url, `${t.id}:${await provider.token({ aud: 'account' })}`).get('/v1/me').expect(401);

  await other.admin.put('/v1/identity', { ...identity, prefixed: true }).expect(200);
  expect(await tenantOf(await as({}))).toBe(t.id);
  expect(await tenantOf(new Client(t.url, `${other.id}:${await provider.token({})}`))).toBe(other.id);

  await t.admin.put('/v1/identity', { ...identity, audience: `api://${t.id}` }).expect(200);
  expect(await tenantOf(await as({ aud: ['account', `api://${t.id}`] }))).toBe(t.id);
  await other.admin.put('/v1/identity', identity).expect(409);
});

test('a provider at a private address that is not open to the tenant is never asked', async () => {
  const [t, provider] = [await createTenant({ limits: { egress_allow: [] } }), await startProvider()];
  await t.admin.put('/v1/identity', { issuer: provider.issuer, audience: 'toolbooth' }).expect(201);
  await new Client(t.url, await provider.token({})).get('/v1/me').expect(503);
  expect(provider.paths).toEqual([]);
});

/** Follows redirects with a jar of cookies, as a browser does, up to the first URL that `stop` matches. */
function browser() {
  const jar = new Map();
  const get = (url) =>
    fetch(url, {
      redirect: 'manual',
      headers: { cookie: [...jar].map((pair) => pair.join('=')).join('; '), 'toolbooth-console': '1' },
    });
  async function visit(url, stop = /\/console(?!\/sso)/) {
    const { headers } = await get(url);
    for (const cookie of headers.getSetCookie()) jar.set(...cookie.split(';')[0].split('='));
    const next = new URL(headers.get('location'), url);
    return stop.test(next.pathname) ? next : visit(next, stop);
  }
  return { get, visit };
}

test.each([{ client_secret: 's3cret +/&' }, {}])('a browser signs in with PKCE, given %j', async (secret) => {
  const t = await createTenant();
  const redirect_uri = `${t.url}/console/sso/callback/${t.id}`;
  const token_endpoint_auth_method = secret.client_secret ? 'client_secret_basic' : 'none';
  const { issuer } = await startProvider([
    { client_id: 'console', redirect_uris: [redirect_uri], token_endpoint_auth_method, ...secret },
  ]);
  const identity = {
    issuer,
    audience: 'toolbooth',
    client_id: 'console',
    subject_claim: 'email',
    role_claim: 'groups',
    role_mapping: { leads: 'reviewer' },
  };
  const { body, text } = await t.admin.put('/v1/identity', { ...identity, ...secret }).expect(201);
  expect(body.redirect_uri).toBe(redirect_uri);
  expect(text).not.toContain('s3cret');
  expect((await t.admin.put('/v1/identity', body).expect(200)).body.version).toBe(1);

  const [ada, bystander] = [browser(), browser()];
  const start = `${t.url}/console/sso?tenant=${t.id}&next=`;
  const callback = await ada.visit(`${start}/console/approvals/x`, /callback/);
  expect((await bystander.visit(callback)).searchParams.get('error')).toMatch(/another browser/);
  expect((await ada.visit(callback)).href).toBe(`${t.url}/console/approvals/x`);
  expect(await (await ada.get(`${t.url}/v1/me`)).json()).toMatchObject({
    subject: 'ada@example.com',
    role: 'reviewer',
    groups: ['leads'],
  });
  expect((await ada.visit(`${start}//127.0.0.1:1/console`)).href).toBe(`${t.url}/console`);

  await t.admin.put('/v1/identity', { ...body, role_mapping: { owners: 'admin' } }).expect(200);
  expect((await ada.get(`${t.url}/v1/me`)).status).toBe(401);
  expect((await ada.visit(`${start}/console`)).searchParams.get('error')).toMatch(/none of the roles/);
});

test('a userinfo endpoint that fails stops only a sign-in that needs it', async () => {
  const t = await createTenant();
  const redirect_uris = [`${t.url}/console/sso/callback/${t.id}`];
  const { issuer, broken } = await startProvider([
    { client_id: 'console', redirect_uris, token_endpoint_auth_method: 'none' },
  ]);
  broken.add('/me');
  const signIn = async (fields) => {
    await t.admin.put('/v1/identity', { issuer, audience: 'toolbooth', client_id: 'console', ...fields });
    return (await browser().visit(`${t.url}/console/sso?tenant=${t.id}`)).searchParams.get('error');
  };
  expect(await signIn({ default_role: 'reviewer' })).toBeNull();
  expect(await signIn({ default_role: 'reviewer', subject_claim: 'email' })).toContain('/me answered 500');
});

test("a token is an auditor only by the identity's own mapping or default", async () => {
  const { t, identity, as } = await trusting();
  const ada = await as({ role: 'auditor' });
  await ada.get('/v1/me').expect(403);
  for (const fields of [{ role_mapping: { auditor: 'auditor' } }, { default_role: 'auditor' }]) {
    await t.admin.put('/v1/identity', { ...identity, ...fields }).expect(200);
    expect((await ada.read('/v1/me')).role).toBe('auditor');
  }
});
