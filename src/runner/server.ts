// The requests that a runner makes. Two of them are on every call's path, so they go through undici's pool.
import { type Dispatcher, EnvHttpProxyAgent } from 'undici';
import type { Answer, ClaimedCall, Claims, Heartbeat } from '../contract/calls.js';
import type { Page } from '../contract/shapes.js';
import type { Tool } from '../contract/tools.js';
import { mapExactNumbers, parseStored, stringifyJson } from '../json/index.js';
import type { SampleRequest } from '../sdk/tool-context.js';
import type { ToolsetMembers } from './custom/tool-file.js';
import type { LocalDefinition } from './local-tool.js';

const WAIT_SECONDS = 25;
/** Longer than a wait, so that only a connection that has silently died runs into it. */
const SILENCE_MS = 40_000;
const SAMPLE_SILENCE_MS = 900_000;

class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly code: string | undefined,
    detail: string,
  ) {
    super(detail);
  }
}

/** The status that the server answered with, if it answered. */
export function statusOf(error: unknown): number | undefined {
  return error instanceof Refusal ? error.status : undefined;
}

type Extras = { body?: unknown; headers?: Record<string, string>; silenceMs?: number };

export class Server {
  private readonly base: URL;
  private readonly dispatcher: Dispatcher;

  constructor(
    url: string,
    private readonly key: string,
  ) {
    this.base = new URL(url);
    const isLocal = ['localhost', '127.0.0.1', '[::1]'].includes(this.base.hostname);
    this.dispatcher = new EnvHttpProxyAgent(isLocal ? { noProxy: '*' } : {});
  }

  identify(signal: AbortSignal): Promise<{ role: string; subject: string }> {
    return this.send('GET', '/me', signal);
  }

  readTool(name: string, signal: AbortSignal): Promise<Tool | undefined> {
    return this.send<Tool>('GET', `/tools/${encodeURIComponent(name)}`, signal).catch(unlessMissing);
  }

  async readToolVersions(name: string, signal: AbortSignal): Promise<Tool[]> {
    const versions: Tool[] = [];
    for (let after: string | null = ''; after !== null; ) {
      const page: Page<Tool> = await this.send('GET', `/tools/${name}/versions?limit=500${after}`, signal);
      versions.push(...page.data);
      after = page.next_cursor && `&cursor=${encodeURIComponent(page.next_cursor)}`;
    }
    return versions;
  }

  writeTool(body: LocalDefinition, replaces: number | undefined, signal: AbortSignal): Promise<void> {
    const headers = replaces === undefined ? undefined : { 'if-match': `"${replaces}"` };
    return this.send('PUT', `/tools/${encodeURIComponent(body.name)}`, signal, { body, headers });
  }

  deleteTool(name: string, signal: AbortSignal): Promise<void> {
    return this.send('DELETE', `/tools/${name}`, signal);
  }

  writeToolset({ name, description, tools }: ToolsetMembers, signal: AbortSignal): Promise<void> {
    const body = { description, tools: tools.map((tool) => `tool:${tool}`) };
    return this.send('PUT', `/toolsets/${encodeURIComponent(name)}`, signal, { body });
  }

  deleteToolset(name: string, signal: AbortSignal): Promise<void> {
    return this.send('DELETE', `/toolsets/${name}`, signal);
  }

  async claim(names: string[], max: number, signal: AbortSignal): Promise<ClaimedCall[]> {
    const body = { tools: names.map((name) => `tool:${name}`), max };
    const { data } = await this.send<Claims>('POST', `/calls/claim?wait=${WAIT_SECONDS}`, signal, { body });
    return data.map((call) => forHandlers(call) as ClaimedCall);
  }

  heartbeat({ id, claim_token }: ClaimedCall, progress: unknown, signal: AbortSignal): Promise<Heartbeat> {
    return this.send('POST', `/calls/${id}/heartbeat`, signal, { body: { claim_token, progress } });
  }

  answer({ id, claim_token }: ClaimedCall, answer: Answer, signal: AbortSignal): Promise<void> {
    return this.send('POST', `/calls/${id}/result`, signal, { body: { ...answer, claim_token } });
  }

  async readState(call: ClaimedCall, key: string, signal: AbortSignal): Promise<unknown> {
    return forHandlers(
      (await this.state<{ value: unknown }>('GET', call, key, signal).catch(unlessMissing))?.value,
    );
  }

  writeState(call: ClaimedCall, key: string, value: unknown, signal: AbortSignal): Promise<void> {
    return this.state('PUT', call, key, signal, { value });
  }

  deleteState(call: ClaimedCall, key: string, signal: AbortSignal): Promise<void> {
    return this.state<void>('DELETE', call, key, signal).catch(unlessMissing);
  }

  async sample(
    { id, claim_token }: ClaimedCall,
    request: SampleRequest,
    signal: AbortSignal,
  ): Promise<string> {
    const extras = { body: { ...request, claim_token }, silenceMs: SAMPLE_SILENCE_MS };
    return (await this.send<{ text: string }>('POST', `/calls/${id}/sample`, signal, extras)).text;
  }

  private state<Result>(
    method: string,
    call: ClaimedCall,
    key: string,
    signal: AbortSignal,
    body?: unknown,
  ): Promise<Result> {
    const headers = { 'claim-token': call.claim_token };
    return this.send(method, `/calls/${call.id}/state/${encodeURIComponent(key)}`, signal, { body, headers });
  }

  private async send<Result>(
    method: string,
    path: string,
    signal: AbortSignal,
    extras: Extras = {},
  ): Promise<Result> {
    const { body, headers, silenceMs = SILENCE_MS } = extras;
    const response = await this.dispatcher.request({
      origin: this.base.origin,
      path: `${this.base.pathname.replace(/\/$/, '')}/v1${path}`,
      method,
      headers: {
        authorization: `Bearer ${this.key}`,
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...headers,
      },
      body: body === undefined ? null : stringifyJson(body),
      headersTimeout: silenceMs,
      signal,
    });
    const text = await response.body.text();
    const parsed = String(response.headers['content-type']).includes('json')
      ? parseStored<Result>(text)
      : undefined;
    if (response.statusCode === 204 || (response.statusCode < 300 && parsed !== undefined))
      return parsed as Result;
    const { code, detail } = (parsed ?? {}) as { code?: string; detail?: string };
    const unexplained = `${this.base.origin} answered ${response.statusCode}, and not as Toolbooth would.`;
    throw new Refusal(response.statusCode, code, detail ?? unexplained);
  }
}

function unlessMissing(error: unknown): undefined {
  if (statusOf(error) !== 404) throw error;
  return undefined;
}

/** An integer above 2^53 becomes a `bigint`. */
function forHandlers(value: unknown): unknown {
  return mapExactNumbers(value, (number) =>
    number.isInteger ? BigInt(number.digits) : Number(number.digits),
  );
}
