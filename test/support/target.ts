import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { onCleanup } from './cleanup.js';
import { Changes } from './signals.js';

/** One request that reached a target. It stays open until something answers or resets it. */
export class Received {
  readonly method: string;
  /** The path and query, as sent. */
  readonly url: string;
  readonly path: string;
  readonly query: URLSearchParams;
  readonly headers: IncomingHttpHeaders;
  readonly at = Date.now();
  /** Resolves when the answer has gone out, or the sender has hung up. */
  readonly closed: Promise<void>;
  open = true;

  constructor(
    request: IncomingMessage,
    readonly bytes: Buffer,
    readonly response: ServerResponse,
  ) {
    this.method = request.method ?? '';
    this.url = request.url ?? '';
    this.path = this.url.split('?', 1)[0] ?? '';
    this.query = new URLSearchParams(this.url.slice(this.path.length));
    this.headers = request.headers;
    this.closed = new Promise((resolve) => {
      response.once('close', () => {
        this.open = false;
        resolve();
      });
    });
  }

  get text(): string {
    return this.bytes.toString();
  }

  get json() {
    return JSON.parse(this.text);
  }

  /** Sends a string as plain text, a Buffer as bytes and anything else as JSON, unless `headers` names a type. */
  reply(status = 200, body: unknown = { ok: true }, headers: Record<string, string> = {}): void {
    if (this.response.headersSent) return;
    const raw = typeof body === 'string' || Buffer.isBuffer(body);
    const rawType = typeof body === 'string' ? 'text/plain' : 'application/octet-stream';
    this.response.setHeader('content-type', raw ? rawType : 'application/json');
    this.response.writeHead(status, headers).end(raw ? body : JSON.stringify(body));
    this.open = false;
  }

  reset(): void {
    this.response.socket?.resetAndDestroy();
    this.open = false;
  }
}

export type Handler = (request: Received) => unknown;

export const respond =
  (status: number, body?: unknown, headers?: Record<string, string>): Handler =>
  (request) =>
    request.reply(status, body, headers);

/** Answers with the request's own body, byte for byte. */
export const echo: Handler = (request) =>
  request.reply(200, request.text || '{}', { 'content-type': 'application/json' });

/** Leaves the request open, for the test to answer later or never. */
export const stall: Handler = () => {};

export const reset: Handler = (request) => request.reset();

/** Uses each handler once, and the last from then on. */
export function inTurn(...handlers: Handler[]): Handler {
  let turn = 0;
  return (request) => handlers[Math.min(turn++, handlers.length - 1)]?.(request);
}

/** A loopback server that plays a tool's endpoint or an outside service, and records what reaches it. */
export class Target {
  readonly requests: Received[] = [];
  port = 0;
  private readonly handlers = new Map<string, Handler>();
  private readonly changes = new Changes();
  private readonly server = createServer({ keepAliveTimeout: 600_000, requestTimeout: 0 }, (...exchange) =>
    this.receive(...exchange),
  );

  constructor(public handler: Handler) {}

  get url(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  /** Gives one path a handler of its own. */
  on(path: string, handler: Handler): this {
    this.handlers.set(path, handler);
    return this;
  }

  requestsTo(path?: string): Received[] {
    return this.requests.filter((request) => path === undefined || request.path === path);
  }

  /** Resolves with the `count`th request (to `path`, if given) once it has arrived. */
  received(count = 1, path?: string): Promise<Received> {
    return this.changes.until(
      () => this.requestsTo(path)[count - 1],
      () => `request ${count} at ${this.url}${path ?? ''}; ${this.requestsTo(path).length} arrived`,
    );
  }

  /** Listens, on the same port as before if it was stopped. */
  async start(port = this.port): Promise<void> {
    await new Promise<void>((resolve, reject) => {
      this.server.once('error', reject).listen({ port, host: '127.0.0.1', backlog: 2048 }, resolve);
    });
    this.port = (this.server.address() as AddressInfo).port;
  }

  /** Drops every connection and refuses new ones. */
  async stop(): Promise<void> {
    const closed = new Promise((resolve) => this.server.close(resolve));
    this.server.closeAllConnections();
    await closed;
  }

  private async receive(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const bytes = await buffer(incoming).catch(() => undefined);
    if (!bytes) return;
    const request = new Received(incoming, bytes, response);
    this.requests.push(request);
    this.changes.announce();
    try {
      await (this.handlers.get(request.path) ?? this.handler)(request);
    } catch (error) {
      request.reply(500, `The test's handler threw: ${error}`);
    }
  }
}

/** By default a target answers 200 `{"ok":true}`. */
export async function startTarget(handler: Handler = respond(200), port = 0): Promise<Target> {
  const target = new Target(handler);
  await target.start(port);
  onCleanup(() => target.stop());
  return target;
}
