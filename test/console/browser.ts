import { afterEach, expect } from 'vitest';
import { launchChromium, signIn } from '../../scripts/screenshot/browser.js';
import { onCleanup } from '../support/index.js';

export { loaded } from '../../scripts/screenshot/browser.js';

/** A browser for one test file. Each test's pages are closed after it, and must have met no fault. */
export async function startBrowser() {
  const browser = await launchChromium();
  onCleanup(() => browser.close());

  /** Uncaught errors, breaches of the content security policy, and requests to other hosts. */
  const faults: string[] = [];

  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(faults.splice(0)).toEqual([]);
  });

  async function newPage(width = 1280) {
    const page = await browser.newPage({ viewport: { width, height: 800 } });
    page.on('pageerror', (error) => faults.push(error.message));
    page.on(
      'console',
      (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()),
    );
    page.on(
      'request',
      (request) => /^http:\/\/(127\.0\.0\.1|localhost):/.test(request.url()) || faults.push(request.url()),
    );
    return page;
  }

  /** Opens a page of the console in a browser of its own, and signs in there. */
  async function openAs(client, path = '', width?: number) {
    const page = await newPage(width);
    await signIn(page, `${client.url}/console/${path}`, client.key);
    return page;
  }

  return { newPage, openAs };
}

export const press = (scope, name) => scope.getByRole('button', { name, exact: true }).click();
export const see = (scope, text) => scope.getByText(text).first().waitFor();
