import { Agent } from 'node:http';
import supertest, { type Response, type Test } from 'supertest';

export type Method = 'get' | 'post' | 'put' | 'patch' | 'delete';

export interface WaitOptions {
  /** Seconds. */
  wait?: number;
  /** Open statuses, comma-separated, that also end the wait. */
  until?: string;
}

/** Connections are kept, as the SDK keeps them. An idle one is closed long before the server would close it. */
const connections = new Agent({ keepAlive: true, timeout: 5000 });

/** The API as the holder of one key sees it. Each verb gives a supertest request. */
export class Client {
  constructor(
    readonly url: string,
    readonly key?: string,
    /** The key's id, where it has one. */
    readonly keyId?: string,
  ) {}

  /** The same key, at another process. */
  at(server: { url: string }): Client {
    return new Client(server.url, this.key, this.keyId);
  }

  /** The settings that point the CLI or a runner at this server with this key. */
  get env() {
    return { TOOLBOOTH_URL: this.url, TOOLBOOTH_KEY: this.key };
  }

  /** A string or Buffer `body` is sent as it is, as JSON unless `.type()` says otherwise. */
  request(method: Method, path: string, body?: unknown): Test {
    const request = explainingStatus(new supertest.Test(this.url, method, path)).agent(connections);
    if (this.key) request.set('authorization', `Bearer ${this.key}`);
    if (body === undefined) return request;
    const raw = typeof body === 'string' || Buffer.isBuffer(body);
    return request
      .type('json')
      .serialize((bytes) => bytes)
      .send(raw ? body : JSON.stringify(body));
  }

  get(path: string): Test {
    return this.request('get', path);
  }

  post(path: string, body?: unknown): Test {
    return this.request('post', path, body);
  }

  put(path: string, body?: unknown): Test {
    return this.request('put', path, body);
  }

  patch(path: string, body?: unknown): Test {
    return this.request('patch', path, body);
  }

  delete(path: string): Test {
    return this.request('delete', path);
  }

  /** The body of a GET that must succeed. */
  async read(path: string) {
    return (await this.get(path).expect(200)).body;
  }

  /** Makes a call, and gives it once it is final or needs someone: held, or waiting for a result. */
  async call(tool: string, args: unknown = {}, options: WaitOptions & Record<string, unknown> = {}) {
    const { wait = 40, until = 'pending_approval,awaiting_result', ...fields } = options;
    const request = this.post('/v1/calls', { tool, arguments: args, ...fields });
    return (await request.query(until ? { wait, until } : { wait }).expect(201)).body;
  }

  /** Gives the call once it is final, or in a status that `until` lists. */
  async waitFor(call: { id: string }, until?: string) {
    return this.read(`/v1/calls/${call.id}?wait=40${until ? `&until=${until}` : ''}`);
  }

  async approve(call: { id: string }, body?: unknown) {
    return (await this.post(`/v1/approvals/${call.id}/approve`, body).expect(200)).body;
  }

  async reject(call: { id: string }, body?: unknown) {
    return (await this.post(`/v1/approvals/${call.id}/reject`, body).expect(200)).body;
  }
}

/** Makes `.expect(status)` show the answer's body when it fails, since that names the cause. */
function explainingStatus(request: Test): Test {
  const expect = request.expect.bind(request) as (...args: unknown[]) => Test;
  request.expect = (...args: unknown[]) => {
    const [status] = args;
    if (args.length > 1 || typeof status !== 'number') return expect(...args);
    return requiring(request, status, (response) => response.status === status);
  };
  return request;
}

/** Supertest's list of a request's checks. Each returns its error, if it has one. */
interface Checked {
  _asserts: ((response: Response) => Error | undefined)[];
}

/** Adds a check. Supertest's `expect` would map a stack trace to the sources even for a request that passes. */
export function requiring(
  request: Test,
  wanted: string | number,
  holds: (response: Response) => boolean,
): Test {
  const failure = new Error();
  (request as Test & Checked)._asserts.push((response) => {
    if (holds(response)) return undefined;
    const answer = `${response.status} ${response.text?.slice(0, 2000)}`;
    failure.message = `${request.method} ${request.url}: expected ${wanted}, got ${answer}`;
    return failure;
  });
  return request;
}
