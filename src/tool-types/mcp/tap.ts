// The MCP client reads JSON with doubles, so answers are read here too, losslessly, on their way to it.
import { text as wholeText } from 'node:stream/consumers';
import { eventsOf, linesOf } from '../../contract/event-stream.js';
import { EgressError } from '../../egress/egress.js';
import { ignoreSyntaxError, isJsonObject, type JsonObject, stringifyJson } from '../../json/index.js';
import { hasManyValues, readJson } from '../../json/read.js';
import type { Owner } from '../../runtime/memory.js';

export interface Listener {
  message(message: JsonObject): void;
  /** The body is over, and is not one that the client can resume. */
  ended(error?: unknown): void;
}

/** The same response, whose JSON-RPC messages the listener gets first. */
export function tap({ body, status, headers }: Response, owner: Owner, listener: Listener): Response {
  if (!body) {
    listener.ended();
    return new Response(null, { status, headers });
  }
  const isStream = /^text\/event-stream/i.test(headers.get('content-type') ?? '');

  async function* passOn(text: AsyncIterable<string>): AsyncGenerator<Buffer> {
    let resumable = false;
    try {
      if (!isStream) yield Buffer.from(await deliver(await wholeText(text), owner, listener));
      for await (const { id, type, retry, data } of isStream ? eventsOf(linesOf(text)) : []) {
        resumable = id !== undefined;
        const passed = (await deliver(data, owner, listener)).replaceAll('\n', '\ndata: ');
        const fields = Object.entries({ id, event: type, retry, data: passed });
        const lines = fields.flatMap(([name, value]) => (value === undefined ? [] : `${name}: ${value}\n`));
        yield Buffer.from(`${lines.join('')}\n`);
      }
      if (!resumable) listener.ended();
    } catch (error) {
      const isBreak = error instanceof EgressError && error.reason === 'connection';
      if (!(resumable && isBreak) && !unwanted.signal.aborted) listener.ended(error);
      throw error;
    }
  }

  const unwanted = new AbortController();
  const chunks = passOn(body.pipeThrough(new TextDecoderStream(), { signal: unwanted.signal }));
  async function pull(controller: ReadableStreamDefaultController): Promise<void> {
    const { done, value } = await chunks.next();
    if (done) controller.close();
    else controller.enqueue(value);
  }
  return new Response(new ReadableStream({ pull, cancel: () => unwanted.abort() }), { status, headers });
}

/**
 * Gives the text that the client is to get. It would parse very many values on the event loop, so in place of such
 * an answer it gets only what closes its request.
 */
async function deliver(text: string, owner: Owner, listener: Listener): Promise<string> {
  const parsed = await readJson(text, owner, { unparsed: [['result', 'structuredContent']] }).catch(
    ignoreSyntaxError,
  );
  const messages = (Array.isArray(parsed) ? parsed : [parsed]).filter(isJsonObject);
  for (const message of messages) listener.message(message);
  if (!hasManyValues(text)) return text;
  const id = messages.find((message) => !('method' in message))?.id;
  const error = { code: -32603, message: 'The answer is too large to read twice.' };
  return typeof id === 'number' ? stringifyJson({ jsonrpc: '2.0', id, error }) : '';
}
