import { readFileSync } from 'node:fs';
import { Webhook } from 'standardwebhooks';
import { expect, test } from 'vitest';
import { startOAuthServer } from '../credentials/oauth-server.js';
import { Client } from '../support/client.js';
import { createTenant, REPOSITORY, respond, runCli, sharedServer, startTarget } from '../support/index.js';
import { protect, startOfficialServer } from '../tool-types/mcp/official-server.js';
import {
  choose,
  field,
  fill,
  follow,
  group,
  press,
  rowOf,
  see,
  seeAt,
  shop,
  startBrowser,
  visit,
} from './browser.js';
import * as keyboard from './keyboard.js';

const { openAs } = await startBrowser();

const TRY = 'Try on last week';
const confirm = async (page, verb) => {
  await press(page.getByRole('dialog'), verb);
  await page.getByRole('dialog').waitFor({ state: 'detached' });
};
async function typeYaml(page, text) {
  await page.locator('.cm-content').focus();
  await page.keyboard.press('Control+a');
  await page.keyboard.insertText(text);
}

/** An MCP server with one tool, which refuses any request that lacks its token. */
function tracker(request) {
  if (request.headers.authorization !== 'Bearer tracker-token') return request.reply(401);
  if (request.method !== 'POST') return request.reply(405);
  const { id, method } = request.json;
  if (id === undefined) return request.reply(202, '');
  const result = {
    initialize: {
      protocolVersion: '2025-11-25',
      capabilities: { tools: {} },
      serverInfo: { name: 'tracker', version: '1' },
    },
    'tools/list': {
      tools: ['create_issue', 'drop_project'].map((name) => ({ name, inputSchema: { type: 'object' } })),
    },
  }[method];
  request.reply(200, {
    jsonrpc: '2.0',
    id,
    ...(result ? { result } : { error: { code: -32601, message: 'No such method' } }),
  });
}

const SHOP_API = `
openapi: 3.1.0
info: {title: Shop, version: "1"}
servers: [{url: "http://127.0.0.1:1"}]
security: [{token: []}]
components: {securitySchemes: {token: {type: http, scheme: bearer}}}
paths:
  /refunds:
    post:
      operationId: refund
      summary: Refunds an order
      requestBody: {required: true, content: {application/json: {schema: {type: object, properties: {cents: {type: integer}}}}}}
  /orders: {get: {operationId: orders}, delete: {operationId: wipe}}
`;

