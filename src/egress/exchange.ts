import { pipeline, Readable, type Transform } from 'node:stream';
import { constants, createBrotliDecompress, createUnzip } from 'node:zlib';
import type { Dispatcher } from 'undici';
import { EgressError, type OutboundRequest } from './egress.js';

export type Hop = Pick<OutboundRequest, 'url' | 'method' | 'body'> & { headers: Record<string, string> };

export interface StreamedReply {
  status: number;
  headers: Record<string, string>;
  /** Decompressed. Destroying it drops the connection. */
  body: Readable;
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
  private readonly timer: NodeJS.Timeout;
  private readonly onAbort = (): void => this.stop('aborted', `The request to ${this.host} was stopped.`);

  constructor(private readonly request: Pick<OutboundRequest, 'url' | 'timeoutMs' | 'signal'>) {
    const { url, timeoutMs, signal } = request;
    this.host = url.host;
    this.timer = setTimeout(() => {
      const what = this.sent ? 'did not finish answering' : 'could not be reached';
      this.stop('timeout', `${this.host} ${what} within ${Math.round(timeoutMs) / 1000} s.`);
    }, timeoutMs);
    if (signal?.aborted) this.onAbort();
    else signal?.addEventListener('abort', this.onAbort);
  }

  /** Resolves when the reply's headers have come. */
  send(dispatcher: Dispatcher, { url, method, headers, body }: Hop): Promise<StreamedReply> {
    this.host = url.host;
    return new Promise((resolve, reject) => {
      if (this.stopped) return reject(this.stopped);
      let started: Dispatcher.DispatchController | undefined;
      let stream: Readable | undefined;
      const fail = (error: Error): void => void (stream ? stream.destroy(error) : reject(error));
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
            stream = bodyStream(controller);
            const joined = joinHeaders(received);
            resolve({ status, headers: joined, body: decompressed(stream, joined), url });
          },
          onResponseData: (controller, chunk) => {
            if (!stream?.push(chunk)) controller.pause();
          },
          onResponseEnd: () => stream?.push(null),
          onResponseError: (_controller, error) => fail(error),
        },
      );
    });
  }

  /** What went wrong, in words that hold no part of the path, the query or a header. */
  explain(error: unknown): EgressError {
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
    clearTimeout(this.timer);
    this.request.signal?.removeEventListener('abort', this.onAbort);
  }

  private stop(reason: EgressError['reason'], message: string): void {
    this.stopped ??= new EgressError(reason, this.sent, message);
    this.stopHop?.(this.stopped);
  }
}

function bodyStream(controller: Dispatcher.DispatchController): Readable {
  const stream = new Readable({
    highWaterMark: 64 * 1024,
    read: () => controller.resume(),
    destroy: (error, done) => {
      if (!stream.readableEnded) controller.abort(error ?? new Error('the reply was not read to its end'));
      done(error);
    },
  });
  // The connection may break before the reader has attached, which then finds the error on the stream.
  return stream.on('error', () => {});
}

function joinHeaders(received: Record<string, string | string[] | undefined>): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const [name, value = ''] of Object.entries(received)) {
    headers[name] = Array.isArray(value) ? value.join(', ') : value;
  }
  return headers;
}

function decompressed(body: Readable, headers: Record<string, string>): Readable {
  const decoder = decoderFor(headers['content-encoding']);
  if (!decoder) return body;
  delete headers['content-encoding'];
  delete headers['content-length'];
  return pipeline(body, decoder, () => {});
}

/** The flush modes let an empty body through, as a HEAD or a 204 has. */
function decoderFor(encoding: string | undefined): Transform | undefined {
  switch (encoding?.trim().toLowerCase()) {
    case 'gzip':
    case 'x-gzip':
    case 'deflate':
      return createUnzip({ finishFlush: constants.Z_SYNC_FLUSH });
    case 'br':
      return createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH });
    default:
      return undefined;
  }
}
