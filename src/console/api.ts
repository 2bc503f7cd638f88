import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Me } from '../contract/keys.js';
import type { FieldError } from '../contract/problem.js';
import { Toolbooth } from '../sdk/client.js';
import { ApiError, ConnectionError } from '../sdk/http/errors.js';

/** Tells of `signed-out`, `connected`, `disconnected` and `changed`. */
export const signals = new EventTarget();

async function watchedFetch(url: string, init: RequestInit): Promise<Response> {
  const isStream = url.startsWith('/v1/events?');
  const response = await fetch(url, init).catch((error: unknown) => {
    if (isStream && !init.signal?.aborted) signals.dispatchEvent(new Event('disconnected'));
    throw error;
  });
  if (response.status === 401) signals.dispatchEvent(new Event('signed-out'));
  if (isStream) signals.dispatchEvent(new Event(response.ok ? 'connected' : 'disconnected'));
  return response;
}

export const booth = new Toolbooth({
  url: '',
  key: null,
  headers: { 'toolbooth-console': '1' },
  exactNumbers: true,
  retries: 1,
  fetch: watchedFetch,
});

export const MeContext = createContext<Me | undefined>(undefined);

export function useMe(): Me & { isAdmin: boolean; reviews: boolean; calls: boolean } {
  const me = useContext(MeContext);
  if (!me) throw new Error('Nobody is signed in.');
  const isAdmin = me.role === 'admin';
  return {
    ...me,
    isAdmin,
    reviews: isAdmin || me.role === 'reviewer',
    calls: isAdmin || me.role === 'agent',
  };
}

export function statusOf(error: unknown): number {
  return error instanceof ApiError ? error.status : 0;
}

export function messageOf(error: unknown): string {
  if (error instanceof ConnectionError) return 'Toolbooth cannot be reached. Check your connection.';
  return error instanceof Error ? error.message : String(error);
}

/** The faults at or below a JSON Pointer, with pointers that start from there. */
export function faultsAt(error: unknown, pointer: string): FieldError[] {
  return (error instanceof ApiError ? error.errors : [])
    .filter((fault) => `${fault.pointer}/`.startsWith(`${pointer}/`))
    .map((fault) => ({ ...fault, pointer: fault.pointer.slice(pointer.length) }));
}
