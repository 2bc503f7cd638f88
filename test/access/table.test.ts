// Every kind of credential against every action. It is written apart from the routes, so a new route fails
// here until someone has decided who may use it.

import { randomUUID } from 'node:crypto';
import { request } from 'undici';
import { expect, test } from 'vitest';
import { confirmationFor } from '../credentials/scripted-provider.js';
import { createTenant, eventually, respond, startTarget } from '../support/index.js';
import { startProvider } from './identity/provider.js';

const [t, provider] = await Promise.all([createTenant(), startProvider()]);
const outside = await startTarget(
  respond(200, { choices: [{ finish_reason: 'stop', message: { content: 'Hi.' } }] }),
);
const model = { provider: 'openai-compatible', name: 'plain', base_url: outside.url };
await Promise.all([
  t.tool('plain'),
  t.policy({ marks: [{ name: 'x', tools: true }] }),
  t.tool('gated', { require_approval: true }),
  t.admin.put('/v1/identity', { issuer: provider.issuer, audience: t.id }).expect(201),
  t.admin.put('/v1/agents/acme/writer', { instructions: 'Write.', model }).expect(201),
  t.admin
    .put('/v1/providers/cal', { authorization_url: outside.url, token_url: outside.url, client_id: 'id' })
    .expect(201),
]);

const made = async (request) => (await request.expect(201)).body;
const bearer = (secret) => ({ authorization: `Bearer ${secret}` });
const token = async (key, pins) =>
  bearer((await made(key.post('/v1/tokens', { expires_in: 600, ...pins }))).token);

async function cookie({ key }) {
  const fromConsole = { 'toolbooth-console': '1' };
  const { headers } = await t.admin.post('/console/sign-in', { key }).set(fromConsole).expect(204);
  return { ...fromConsole, cookie: headers['set-cookie'][0].split(';')[0] };
}

/** Request headers by name. All of one role have one subject, so only their limits tell them apart. */
const CREDENTIALS = { nobody: {}, operator: bearer(t.operator.key) };
for (const role of ['admin', 'agent', 'reviewer', 'runner']) {
  const anns = await t.key({ role, subject: role, user_ids: ['ann'] });
  Object.assign(CREDENTIALS, {
    [`${role} key`]: bearer(t[role].key),
    [`${role} key for ann`]: bearer(anns.key),
    [`${role} cookie`]: await cookie(t[role]),
    [`${role} cookie for ann`]: await cookie(anns),
    [`${role} token`]: await token(t[role]),
    [`${role} token for ann`]: await token(t[role], { user_id: 'ann' }),
    [`${role} oidc`]: bearer(await provider.token({ aud: t.id, sub: role, role })),
  });
  if (role === 'runner') continue;
  const { id } = await made(t.agent.post('/v1/sessions'));
  CREDENTIALS[`${role} token for a session`] = await token(t[role], { session_id: id });
}

const auditor = await t.key({ role: 'auditor', subject: 'auditor' });
Object.assign(CREDENTIALS, {
  'auditor key': bearer(auditor.key),
  'auditor key for ann': bearer(
    (await t.key({ role: 'auditor', subject: 'auditor', user_ids: ['ann'] })).key,
  ),
  'auditor cookie': await cookie(auditor),
});

const confirming = await t.key({ role: 'admin', subject: 'admin', confirms_users: true });
CREDENTIALS["ann's own, for confirming"] = await token(confirming, { user_id: 'ann', approves: true });

const NAMES = Object.keys(CREDENTIALS);
const ALL_ROLES = /^(admin|agent|reviewer|runner|auditor) /;
const NO_AUDITOR = /^(?!auditor )/;
const CALLERS = /^(admin|agent) /;
const REVIEWERS = /^(admin|reviewer) /;
const OVERSEERS = /^(admin|reviewer|auditor) /;
const READERS = /^(admin|agent|reviewer|auditor) /;
const CLAIMANTS = /^(admin|agent|runner) /;
const AGENTS = /^agent /;
const ADMINS = /^admin /;
const NO_TOKEN = /^(?!.* token)/;
const UNLIMITED = /^(?!.* for )/;

