import type { Dispatcher } from 'undici';
import { Problem } from '../contract/problem.js';
import { Clock } from '../runtime/clock.js';
import { EgressError, type OutboundRequest } from './egress.js';
import { ReplyBody } from './reply-body.js';

export type Hop = Pick<OutboundRequest, 'url' | 'method' | 'body'> & { headers: Record<string, string> };

export interface StreamedReply {
  status: number;
  headers: Record<string, string>;
  body: ReplyBody;
  url: URL;
}

const CAUSES: Readonly<Record<string, string>> = {
  ECONNREFUSED: 'it refused the connection',
  ECONNRESET: 'it reset the connection',
  EPIPE: 'it closed the connection',
  UND_ERR_SOCKET: 'it closed the connection',
  ENOTFOUND: 'its name does not resolve',
  EAI_AGAIN: 'its name could not be resolved just now',
};

/** One request with its redirects. It keeps the deadline, and knows whether anything has left. */
export class Exchange {
  private sent = false;
  private host: string;
  private stopped: EgressError | undefined;
  private stopHop: ((error: EgressError) => void) | undefined;
  private readonly cancelTimer: () => void;
  private readonly onAbort = (): void => this.stop('aborted', `The request to ${this.host} was stopped.`);

  constructor(private readonly request: Pick<OutboundRequest, 'url' | 'timeoutMs' | 'signal' | 'memory'>) {
    const { url, timeoutMs, signal, memory } = request;
    this.host = url.host;
    this.cancelTimer = (memory?.clock ?? new Clock()).after(timeoutMs, () => {
      const what = this.sent ? 'did not finish answering' : 'could not be reached';
      this.stop('timeout', `${this.host} ${what} within ${Math.round(timeoutMs) / 1000} s.`);
    });
    if (signal?.aborted) this.onAbort();
    else signal?.addEventListener('abort', this.onAbort);
  }

  /** Resolves when the reply's headers have come. */
  send(dispatcher: Dispatcher, { url, method, headers, body }: Hop): Promise<StreamedReply> {
    this.host = url.host;
    return new Promise((resolve, reject) => {
      if (this.stopped) return reject(this.stopped);
      let started: Dispatcher.DispatchController | undefined;
      let replyBody: ReplyBody | undefined;
      const fail = (error: Error): void => (replyBody ? replyBody.fail(error) : reject(error));
      this.stopHop = (error) => {
        fail(error);
        started?.abort(error);
      };
      dispatcher.dispatch(
        { origin: url.origin, path: url.pathname + url.search, method, headers, body, idempotent: false },
        {
          // undici calls this on an open connection, just before it writes the first byte.
          onRequestStart: (controller) => {
            if (this.stopped) return controller.abort(this.stopped);
            if (started) return controller.abort(new Error('it closed the connection'));
            started = controller;
            this.sent = true;
          },
          onResponseStart: (controller, status, received) => {
            if (status < 200) return;
            const joined = joinHeaders(received);
            replyBody = new ReplyBody(controller, joined);
            resolve({ status, headers: joined, body: replyBody, url });
          },
          onResponseData: (_controller, chunk) => replyBody?.push(chunk),
          onResponseEnd: () => replyBody?.end(),
          onResponseError: (_controller, error) => fail(error),
        },
      );
    });
  }

  /** What went wrong, in words that hold no part of the path, the query or a header. */
  explain(error: unknown): EgressError | Problem {
    // A request's lack of memory is no fault of the target's.
    if (error instanceof Problem) return error;
    if (error instanceof EgressError) return new EgressError(error.reason, this.sent, error.message);
    const { code = '', message = '' } = error as Partial<NodeJS.ErrnoException>;
    if (code === 'UND_ERR_CONNECT_TIMEOUT') {
      return new EgressError('timeout', this.sent, `${this.host} did not accept a connection in time.`);
    }
    const invalid = code === 'UND_ERR_INVALID_ARG' || code === 'UND_ERR_NOT_SUPPORTED';
    const cause = CAUSES[code] ?? (message || code);
    return new EgressError(
      invalid ? 'invalid' : 'connection',
      this.sent,
      `The request to ${this.host} failed: ${cause}.`,
    );
  }

  finish(): void {
    this.cancelTimer();
    this.request.signal?.removeEventListener('abort', this.onAbort);
  }

  private stop(reason: EgressError['reason'], message: string): void {
    this.stopped ??= new EgressError(reason, this.sent, message);
    this.stopHop?.(this.stopped);
  }
}

function joinHeaders(received: Record<string, string | string[] | undefined>): Record<string, string> {
  for (const name in received) {
    const value = received[name];
    if (typeof value !== 'string') received[name] = value?.join(', ') ?? '';
  }
  return received as Record<string, string>;
}