test('a hosted MCP server is added by its URL, signed in to and imported, and a deleted tool stays so until it is asked for', async () => {
  const [t, server, oauth] = await Promise.all([createTenant(), startOfficialServer(), startOAuthServer()]);
  protect(server, oauth);
  const page = await openAs(t.admin, 'mcp-servers/new');
  await fill(page, { Name: 'hosted', URL: `${server.url}/mcp` });
  await choose(page, 'Sign in with', "The server's own sign-in (OAuth)");
  await press(page, 'Save');
  await see(rowOf(page, 'hosted'), 'Sign in to list its tools.');
  await press(page, 'Sign in');
  const link = await page.getByRole('link', { name: 'Consent at this link' }).getAttribute('href');
  await press(page, 'Go on to its tools');
  await see(page.getByRole('dialog'), 'No account is connected yet.');
  await fetch(await oauth.consent(link));
  await press(page, 'Go on to its tools');
  await choose(page, 'Risk of tools that do not say', 'Dangerous');
  await press(page, 'Preview');
  await press(page, 'Import');
  await see(rowOf(page, 'whoami'), 'Dangerous');

  await t.admin.delete('/v1/tools/whoami').expect(204);
  await visit(page, 'import/mcp?server=hosted');
  await press(page, 'Preview');
  await see(page, /whoami is skipped: It was deleted, and stays so\. To bring it back, tick "Bring back/);
  await press(page, 'Import');
  await page.getByRole('table').waitFor();
  await t.admin.get('/v1/tools/whoami').expect(404);
  await visit(page, 'import/mcp?server=hosted');
  await page.getByText('More settings').click();
  await field(page, 'Bring back tools that were deleted').check();
  await press(page, 'Preview');
  await see(page, 'whoami had been deleted, and comes back.');
  await press(page, 'Import');
  await rowOf(page, 'whoami').waitFor();
});

test('from an empty tenant, the screens and the keyboard alone connect an MCP server and an API, write a rule, make a limited key and approve a call', async () => {
  const { choose, fill, follow, press, toggle, use } = keyboard;
  const { operator, url } = await sharedServer();
  const tenant = { name: `test-${crypto.randomUUID()}`, limits: { egress_allow: ['127.0.0.1'] } };
  const admin = new Client(url, (await operator.post('/v1/tenants', tenant).expect(201)).body.admin_key);
  const target = (await startTarget()).on('/mcp', tracker);
  const page = await openAs(admin);
  await page.evaluate("addEventListener('pointerdown', () => { throw new Error('The mouse was used.') })");
  async function newSecret(Name, Value) {
    await press(page, 'New secret');
    await fill(page.getByRole('dialog'), { Name, Value });
    await press(page.getByRole('dialog'), 'Save');
    await page.locator('button:focus', { hasText: 'New secret' }).waitFor();
  }

  await follow(page, 'New here? Get started');
  await follow(page, 'Connect an MCP server');
  await fill(page, { Name: 'tracker', URL: `${target.url}/mcp` });
  await press(page, 'Save');
  await see(rowOf(page, 'tracker'), 'Failing');
  await follow(page, 'Edit');
  await choose(page, 'Sign in with', 'A b');
  await newSecret('TRACKER', 'tracker-token');
  await press(page, 'Save');
  await see(rowOf(page, 'tracker'), 'It offers 2 tools.');
  await follow(page, 'Import its tools');
  await use(page.getByText('More settings'));
  await press(page, 'Add setting');
  await fill(page, { Tools: 'create_issue' });
  await toggle(page, 'Hold every call for a person');
  await press(page, 'Preview');
  await see(page, 'drop_project. You can choose another above.');
  await toggle(page, 'drop_project');
  await press(page, 'Import');
  await see(rowOf(page, 'create_issue'), 'Always');

  async function previewApi(text) {
    await follow(page, 'Import');
    // As Notepad saves it.
    const buffer = Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le');
    const [chooser] = await Promise.all([page.waitForEvent('filechooser'), toggle(page, 'Or choose a file')]);
    await chooser.setFiles({ name: 'shop.yaml', mimeType: 'text/yaml', buffer });
    await field(page, 'URL of its OpenAPI document').waitFor({ state: 'detached' });
    await fill(page, { 'Base URL': target.url, 'Prefix for the names': 'shop_' });
  }
  await previewApi(SHOP_API);
  await press(page, 'Preview');
  await see(page, 'Choose a secret under Credentials.');
  await newSecret('SHOP', 'shop-token');
  await press(page, 'Preview');
  await toggle(page, 'shop_wipe');
  expect((await admin.read('/v1/tools')).data).toHaveLength(1);
  await press(page, 'Import');
  await see(page.getByRole('table'), 'shop_refund');
  expect((await admin.read('/v1/tools')).data.map(({ name }) => name)).toEqual([
    'create_issue',
    'shop_orders',
    'shop_refund',
  ]);
  await follow(page, 'shop_refund');
  await see(page, 'cents Whole number');
  await see(page, 'Wait for a result for1 h');
  await follow(page, 'Tools');
  await previewApi(SHOP_API.replace('Refunds an order', 'Refunds anything'));
  await choose(page, 'Secret', 'SHOP');
  await press(page, 'Preview');
  await see(page.locator('.changes'), 'Refunds an order → Refunds anything');
  page.once('dialog', (question) => question.accept());

  await follow(page, 'Policy');
  await follow(page, 'Edit');
  await press(page, 'Add rule');
  const rule = group(page, 'Rule 1');
  await field(rule, 'Name').and(page.locator(':focus')).waitFor();
  await fill(rule, { Name: 'big', When: 'args.cents >' });
  await choose(rule, 'Add to Tools', 'tool:shop_r');
  await see(rule, 'Chooses shop_refund.');
  await press(page, TRY);
  await rule.locator('textarea[aria-invalid=true]:focus').waitFor();
  await fill(rule, { When: 'args.cents > 100' });
  expect(await page.getByRole('button', { name: 'Save' }).isDisabled()).toBe(true);
  await press(page, TRY);
  await see(page, 'There was no call to replay');
  await press(page, 'Save');
  await see(rowOf(page, 'big'), '1 approval from any reviewer');

  await follow(page, 'Settings');
  await follow(page, 'New key');
  await choose(page, 'Role', 'Ag');
  await fill(page, { Holder: 'bot', 'Tools that it may call': 'shop_refund', Customers: 'ada' });
  await press(page, 'Save');
  const bot = new Client(url, await page.locator('.notice code').innerText());
  expect((await bot.call('shop_orders', {}, { user_id: 'ada' })).status).toBe('denied');
  await bot.post('/v1/calls', { tool: 'shop_refund', user_id: 'bob' }).expect(403);
  await bot.call('shop_refund', { cents: 500 }, { user_id: 'ada' });
  await follow(page, 'Inbox 1');
  await press(page, 'Approve');
  const sent = await target.received(1, '/refunds');
  expect([sent.json, sent.headers.authorization]).toEqual([{ cents: 500 }, 'Bearer shop-token']);
  await see(page, 'Approved by you. It ran.');
  await follow(page, 'See the call');
  await visit(page, 'start');
  await see(page, 'Invite a reviewer');
  expect(await page.locator('li:has(.badge.good) h2').allInnerTexts()).toEqual([
    '1. Add a tool',
    '2. Try it',
    '3. Connect an agent',
  ]);
});

test('a tool is made in a form, tried, edited as YAML, switched off and rolled back', async () => {
  const [t, target] = await Promise.all([createTenant(), startTarget()]);
  const page = await openAs(t.admin, 'new-tool');
  await fill(page, { Name: 'no spaces', Description: 'Pings.', URL: `${target.url}/ping` });
  await press(page, 'Add field');
  await fill(page, { Field: 'n' });
  await choose(page, 'Kind', 'Whole number');
  await field(group(page, 'Must be given'), 'n').check();
  await press(page, 'Save');
  await seeAt(page, 'Name', 'Expected up to 128 letters');
  await fill(page, { Name: 'ping', 'Summary for reviewers': 'Ping {{facts.host}}' });
  await press(page, 'Save');
  await see(
    page,
    /Saved, with a warning\.\s+The summary of ping reads facts\.host, which the policy does not/,
  );
  await follow(page, 'Try');
  expect(await page.getByText('Saved, with').count()).toBe(0);
  await fill(page, { N: '9 007 199 254 740 993' });
  await press(page, 'Call it');
  expect((await target.received(1)).text).toBe('{"n":9007199254740993}');
  await see(page, 'Completed');

  await visit(page, 'import/tools');
  await fill(page, { Definitions: '- name: no spaces' });
  await press(page, 'Preview');
  await see(page, 'no spaces is skipped: Name: Expected up to 128 letters');
  page.once('dialog', (question) => question.accept());

  await visit(page, 'tools/ping/edit');
  await press(page, 'YAML');
  await typeYaml(page, 'type: [');
  await press(page, 'Form');
  await see(page.locator('.fault'), /line 1/);
  await typeYaml(
    page,
    '{description: Pongs., type: client, timeout: 30.04, result_timeout: 5400, fixed: {id: 9007199254740993, timeout: 600}}',
  );
  await press(page, 'Form');
  expect(await field(page, 'Description').inputValue()).toBe('Pongs.');
  await see(page, 'Result timeout 1 h → 1 h 30 min');
  await press(page, 'Save');
  await page.getByRole('switch', { name: 'Enabled' }).click();
  await confirm(page, 'Disable');
  await see(page, 'Disabled. Every call to it is denied.');
  expect((await t.admin.get('/v1/tools/ping')).text).toContain('"id":9007199254740993');
  await page.locator('.back').click();
  await see(rowOf(page, 'ping'), 'Disabled');

  await visit(page, 'tools/ping/versions');
  await see(page, 'Version 1');
  expect(await page.locator('main section').allInnerTexts()).toEqual([
    expect.stringMatching(/^Version 3, in use\s.*\b20\d\d\b.*Enabled Yes → No$/s),
    expect.stringMatching(/^Version 2\s+Roll back to this.*Description Pings\. → Pongs\./s),
    expect.stringMatching(/^Version 1\s+Roll back to this.*Description\s+Pings\./s),
  ]);
  await see(page, 'Result timeout 1 h → 1 h 30 min');
  // No rounding hides a change, and an argument is no duration, whatever its name.
  await see(page, 'Timeout 30 s → 30.04 s');
  await see(page, /Fixed added.*Timeout\s*600(?! ?s)/s);
  await page.getByRole('button', { name: 'Roll back to this' }).nth(1).click();
  await see(page.getByRole('dialog'), 'Result timeout 1 h 30 min → 1 h');
  await see(page.getByRole('dialog'), 'Pongs. → Pings.');
  await confirm(page, 'Roll back');
  await page.getByRole('heading', { name: 'Version 4, in use' }).waitFor();
  await see(page, 'ping is loosened: enabled goes from false to true; fixed loses "id"');
  await page.getByRole('switch', { name: 'Hold every call' }).click();
  await page.getByRole('heading', { name: 'Version 5, in use' }).waitFor();
  expect(await t.admin.read('/v1/tools/ping')).toMatchObject({
    enabled: true,
    require_approval: true,
    call: { input_schema: { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] } },
  });

  await visit(page, 'import/tools');
  const loose = (name) => ({
    name,
    description: 'Pings.',
    type: 'client',
    require_approval: false,
    timeout: 120,
  });
  await fill(page, { Definitions: JSON.stringify({ tools: ['ping', 'pong'].map(loose), nextCursor: '2' }) });
  await press(page, 'Preview');
  await see(page, 'Timeout 30 s → 2 min');
  expect(await page.locator('details.warn').innerText()).toMatch(
    /^2 warnings\nThe listing has a "nextCursor", so .*\nping is loosened: /,
  );
  // After the import, only what the preview could not know is said.
  await t.tool('pong', { require_approval: true });
  await press(page, 'Import');
  await see(page, /Saved, with a warning\.\s+pong is loosened: /);
});

