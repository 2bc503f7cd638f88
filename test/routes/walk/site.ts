import { pathToFileURL } from 'node:url';
import { request as exchange } from 'undici';
import { expect } from 'vitest';
import {
  type Client,
  type Cluster,
  REPOSITORY,
  startCluster,
  startTarget,
  type TestTenant,
} from '../../support/index.js';
import { BODIES, type PathValues } from './fixtures.js';
import { type Answer, ApiDocument, type Operation } from './operations.js';
import { bodyText, type Known, plainValue } from './values.js';

export interface Request {
  path: PathValues;
  /** Without these, the required parameters and a valid body are sent. */
  query?: Record<string, unknown>;
  body?: unknown;
  headers?: Record<string, string>;
}

/** A server that can reach only loopback, with the document that it serves. */
export class Site {
  constructor(
    readonly cluster: Cluster,
    readonly api: ApiDocument,
    readonly known: Known,
  ) {}

  /** A tenant that has what `known` and the fixtures refer to. */
  async createTenant(): Promise<TestTenant> {
    const t = await this.cluster.createTenant();
    await Promise.all([
      t.tool('plain'),
      t.tool('gated', { require_approval: true }),
      t.secret('plain', 'a-secret'),
    ]);
    return t;
  }

  validBody(operation: Operation, path: PathValues): unknown {
    if (!operation.bodySchema) return undefined;
    const body = BODIES[operation.name]?.(path) ?? operation.bodyExample;
    return this.withKnownNames(body ?? plainValue(this.api, operation.bodySchema, this.known));
  }

  requiredQuery({ parameters }: Operation): Record<string, unknown> {
    const required = parameters.filter((parameter) => parameter.in === 'query' && parameter.required);
    return Object.fromEntries(
      required.map(({ name, schema }) => [name, plainValue(this.api, schema, this.known, name)]),
    );
  }

  async send(client: Pick<Client, 'key'>, operation: Operation, request: Request): Promise<Answer> {
    const { path, query = this.requiredQuery(operation) } = request;
    const body = 'body' in request ? request.body : this.validBody(operation, path);
    const url = new URL(
      operation.path.replace(/\{(.+?)\}/g, (_match, name) => encodeURIComponent(path[name].toWellFormed())),
      this.cluster.url,
    );
    for (const [name, value] of Object.entries(query)) {
      const text =
        typeof value === 'string' ? value : Array.isArray(value) ? value.join() : JSON.stringify(value);
      if (text !== undefined) url.searchParams.set(name, text);
    }
    const headers = new Map(Object.entries({ accept: '*/*', ...request.headers }));
    if (client.key) headers.set('authorization', `Bearer ${client.key}`);
    if (body !== undefined) headers.set('content-type', 'application/json');
    // The walks send many thousands of requests, and `fetch` takes several times the CPU for each.
    const response = await exchange(url, {
      method: operation.method.toUpperCase(),
      headers,
      body: body === undefined ? undefined : bodyText(body, this.known),
    });
    const [type] = String(response.headers['content-type'] ?? '').split(';');
    const isEndless = type === 'text/event-stream';
    if (isEndless) response.body.on('error', () => {}).destroy();
    return { status: response.statusCode, type, text: isEndless ? '' : await response.body.text() };
  }

  expectNothingLeftLoopback(): void {
    expect(this.cluster.logs.match(/Tried to leave loopback.*/g)).toBeNull();
  }

  /** Examples refer to tools and secrets that this tenant does not have. */
  private withKnownNames(body: unknown): unknown {
    return JSON.parse(JSON.stringify(body), (field, value) => {
      const isName = typeof value === 'string' || (Array.isArray(value) && typeof value[0] === 'string');
      return isName && ['tool', 'tools', 'secret'].includes(field) ? this.known[field] : value;
    });
  }
}

export async function startSite(): Promise<Site> {
  const guard = pathToFileURL(`${REPOSITORY}test/support/loopback-only.js`);
  const cluster = await startCluster({ env: { NODE_OPTIONS: `--import=${guard}` } });
  const api = new ApiDocument(await cluster.operator.read('/openapi.json'));
  const { url } = await startTarget();
  const time = new Date().toISOString();
  const known = { url, tool: 'plain', tools: ['tool:plain'], secret: 'plain', since: time, before: time };
  return new Site(cluster, api, { ...known, egress_allow: '127.0.0.1', hosts: '127.0.0.1', when: 'true' });
}
