import type { IncomingMessage } from 'node:http';
import { finished } from 'node:stream';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import pLimit from 'p-limit';
import { LIMITS } from '../../contract/limits.js';
import { Problem } from '../../contract/problem.js';
import { decodeText, isWrittenAhead, JsonSyntaxError, type JsonValue } from '../../json/index.js';
import { readJson } from '../../json/read.js';
import { afterIo } from '../../runtime/after-io.js';
import { Clock } from '../../runtime/clock.js';
import { type MemoryAccount, WEIGHT } from '../../runtime/memory.js';
import { BUFFERED_BYTES, declaredLength, readBody } from '../../runtime/read-body.js';
import type { Context, Route } from './route.js';
import { yamlToJsonText } from './yaml-body.js';

const YAML = /^(application|text)\/(x-)?yaml\b/i;

const DISCARD_MS = 5000;
const DISCARD_BYTES = 2 * LIMITS.importBodyBytes;
/** So many chunks in a pass of the event loop. Hundreds of refused bodies would otherwise be read in one. */
const discarding = pLimit(16);

/** Stands in for a request's body until its route has an account to read it into. */
export const UNREAD = Symbol('unread body');

export function leaveBodiesUnread(app: FastifyInstance): void {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', (_request, _stream, done) => done(null, UNREAD));
}

/** Reads every body as lossless JSON, whatever its type says, so that a bare `curl -d` works. */
export async function readRequestBody(
  route: Route,
  { request, reply, memory }: Pick<Context, 'request' | 'reply' | 'memory'>,
  maxBytes: number,
): Promise<JsonValue | undefined> {
  const bytes = await receive(request, memory, maxBytes).catch((error: unknown) => {
    // The client may still be sending.
    reply.header('connection', 'close');
    throw error instanceof Problem
      ? error
      : new Problem('unreadable_request', 'The body did not arrive whole.');
  });
  const isYaml = YAML.test(request.headers['content-type'] ?? '');
  if (isYaml && !route.yaml) {
    throw new Problem(
      'unsupported_media_type',
      'This route takes JSON. YAML is for definitions and policies.',
    );
  }
  try {
    const text = decodeText(bytes);
    if (text.trim() === '') return undefined;
    const json = isYaml ? await yamlToJsonText(text, memory, 2 * maxBytes) : text;
    // The account has room for values already, so they are read on the tenant's behalf and not the account's.
    const body = await readJson(json, memory.tenantId, { unparsed: route.unparsed });
    if (bytes.length > BUFFERED_BYTES && !isWrittenAhead(body as object))
      memory.release(bytes.length * (WEIGHT.values - WEIGHT.text));
    return body;
  } catch (error) {
    if (!(error instanceof JsonSyntaxError)) throw error;
    throw new Problem(
      'unreadable_request',
      `The body is not valid ${isYaml ? 'YAML' : 'JSON'}: ${error.message}.`,
    );
  }
}

/** Until a body has been read, it must be taken for the heaviest kind: nothing but small values. */
async function receive(request: FastifyRequest, memory: MemoryAccount, maxBytes: number): Promise<Buffer> {
  const length = declaredLength(request.headers);
  if ((length ?? 0) <= maxBytes) {
    const { body, truncated } = await readBody(request.raw, {
      maxBytes,
      length,
      memory,
      weight: WEIGHT.values,
    });
    if (!truncated) return body;
  }
  throw new Problem('too_large', `The body may be at most ${maxBytes / 2 ** 20} MiB here.`);
}

/** Closing a connection on a client that is still sending gives it a broken pipe in place of the answer. */
export function afterDiscardingBody(request: IncomingMessage, answer: () => void): void {
  const { 'content-length': length = '0', 'transfer-encoding': encoding } = request.headers;
  if (request.complete || (length === '0' && !encoding)) return void answer();
  const [clock, enough] = [new Clock(), new AbortController()];
  const cancelTimer = clock.after(DISCARD_MS, () => enough.abort());
  let bytes = 0;
  function discard(chunk: Buffer): void {
    bytes += chunk.length;
    if (bytes > DISCARD_BYTES) enough.abort();
    request.pause();
    void clock.stoppedFor(discarding(afterIo)).then(() => request.resume());
  }
  finished(request.on('data', discard).resume(), { signal: enough.signal }, () => {
    cancelTimer();
    answer();
  });
}
