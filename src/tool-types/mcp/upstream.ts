// One short conversation with an MCP server. The official client negotiates the revision and frames each request.

import { randomInt } from 'node:crypto';
import type { Client, StreamableHTTPClientTransport, Tool } from '@modelcontextprotocol/client';
import { callError } from '../../contract/call-error.js';
import { Problem } from '../../contract/problem.js';
import type { CredentialSource } from '../../credentials/connections/access-token.js';
import { EgressError } from '../../egress/egress.js';
import { objectAt } from '../../formats/schemas/subschemas.js';
import {
  canonicalJson,
  getOwn,
  isJsonObject,
  isWrittenAhead,
  type JsonObject,
  mapExactNumbers,
} from '../../json/index.js';
import { type Addressed, afterRefusal, authenticate } from '../http/auth.js';
import { failureOfEgress } from '../http/failures.js';
import { fillSecretHeaders } from '../http/secret-references.js';
import type { Failure } from '../tool-type.js';
import type { KeptSession, UpstreamSession } from './kept-session.js';
import type { ServerTarget } from './servers.js';
import { either, type Question, type Terms, Wire } from './wire.js';

/** The client's own timer would also count waits for memory and threads, so the signal ends each request. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;
/** Some older servers never answer a method that they do not know. */
const DISCOVER_MS = 10_000;
/** How a server that has only the SSE transport answers a POST. */
const NOT_STREAMABLE = new Set<unknown>([400, 404, 405]);
/** The protocol says 404. Many servers say 400. */
const NO_SUCH_SESSION = new Set<unknown>([400, 404, 410]);
const NOT_ALLOWED = new Set<unknown>([401, 403]);

export class UpstreamFailure extends Error {
  override readonly name = 'UpstreamFailure';

  constructor(
    readonly failure: Failure,
    /** The server took the request, and its answer is over `maxBytes`. */
    readonly tooLarge = false,
  ) {
    super(failure.error.message);
  }
}

/** `newest` asks which revisions the server speaks, `older` goes straight to `initialize`, and a session needs neither. */
type Way = 'newest' | 'older' | 'sse' | UpstreamSession;

interface Link {
  client: Client;
  wire: Wire;
  /** Absent in the SSE transport. */
  http?: StreamableHTTPClientTransport;
  /** Later calls will use its session, so that is not ended. */
  isKept: boolean;
}

export class Upstream {
  /** The server had forgotten the session that earlier calls used. */
  hasLostSession = false;
  private link: Link | undefined;
  private readonly address: Addressed;
  private readonly signal: AbortSignal;
  private readonly cancelTimer: () => void;

  constructor(
    private readonly source: CredentialSource,
    private readonly target: ServerTarget,
    private readonly terms: Terms,
    private readonly kept?: KeptSession,
  ) {
    this.address = { url: new URL(target.url), headers: {} };
    const late = new AbortController();
    this.cancelTimer = terms.memory.clock.after(terms.timeoutMs, () => late.abort());
    this.signal = terms.signal ? either(late.signal, terms.signal) : late.signal;
  }

  /** The JSON-RPC answer: a message with `result` or `error`. */
  listTools(cursor: string | undefined): Promise<JsonObject> {
    const request = { method: 'tools/list', params: cursor === undefined ? {} : { cursor } } as const;
    return this.converse((link) =>
      this.ask(link, request, () => link.client.request(request, this.options())),
    );
  }

  callTool(tool: Tool, args: JsonObject, onprogress: (progress: object) => void): Promise<JsonObject> {
    const shown = isWrittenAhead(args) ? declaredScalars(tool.inputSchema as JsonObject, args) : args;
    const params = { name: tool.name, arguments: mapExactNumbers(shown, String) as JsonObject };
    return this.converse((link) =>
      this.ask(link, { method: 'tools/call', exactArguments: args }, () =>
        link.client.callTool(params, { ...this.options(), onprogress, toolDefinition: tool }),
      ),
    );
  }

  /** It never throws. */
  async close(): Promise<void> {
    this.cancelTimer();
    if (this.link) await this.hangUp(this.link);
  }

