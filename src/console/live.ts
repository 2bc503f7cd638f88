// One event stream for the whole page. An event only says that something changed: what is shown is read again.
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { booth, signals } from './api.js';

const RETRY_MS = 3000;

async function follow(signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    try {
      for await (const _event of booth.events.stream(
        { cursor: 'now', type: 'call.*,approval.*' },
        { signal },
      )) {
        announceChange();
      }
    } catch {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

export function announceChange(): void {
  signals.dispatchEvent(new Event('changed'));
}

export function useListener<Heard extends Event>(
  target: EventTarget,
  type: string,
  listener: (event: Heard) => void,
): void {
  const latest = useRef(listener);
  latest.current = listener;
  useLayoutEffect(() => {
    const hear = (event: Event): void => latest.current(event as Heard);
    target.addEventListener(type, hear);
    return () => target.removeEventListener(type, hear);
  }, [target, type]);
}

/** A page that is read once the stream is open need not be read twice. It waits no longer than this for that. */
const OPENING_MS = 250;

/** Keeps the stream open while it `isWanted`. A hidden tab lets go, since a browser has few connections. */
export function useStream(isWanted: boolean): 'opening' | 'live' | 'lost' {
  const [isLive, setLive] = useState<boolean>();
  const [isHidden, setHidden] = useState(document.hidden);
  useListener(document, 'visibilitychange', () => setHidden(document.hidden));
  useListener(signals, 'disconnected', () => setLive(false));
  useListener(signals, 'connected', () => {
    setLive(true);
    // Something may have happened between the last read and the start of the stream.
    announceChange();
  });
  useLayoutEffect(() => {
    if (!isWanted) return undefined;
    setLive(undefined);
    const timer = setTimeout(() => setLive((known) => known ?? true), OPENING_MS);
    return () => clearTimeout(timer);
  }, [isWanted]);
  useEffect(() => {
    const wanted = new AbortController();
    if (isWanted && !isHidden) follow(wanted.signal);
    return () => wanted.abort();
  }, [isWanted, isHidden]);
  return isLive === undefined ? 'opening' : isLive ? 'live' : 'lost';
}
