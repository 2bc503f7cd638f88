import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  Child,
  createTenant,
  REPOSITORY,
  respond,
  runCli,
  sharedServer,
  startTarget,
} from '../support/index.js';
import {
  accessFaults,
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
} from './browser.js';

const { newPage, openAs } = await startBrowser();

const twoOfFinance = {
  name: 'big',
  tools: ['refund'],
  effect: 'ask',
  reason: 'Large refunds need finance.',
  approval: { quorum: 2, groups: ['finance'] },
};
const financier = (t, subject) => t.key({ role: 'reviewer', subject, groups: ['finance'] });

const PHONE = { viewport: { width: 375, height: 667 } };

async function seeOnFirstScreen(page, texts) {
  const { y: fold } = await page.locator('article .decide').boundingBox();
  for (const text of texts) {
    const { y, height } = await page.getByRole('article').getByText(text).first().boundingBox();
    expect(y, String(text)).toBeGreaterThanOrEqual(0);
    expect(y + height, String(text)).toBeLessThan(fold);
  }
}

test("a phone's first screen holds all that a decision needs, and each reason says who is still needed", async () => {
  const { t } = await shop();
  await t.policy({ rules: [twoOfFinance] });
  const [ann, bob] = await Promise.all([financier(t, 'ann'), financier(t, 'bob')]);
  const held = await t.agent.call(
    'refund',
    { account: 7, cents: 24_900 },
    { user_id: 'ada', reason: 'The boiler came cracked.' },
  );
  await t.reviewer.approve(held);
  await ann.approve(held);
  const page = await openAs(bob, `approvals/${held.id}`, 375, PHONE);

  const article = page.getByRole('article');
  await see(article, 'Large refunds need finance.');
  await seeOnFirstScreen(page, [
    '24900',
    'ada',
    'The boiler came cracked.',
    'Large refunds need finance.',
    /^Needs .* from finance/,
  ]);
  expect(await page.locator('.asks li').allInnerTexts()).toEqual(
    expect.arrayContaining([expect.stringMatching(/Met$/), expect.stringMatching(/Needs .* from finance$/)]),
  );
  expect(await article.innerText()).not.toMatch(/\d of \d|Idempotency/);
  await article.getByText('The raw request').click();
  await see(article, `Idempotency-Key: ${held.id}`);

  await press(page, 'Approve');
  await see(page, 'Approved by reviewer, ann and you. It ran.');
  expect(await article.innerText()).not.toMatch(/\d of \d|Needs/);
});

test('an edit to a call that came as JSON text shows the first amount, the voided vote, and a full timeline', async () => {
  const { t } = await shop();
  await t.policy({ approval: { quorum: 2 } });
  const calls = [{ id: 'c1', type: 'function', function: { name: 'refund', arguments: '{"cents": 24900}' } }];
  const { body: batch } = await t.agent.post('/v1/batches', { format: 'openai-chat', calls }).expect(201);
  const [held] = batch.calls;
  await t.reviewer.approve(held, { comment: 'Looks right.' });
  await t.admin.approve(held, { arguments: { cents: 19_900 }, comment: 'Less the postage.' });

  const page = await openAs(t.reviewer, `approvals/${held.id}`);
  await see(page, 'Edited by admin. Your vote was voided.');
  await see(page, 'Cents 24900 → 19900');
  await press(page, 'Options');
  await field(page, 'Comment').fill('Agreed.');
  await press(page.getByRole('dialog'), 'Approve');
  await follow(page, 'See the call');
  await see(page.locator('.timeline'), 'Completed');
  await see(page.locator('.timeline'), 'Agreed.');
  const lines = await page.locator('.timeline li').allInnerTexts();
  expect(lines.filter((line) => /Approved|edited/.test(line))).toEqual([
    expect.stringMatching(/^Approved by reviewer Voided by an edit/),
    expect.stringMatching(/^Arguments edited by admin/),
    expect.stringMatching(/^Approved by admin\s+Less the postage\./),
    expect.stringMatching(/^Approved by reviewer\s+Agreed\./),
  ]);
  expect(lines.filter((line) => !/\b20\d\d\b/.test(line))).toEqual([]);
  await follow(page, 'Open the approval');
  await see(page, 'What was asked');
});