  private options(): { signal: AbortSignal; timeout: number } {
    return { signal: this.signal, timeout: NO_TIMEOUT_MS };
  }

  private async converse(talk: (link: Link) => Promise<JsonObject>): Promise<JsonObject> {
    try {
      this.link ??= await this.connect(await this.readCredentials());
      return await talk(this.link);
    } catch (error) {
      if (!(error instanceof UpstreamFailure) || statusOf(error) !== 401) throw error;
      // Whatever is asked next needs the new token.
      if (this.link) void this.hangUp(this.link);
      this.link = undefined;
      throw new UpstreamFailure(await afterRefusal(error.failure, this.target.auth, this.source));
    }
  }

  private async ask(
    { wire }: Link,
    question: Pick<Question, 'method' | 'exactArguments'>,
    send: () => Promise<unknown>,
  ): Promise<JsonObject> {
    wire.trouble = undefined;
    const answered = await new Promise<JsonObject>((answer, fail) => {
      wire.question = { ...question, answer, fail };
      send().then(fail, fail);
    }).catch((error: unknown) => Promise.reject(this.explain(wire, error)));
    wire.question = undefined;
    return answered;
  }

  /** Gives a digest of whom the server will take the caller for. It stays the same when a token is renewed. */
  private async readCredentials(): Promise<string> {
    const { address, target, source, terms } = this;
    const headers = await fillSecretHeaders(target.headers, source.secrets, address.url);
    address.headers = { ...terms.headers, ...headers };
    const account = await authenticate(address, target.auth, source).catch((error: unknown) => {
      throw error instanceof EgressError ? new UpstreamFailure(failureOfEgress(error)) : error;
    });
    // It is stored, and a plain digest would give away a weak secret.
    return source.platform.vault.sign('mcp account', canonicalJson([target.url, headers, account ?? null]));
  }

  private async connect(account: string): Promise<Link> {
    const earlier = await this.kept?.read(account);
    const resumed = earlier && (await this.resume(earlier));
    if (resumed) return resumed;
    this.hasLostSession = earlier !== undefined;
    const link = await this.handshake();
    // From here on it is closed with the conversation, whatever fails.
    this.link = link;
    const { sessionId, protocolVersion } = link.http ?? {};
    const chosen = sessionId && (await this.kept?.keep(account, { sessionId, protocolVersion }, earlier));
    if (!chosen) return link;
    if (chosen.sessionId === sessionId) return { ...link, isKept: true };
    const shared = await this.open(chosen);
    void this.hangUp(link);
    return shared;
  }

  /** A ping finds out whether the server still knows the session, so that a call never has to be sent twice. */
  private async resume(session: UpstreamSession): Promise<Link | undefined> {
    const link = await this.open(session);
    try {
      await this.ask(link, { method: 'ping' }, () => link.client.ping(this.options()));
      return link;
    } catch (error) {
      void this.hangUp(link);
      if (NO_SUCH_SESSION.has(statusOf(error))) return undefined;
      throw error;
    }
  }

  /** Tries the ways that the server may speak, newest first. If none works, the first failure says the most. */
  private async handshake(): Promise<Link> {
    const { transport } = this.target;
    let first: unknown;
    for (let way: Way | undefined = transport === 'sse' ? 'sse' : 'newest'; way; ) {
      const wire = this.wireFor(way);
      try {
        return await this.open(way, wire);
      } catch (error) {
        if (NOT_ALLOWED.has(statusOf(error))) throw error;
        first ??= error;
        const wasHeard = wire.trouble?.delivery !== 'unsent' && wire.trouble?.delivery !== 'invalid';
        if (way === 'sse' || this.signal.aborted || !wasHeard) break;
        if (way === 'newest' && !wire.triedInitialize) way = 'older';
        else way = transport === undefined && NOT_STREAMABLE.has(statusOf(error)) ? 'sse' : undefined;
      }
    }
    throw first;
  }

  private wireFor(way: Way): Wire {
    return new Wire(this.source, this.address, { ...this.terms, signal: this.signal }, way === 'sse');
  }

