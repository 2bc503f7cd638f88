import { useState } from 'preact/hooks';
import { mayLeave } from './drafts.js';
import { useListener } from './live.js';

/** How long a page that is returned to may take to grow back to where it was scrolled. */
const RETURN_MS = 3000;

/** The filters and the scroll with which each path was last left. */
const visits = new Map<string, { search: string; scroll: number }>();
/** The address of the page on the screen. After Back, `location` is already another. */
let shown = new URL(location.href);
let warnings: string[] = [];
let returning: ResizeObserver | undefined;
history.scrollRestoration = 'manual';

/** The address of a page, such as `link('calls', id)`. */
export function link(...segments: string[]): string {
  return ['/console', ...segments.map(encodeURIComponent)].join('/');
}

export function withQuery(path: string, query: Record<string, string>): string {
  return `${path}?${new URLSearchParams(query)}`;
}

/** A page's address with the filters that it was left with. */
export function asLeft(path: string): string {
  return path + (visits.get(path)?.search ?? '');
}

/** The page from which a link led here. */
export function cameFrom(): string | undefined {
  return history.state?.from;
}

/** What the API warned of in the save that led to this page. */
export function warningsOnArrival(): string[] {
  return warnings;
}

function scrollBackTo(top: number): void {
  returning?.disconnect();
  scrollTo(0, top);
  if (top === 0) return;
  const observer = new ResizeObserver(() => scrollTo(0, top));
  observer.observe(document.body);
  returning = observer;
  const stop = (): void => observer.disconnect();
  setTimeout(stop, RETURN_MS);
  for (const type of ['wheel', 'pointerdown', 'keydown']) addEventListener(type, stop, { once: true });
}

function arrive(scroll: 'top' | 'back' | 'stay', warned: string[] = []): void {
  warnings = warned;
  visits.set(shown.pathname, { search: shown.search, scroll: scrollY });
  shown = new URL(location.href);
  dispatchEvent(new Event('navigated'));
  if (scroll !== 'stay') scrollBackTo(scroll === 'back' ? (visits.get(shown.pathname)?.scroll ?? 0) : 0);
}

/** It does not ask about drafts, so it suits what follows a save. */
export function navigate(
  to: string,
  { replace = false, returns = false, warned = [] as string[] } = {},
): void {
  if (replace) history.replaceState(history.state, '', to);
  else history.pushState({ from: returns ? undefined : shown.pathname + shown.search }, '', to);
  arrive(replace ? 'stay' : returns ? 'back' : 'top', warned);
}

/** The segments after /console. Plain links to other pages are followed without a reload. */
export function useRoute(): string[] {
  const [, setAddress] = useState(shown);
  useListener(window, 'navigated', () => setAddress(shown));
  useListener(window, 'popstate', () => (mayLeave() ? arrive('back') : history.pushState(null, '', shown)));
  useListener(document, 'click', (event: MouseEvent) => {
    const anchor = (event.target as Element).closest('a');
    const href = anchor?.getAttribute('href');
    if (!href?.startsWith('/console') || anchor?.target || event.metaKey || event.ctrlKey || event.shiftKey)
      return;
    event.preventDefault();
    if (mayLeave()) navigate(href, { returns: anchor?.hasAttribute('data-returns') });
  });
  return shown.pathname.split('/').filter(Boolean).slice(1).map(decodeURIComponent);
}

export interface PageProps {
  route: string[];
}

export interface Filters {
  /** As in the address, with its question mark, or empty. */
  search: string;
  set(changes: Record<string, string>): void;
  clear(): void;
  /** Ties a control to one filter. */
  bound(name: string): { value: string; onChange(value: string): void };
}

/** Filters live in the address, so that a view can be shared, reloaded and come back to. */
export function currentFilters(): Filters {
  const filters = new URLSearchParams(shown.search);
  function set(changes: Record<string, string>): void {
    for (const [name, value] of Object.entries(changes)) {
      if (value) filters.set(name, value);
      else filters.delete(name);
    }
    navigate(shown.pathname + (filters.size > 0 ? `?${filters}` : ''), { replace: true });
  }
  return {
    search: shown.search,
    set,
    clear: () => navigate(shown.pathname, { replace: true }),
    bound: (name) => ({ value: filters.get(name) ?? '', onChange: (value) => set({ [name]: value }) }),
  };
}

/** One filter of an address, without the spaces that pasting brings. */
export function filterIn(search: string, name: string): string | undefined {
  return new URLSearchParams(search).get(name)?.trim() || undefined;
}