test("replacing a secret's value keeps its hosts, and nothing new takes a name that is in use", async () => {
  const [t, target] = await Promise.all([createTenant(), startTarget()]);
  await t.secret('TOKEN', 'old-value', { hosts: ['127.0.0.1'] });
  await t.httpTool('ping', target, { call: { auth: { type: 'bearer', secret: 'TOKEN' } } });
  const page = await openAs(t.admin, 'settings/secrets');
  await press(page, 'New secret');
  await fill(page, { Name: 'TOKEN', Value: 'other-value' });
  await press(page, 'Save');
  await seeAt(page, 'Name', 'Another secret has this name');
  page.once('dialog', (question) => question.accept());
  await press(page, 'Cancel');
  await press(page, 'Replace');
  await fill(page, { Value: 'new-value ' });
  await confirm(page, 'Save');
  expect((await t.admin.read('/v1/secrets/TOKEN')).hosts).toEqual(['127.0.0.1']);
  await t.agent.call('ping');
  expect(target.requests[0].headers.authorization).toBe('Bearer new-value');

  await t.admin.delete('/v1/secrets/TOKEN').expect(204);
  await visit(page, `calls/${(await t.agent.call('ping')).id}`);
  await see(page, 'An admin can set it under Settings › Secrets.');
});

test('a webhook is shown failing, then off, and is enabled and edited without losing its signing secret', async () => {
  const { t } = await shop();
  const hook = await startTarget(respond(500));
  const secret = 'a-signing-secret-of-some-length';
  await t.admin
    .put('/v1/notifications/backend', {
      kind: 'webhook',
      events: ['approval.requested'],
      url: hook.url,
      secret,
    })
    .expect(201);
  const deliveries = async () => (await t.admin.read('/v1/deliveries')).data;
  await t.agent.call('refund', { cents: 1 });
  await expect.poll(async () => (await deliveries())[0]?.error, { timeout: 60_000 }).toBeTruthy();
  const page = await openAs(t.admin, 'settings/notifications');
  const row = rowOf(page, 'backend');
  await see(row, 'Failing');
  await see(row, '500');

  hook.handler = respond(410);
  await press(page, 'Send again');
  await expect
    .poll(async () => (await t.admin.read('/v1/notifications/backend')).enabled, { timeout: 60_000 })
    .toBe(false);
  hook.handler = respond(200);
  await page.reload();
  await see(row, '410');
  await see(row.locator('.badge.bad'), 'Off');
  await press(row, 'Enable');
  await row.getByRole('button', { name: 'Enable' }).waitFor({ state: 'detached' });

  await follow(page, 'New notification');
  await fill(page, { Name: 'backend', 'URL: its value': hook.url });
  await press(page, 'Save');
  await seeAt(page, 'Name', 'Another notification has this name');
  page.once('dialog', (question) => question.accept());
  await follow(page, 'Cancel');

  await follow(row, 'Edit');
  await fill(page, { URL: `${hook.url}/new`, Events: 'approval.requested, aproval.requested' });
  await seeAt(page, 'Events', 'it will never fire. Did you mean approval.requested?');
  await press(page, 'Save');
  await see(row, 'it will never fire. Did you mean "approval.requested"?');
  await t.agent.call('refund', { cents: 2 });
  const { text, headers } = await hook.received(1, '/new');
  expect(new Webhook(secret, { format: 'raw' }).verify(text, headers).type).toBe('approval.requested');
});

