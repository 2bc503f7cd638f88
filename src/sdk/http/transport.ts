import { linesOf } from '../../contract/event-stream.js';
import type { Page } from '../../contract/shapes.js';
import { parseStored, stringifyJson } from '../../json/index.js';
import { refuseSlips } from '../check-options.js';
import { ApiError, ConnectionError, type ProblemDocument } from './errors.js';
import { parse } from './json.js';
import { KeptAnswers } from './kept-answers.js';
import { Listing } from './listing.js';
import { type RetrySettings, type RetryTerms, readRetryAfter, withRetries } from './retry.js';

export interface ConnectionOptions extends Partial<RetrySettings> {
  /** Default: `TOOLBOOTH_URL`, else `http://127.0.0.1:8080`. In a browser, `''` is the page's own origin. */
  url?: string;
  /** A key or token, or a function that gives the current one. Default: `TOOLBOOTH_KEY`. `null` sends none. */
  key?: string | null | (() => string | Promise<string>);
  /** Sent with every request. */
  headers?: Record<string, string>;
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
  /** Seconds for one attempt, on top of its `wait`. Default: 60. */
  timeout?: number;
  /** Gives each number that a double would alter as an `ExactNumber`, so that long decimals keep their digits too. */
  exactNumbers?: boolean;
}

export interface RequestOptions {
  signal?: AbortSignal;
  headers?: Record<string, string>;
}

export interface WriteOptions extends RequestOptions {
  /** Refuses the write, with a 412, unless this is the stored version. */
  ifMatch?: number | string;
}

export type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

export interface ApiRequest extends WriteOptions, Pick<RetryTerms, 'patient' | 'deadline'> {
  query?: object;
  body?: unknown;
  idempotencyKey?: string;
  ifNoneMatch?: string;
  /** Whether it may be sent twice. By default, all but a POST without a key and a conditional write. */
  repeatable?: boolean;
  /** Seconds that the server may need beyond the usual time-out. */
  takes?: number;
}

const NOT_MODIFIED = 304;
const UNAUTHORIZED = 401;

const MAY_BE_A_KEY = /^[\w.-]{32,}$/;
const NO_KEY = 'This client has no key. Give it one as `key`, or set TOOLBOOTH_KEY.';

/** For requests that make the server read a whole catalog or history, or ask a model. */
export const SLOW = { takes: 900 } as const;

/** A path whose values are each one segment, whatever they hold. */
export function path(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  const segments = values.map((value) => {
    if (/^\.{0,2}$/.test(`${value ?? ''}`))
      throw new Error(`${value === undefined ? value : stringifyJson(value)} cannot be a name or an id.`);
    return encodeURIComponent(value);
  });
  return String.raw(parts, ...segments);
}

export class Transport {
  readonly url: string;
  readonly #options: ConnectionOptions;
  readonly #kept = new KeptAnswers();

  constructor(options: ConnectionOptions) {
    const env = globalThis.process?.env ?? {};
    this.url = (options.url ?? (env.TOOLBOOTH_URL || 'http://127.0.0.1:8080')).replace(/\/+$/, '');
    if (!/^(https?:\/\/[^/]|\/|$)/i.test(this.url)) {
      const given = MAY_BE_A_KEY.test(this.url) ? 'what was given, which may be a key' : this.url;
      throw new Error(`Toolbooth's URL must begin with http:// or https://, unlike ${given}.`);
    }
    this.#options = { ...options, key: options.key === undefined ? env.TOOLBOOTH_KEY : options.key };
  }