test('of four approved together each outcome is shown, and one that fails is not green', async () => {
  const { t } = await shop((request) =>
    request.reply(request.json.cents === 9 ? 400 : 200, { error: 'card closed' }),
  );
  await t.policy({ budgets: [{ per: 'user', tools: ['refund'], calls: 2 }] });
  for (const cents of [1, 2, 3, 4]) await t.agent.call('refund', { cents }, { user_id: 'ada' });
  const page = await openAs(t.reviewer);
  await page.getByLabel('Select refund').first().check();
  await press(page, 'All');
  await press(page, 'Approve 4');
  await press(page.getByRole('dialog'), 'Approve');
  await page.locator('dialog li.good', { hasText: 'It ran.' }).nth(1).waitFor();
  const denied = await page.locator('dialog li.bad').allInnerTexts();
  expect(denied).toEqual(
    Array(2).fill(expect.stringMatching(/refund for ada.*It was denied, and did not run: .*budget/s)),
  );
  await press(page, 'Close');

  await t.agent.call('refund', { cents: 9 }, { user_id: 'bob' });
  await page.getByRole('link', { name: /For bob/ }).click();
  await press(page, 'Approve');
  await see(page.locator('.decide .notice.bad'), /Approved by you\. It failed: .*400/);
  expect(await page.locator('.decide .good').count()).toBe(0);
});

test('a rejection that is overtaken while it is typed is said to be late, beside the call that ran', async () => {
  const { t, target } = await shop();
  const held = await t.agent.call('refund', { cents: 5 });
  const page = await openAs(t.reviewer, `approvals/${held.id}`);
  await press(page, 'Reject');
  await field(page, 'Reason').fill('Refunded last week');
  await t.admin.approve(held);
  await see(page, 'Your rejection came too late');
  await see(page, 'Approved by admin. It ran.');
  await see(page, 'Refunded last week');
  expect(target.requests).toHaveLength(1);
});

test('settling says what to look for, and keeps the verdict beside the note', async () => {
  const [t, target] = await Promise.all([createTenant(), startTarget(respond(504))]);
  await t.httpTool('refund', target, { call: { url: `${target.url}/orders/{{args.order}}/refunds` } });
  const call = await t.agent.call('refund', { order: 'A 1' });
  const [sent] = target.requests;
  const page = await openAs(t.reviewer, `unsettled/${call.id}`);
  await see(page, target.url + sent.url);
  await see(page.locator('.facts'), sent.headers['idempotency-key']);
  expect(await page.locator('.facts time').first().getAttribute('datetime')).toBe(call.started_at);
  await field(page, 'Note').fill('re_881');
  await press(page, 'It took effect');
  await see(page, 'needs nothing more');
  await see(page, 'A reviewer found that the call took effect. Their note: re_881');
  expect(await t.agent.waitFor(call)).toMatchObject({
    status: 'completed',
    result: 'A reviewer found that the call took effect. Their note: re_881',
  });
});