test('a Slack app is made in its form and shows what is wrong with it, and a reviewer gets a code and unlinks', async () => {
  const { t } = await shop();
  await t.secret('BOT', 'xoxb-first');
  const page = await openAs(t.admin, 'settings/notifications/new');
  await choose(page, 'Kind', 'Slack app, with Approve and Reject');
  await press(page, 'Manifest');
  await see(page.getByRole('dialog'), '"socket_mode_enabled": true');
  await press(page, 'Close');
  await choose(page, "Or Slack's signing secret", 'Type it here');
  await fill(page, {
    Name: 'finance',
    Channel: '#refunds',
    'Bot token: its value': 'xapp-1',
    "Or Slack's signing secret: its value": 'abc123',
  });
  await press(page, 'Save');
  await see(page, 'starts with xoxb-, or');
  await choose(page, 'Bot token', 'The secret BOT');
  await press(page, 'Save');
  await see(rowOf(page, 'finance'), 'Messages may not be posted');
  await press(page, 'Manifest');
  await see(page.getByRole('dialog'), `${t.url}/slack/${t.id}/finance`);
  await press(page, 'Close');
  await follow(page, 'Secrets');
  await press(page, 'Replace');
  await fill(page, { Value: 'xoxb-second' });
  await confirm(page, 'Save');
  await see(
    page,
    /Saved, with a warning\.\s+notification finance: Messages may not be posted with this bot token\./,
  );

  await (await sharedServer()).sql(
    `INSERT INTO slack_links (id, tenant_id, team_id, user_id, user_name, subject, holder, by_key)
     VALUES ('slk_1', $1, 'T1', 'U1', 'ada', 'reviewer', $2, true)`,
    [t.id, JSON.stringify({ keyId: t.reviewer.keyId })],
  );
  await follow(page, 'Notifications');
  await see(page, 'ada (U1)');
  const reviewers = await openAs(t.reviewer, '');
  await reviewers.locator('button.account').click();
  await see(reviewers, 'Linked to ada in Slack');
  await press(reviewers, 'Link Slack');
  await see(reviewers, /\/toolbooth link \w{4}-/);
  await press(reviewers, 'Unlink');
  await expect
    .poll(async () => (await t.admin.read('/v1/slack-links')).data, { timeout: 60_000 })
    .toEqual([]);
});

