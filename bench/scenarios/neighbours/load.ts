// What a heavy load is, and what loads are made from. The tests run the same loads at a small size.
import assert from 'node:assert/strict';
import { Agent, type Dispatcher, request } from 'undici';
import type { Client } from '../../../test/support/client.js';
import { sql } from '../../../test/support/postgres.js';
import { echo, startTarget } from '../../../test/support/target.js';
import { createTenantWith, type TestTenant } from '../../../test/support/tenant.js';

export const MIB = 1024 * 1024;

/** The server that a load runs against. */
export class Scene {
  constructor(
    readonly operator: Client,
    private readonly databaseUrl: string,
    readonly isFullSize: boolean,
  ) {}

  /** The first number in the benchmark, and the second in a test. */
  size(full: number, small: number): number {
    return this.isFullSize ? full : small;
  }

  createTenant(): Promise<TestTenant> {
    return createTenantWith(this.operator);
  }

  sql(text: string, values?: unknown[]) {
    return sql(this.databaseUrl, text, values);
  }
}

/** The call that the quiet tenant makes again and again. */
export interface QuietCall {
  tool: string;
  input: object;
  everyMs: number;
}

export interface Load {
  about: string;
  /** Sets the noisy tenants up. What it returns makes the noise, throws at a wrong result, and says what happened. */
  prepare(scene: Scene): Promise<() => Promise<string>>;
  /** Where the point is that both use one resource. Default: `plainCall`. */
  quiet?(tenant: TestTenant): Promise<QuietCall>;
}

export async function plainCall(tenant: TestTenant): Promise<QuietCall> {
  await tenant.httpTool('echo', await startTarget(echo));
  return { tool: 'echo', input: { order: 'A-1' }, everyMs: 25 };
}

export function turnOf(tool: string, count: number, input: object = {}) {
  const calls = times(count, (n) => ({ type: 'tool_use', id: `toolu_${n}`, name: tool, input }));
  return { format: 'anthropic' as const, calls };
}

/** The error of a model's call that is not run. */
export async function errorOf(agent: Client, tool: string, input?: object) {
  return (await agent.post('/v1/batches?wait=60', turnOf(tool, 1, input)).expect(201)).body.calls[0].error;
}

/** One character beyond Latin-1 makes V8 keep all of a string at two bytes for each. */
export function wideText(bytes: number): string {
  return `It’s ${'a line of plain text '.repeat(Math.ceil(bytes / 21))}`;
}

export function times<Item>(count: number, make: (n: number) => Item): Item[] {
  return Array.from({ length: count }, (_, n) => make(n));
}

export function atOnce<Result>(count: number, work: (n: number) => PromiseLike<Result>): Promise<Result[]> {
  return Promise.all(times(count, work));
}

/** Does `count` pieces of work, `clients` of them at a time. */
export async function fromClients<Result>(
  clients: number,
  count: number,
  work: (n: number) => PromiseLike<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  let next = 0;
  await atOnce(clients, async () => {
    for (let n = next++; n < count; n = next++) results[n] = await work(n);
  });
  return results;
}

const connections = new Agent({ keepAliveTimeout: 1000, connectTimeout: 60_000 });

interface Sending {
  body?: Buffer | string;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/** Sends `GET /v1/…` or the like, and leaves the answer's body to be read. */
export function open(client: Client, line: string, sending: Sending = {}): Promise<Dispatcher.ResponseData> {
  const [method, path] = line.split(' ');
  const { body, headers, signal } = sending;
  return request(client.url + path, {
    dispatcher: connections,
    method,
    body,
    signal,
    headers: { authorization: `Bearer ${client.key}`, 'content-type': 'application/json', ...headers },
  });
}

export interface Answer {
  status: number;
  bytes: number;
  /** The first kilobytes of the body. The rest is only counted, since parsing it would take the server's CPU. */
  start: string;
}

export async function send(client: Client, line: string, sending?: Sending): Promise<Answer> {
  const { statusCode, body } = await open(client, line, sending);
  const answer = { status: statusCode, bytes: 0, start: '' };
  for await (const chunk of body) {
    if (answer.bytes < 2048) answer.start += chunk.toString('utf8', 0, 2048);
    answer.bytes += chunk.length;
  }
  return answer;
}

/** Each request was answered whole or refused with 429, and not all were refused. */
export function answeredOrRefused(answers: Answer[], leastBytes = 0): string {
  const answered = answers.filter(({ status }) => status !== 429);
  for (const { status, bytes, start } of answered) {
    assert(status < 300 && bytes >= leastBytes, `An answer was ${status}, of ${bytes} bytes: ${start}`);
  }
  assert(answered.length > 0, `Every request was refused: ${answers[0].start}`);
  return `${answered.length} answered, ${answers.length - answered.length} refused`;
}