test('Next, and coming back from a call, keep the place and the filters', async () => {
  const { t } = await shop();
  await Promise.all(
    Array.from({ length: 56 }, (_, n) =>
      t.agent.call('refund', { cents: n + 1 }, { user_id: n ? 'ada' : 'bob' }),
    ),
  );
  const ids = (await t.reviewer.read('/v1/approvals?order=expiring&user_id=ada')).data.map(({ id }) => id);
  const page = await openAs(t.reviewer);
  const rows = page.locator('.queue-items li');
  await rows.nth(49).waitFor();
  expect(await rows.count()).toBe(50);
  await page.getByRole('link', { name: 'Inbox 56' }).waitFor();
  await page.getByText('Filters').click();
  await field(page, 'Customer').fill('ada ');
  await page.getByRole('link', { name: /For bob/ }).waitFor({ state: 'detached' });
  await rows.nth(29).getByRole('link').click();
  await page.waitForURL(new RegExp(ids[29]));
  await press(page, 'Approve');
  await page.locator(`.queue a[href*="${ids[29]}"]`).waitFor({ state: 'detached' });
  await follow(page, 'Next');
  expect(page.url()).toContain(`${ids[30]}?user_id=ada`);

  await follow(page, 'Timeline');
  await follow(page, 'Back');
  const open = page.locator('.queue a[aria-current=true]');
  expect(await open.getAttribute('href')).toContain(ids[30]);
  await page.waitForFunction("document.querySelector('.queue-items').scrollTop > 1000");
  expect(await field(page, 'Customer').inputValue()).toBe('ada ');

  await follow(page, 'Calls');
  await field(page, 'Tool').fill('refund');
  await page.waitForResponse(/calls\?.*tool=refund/);
  await press(page, 'Show more');
  await page.locator('tbody tr').nth(53).getByRole('link').first().click();
  await see(page, 'Timeline');
  await page.goBack();
  await page.locator('tbody tr').nth(55).waitFor();
  await page.waitForFunction('scrollY > 2000');
  expect(await field(page, 'Tool').inputValue()).toBe('refund');
});

test('the inbox searches and filters by group, tool and what is mine, in the address, and marks what is escalated', async () => {
  const { t } = await shop();
  const approval = { ...twoOfFinance.approval, escalate: [{ after: 200, groups: ['legal'] }] };
  await t.policy({ rules: [{ ...twoOfFinance, when: 'args.cents > 100', approval }] });
  const ran = await t.agent.call('refund', { cents: 5, note: 'A-17' });
  await t.reviewer.approve(ran);
  await t.agent.call('refund', { cents: 5, note: 'A-17' });
  const large = await t.agent.call('refund', { cents: 500 });
  await t.admin.approve(large);
  const page = await openAs(t.reviewer, 'approvals?group=finance', 375);
  const rows = page.locator('.queue-items li');
  await see(page, '1 found');
  expect(await rows.allInnerTexts()).toEqual([expect.stringContaining('Needs 2 approvals from finance')]);
  expect(await rows.getByText('Escalated').count()).toBe(0);
  await (await sharedServer()).sql(
    "UPDATE calls SET created_at = created_at - interval '300 s', timer_at = timer_at - interval '300 s' WHERE id = $1",
    [large.id],
  );
  await see(rows.locator('.badge.warn'), 'Escalated');
  await rows.getByRole('link').click();
  await see(page.locator('.asks'), 'Escalated to legal');
  await see(page.locator('article .flags'), 'Escalated');
  await page.locator('.back').click();
  await field(page, 'Tool').fill('other');
  await see(page, 'Nothing matches');
  await field(page, 'Tool').fill('refund');
  await see(page, '1 found');
  await field(page, 'Mine to decide').check();
  expect(page.url()).toMatch(/approvals\?group=finance&tool=refund&mine=1$/);
  await see(page, 'Nothing matches');
  await press(page, 'Clear filters');
  await field(page, 'Search').fill('a-17');
  expect(page.url()).toMatch(/approvals\?q=a-17$/);
  await page.reload();
  await see(page, '1 found');
  await rows.getByRole('link', { name: 'Note: A-17' }).click();
  await page.locator('.back').click();
  await see(page, '1 found');
  expect(await field(page, 'Search').inputValue()).toBe('a-17');
});