test("a key's groups are changed, a key is rotated with its limits, and revoking the last admin key warns and names a command that recovers", async () => {
  const { t } = await shop();
  const old = await t.key({ role: 'agent', subject: 'limited', tools: ['refund'], user_ids: ['ada'] });
  const page = await openAs(t.admin, 'settings');
  await press(rowOf(page, 'Reviewer'), 'Groups');
  await fill(page.getByRole('dialog'), { Groups: ' finance, legal,' });
  await confirm(page, 'Save');
  await see(rowOf(page, 'Reviewer'), 'finance, legal');
  expect((await t.reviewer.read('/v1/me')).groups).toEqual(['finance', 'legal']);

  await press(rowOf(page, 'limited'), 'Rotate');
  await confirm(page, 'Make the new key');
  const fresh = new Client(t.url, await page.locator('.notice code').innerText());
  const { key_id } = await fresh.read('/v1/me');
  expect(await t.admin.read(`/v1/keys/${key_id}`)).toMatchObject({
    subject: 'limited',
    tools: ['tool:refund'],
    user_ids: ['ada'],
    expires_at: null,
  });
  expect((await t.admin.read(`/v1/keys/${old.keyId}`)).expires_at).not.toBeNull();

  await press(rowOf(page, '(you)'), 'Revoke');
  await see(page, 'This is the last admin key');
  const [, ...command] = (await page.locator('dialog pre').innerText()).split(' ');
  await press(page.getByRole('dialog'), 'Revoke');
  await see(page, 'Tick this to go on.');
  await page.getByLabel('I understand').check();
  await press(page.getByRole('dialog'), 'Revoke');
  await see(page, 'Sign in to Toolbooth');
  const { stdout } = await runCli(command, {
    env: { TOOLBOOTH_URL: t.url, TOOLBOOTH_OPERATOR_TOKEN: t.operator.key },
  });
  await fill(page, { Key: stdout });
  await press(page, 'Sign in');
  await see(page, 'admin (you)');
});