  send<Answer>(method: Method, target: string, request: ApiRequest = {}): Promise<Answer> {
    return this.#exchange(method, target, request, async (response) => {
      const text = await this.#overNetwork(() => response.text());
      return response.status === 204 ? (undefined as Answer) : this.#parseAnswer<Answer>(text, response);
    });
  }

  /** A GET that keeps an answer with an ETag, and is spared the next one while that is the same. */
  async getUnlessKept<Answer>(target: string, request: ApiRequest): Promise<Answer> {
    // A key that is a function may change, and what one key was shown is not for another.
    const name = stringifyJson([target + queryText(request.query), [...(await this.#headers(request))]]);
    const kept = this.#kept.get(name);
    return this.#exchange('GET', target, { ...request, ifNoneMatch: kept?.etag }, async (response) => {
      if (kept && response.status === NOT_MODIFIED) {
        this.#kept.set(name, kept);
        return this.parse<Answer>(kept.text);
      }
      const [etag, text] = [response.headers.get('etag'), await this.#overNetwork(() => response.text())];
      const answer = this.#parseAnswer<Answer>(text, response);
      this.#kept.set(name, etag === null ? undefined : { etag, text });
      return answer;
    });
  }

  list<Item, Answer extends Page<Item> = Page<Item>>(
    target: string,
    query: object = {},
    options: RequestOptions = {},
  ): Listing<Item, Answer> {
    return new Listing((cursor) =>
      this.send<Answer>('GET', target, { ...options, query: cursor ? { ...query, cursor } : query }),
    );
  }

  /** The lines of a streamed answer, without their endings. It ends early after `silenceSeconds` without data. */
  lines(target: string, request: ApiRequest, silenceSeconds?: number): AsyncGenerator<string> {
    return linesOf(this.#text(target, request, silenceSeconds));
  }

  async *#text(target: string, request: ApiRequest, silenceSeconds?: number): AsyncGenerator<string> {
    const { body } = await this.#exchange('GET', target, request, async (response) => response);
    if (!body) return;
    const reader = body.pipeThrough(new TextDecoderStream()).getReader();
    const close = (): Promise<void> => reader.cancel().catch(() => undefined);
    request.signal?.addEventListener('abort', close);
    try {
      for (;;) {
        request.signal?.throwIfAborted();
        const watchdog = silenceSeconds ? setTimeout(close, silenceSeconds * 1000) : undefined;
        const { done, value } = await reader
          .read()
          .catch((cause: unknown) => {
            throw new ConnectionError(this.url, cause, true);
          })
          .finally(() => clearTimeout(watchdog));
        request.signal?.throwIfAborted();
        if (done) return;
        yield value;
      }
    } finally {
      request.signal?.removeEventListener('abort', close);
      await close();
    }
  }

  parse<Value>(text: string): Value {
    return this.#options.exactNumbers ? parseStored<Value>(text) : parse<Value>(text);
  }

  #parseAnswer<Answer>(text: string, response: Response): Answer {
    try {
      return this.parse<Answer>(text);
    } catch {
      throw this.#strange(response);
    }
  }

  async #exchange<Answer>(
    method: Method,
    target: string,
    request: ApiRequest,
    read: (response: Response) => Promise<Answer>,
  ): Promise<Answer> {
    refuseSlips(request);
    const { retries = 3, patience = 600, timeout = 60, fetch = globalThis.fetch } = this.#options;
    const { signal, patient, deadline, takes = 0 } = request;
    const repeatable =
      request.repeatable ??
      (method === 'POST' ? request.idempotencyKey !== undefined : request.ifMatch === undefined);
    const url = this.url + target + queryText(request.query);
    const body = request.body === undefined ? undefined : stringifyJson(request.body);

    return withRetries(
      { retries, patience, repeatable, patient, deadline, signal },
      async (mayHaveArrived) => {
        const headers = await this.#headers(request);
        signal?.throwIfAborted();
        const attempt = new AbortController();
        const abort = (): void => attempt.abort(signal?.reason);
        const seconds = timeout + takes;
        const timer = setTimeout(
          () => attempt.abort(new Error(`nothing came in ${seconds} s`)),
          seconds * 1000,
        );
        signal?.addEventListener('abort', abort);
        try {
          const response = await this.#overNetwork(() =>
            fetch(url, { method, headers, body, signal: attempt.signal }),
          );
          if (response.ok || (request.ifNoneMatch && response.status === NOT_MODIFIED))
            return await read(response);
          const refusal = await this.#refusal(response, headers);
          // The attempt whose answer was lost has deleted it.
          if (method === 'DELETE' && refusal.code === 'not_found' && mayHaveArrived)
            return undefined as Answer;
          throw refusal;
        } finally {
          clearTimeout(timer);
          signal?.removeEventListener('abort', abort);
        }
      },
    );
  }

  async #headers({ body, headers, idempotencyKey, ifMatch, ifNoneMatch }: ApiRequest): Promise<Headers> {
    const { key, headers: always } = this.#options;
    const bearer = (typeof key === 'function' ? await key() : key)?.trim();
    // The runtime's own error would quote it.
    if (bearer && /[^!-~]/.test(bearer))
      throw new Error('The key holds characters that no key has. Copy it again.');
    const fields = {
      ...(bearer && { authorization: `Bearer ${bearer}` }),
      ...(body !== undefined && { 'content-type': 'application/json' }),
      ...(idempotencyKey !== undefined && { 'idempotency-key': asHeader(idempotencyKey) }),
      ...(ifMatch !== undefined && { 'if-match': typeof ifMatch === 'number' ? `"${ifMatch}"` : ifMatch }),
      ...(ifNoneMatch !== undefined && { 'if-none-match': ifNoneMatch }),
    };
    const merged = new Headers(fields);
    for (const [name, value] of Object.entries({ ...always, ...headers })) merged.set(name, value);
    return merged;
  }

  async #overNetwork<Value>(step: () => Promise<Value>): Promise<Value> {
    try {
      return await step();
    } catch (cause) {
      throw new ConnectionError(this.url, cause);
    }
  }

  async #refusal(response: Response, sent: Headers): Promise<ApiError> {
    const problem = await response
      .text()
      .then((text) => this.parse<ProblemDocument | null>(text))
      .catch(() => null);
    const isProblem = typeof problem?.code === 'string' && typeof problem.detail === 'string';
    if (!isProblem) return this.#strange(response);
    // The server can only speak of a header, which the program never wrote.
    const lacksKey =
      response.status === UNAUTHORIZED && this.#options.key !== null && !sent.has('authorization');
    return apiError(response, lacksKey ? { ...problem, detail: NO_KEY } : problem);
  }

  #strange(response: Response): ApiError {
    const detail = `${this.url || 'The server'} answered ${response.status}, and not as Toolbooth would.`;
    return apiError(response, { detail });
  }
}

function apiError({ status, headers }: Response, problem: ProblemDocument): ApiError {
  return new ApiError(status, problem, readRetryAfter(headers.get('retry-after')));
}

/** A list is written with commas. */
function queryText(query: object = {}): string {
  const fields = Object.entries(query).filter(([, value]) => value !== undefined && value !== null);
  const text = new URLSearchParams(fields.map(([name, value]): [string, string] => [name, String(value)]));
  return fields.length === 0 ? '' : `?${text}`;
}

/** A group of the API's operations. */
export abstract class Resource {
  constructor(protected readonly http: Transport) {}
}

/** What a header carries: Latin-1 with no control character but the tab, between blanks that are dropped. */
const FITS_A_HEADER = /^[\t\n\r ]*[!-~\x80-\xff](?:[\t -~\x80-\xff]*[!-~\x80-\xff])?[\t\n\r ]*$/;

/**
 * A key may be any text. One that fits a header goes as it is: spelled in another way, it would no longer find the
 * call that it has made. Any other is spelled as the Python package does. An empty one is the server's to refuse.
 */
function asHeader(key: string): string {
  return FITS_A_HEADER.test(key) ? key : key.replace(/[^!-~]+/g, encodeURIComponent);
}
