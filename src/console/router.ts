import { useState } from 'preact/hooks';
import { useListener } from './live.js';

/** The address of a page, such as `link('calls', id)`. */
export function link(...segments: string[]): string {
  return ['/console', ...segments.map(encodeURIComponent)].join('/');
}

export function navigate(to: string, { replace = false } = {}): void {
  history[replace ? 'replaceState' : 'pushState'](null, '', to);
  if (!replace) scrollTo(0, 0);
  dispatchEvent(new PopStateEvent('popstate'));
}

/** The segments after /console. Plain links to other pages are followed without a reload. */
export function useRoute(): string[] {
  const [, setAddress] = useState(location.href);
  useListener(window, 'popstate', () => setAddress(location.href));
  useListener(document, 'click', (event: MouseEvent) => {
    const href = (event.target as Element).closest('a')?.getAttribute('href');
    if (!href?.startsWith('/console') || event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    navigate(href);
  });
  return location.pathname.split('/').filter(Boolean).slice(1).map(decodeURIComponent);
}

export interface PageProps {
  route: string[];
}