test("a policy shows each rule's terms, asks before a draft is lost, and merges with another admin's save", async () => {
  const { t } = await shop();
  const big = {
    name: 'big',
    tools: ['refund'],
    when: 'args.cents > 100',
    effect: 'ask',
    approval: { quorum: 2, expires_in: 5400 },
  };
  await t.policy({ rules: [big] });
  await t.agent.call('refund', { cents: 5 });
  const page = await openAs(t.admin, 'policy');
  await see(rowOf(page, 'big'), '2 approvals from any reviewer, within 1 h 30 min');
  await follow(page, 'Edit');
  await press(page, 'Add rule');
  await fill(group(page, 'Rule 2'), { Name: 'mine', Tools: 'refund' });
  await choose(group(page, 'Rule 2'), 'Then', 'Deny');
  await press(page, 'Move up Rule 2');
  await see(group(page, 'Rule 2'), 'It is never reached: mine comes first');
  // The focus moves with the rule, whichever way it goes.
  expect(await page.locator(':focus').getAttribute('aria-label')).toBe('Move up Rule 1');
  await press(page, 'Move down Rule 1');
  expect(await page.locator(':focus').getAttribute('aria-label')).toBe('Move down Rule 2');
  await fill(group(page, 'Rule 1'), { 'From the groups': 'finanse' });
  await see(page, 'No key is in the group finanse');

  const questions = [];
  page.on('dialog', (question) => questions.push(question.message()) && question.dismiss());
  await follow(page, 'Calls');
  await page.evaluate('history.back()');
  await expect
    .poll(() => questions, { timeout: 60_000 })
    .toEqual(Array(2).fill('Discard what you have not saved?'));
  await page.waitForURL(/policy\/edit$/);

  const theirs = { name: 'theirs', when: 'false', effect: 'ask', approval: { expires_in: 7200 } };
  await t.policy({ preset: 'paranoid', rules: [theirs, big] });
  await press(page, TRY);
  await see(page, '1 of 1 call in the last week');
  await see(page, 'What was not replayed');
  await press(page, 'Save');
  await see(page.locator('.save-bar'), 'Preset trusting → paranoid');
  await see(page.locator('.save-bar'), /Expires in\s*2 h/);
  await press(page, 'Add my changes to theirs');
  await press(page, TRY);
  await press(page, 'Save');
  await see(page, 'Paranoid: asks for every call');
  expect((await t.admin.read('/v1/policy')).rules).toMatchObject([
    { name: 'theirs' },
    { name: 'big', approval: { quorum: 2, groups: ['finanse'] } },
    { name: 'mine' },
  ]);
  expect(questions).toHaveLength(2);

  await follow(page, 'Edit');
  await fill(group(page, 'Rule 1'), { Reason: 'Kept.' });
  await page.context().clearCookies();
  await press(page, TRY);
  await see(page, 'Your sign-in has ended');
  expect(await field(group(page, 'Rule 1'), 'Reason').inputValue()).toBe('Kept.');
});

