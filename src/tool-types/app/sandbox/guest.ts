// The code that runs inside QuickJS before an app does. It gets there as the text of `installGuest`,
// so that function can use nothing from outside itself. An app may tamper with it: limits are kept elsewhere.
import type { Invocation } from './protocol.js';

/** The one way out of the engine. Only strings cross it. */
export type Bridge = (operation: string, first?: string, second?: string) => string;

interface Guest {
  start(exports: Record<string, unknown>, invocation: string): Promise<void>;
  answer(id: string, json: string): void;
  fail(error: unknown): void;
}

interface FetchReply {
  status: number;
  url: string;
  headers: Record<string, string>;
  body: string;
}

/** `marker` starts a string that stands for a big integer, which JSON.parse would round. */
export function installGuest(bridge: Bridge, marker: string): Guest {
  const { parse, stringify } = JSON;
  const waiting = new Map<string, (answer: { value?: unknown; error?: { message: string } }) => void>();

  const encode = (value: unknown): string =>
    stringify(value, (_key, item) => (typeof item === 'bigint' ? marker + item : item)) ?? 'null';
  const revive = (_key: string, item: unknown): unknown =>
    typeof item === 'string' && item.startsWith(marker) ? BigInt(item.slice(marker.length)) : item;
  const decode = <Value>(json: string): Value => parse(json, json.includes(marker) ? revive : undefined);

  const request = <Value>(operation: string, payload: unknown): Promise<Value> => {
    // Made here, so that its stack has the app's line.
    const failure = new Error();
    return new Promise((resolve, reject) => {
      waiting.set(bridge('request', operation, encode(payload)), ({ value, error }) =>
        error ? reject(Object.assign(failure, error)) : resolve(value as Value),
      );
    });
  };

  const log = (...parts: unknown[]): void => {
    const show = (part: unknown): string =>
      typeof part === 'object' && !(part instanceof Error) ? encode(part) : String(part);
    try {
      bridge('log', parts.map(show).join(' '));
    } catch {
      bridge('log', '(a value that JSON cannot show)');
    }
  };

  Math.random = () => Number(bridge('random'));
  Object.assign(globalThis, {
    console: { log, info: log, warn: log, error: log, debug: log },
    crypto: { randomUUID: () => bridge('uuid') },
    btoa: (text: unknown) => bridge('btoa', stringify(String(text))),
    atob: (text: unknown) => parse(bridge('atob', String(text))),
    setTimeout: (callback: (...values: unknown[]) => void, ms = 0, ...values: unknown[]) => {
      const id = bridge('setTimer', String(ms));
      waiting.set(id, () => callback(...values));
      return Number(id);
    },
    clearTimeout: (id: unknown) => void bridge('clearTimer', String(id)),
  });

  const services = {
    state: {
      get: (key: string) => request('state.get', { key }),
      set: (key: string, value: unknown) => request('state.set', { key, value }),
      delete: (key: string) => request('state.delete', { key }),
      update: async (key: string, change: (current: unknown) => unknown) => {
        for (;;) {
          const { current, revision } = await request<Record<string, unknown>>('state.peek', { key });
          const value = await change(current);
          if (await request('state.swap', { key, value, revision })) return value;
        }
      },
    },
    fetch: async (url: unknown, init?: object) => {
      const { body, headers, ...reply } = await request<FetchReply>('fetch', { ...init, url: String(url) });
      const get = (name: string): string | null => headers[name.toLowerCase()] ?? null;
      return {
        ...reply,
        ok: reply.status >= 200 && reply.status < 300,
        headers: Object.defineProperty({ ...headers }, 'get', { value: get }),
        text: async () => body,
        json: async () => decode(bridge('markIntegers', stringify(body))),
      };
    },
    sample: (options: unknown) => request('sample', options),
    progress: (report: unknown) => void bridge('progress', encode(report)),
  };

  const describe = (error: unknown): string => {
    if (typeof error !== 'object' || error === null) return encode({ message: String(error) });
    const { name, message, stack, lineNumber, type, hint, recoverable } = error as Record<string, unknown>;
    const line = Number(/\bapp\.js:(\d+)/.exec(String(stack))?.[1] ?? lineNumber);
    return encode({ name, message: message ?? encode(error), line, type, hint, recoverable });
  };
  const fail = (error: unknown): void => void bridge('throw', describe(error));

  const invoke = async (exports: Record<string, unknown>, invocation: Invocation): Promise<string> => {
    const ctx = { ...invocation.values, ...services };
    const call = (name: string, ...values: unknown[]): unknown => {
      const exported = exports[name];
      return typeof exported === 'function' ? exported(...values) : undefined;
    };
    await call('setup', ctx);
    try {
      return encode(await call(invocation.function, invocation.input, ctx));
    } finally {
      try {
        await call('cleanup', ctx);
      } catch (error) {
        bridge('cleanupFailed', describe(error));
      }
    }
  };

  return {
    fail,
    answer: (id, json) => {
      const settle = waiting.get(id);
      waiting.delete(id);
      settle?.(decode(json));
    },
    start: async (module, invocation) => {
      try {
        // A module with a top-level `await` arrives as a promise.
        const exports = await module;
        const functions = (): string[] =>
          Object.keys(exports).filter((name) => typeof exports[name] === 'function');
        bridge('return', invocation ? await invoke(exports, decode(invocation)) : encode(functions()));
      } catch (error) {
        fail(error);
      }
    },
  };
}
