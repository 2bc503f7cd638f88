// The actions of browser.ts for someone who has no mouse. Every control is reached with Tab.
import { field } from './browser.js';

/** Runs in the page: about how many times Tab, or if negative Shift+Tab, leads to a control. */
function tabsTo(control) {
  const { activeElement: active, body } = control.ownerDocument;
  if (active === body) throw new Error(`The focus was lost on the way to ${control.outerHTML}`);
  if (active === control) {
    if (getComputedStyle(control).outlineStyle === 'none') throw new Error('The focus cannot be seen.');
    return 0;
  }
  const all = [...(control.closest('dialog') ?? body).querySelectorAll('*'), active];
  const stops = all.filter((one) => one === active || (one.tabIndex >= 0 && one.checkVisibility()));
  return stops.indexOf(control) - stops.indexOf(active);
}

async function reach(control) {
  const { keyboard } = control.page();
  for (let tries = 0; tries < 5; tries++) {
    const tabs = await control.evaluate(tabsTo);
    if (tabs === 0) return keyboard;
    for (let left = Math.abs(tabs); left > 0; left--) await keyboard.press(tabs > 0 ? 'Tab' : 'Shift+Tab');
  }
  throw new Error(`Tab does not lead to ${control}.`);
}

export const use = async (control, key = 'Enter') => (await reach(control)).press(key);
export const press = (scope, name) => use(scope.getByRole('button', { name, exact: true, disabled: false }));
export const follow = (scope, name) => use(scope.getByRole('link', { name, exact: true }).first());
export const toggle = (scope, label) => use(field(scope, label), 'Space');

export async function fill(scope, values) {
  for (const [label, value] of Object.entries(values)) {
    const keyboard = await reach(field(scope, label));
    await keyboard.press('Control+a');
    await keyboard.insertText(value);
  }
}

/** Opens the menu, and types as much of an option as tells it from the others. */
export async function choose(scope, label, start) {
  const menu = field(scope, label);
  await menu.locator('option', { hasText: start }).first().waitFor({ state: 'attached' });
  const keyboard = await reach(menu);
  await keyboard.press('Space');
  await keyboard.type(start);
  await keyboard.press('Enter');
}
