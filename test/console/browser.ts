import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { afterEach, expect } from 'vitest';
import { launchChromium, loaded } from '../../scripts/screenshot/browser.js';
import { createTenant, onCleanup, startTarget } from '../support/index.js';

export { loaded };

/** A route, a header or a JSON pointer: words that are meant for programs. */
const FOR_PROGRAMS =
  /(GET|PUT|POST|PATCH|DELETE) \/v1\/|If-Match|Idempotency-Key|Toolbooth-[A-Z]|(^|\s)(\/\w+)+:/;

/** Runs in the page, and reports each message that has such words, however briefly it was shown. */
const WATCH_MESSAGES = `new MutationObserver(() => {
  for (const { textContent } of document.querySelectorAll('.notice, .fault, small.caution, td small'))
    if (${FOR_PROGRAMS}.test(textContent)) console.error('Meant for programs: ' + textContent);
}).observe(document, { subtree: true, childList: true, characterData: true })`;

/** Nobody looks at these pages, and painting them is dear. They are laid out, and take clicks and keys, as ever. */
const UNPAINTED = `window.unpainted = new CSSStyleSheet();
unpainted.replaceSync('html { opacity: 0 } * { caret-animation: manual }');
document.adoptedStyleSheets = [unpainted]`;

/** Pages live too briefly to repay an optimising compiler, and helpers that run inside the browser need no messages. */
const CHEAP_FLAGS = [
  '--js-flags=--no-turbofan --single-threaded-gc --min-semi-space-size=16 --no-flush-bytecode',
  '--num-raster-threads=1',
  '--disable-smooth-scrolling',
  '--in-process-gpu',
  '--no-zygote',
  '--disable-software-rasterizer',
  '--enable-features=NetworkServiceInProcess2',
];

/** Takes from a page all that would outlast the loading of another. */
async function reset(page) {
  page.removeAllListeners('dialog');
  await Promise.all([
    page.unrouteAll(),
    page.evaluate('localStorage.clear(); sessionStorage.clear()'),
    page.context().clearCookies(),
    page.emulateMedia({ colorScheme: 'light' }),
  ]);
}

/**
 * A browser for one test file, whose pages must meet no fault. A new page starts a process and compiles all its
 * scripts, so each test's pages are reset after it and given to the next.
 */
export async function startBrowser() {
  const browser = await launchChromium(CHEAP_FLAGS);
  onCleanup(() => browser.close());

  /** Uncaught errors, breaches of the content security policy, requests to other hosts, and messages for programs. */
  const faults: string[] = [];
  const spare = [];
  const lent = [];

  afterEach(async () => {
    const pages = lent.splice(0);
    await Promise.all(pages.map(reset));
    spare.push(...pages);
    const others = browser.contexts().filter((context) => !spare.includes(context.pages()[0]));
    await Promise.all(others.map((context) => context.close()));
    expect(faults.splice(0)).toEqual([]);
  });

  async function watchedPage(options) {
    const page = await browser.newPage({
      reducedMotion: 'reduce',
      ...options,
    });
    page.on('pageerror', (error) => faults.push(error.message));
    page.on(
      'console',
      (message) =>
        /Content Security Policy|^Meant for programs/.test(message.text()) && faults.push(message.text()),
    );
    page.on(
      'request',
      (request) => /^http:\/\/(127\.0\.0\.1|localhost):/.test(request.url()) || faults.push(request.url()),
    );
    await page.addInitScript(`${WATCH_MESSAGES};${UNPAINTED}`);
    return page;
  }

  /** With `options` other than its size, the page is the test's own. */
  async function newPage(width = 1280, { viewport = { width, height: 800 }, ...options } = {}) {
    if (Object.keys(options).length > 0) return watchedPage({ viewport, ...options });
    const page = spare.shift() ?? (await watchedPage({ viewport }));
    lent.push(page);
    await page.setViewportSize(viewport);
    return page;
  }

  /** Opens a page of the console in a browser of its own, signed in. */
  async function openAs(client, path = '', width?: number, options = {}) {
    const page = await newPage(width, options);
    await page.request.post(`${client.url}/console/sign-in`, {
      headers: { 'toolbooth-console': '1' },
      data: { key: client.key },
    });
    await page.goto(`${client.url}/console/${path}`);
    await page.locator('main h1').waitFor({ state: 'attached' });
    return page;
  }

  return { newPage, openAs };
}