test('a widget marks what is required, reads numbers as typed, and explains each fault at its field', async () => {
  const t = await createTenant();
  await t.admin.post('/v1/imports/builtins', { select: ['tool:widget'] });
  const fields = [
    { name: 'boxes', type: 'integer', required: true },
    { name: 'weight', type: 'number' },
    { name: 'price', type: 'number' },
    { name: 'checked', label: 'I checked the address', type: 'boolean', required: true },
  ];
  const asked = await t.agent.call('widget', { title: 'Return', fields });
  const page = await openAs(t.reviewer, `questions/${asked.id}`, 375);
  await seeAt(page, 'Boxes', 'required');
  await seeAt(page, 'I checked the address', 'required');
  expect(await page.locator('.required').count()).toBe(2);
  await fill(page, { Price: '1,250' });
  await press(page, 'Send');
  await seeAt(page, 'Boxes', 'Fill this in.');
  await seeAt(page, 'Price', 'Write 1250 or 1.250.');
  await fill(page, { Boxes: '2 ', Weight: '.5', Price: '12,50' });
  await seeAt(page, 'Price', 'Read as 12.5.');
  await press(page, 'Send');
  await seeAt(page, 'I checked the address', 'Tick this to go on.');
  expect((await t.agent.read(`/v1/calls/${asked.id}`)).status).toBe('awaiting_result');
  await field(page, 'I checked the address').check();
  await press(page, 'Send');
  expect((await t.agent.waitFor(asked)).result.values).toEqual({
    boxes: 2,
    weight: 0.5,
    price: 12.5,
    checked: true,
  });
});

test('nested objects, lists and unions are edited without JSON, and a refusal stands at its field', async () => {
  const t = await createTenant();
  const line = {
    type: 'object',
    required: ['sku', 'count'],
    properties: { sku: { type: 'string' }, count: { type: 'integer', maximum: 5 } },
  };
  const input_schema = {
    type: 'object',
    $defs: {
      line,
      address: {
        properties: { city: { type: 'string' }, forward: { $ref: '#/$defs/address' } },
        required: ['city'],
      },
    },
    properties: {
      lines: { type: 'array', items: { $ref: '#/$defs/line' } },
      address: { anyOf: [{ $ref: '#/$defs/address' }, { type: 'null' }] },
      speed: { type: ['string', 'integer'] },
    },
  };
  await t.tool('ship', { require_approval: true, client: { input_schema } });
  const held = await t.agent.call('ship', {
    lines: [
      { sku: 'a', count: 1 },
      { sku: 'b', count: 2 },
    ],
    speed: 'slow',
    extra: [null, ''],
  });
  const page = await openAs(t.reviewer, `approvals/${held.id}`);
  await press(page, 'Edit');
  const lines = group(page, 'Lines');
  await press(lines, 'Remove Item 1');
  await press(lines, 'Add item');
  await fill(group(lines, 'Item 2'), { Sku: 'c', Count: '9' });
  await press(page, 'Add address');
  await fill(page, { City: 'Oslo' });
  await choose(group(page, 'Speed'), 'Kind', 'Whole number');
  await page.getByRole('textbox', { name: 'Speed' }).fill('3');
  await press(page, 'Approve with changes');
  await seeAt(group(lines, 'Item 2'), 'Count', 'Must be at most 5.');
  expect(await page.getByRole('dialog').innerText()).not.toMatch(/\/lines|[{}]/);
  await fill(group(lines, 'Item 2'), { Count: '4' });
  await press(page, 'Approve with changes');
  expect((await t.agent.waitFor(held, 'awaiting_result')).arguments).toEqual({
    lines: [
      { sku: 'b', count: 2 },
      { sku: 'c', count: 4 },
    ],
    address: { city: 'Oslo' },
    speed: 3,
    extra: [null, ''],
  });
});

