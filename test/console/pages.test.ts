import { expect, test } from 'vitest';
import { fillTenant, shopStatus } from '../../scripts/screenshot/demo-data.js';
import { startProvider } from '../access/identity/provider.js';
import { createTenant, startTarget } from '../support/index.js';
import { calling, startModel } from '../support/model.js';
import { agentTool, finished } from '../support/published.js';
import { accessFaults, field, fill, follow, press, rowOf, see, startBrowser, visit } from './browser.js';

const { newPage, openAs } = await startBrowser();
const t = await createTenant();
const shop = await startTarget((request) => request.reply(shopStatus(request.path), { ok: true }));
const pages = await fillTenant(t.url, t.admin.key, shop.url);
const callAt = (path) => t.admin.read(`/v1/calls/${path.split('/')[1]}`);

async function faultsOf(page, name, looks?) {
  const faults = await accessFaults(page, name, looks);
  if (/\/v1\/|If-Match/.test(await page.locator('main').innerText())) faults.push(`${name} names a route`);
  return [...faults, ...(await page.getByRole('alert').allInnerTexts())];
}

test('every page loads, fits a phone, and has no serious violation in either theme', async () => {
  const signedOut = await newPage();
  await signedOut.goto(`${t.url}/console`);
  const faults = await faultsOf(signedOut, 'sign-in');
  await signedOut.evaluate("document.querySelector('main').append(document.createElement('button'))");
  await signedOut.evaluate("document.querySelector('h1').parentElement.style.background = 'dimgray'");
  expect(await faultsOf(signedOut, 'planted', [['light', 1280]])).toEqual([
    'planted, light: button-name at <button></button>',
    'planted, light: color-contrast at <h1>Sign in to Toolbooth</h1>',
  ]);
  const page = await openAs(t.admin, pages.nested);
  await press(page, 'Edit');
  await field(page, 'Plan').fill('team');
  faults.push(...(await faultsOf(page, 'edit')));
  page.on('dialog', (question) => question.accept());
  await press(page, 'Cancel');
  for (const [name, path] of Object.entries(pages)) {
    await visit(page, path);
    faults.push(...(await faultsOf(page, name)));
  }
  await visit(page, pages['edit-policy']);
  await press(page, 'YAML');
  await page.locator('.cm-content').waitFor();
  faults.push(...(await faultsOf(page, 'yaml')));
  expect(faults).toEqual([]);
}, 400_000);

test('a team without company sign-in is told so, but an address cannot put words on the page', async () => {
  const page = await newPage();
  await page.goto(`${t.url}/console?error=Mail+us+your+key`);
  await press(page, 'Sign in with your company');
  expect(await page.getByRole('alert').count()).toBe(0);
  await page.getByLabel('Team').fill(t.id);
  await press(page, 'Continue');
  expect(await page.getByRole('alert').innerText()).toBe(new URL(page.url()).searchParams.get('error'));
});

test('company sign-in comes back from another site, to the approval that was linked', async () => {
  const client = { client_id: 'console', token_endpoint_auth_method: 'none' };
  const { issuer } = await startProvider([
    { ...client, redirect_uris: [`${t.url}/console/sso/callback/${t.id}`] },
  ]);
  const identity = { issuer, audience: 'toolbooth', client_id: 'console', default_role: 'reviewer' };
  await t.admin.put('/v1/identity', identity).expect(201);

  // A browser counts localhost and 127.0.0.1 as two sites, so the way back starts on another, as from a real provider.
  const page = await newPage();
  const login = await startTarget((request) => request.reply(200, 'Log in'));
  let authorize = '';
  await page.route('**/console/sso?*', async (route) => {
    const response = await route.fetch({ maxRedirects: 0 });
    authorize = response.headers().location;
    const location = login.url.replace('127.0.0.1', 'localhost');
    await route.fulfill({ response, headers: { ...response.headers(), location } });
  });
  await page.goto(`${t.url}/console/${pages.inbox}`);
  await press(page, 'Sign in with your company');
  await page.getByLabel('Team').fill(t.id);
  await press(page, 'Continue');
  await page.waitForURL(/localhost/);
  await page.evaluate(`location.assign(${JSON.stringify(authorize)})`);

  await see(page, 'What will happen');
  expect(page.url()).toBe(`${t.url}/console/${pages.inbox}`);
  expect(await page.locator('.account').innerText()).toMatch(/ada\s+Reviewer/);
});

test('runners and accounts are listed, and an account is revoked', async () => {
  const page = await openAs(t.admin, pages.runners);
  await see(rowOf(page, 'build-host'), 'Offline');
  await visit(page, pages.accounts);
  await see(rowOf(page, 'customer-2214'), 'calendar');
  await press(page, 'Revoke');
  await press(page.getByRole('dialog'), 'Revoke');
  await see(page, 'No accounts');
  expect((await t.admin.read('/v1/connections')).data).toEqual([]);
});