test('facts, marks, sums and results have forms, a trial warns in place, and reviewers see and clear marks', async () => {
  const { t, target } = await shop(respond(200, { id: 'ch_1', to: 'ada@example.com' }));
  await t.httpTool('find', target, { idempotent: true });
  await t.agent.call('refund', { cents: 5 });
  const page = await openAs(t.admin, 'policy/edit');
  for (const part of ['budget', 'fact', 'mark', 'result rule']) await press(page, `Add ${part}`);
  const [budget, fact, shape] = ['Budget 1', 'Fact 1', 'Result rule 1'].map((name) => group(page, name));
  await fill(budget, { Tools: 'refund', 'Adds up': 'args.cent', 'That sum, at most': '100' });
  await fill(budget, { 'And apart for each': 'facts.charge.id' });
  await choose(budget, 'Beyond it', 'Ask a person');
  await fill(budget, { 'Approvals needed': '2' });
  await fill(fact, { Name: 'charge', Tools: 'refund', 'Looked up with': 'find' });
  await press(fact, 'Add argument');
  await fill(fact, { Argument: 'cents', Expression: 'args.cents' });
  await fill(group(page, 'Mark 1'), { Name: 'contacts', Tools: 'find', Values: 'result.to' });
  await field(shape, 'Email addresses').click();
  await press(page, TRY);
  await seeAt(budget, 'Adds up', 'It reads args.cent, which refund does not have.');
  await see(page, '1 call that the draft may treat differently');
  await fill(budget, { 'Adds up': 'args.cents' });
  await press(page, TRY);
  await press(page, 'Save');
  await see(rowOf(page, 'Each customer'), '100 for the sum of args.cents');
  await see(page, 'find(cents: args.cents)');
  expect(await t.admin.read('/v1/policy')).toMatchObject({
    budgets: [{ by: 'facts.charge.id', sum: 'args.cents', max: 100, effect: 'ask', approval: { quorum: 2 } }],
    results: [{ redact: ['email'] }],
  });

  const session_id = (await t.agent.post('/v1/sessions', {})).body.id;
  await t.agent.call('find', {}, { session_id });
  const held = await t.agent.call('refund', { cents: 500 }, { session_id });
  await visit(page, `approvals/${held.id}`);
  await see(page.locator('section', { hasText: 'What the agent had been shown' }), 'ada@example.com');
  await follow(page, 'Open the session');
  await press(page, 'Clear');
  await confirm(page, 'Clear');
  await see(page, 'Nothing.');
});

/** How each resource that the API stores is made on its page. Those that other tests make name only the page. */
const RESOURCES = {
  tools: { page: 'new-tool' },
  policy: { page: 'policy/edit' },
  pauses: { page: 'policy/pauses/new' },
  keys: { page: 'settings/keys/new' },
  secrets: { page: 'settings/secrets' },
  notifications: {
    page: 'settings/notifications/new',
    typed: { Name: 'one', 'URL: its value': 'http://127.0.0.1:1/hook' },
    at: '/one',
    stored: { kind: 'slack' },
    health: 'Nothing has been sent yet.',
    changed: ['Events', 'call.failed'],
  },
  'mcp-servers': {
    page: 'mcp-servers/new',
    typed: { Name: 'one', URL: 'http://127.0.0.1:1/mcp' },
    at: '/one',
    stored: { url: 'http://127.0.0.1:1/mcp' },
    health: 'Failing',
    changed: ['URL', 'http://127.0.0.1:1/other'],
  },
  connections: { page: 'settings/connections' },
  toolsets: {
    page: 'toolsets/new',
    typed: { Name: 'one', Tools: 'type:call' },
    at: '/one',
    stored: { tools: ['type:call'] },
  },
  skills: {
    page: 'skills/new',
    typed: { Name: 'one', Description: 'D', Instructions: 'I' },
    at: '/one',
    stored: { instructions: 'I' },
  },
  apps: {
    page: 'apps/new',
    typed: { Name: 'a/one' },
    at: '/a/one',
    stored: { runtime: 'javascript' },
    health: 'No tool uses it yet.',
    changed: ['Hosts that it may reach', 'shop.example.com'],
  },
  agents: {
    page: 'agents/new',
    typed: { Name: 'a/one', Instructions: 'I', 'Model name': 'm' },
    at: '/a/one',
    stored: { model: { name: 'm' } },
    health: 'No tool uses it yet.',
  },
  providers: {
    page: 'settings/providers/new',
    typed: {
      Name: 'one',
      'Consent URL': 'http://127.0.0.1:1/a',
      'Token URL': 'http://127.0.0.1:1/t',
      'Client id': 'c',
      Scopes: 'a, b',
    },
    at: '/one',
    stored: { scopes: ['a', 'b'] },
    health: 'No account is connected.',
    changed: ['Client id', 'another-client'],
  },
  identity: { page: 'settings/identity/edit' },
  settings: {
    page: 'settings/data/edit',
    typed: { 'Days to keep arguments and results': '90' },
    at: '',
    stored: { retention_days: 90 },
  },
};