test('Calls says what was done for a customer on a day, who approved it, and which grant let it run', async () => {
  const { t } = await shop();
  const first = await t.agent.call('refund', { cents: 5 }, { user_id: 'ada' });
  await t.reviewer.approve(first, { remember: { scope: 'user', match: 'tool', expires_in: 3600 } });
  await t.agent.call('refund', { cents: 6 }, { user_id: 'ada' });
  await t.agent.call('refund', { cents: 7 }, { user_id: 'bob' });
  // Where the reader is, it is about noon, so the day does not turn during the test.
  const ahead = 12 - new Date().getUTCHours();
  const page = await openAs(t.reviewer, 'calls?user_id=ada', 1280, {
    timezoneId: `Etc/GMT${ahead > 0 ? '-' : '+'}${Math.abs(ahead)}`,
  });
  await press(page, 'Yesterday');
  await see(page, 'None matches');
  await press(page, 'Today');
  await see(rowOf(page, 'Cents: 5'), 'Approved by reviewer');
  expect(await page.locator('tbody tr').count()).toBe(2);
  expect(await rowOf(page, 'Cents: 5').locator('time').innerText()).toMatch(/\b20\d\d\b/);
  expect(await page.getByRole('link', { name: 'Approved by reviewer' }).getAttribute('href')).toContain(
    first.id,
  );
  await fill(page, { From: '2020-01-01', To: '2020-12-31' });
  await see(page, 'None matches');
  await fill(page, { To: '2999-12-31' });

  await follow(rowOf(page, 'Cents: 6'), 'refund');
  await see(page.locator('.timeline'), 'reviewer made the grant with an earlier approval.');
  await follow(page, 'the grant');
  await follow(rowOf(page, 'The customer ada'), 'reviewer');
  expect(page.url()).toContain(`approvals/${first.id}`);
});

test('the keyboard alone signs in, edits, approves, moves on and rejects', async () => {
  const { t, target } = await shop();
  const [one, two] = [await t.agent.call('refund', { cents: 1 }), await t.agent.call('refund', { cents: 2 })];
  const page = await openAs({ url: t.url, key: 'none' });
  const { keyboard } = page;
  await keyboard.press('Tab');
  await keyboard.type(t.reviewer.key);
  await keyboard.press('Enter');
  await see(page, 'What will happen');
  await keyboard.press('e');
  await page.locator('dialog input:focus').waitFor();
  await keyboard.press('Tab');
  await keyboard.type('11');
  await keyboard.press('Enter');
  await page.locator('a:focus', { hasText: 'Next' }).waitFor();
  await keyboard.press('Enter');
  await see(page, 'What will happen');
  await keyboard.press('r');
  await page.locator('dialog input:focus').waitFor();
  await keyboard.type('No.');
  await keyboard.press('Enter');
  expect([(await t.agent.waitFor(one)).status, (await t.agent.waitFor(two)).status]).toEqual([
    'completed',
    'rejected',
  ]);
  expect(target.requests.map(({ json }) => json)).toEqual([{ cents: 11 }]);
});

test('a summary leads with its values boxed, a duplicate and a newer version of the tool are flagged, and an auditor can only look', async () => {
  const t = await createTenant();
  const tool = { require_approval: true, summary: 'Refund {{args.cents | cents}} for {{args.note}}' };
  await t.tool('refund', tool);
  const hold = () => t.agent.call('refund', { cents: 24_900, note: '<b>it</b>' });
  const [first, second] = [await hold(), await hold()];
  await t.tool('refund', { ...tool, description: 'Refunds less.' });
  const page = await openAs(await t.key({ role: 'auditor', subject: 'aud' }), `approvals/${second.id}`);
  await see(page, 'An auditor cannot decide');
  expect(await page.locator('h2.title').innerText()).toBe('Refund 249.00 for <b>it</b>');
  expect(await page.locator('h2.title .filled').allInnerTexts()).toEqual(['249.00', '<b>it</b>']);
  await see(page.locator('.queue-items'), '249.00');
  await see(page.locator('.queue-items'), 'Old version');
  await see(page, 'This tool has a newer version. The call would still run on the old one.');
  await page.getByText('What has changed in it').click();
  await see(page, 'Description The refund tool. → Refunds less.');
  expect(await page.getByRole('link', { name: 'Another call' }).getAttribute('href')).toContain(first.id);
  expect(await page.getByRole('button', { name: /Approve|Reject/ }).count()).toBe(0);
  expect(await page.getByRole('checkbox').count()).toBe(0);
  expect(await accessFaults(page, 'summary')).toEqual([]);
});