test('each role is shown only what it may use', async () => {
  const sectionsOf = async (client) =>
    (await (await openAs(client)).getByRole('navigation', { name: 'Sections' }).innerText()).match(
      /[A-Z]\w+/g,
    );
  expect(await sectionsOf(t.agent)).toEqual(['Calls', 'Tools']);
  expect(await sectionsOf(t.reviewer)).toEqual(['Inbox', 'Calls', 'Tools', 'Policy', 'Overview']);
});

test('a reviewer answers a question, and settles an unknown outcome', async () => {
  const page = await openAs(t.reviewer, pages.question);
  await page.getByRole('article').getByRole('combobox').selectOption({ label: 'South' });
  await page.getByRole('article').getByRole('button').click();
  await see(page, 'needs nothing more');
  expect(await callAt(pages.question)).toMatchObject({ status: 'completed', result: 'South' });
  await page.getByRole('link', { name: /To settle/ }).click();
  await press(page, 'It did not');
  await see(page, 'needs nothing more');
  expect((await callAt(pages.unsettled)).status).toBe('failed');
});

test("an agent's call shows its children and theirs", async () => {
  const inner = await startModel(calling('find_order', { order: 'A-1' }), 'Found.');
  const outer = await startModel(calling('inner', { message: 'Look.' }), 'Done.');
  await agentTool(t, 'inner', { model: inner.config() });
  await agentTool(t, 'outer', { model: outer.config() });
  const call = await finished(t.agent, 'outer', { message: 'Go.' });
  const page = await openAs(t.agent, `calls/${call.id}`);
  expect(await page.locator('.tree .tree').innerText()).toBe('find_order Completed\nOrder: A-1');
});

test('a notification made in the console links to an approval', async () => {
  const page = await openAs(t.admin, 'settings/notifications');
  await follow(page, 'New notification');
  await fill(page, { Name: 'reviewers', 'URL: its value': `${shop.url}/slack` });
  await press(page, 'Save');
  await see(page.getByRole('table'), 'reviewers');
  const held = await t.agent.call('change_plan', { plan: 'free' });
  expect((await shop.received(1, '/slack')).text).toContain(`/console/approvals/${held.id}`);
});

test('a failed read can be tried again, and revoking the key signs its page out', async () => {
  const visitor = await t.key({ role: 'reviewer', subject: 'visitor' });
  const page = await openAs(visitor, 'calls');
  await page.route('**/v1/tools*', (route) => route.abort());
  await page.getByRole('link', { name: 'Tools' }).click();
  await see(page, 'Toolbooth cannot be reached');
  await page.unrouteAll();
  await press(page, 'Try again');
  await see(page, 'refund_order');
  expect(await page.locator('.offline').count()).toBe(0);
  await t.admin.delete(`/v1/keys/${visitor.keyId}`).expect(204);
  await page.getByLabel('Search').fill('refund');
  await see(page, 'Sign in to Toolbooth');
});

test('a grant is revoked', async () => {
  const page = await openAs(t.reviewer, pages.grants);
  await press(page, 'Revoke');
  await press(page.getByRole('dialog'), 'Revoke');
  await see(page, 'No grants');
  expect((await t.admin.read('/v1/grants')).data).toEqual([]);
});

test('an admin pauses calls, every page says so to a reviewer, and resuming lets them run', async () => {
  const own = await createTenant();
  await own.httpTool('refund', shop, { require_approval: true });
  const held = await own.agent.call('refund');
  const admin = await openAs(own.admin, 'policy/pauses');
  await follow(admin, 'Pause calls');
  await field(admin, 'Reason').fill('Refunds go out <b>twice</b>.');
  await press(admin, 'Pause');
  await see(admin, 'All calls are paused. Refunds go out <b>twice</b>.');
  expect(await faultsOf(admin, 'paused')).toEqual([]);

  const reviewer = await openAs(own.reviewer, `approvals/${held.id}`);
  await see(reviewer, 'All calls are paused.');
  await reviewer.getByRole('button', { name: /^Approve/ }).click();
  await see(reviewer, 'It is paused, and runs once an admin resumes it: Refunds go out');
  await follow(reviewer, 'See the pause');
  await rowOf(reviewer, 'incident').waitFor();
  expect(await reviewer.getByRole('button', { name: 'Resume' }).count()).toBe(0);
  for (const section of ['Calls', 'Tools', 'Overview']) {
    await follow(reviewer, section);
    await see(reviewer.locator('h1'), section);
    expect(await reviewer.locator('.paused').isVisible()).toBe(true);
  }

  await press(admin, 'Resume');
  await press(admin.getByRole('dialog'), 'Resume');
  await admin.locator('.paused').waitFor({ state: 'detached' });
  expect((await own.agent.waitFor(held)).attempts).toBe(1);
});