/** Who gets past the door of each route: those whose names fit every pattern. A `*` stands for any method. */
const DOORS: [RegExp[], string][] = [
  [[], 'GET /healthz, GET /readyz, GET /.well-known/jwks.json, POST /callbacks/{token}'],
  [[/^operator$/], '* /tenants, * /tenants/{id}, POST /tenants/{id}/keys, GET /metrics'],
  [
    [ALL_ROLES],
    `GET /me, GET /tools, GET /tools/{name}, GET /tools/{name}/versions, GET /toolsets, GET /toolsets/{name},
     GET /builtins, GET /skills, GET /skills/{name}, GET /runners, GET /events,
     GET /calls, GET /calls/{id}, GET /calls/{id}/events`,
  ],
  [[ALL_ROLES, NO_AUDITOR], 'POST /calls/{id}/result'],
  [[ALL_ROLES, NO_AUDITOR, NO_TOKEN], 'POST /tokens'],
  [[REVIEWERS, NO_TOKEN], 'POST /slack-links/code, GET /slack-links, DELETE /slack-links/{id}'],
  [
    [CALLERS],
    `POST /calls, POST /calls/{id}/cancel, POST /batches, GET /catalog, GET /catalog/search,
     * /connections, * /connections/{id}, POST /connections/confirm, POST /mcp`,
  ],
  [
    [CALLERS, NO_TOKEN],
    'POST /sessions, DELETE /sessions/{id}, POST /host-actions, POST /host-actions/report',
  ],
  [[REVIEWERS], 'DELETE /sessions/{id}/marks/{name}'],
  [[READERS], 'POST /policy/explain'],
  [[READERS], 'GET /batches, GET /batches/{id}, GET /sessions, GET /sessions/{id}, GET /sessions/{id}/state'],
  [[CLAIMANTS], 'POST /calls/claim, POST /calls/{id}/heartbeat, * /calls/{id}/state/{key}'],
  [[CLAIMANTS, NO_TOKEN], 'POST /calls/{id}/sample'],
  [[REVIEWERS], 'POST /approvals/decide, POST /calls/{id}/resolve, DELETE /grants/{id}'],
  [[/^(admin|reviewer|ann's) /], 'POST /approvals/{id}/approve, POST /approvals/{id}/reject'],
  [[/^(admin|reviewer|auditor|ann's) /], 'GET /approvals, GET /approvals/{id}'],
  [
    [OVERSEERS],
    `GET /grants, GET /grants/{id}, GET /stats,
     GET /policy, GET /policy/versions, GET /pauses, GET /pauses/{name},
     GET /apps, GET /apps/{namespace}/{name}, GET /apps/{namespace}/{name}/versions,
     GET /apps/{namespace}/{name}/versions/{version},
     GET /agents, GET /agents/{namespace}/{name}, GET /agents/{namespace}/{name}/versions,
     GET /agents/{namespace}/{name}/versions/{version}`,
  ],
  [
    [ADMINS, NO_TOKEN],
    `* /keys, * /keys/{id}, GET /secrets, * /secrets/{name}, POST /erasures, POST /policy/backtest,
     GET /mcp-servers, GET /mcp-servers/{name}, GET /providers, GET /providers/{name},
     GET /notifications, GET /notifications/{name}, GET /deliveries, GET /settings, GET /identity`,
  ],
  [
    [ADMINS, NO_TOKEN, UNLIMITED],
    `PUT /policy, PUT /settings, PUT /identity, DELETE /identity, PUT /skills/{name}, DELETE /skills/{name},
     PUT /apps/{namespace}/{name}, DELETE /apps/{namespace}/{name},
     PUT /agents/{namespace}/{name}, DELETE /agents/{namespace}/{name},
     PUT /mcp-servers/{name}, DELETE /mcp-servers/{name}, PUT /providers/{name}, DELETE /providers/{name},
     PUT /notifications/{name}, DELETE /notifications/{name}, POST /deliveries/{id}/resend,
     POST /tools/{name}/rollback, POST /policy/rollback,
     PUT /pauses/{name}, DELETE /pauses/{name},
     POST /imports/builtins, POST /imports/tools, POST /imports/openapi, POST /imports/mcp`,
  ],
  [[/^(admin|auditor) /, NO_TOKEN, UNLIMITED], 'GET /audit/export, GET /audit/verify, GET /audit/checkpoint'],
  [
    [/^runner |^admin (?!.*for )/, NO_TOKEN],
    'POST /tools, PUT /tools/{name}, DELETE /tools/{name}, PUT /toolsets/{name}, DELETE /toolsets/{name}',
  ],
];

const bob = { user_id: 'bob' };
const newSession = () => made(t.agent.post('/v1/sessions', bob));
const waiting = async () => t.agent.call('plain', {}, { ...bob, session_id: (await newSession()).id });
const held = () => t.agent.call('gated', { once: randomUUID() }, bob);
const turn = {
  format: 'anthropic',
  calls: [{ type: 'tool_use', id: 'use_1', name: 'plain', input: {} }],
  ...bob,
};
const batch = () => made(t.agent.post('/v1/batches', turn));
const connection = () => made(t.agent.post('/v1/connections', { provider: 'cal', ...bob }));
const key = () =>
  made(t.admin.post('/v1/keys', { role: 'agent', subject: 'bobs', user_ids: ['ann', 'bob'] }));

async function secret() {
  await t.admin.put('/v1/secrets/x?user_id=bob', { value: 'of-bob' });
  return { id: '"bob"' };
}

async function claimed() {
  const { id } = await waiting();
  const [call] = (await t.agent.post('/v1/calls/claim', { tools: true, call_id: id }).expect(200)).body.data;
  await t.agent.put(`/v1/calls/${id}/state/x`, { value: 1 }).set('claim-token', call.claim_token).expect(200);
  return call;
}

async function ofUnknownOutcome() {
  const call = await claimed();
  await t.agent.post(`/v1/calls/${call.id}/cancel`).expect(200);
  return call;
}

async function grant() {
  const call = await held();
  await t.reviewer.approve(call, { remember: { scope: 'user', match: 'exact', expires_in: 600 } });
  return (await t.admin.read('/v1/grants')).data.find(({ call_id }) => call_id === call.id);
}

async function withEvents() {
  const [{ next_cursor }, call] = [await t.admin.read('/v1/events?cursor=now'), await held()];
  await eventually(async () =>
    expect((await t.admin.read(`/v1/calls/${call.id}/events`)).data).not.toEqual([]),
  );
  return { id: call.id, query: `cursor=${next_cursor}` };
}

const KEYS_AND_COOKIES = /^\w+ (key|cookie)/;
const claim = ({ claim_token }) => ({ claim_token });
const question = { agent: 'acme/writer@latest', messages: [{ role: 'user', content: 'Hello?' }] };

/**
 * The same routes, aimed at something of bob's that the subject `agent` made. Nobody who is held to ann or to
 * another session may reach it; `only` narrows the rest further. With `shows`, the answer must name the thing.
 */
const ABOUT_BOB = {
  'POST /calls': { body: () => ({ tool: 'plain', ...bob }) },
  'POST /batches': { body: () => turn },
  'POST /policy/explain': { body: () => ({ tool: 'plain', ...bob }) },
  'POST /mcp': { query: 'user_id=bob', body: () => ({ jsonrpc: '2.0', id: 1, method: 'ping' }) },
  'POST /tokens': { body: () => ({ expires_in: 60, ...bob }), only: KEYS_AND_COOKIES },
  'POST /sessions': { body: () => bob },
  'GET /calls': { make: waiting, shows: true, only: READERS },
  'GET /calls/{id}': { make: waiting, only: READERS },
  'GET /calls/{id}/events': { make: waiting, only: READERS },
  'GET /events': { make: withEvents, shows: true, only: READERS },
  'POST /calls/{id}/cancel': { make: waiting },
  'POST /calls/{id}/result': { make: waiting, body: () => ({ result: 1 }), only: AGENTS },
  'POST /calls/{id}/resolve': { make: ofUnknownOutcome, body: () => ({ result: 1 }) },
  'POST /calls/claim': {
    make: waiting,
    body: ({ id }) => ({ tools: true, call_id: id }),
    shows: true,
    only: AGENTS,
  },
  'POST /calls/{id}/heartbeat': { make: claimed, body: claim, only: AGENTS },
  'POST /calls/{id}/sample': {
    make: claimed,
    body: (call) => ({ ...claim(call), ...question }),
    only: AGENTS,
  },
  'GET /calls/{id}/state/{key}': { make: claimed, only: AGENTS },
  'PUT /calls/{id}/state/{key}': { make: claimed, body: () => ({ value: 2 }), only: AGENTS },
  'DELETE /calls/{id}/state/{key}': { make: claimed, only: AGENTS },
  'GET /batches': { make: batch, shows: true },
  'GET /batches/{id}': { make: batch },
  'GET /sessions': { make: newSession, shows: true },
  'GET /sessions/{id}': { make: newSession },
  'GET /sessions/{id}/state': { make: newSession },
  'DELETE /sessions/{id}': { make: newSession },
  'DELETE /sessions/{id}/marks/{name}': { make: newSession },
  'GET /approvals': { make: held, shows: true, query: 'limit=500' },
  'GET /approvals/{id}': { make: held },
  'POST /approvals/{id}/approve': { make: held },
  'POST /approvals/{id}/reject': { make: held },
  'POST /approvals/decide': {
    make: held,
    body: ({ id }) => ({ ids: [id], decision: 'reject' }),
    shows: '"ok":true',
  },
  'GET /grants': { make: grant, shows: true },
  'GET /grants/{id}': { make: grant },
  'DELETE /grants/{id}': { make: grant },
  'POST /connections': { body: () => ({ provider: 'cal', ...bob }), only: NO_TOKEN },
  'POST /connections/confirm': {
    make: () => confirmationFor(t, 'bob'),
    body: (made) => made,
    only: NO_TOKEN,
  },
  'GET /connections': { make: connection, shows: true, only: NO_TOKEN },
  'GET /connections/{id}': { make: connection, only: NO_TOKEN },
  'DELETE /connections/{id}': { make: connection, only: NO_TOKEN },
  'GET /secrets': { make: secret, query: 'user_id=bob', shows: true },
  'GET /secrets/{name}': { make: secret, query: 'user_id=bob' },
  'PUT /secrets/{name}': { query: 'user_id=bob', body: () => ({ value: 'changed' }) },
  'DELETE /secrets/{name}': { make: secret, query: 'user_id=bob' },
  'POST /keys': { body: () => ({ role: 'agent', subject: 'new', user_ids: ['bob'] }) },
  'PATCH /keys/{id}': { make: key, body: () => ({ expires_in: 60 }) },
  'DELETE /keys/{id}': { make: key },
  'POST /erasures': { body: () => bob },
};
const HOLDS_USERS_DATA =
  /^\w+ \/(calls|batches|sessions|approvals|grants|connections|secrets|erasures|events)\b/;

const { paths } = await t.admin.read('/openapi.json');
const ROUTES = [...Object.entries(paths), ['/mcp', { post: {} }]].flatMap(([path, methods]) =>
  Object.keys(methods).map((method) => ({
    name: `${method.toUpperCase()} ${path.replace('/v1', '')}`,
    method,
    path,
  })),
);

function doorsOf(name) {
  const spellings = [name, name.replace(/^\w+/, '*')];
  return DOORS.filter(([, routes]) => routes.split(/,\s+/).some((route) => spellings.includes(route)));
}

const fitting = (patterns) => NAMES.filter((name) => patterns.every((pattern) => pattern.test(name)));

async function send(
  credential,
  { method, path },
  { id = 'x', query = '', body = undefined, claim_token = '' },
) {
  const url = `${t.url}${path
    .replace('{id}', id)
    .replace('{version}', '1')
    .replace(/\{\w+\}/g, 'x')}?${query}`;
  const headers = {
    ...CREDENTIALS[credential],
    'claim-token': claim_token,
    accept: 'application/json, text/event-stream',
  };
  if (path !== '/mcp') headers.accept = 'application/json';
  if (body) headers['content-type'] = 'application/json';
  const answer = await request(url, { method: method.toUpperCase(), headers, body: JSON.stringify(body) });
  return { status: answer.statusCode, text: await answer.body.text() };
}

test('the table has each route once, and no other', () => {
  const names = ROUTES.map(({ name }) => name);
  expect(
    names.filter((name) => doorsOf(name).length !== 1),
    'Add these to DOORS',
  ).toEqual([]);
  expect(
    names.filter((name) => HOLDS_USERS_DATA.test(name) && !ABOUT_BOB[name]),
    'Add these to ABOUT_BOB',
  ).toEqual([]);
  const listed = [...DOORS.flatMap(([, routes]) => routes.split(/,\s+/)), ...Object.keys(ABOUT_BOB)];
  const served = new Set(names.flatMap((name) => [name, name.replace(/^\w+/, '*')]));
  expect(listed.filter((route) => !served.has(route))).toEqual([]);
});

// The test above names any route that has no door.
test.each(ROUTES.filter(({ name }) => doorsOf(name).length > 0))('$name', async (route) => {
  const [[door]] = doorsOf(route.name);
  // An unknown parameter is found only past the door, and there it ends the request before anything changes.
  const answers = await Promise.all(NAMES.map((name) => send(name, route, { query: 'unknown=1' })));
  const statusOf = (name) => (fitting(door).includes(name) ? 'let in' : name === 'nobody' ? 401 : 403);
  expect(
    answers.map(({ status }, at) => [NAMES[at], [404, 422].includes(status) ? 'let in' : status]),
  ).toEqual(NAMES.map((name) => [name, statusOf(name)]));

  if (!ABOUT_BOB[route.name]) return;
  const { make = () => ({}), body, query, shows, only = /./ } = ABOUT_BOB[route.name];
  const reached = [];
  let thing = await make();
  for (const name of fitting(door)) {
    const { status, text } = await send(name, route, { query, ...thing, body: body?.(thing) });
    expect([200, 201, 204, 403, 404], `${name}: ${text}`).toContain(status);
    if (status >= 300 || (shows && !text.includes(shows === true ? thing.id : shows))) continue;
    reached.push(name);
    if (route.method !== 'get') thing = await make();
  }
  expect(reached).toEqual(fitting([...door, UNLIMITED, only]));
});
