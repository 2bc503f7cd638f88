import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { createTenant, freePort, REPOSITORY, sharedServer, startCli } from '../support/index.js';

const FROM_CONSOLE = { 'toolbooth-console': '1' };
const t = await createTenant();

function signIn(key, headers: object = FROM_CONSOLE, url = t.url) {
  return fetch(`${url}/console/sign-in`, {
    method: 'POST',
    headers: { ...headers },
    body: JSON.stringify({ key }),
  });
}
const cookieFor = async (key) => (await signIn(key)).headers.get('set-cookie').split(';')[0];
const statusWith = async (cookie, headers: object = FROM_CONSOLE, path = '/v1/me') =>
  (await fetch(t.url + path, { headers: { cookie, ...headers } })).status;

test('a key is exchanged for a cookie that scripts cannot read, with the role of the key', async () => {
  const answer = await signIn(` ${t.reviewer.key}\n`);
  const cookie = answer.headers.get('set-cookie');
  expect(cookie).toMatch(/^toolbooth=[\w-]{43}; Max-Age=43200; Path=\/; HttpOnly; SameSite=Strict$/);
  expect(await statusWith(cookie, FROM_CONSOLE, '/v1/approvals')).toBe(200);
  expect(await statusWith(cookie, FROM_CONSOLE, '/v1/keys')).toBe(403);
});

test('behind https the cookie is Secure, and bound to the host', async () => {
  const { env } = await sharedServer();
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const settings = {
    PORT: String(port),
    TOOLBOOTH_PUBLIC_URL: `https://127.0.0.1:${port}`,
    TOOLBOOTH_ROLES: 'api',
    LOG_LEVEL: 'info',
  };
  await startCli(['serve'], { env: { ...env, ...settings } }).printed(/listening/);
  const answer = await signIn(t.admin.key, FROM_CONSOLE, url);
  expect(answer.headers.get('set-cookie')).toMatch(/^__Host-toolbooth=.*; Secure$/);
});

test('a false key and a token are refused', async () => {
  const { body } = await t.admin.post('/v1/tokens', { expires_in: 60 }).expect(201);
  expect([(await signIn('nonsense')).status, (await signIn(body.token)).status]).toEqual([401, 403]);
});

test.each([
  ['without the header', {}],
  ['from another origin', { ...FROM_CONSOLE, origin: 'http://127.0.0.1:1' }],
  ['from a sibling site', { ...FROM_CONSOLE, 'sec-fetch-site': 'same-site' }],
])('a request %s can neither use the cookie nor sign in', async (_name, headers) => {
  expect(await statusWith(await cookieFor(t.admin.key), headers)).toBe(403);
  expect((await signIn(t.admin.key, headers)).status).toBe(403);
});

test('a cookie dies at sign-out, with its key, and of age', async () => {
  const [leaving, revoked, old] = await Promise.all(
    [1, 2, 3].map((n) => t.key({ role: 'reviewer', subject: `r${n}` })),
  );
  const cookies = await Promise.all([leaving, revoked, old, t.reviewer].map(({ key }) => cookieFor(key)));
  await fetch(`${t.url}/console/sign-out`, {
    method: 'POST',
    headers: { ...FROM_CONSOLE, cookie: cookies[0] },
  });
  await t.admin.delete(`/v1/keys/${revoked.keyId}`).expect(204);
  await (await sharedServer()).sql('UPDATE sign_ins SET expires_at = now() WHERE strpos(holder, $1) > 0', [
    old.keyId,
  ]);
  expect(await Promise.all(cookies.map((cookie) => statusWith(cookie)))).toEqual([401, 401, 401, 200]);
});

test('pages forbid framing and inline code, and only built files are served', async () => {
  const { headers } = await fetch(`${t.url}/console/approvals/anything`);
  expect(headers.get('content-security-policy')).toMatch(/^default-src 'none'.*frame-ancestors 'none'$/);
  expect(headers.get('content-security-policy')).not.toContain('unsafe');
  expect((await fetch(`${t.url}/console/assets/..%2f..%2fcli%2fmain.js`)).status).toBe(404);
});

test('the first screen needs under 150 kB of gzipped JavaScript, and other pages load later', () => {
  const read = (file) => readFileSync(`${REPOSITORY}dist/console/${file}`);
  const manifest = JSON.parse(String(read('.vite/manifest.json')));
  const filesOf = (name) => [manifest[name].file, ...(manifest[name].imports ?? []).flatMap(filesOf)];
  const bytes = [...new Set(filesOf('index.html'))].reduce(
    (sum, file) => sum + gzipSync(read(file)).length,
    0,
  );
  expect(bytes).toBeGreaterThan(10_000);
  expect(bytes).toBeLessThan(150_000);
  expect(manifest['index.html'].dynamicImports).toHaveLength(5);
});