test('a call whose facts changed after its approval says that it is held again, and shows each change first', async () => {
  const charge = { name: 'Ada', disputed: false, risk: 'low' };
  const { t, target } = await shop((request) => request.reply(200, charge));
  await t.httpTool('find', target, { idempotent: true });
  await t.httpTool('refund', target, { require_approval: true, summary: 'Refund {{facts.charge.name}}' });
  await t.policy({
    facts: [{ name: 'charge', tools: ['refund'], from: 'find' }],
    rules: [{ name: 'disputed', tools: ['refund'], when: 'facts.charge.disputed', effect: 'ask' }],
  });
  const held = await t.agent.call('refund');
  const page = await openAs(t.reviewer, `approvals/${held.id}`, 375, PHONE);
  await see(page.getByRole('article'), 'DisputedNo');
  expect(await page.locator('h2.title').innerText()).toBe('Refund Ada');
  expect(await page.getByText('held again').count()).toBe(0);
  Object.assign(charge, { disputed: true, risk: 'high' });
  await page.getByText('The raw request').click();
  await press(page, 'Approve');
  await see(page, 'It was approved, and is held again.');
  expect(await page.locator('.notice .changes li').allInnerTexts()).toEqual([
    'Charge › Disputed No → Yes',
    'Charge › Risk low → high',
  ]);
  expect(await page.locator('.notice del').allInnerTexts()).toEqual(['No', 'low']);
  await page.waitForFunction('scrollY === 0');
  await seeOnFirstScreen(page, [
    'Charge › Disputed',
    'Charge › Risk',
    'It gave no reason.',
    'Needs 1 approval',
  ]);
  await see(page.getByRole('article'), 'DisputedYes');
  await press(page, 'Approve');
  await see(page, 'Approved by you. It ran.');

  charge.disputed = false;
  const second = await t.agent.call('refund');
  charge.disputed = true;
  await page.locator('.back').click();
  await page.locator(`.queue li:has(a[href*="${second.id}"]) input`).check();
  await press(page, 'Approve 1');
  await press(page.getByRole('dialog'), 'Approve');
  await see(page.locator('dialog .warn'), 'It was approved, and is held again.');
  await press(page, 'Close');
  await follow(page, 'Calls');
  await see(rowOf(page, 'find'), 'The policy, as a look-up');
});

test("a customer confirms in the example's chat page, while the console says that no reviewer can", async () => {
  const t = await createTenant();
  const example = join(REPOSITORY, 'examples/confirm-in-chat');
  await runCli(['apply', join(example, 'toolbooth.yaml')], { env: t.admin.env });
  const { key } = await t.key({ role: 'agent', subject: 'shop', confirms_users: true });
  const env = { TOOLBOOTH_URL: t.url, AGENT_KEY: t.agent.key, CONFIRMING_KEY: key, PORT: '0' };
  const [url] = await new Child(process.execPath, [join(example, 'server.js')], { env }).printed(/http:\S+/);
  const page = await openAs(t.reviewer);
  const chat = await newPage();
  await chat.goto(url);
  await see(chat, 'How can I help?');
  await press(chat, 'Send');
  await see(page, "No reviewer can approve it. It still needs the customer's own confirmation.");
  await see(chat.locator('mark'), 'A-1001');
  await press(chat, 'Confirm');
  await see(chat, 'Shop: A-1001 is cancelled.');
  await see(page, 'Approved by user:ada');
});