export const press = (scope, name) => scope.getByRole('button', { name, exact: true }).click();
export const follow = (scope, name) => scope.getByRole('link', { name, exact: true }).first().click();
export const see = (scope, text) => scope.getByText(text).first().waitFor();
export const field = (scope, label) => scope.getByLabel(label, { exact: true });
export const group = (scope, name) => scope.getByRole('group', { name, exact: true });
export const choose = (scope, label, option) => field(scope, label).selectOption({ label: option });
export const rowOf = (page, text) => page.getByRole('row').filter({ hasText: text }).first();

export async function fill(scope, values) {
  for (const [label, value] of Object.entries(values)) await field(scope, label).fill(value);
}

/** Waits for a message at one field. */
export function seeAt(scope, label, text) {
  return see(field(scope, label).locator('xpath=ancestor::div[contains(@class, "field")][1]'), text);
}

/** Goes to another page without loading the console again. */
export function visit(page, path) {
  return page.evaluate(
    `history.pushState(null, '', '/console/${path}'); dispatchEvent(new Event('popstate'))`,
  );
}

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

/**
 * Runs in the page, and gives a line for each violation. Rules whose findings are never serious are not run.
 * Contrast takes most of axe's time, so it is not measured again for text that is drawn just as some that has passed.
 */
async function seriousViolations() {
  const options = { selectors: false, elementRef: true };
  const skipped = axe._audit.rules.filter(
    ({ id, impact }) => /minor|moderate/.test(impact) || id === 'color-contrast',
  );
  const rules = Object.fromEntries(skipped.map(({ id }) => [id, { enabled: false }]));
  const { violations } = await axe.run({ ...options, rules, resultTypes: ['violations'] });

  function backdropOf(element) {
    if (!element) return '';
    const { backgroundColor, backgroundImage, opacity, filter } = getComputedStyle(element);
    const layer = [backgroundColor, backgroundImage, opacity, filter].join();
    const behind = backdropOf(element.parentElement ?? element.getRootNode().host);
    return layer === 'rgba(0, 0, 0, 0),none,1,none' ? behind : `${behind};${layer}`;
  }
  function lookOf(element) {
    const { color, fontSize, fontWeight, textShadow } = getComputedStyle(element);
    return [color, fontSize, fontWeight, textShadow, backdropOf(element)].join();
  }
  const within = (root) =>
    [...root.querySelectorAll('*')].flatMap((one) => [
      one,
      ...(one.shadowRoot ? within(one.shadowRoot) : []),
    ]);
  const hasText = (element) =>
    element.matches('input:not([type=checkbox]), select, textarea') ||
    [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());

  window.passed ??= new Set();
  const unmeasured = within(document.body).filter(
    (one) => hasText(one) && one.checkVisibility() && !passed.has(lookOf(one)),
  );
  if (unmeasured.length > 0) {
    const contrast = await axe.run(unmeasured, { ...options, runOnly: ['color-contrast'] });
    for (const { element } of contrast.passes[0]?.nodes ?? []) passed.add(lookOf(element));
    violations.push(...contrast.violations);
  }
  return violations.map(({ id, nodes }) => `${id} at ${nodes[0].html}`);
}

/** What axe finds serious in a theme and at a width, and whether the page overflows. */
export async function accessFaults(
  page,
  name,
  looks = [
    ['dark', 375],
    ['light', 1280],
  ],
) {
  await loaded(page);
  if (!(await page.evaluate('!!window.axe'))) await page.evaluate(`${AXE};0`);
  await page.evaluate('unpainted.disabled = true');
  const faults = [];
  // The look that the page has already comes first, which spares laying it out once.
  const isAsItIs = ([, width]) => width === page.viewportSize().width;
  for (const [colorScheme, width] of looks.toSorted((one, other) => isAsItIs(other) - isAsItIs(one))) {
    await Promise.all([page.emulateMedia({ colorScheme }), page.setViewportSize({ width, height: 800 })]);
    for (const violation of await page.evaluate(seriousViolations))
      faults.push(`${name}, ${colorScheme}: ${violation}`);
    if ((await page.evaluate('document.documentElement.scrollWidth')) > width)
      faults.push(`${name} overflows`);
  }
  return faults;
}

export const REFUND_SCHEMA = {
  type: 'object',
  properties: {
    account: { type: 'integer' },
    cents: { type: 'integer', minimum: 1 },
    note: { type: 'string' },
  },
};

/** A tenant whose tool `refund` is always held. */
export async function shop(handler?) {
  const [t, target] = await Promise.all([createTenant(), startTarget(handler)]);
  await t.httpTool('refund', target, { require_approval: true, call: { input_schema: REFUND_SCHEMA } });
  return { t, target };
}