test('every resource that an admin can store has a page that stores it', async () => {
  const { paths } = JSON.parse(readFileSync(`${REPOSITORY}openapi/openapi.json`, 'utf8'));
  const storable = Object.entries(paths).filter(
    ([path, { put, post }]) => put || (post && paths[`${path}/{id}`]?.delete),
  );
  // Calls and sessions are made by agents, and tenants by the operator.
  const resources = storable
    .map(([path]) => path.split('/')[2])
    .filter((name) => !['calls', 'sessions', 'tenants'].includes(name));
  expect(Object.keys(RESOURCES).sort(), 'Give each a page, and add it to RESOURCES').toEqual(
    [...new Set(resources)].sort(),
  );

  const t = await createTenant();
  const page = await openAs(t.admin, 'start');
  for (const [name, { page: path, typed, at, stored, health, changed }] of Object.entries(RESOURCES)) {
    await visit(page, path);
    await page
      .getByRole('button', { name: /^(Save|Pause|New secret|Connect an account)$/ })
      .first()
      .waitFor();
    if (!typed) continue;
    await fill(page, typed);
    await press(page, 'Save');
    await page.locator('.editor').waitFor({ state: 'detached' });
    expect(await t.admin.read(`/v1/${name}${at}`)).toMatchObject(stored);
    if (!at) continue;
    if (health) await see(rowOf(page, 'one'), health);
    if (changed) {
      await follow(page, 'Edit');
      await field(page, changed[0]).fill(changed[1]);
      await press(page, 'Save');
      await page.locator('.editor').waitFor({ state: 'detached' });
      expect((await t.admin.get(`/v1/${name}${at}`)).text).toContain(changed[1]);
    }
    await press(page, 'Delete');
    await confirm(page, 'Delete');
    await t.admin.get(`/v1/${name}${at}`).expect(404);
    // The button that had the focus has gone with its row.
    await see(page, /^No [\w ]+s$/);
    expect(await page.locator('main:focus-within').count()).toBe(1);
  }
});

test("an agent's form keeps and changes its model's parameters, headers and query, and each type of tool has a form", async () => {
  const t = await createTenant();
  const model = {
    provider: 'openai-responses',
    name: 'm',
    parameters: { reasoning: { effort: 'high' }, store: true },
    headers: { 'x-team': '${{secrets.TEAM}}' },
    query: { 'api-version': 'old' },
  };
  await t.admin.put('/v1/agents/a/one', { instructions: 'I', model }).expect(201);
  const page = await openAs(t.admin, 'agents');
  await follow(page, 'a/one');
  await group(page, 'Model').getByText('More settings').first().click();
  await group(page, 'Query').getByRole('textbox').last().fill('new');
  await press(page, 'Save');
  await page.locator('.editor').waitFor({ state: 'detached' });
  expect((await t.admin.read('/v1/agents/a/one')).model).toEqual({
    ...model,
    query: { 'api-version': 'new' },
  });

  await t.admin
    .put('/v1/apps/a/one', { runtime: 'javascript', source: 'export const run = () => 1;' })
    .expect(201);
  await t.admin.put('/v1/mcp-servers/one', { url: 'http://127.0.0.1:1/mcp' }).expect(201);
  await t.admin.post('/v1/imports/builtins', { select: ['tool:ask_user'] }).expect(200);
  const { internal } = await t.admin.read('/v1/tools/ask_user');
  await t.admin.delete('/v1/tools/ask_user').expect(204);
  // An HTTP request has a test of its own.
  for (const [type, label, typed, stored] of [
    ['webhook', 'A signed webhook', { URL: 'http://127.0.0.1:1/' }, { url: 'http://127.0.0.1:1/' }],
    ['client', 'A function in your own program', {}, {}],
    ['mcp', 'A tool of an MCP server', { 'Its name there': 'x' }, { server: 'one', tool_name: 'x' }],
    ['app', 'An app', { App: 'a/one@1' }, { ref: 'a/one@1' }],
    ['agent', 'A sub-agent', { Agent: 'a/one@latest' }, { ref: 'a/one@latest' }],
    ['internal', 'A built-in', { Category: internal.category, Operation: internal.operation }, internal],
  ]) {
    const Name = type === 'internal' ? 'ask_user' : type;
    await visit(page, 'new-tool');
    await fill(page, { Name, Description: 'D' });
    await choose(page, 'Type', label);
    await fill(group(page, label), typed);
    if (type === 'mcp') await choose(page, 'Server', 'one');
    await press(page, 'Save');
    await page.locator('.editor').waitFor({ state: 'detached' });
    expect(await t.admin.read(`/v1/tools/${Name}`)).toMatchObject({ type, [type]: stored });
  }
});
