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

/** Keeps the stream open, and says whether it is. A hidden tab lets go, since a browser has few connections. */
export function useStream(): boolean {
  const [isLive, setLive] = useState(true);
  const [isHidden, setHidden] = useState(document.hidden);
  useListener(document, 'visibilitychange', () => setHidden(document.hidden));
  useListener(signals, 'disconnected', () => setLive(false));
  useListener(signals, 'connected', () => {
    setLive(true);
    // Something may have happened between the last read and the start of the stream.
    announceChange();
  });
  useEffect(() => {
    const wanted = new AbortController();
    if (!isHidden) follow(wanted.signal);
    return () => wanted.abort();
  }, [isHidden]);
  return isLive;
}
