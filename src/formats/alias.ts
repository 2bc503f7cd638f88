import { createHash } from 'node:crypto';

const PROVIDERS_TAKE = /^[A-Za-z_][A-Za-z0-9_-]{0,63}$/;
const ALIAS_ENDING = /--[0-9a-f]{12}$/;
const LONGEST_STEM = 50;
const KEPT_TAIL = 20;

/** The name under which a model sees a tool. It depends on the tool's name alone, so it never changes. */
export function aliasFor(name: string): string {
  if (PROVIDERS_TAKE.test(name)) return name;
  const digest = createHash('sha256').update(name).digest('hex').slice(0, 12);
  return `${shorten(name.replace(/[^\w-]/g, '_'))}--${digest}`;
}

/** No tool may have such a name, which is why an alias cannot collide with one. */
export function looksLikeAlias(name: string): boolean {
  return ALIAS_ENDING.test(name) && PROVIDERS_TAKE.test(name);
}

/** Keeps both ends, because long names tend to share their start and differ in their last words. */
function shorten(stem: string): string {
  if (stem.length <= LONGEST_STEM) return stem;
  return `${stem.slice(0, LONGEST_STEM - KEPT_TAIL - 1)}_${stem.slice(-KEPT_TAIL)}`;
}
