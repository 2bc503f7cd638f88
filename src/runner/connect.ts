import { Toolbooth } from '../sdk/client.js';
import { ConnectionError } from '../sdk/http/errors.js';
import type { Log } from './log.js';

type Fetch = (url: string, init: RequestInit) => Promise<Response>;

/** Seconds beyond a request's own wait, after which its connection is taken to have died silently. */
const SILENCE = 20;
const LOOPBACK = ['localhost', '127.0.0.1', '[::1]'];

/** A client that never gives up on a server that is away. It reports an outage once, however many requests meet it. */
export async function connect(
  url: string,
  key: string,
  env: NodeJS.ProcessEnv,
  log: Log,
): Promise<Toolbooth> {
  const send = await chooseFetch(url, env);
  let reachable = true;
  function observe(problem?: string): void {
    if (problem && reachable) log.warn(`${problem} The runner keeps trying.`);
    if (!problem && !reachable) log.info('The server answers again.');
    reachable = !problem;
  }
  const fetch: Fetch = async (target, init) => {
    const response = await send(target, init).catch((error: unknown) => {
      if (!init.signal?.aborted) observe(new ConnectionError(url, error).message);
      throw error;
    });
    observe(response.status >= 500 ? `${url} answers with status ${response.status}.` : undefined);
    return response;
  };
  return new Toolbooth({ url, key, fetch, timeout: SILENCE, retries: Number.POSITIVE_INFINITY });
}

/** Node's own `fetch` ignores `HTTPS_PROXY`, without which many machines cannot dial out. */
async function chooseFetch(url: string, env: NodeJS.ProcessEnv): Promise<Fetch> {
  const proxy = env.https_proxy || env.HTTPS_PROXY || env.http_proxy || env.HTTP_PROXY;
  if (!proxy || LOOPBACK.includes(new URL(url).hostname)) return globalThis.fetch;
  const undici = await import('undici');
  const dispatcher = new undici.EnvHttpProxyAgent();
  return (target, init) => undici.fetch(target, { ...init, dispatcher } as object) as Promise<Response>;
}