  private async open(way: Way, wire = this.wireFor(way)): Promise<Link> {
    const sdk = await import('@modelcontextprotocol/client');
    const { url } = this.address;
    const session = typeof way === 'object' ? way : undefined;
    const http =
      way === 'sse'
        ? undefined
        : new sdk.StreamableHTTPClientTransport(url, { fetch: wire.fetch, ...session });
    const probe = { timeoutMs: Math.min(DISCOVER_MS, this.terms.timeoutMs / 3) };
    const client = new sdk.Client(
      { name: 'toolbooth', version: '1' },
      way === 'newest' ? { versionNegotiation: { mode: 'auto', probe } } : {},
    );
    // A server tells a session's requests apart by their ids, and every client would count from 0.
    if (session) Object.assign(client, { _requestMessageId: randomInt(2 ** 10, 2 ** 30) });
    // The SSE transport waits for the server's first event with no signal of its own.
    try {
      await Promise.race([
        client.connect(http ?? new sdk.SSEClientTransport(url, { fetch: wire.fetch }), this.options()),
        aborted(this.signal),
      ]);
      return { client, wire, http, isKept: session !== undefined };
    } catch (error) {
      const failure = this.explain(wire, error);
      void client.close().catch(() => {});
      throw failure;
    }
  }

  /** Tells the server to stop what nobody waits for any more, and frees its session. */
  private async hangUp({ client, wire, http, isKept }: Link): Promise<void> {
    const requestId = wire.callSent && this.signal.aborted ? wire.question?.id : undefined;
    wire.question = undefined;
    wire.isSayingGoodbye = true;
    // In the newer revision, closing the request has said it.
    if (typeof requestId === 'number' && client.getProtocolEra() !== 'modern') {
      const params = { requestId, reason: 'Toolbooth no longer waits for the result.' };
      await client.notification({ method: 'notifications/cancelled', params }).catch(() => {});
    }
    if (!isKept) await http?.terminateSession().catch(() => {});
    await client.close().catch(() => {});
  }

  private explain({ trouble, callSent }: Wire, error: unknown): UpstreamFailure | Problem {
    // A request that is refused for want of memory is no fault of the server's.
    if (error instanceof Problem && error.code === 'rate_limited') return error;
    if (trouble) {
      const isLasting = trouble.delivery === 'refused' || trouble.delivery === 'invalid';
      return new UpstreamFailure(
        callSent ? trouble : { ...trouble, delivery: isLasting ? 'invalid' : 'unsent' },
      );
    }
    const server = `The MCP server at ${this.address.url.host}`;
    const isLate = this.signal.aborted || (error instanceof Error && /timed out/i.test(error.message));
    const reason = error instanceof Error ? error.message : 'Its answer could not be read.';
    const described = isLate
      ? callError('timeout', `${server} did not answer in time.`)
      : callError('connection', `${server} gave no usable answer. ${reason}`);
    const tooLarge = callSent && error instanceof EgressError && error.reason === 'invalid';
    return new UpstreamFailure(
      { kind: 'failure', delivery: callSent ? 'unknown' : 'unsent', error: described },
      tooLarge,
    );
  }
}

/** The HTTP status behind a failure. */
export function statusOf(error: unknown): unknown {
  return error instanceof UpstreamFailure ? error.failure.error.context?.status : undefined;
}

function aborted(signal: AbortSignal): Promise<never> {
  return new Promise((_resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener('abort', () => reject(signal.reason), { once: true });
  });
}

/** All that the client needs of very large arguments: those that a schema can mirror in headers. */
function declaredScalars(schema: JsonObject, args: JsonObject): JsonObject {
  const members = Object.entries(objectAt(schema, 'properties')).flatMap(([name, property]) => {
    const value = getOwn(args, name);
    if (value === undefined || Array.isArray(value) || !isJsonObject(property)) return [];
    return [[name, isJsonObject(value) ? declaredScalars(property, value) : value]];
  });
  return Object.fromEntries(members);
}
