// The MCP client reads JSON with doubles, so answers are read here too, losslessly, on their way to it.
import { EgressError } from '../../egress/egress.js';
import { isDense, parseDense } from '../../json/dense.js';
import { isJsonObject, type JsonObject, JsonSyntaxError, stringifyJson } from '../../json/index.js';

export interface Listener {
  message(message: JsonObject): void;
  /** The body is over, and is not one that the client can resume. */
  ended(error?: unknown): void;
}

/** The same response, whose JSON-RPC messages the listener gets first. */
export function tap(response: Response, listener: Listener): Response {
  if (!response.body) {
    listener.ended();
    return response;
  }
  const isStream = /^text\/event-stream/i.test(response.headers.get('content-type') ?? '');
  const reader = response.body.getReader();
  const decoder = new TextDecoder();
  let unfinished = '';
  let data: string[] = [];
  let resumable = false;

  /** Each of these readers gives the text that the client is to get. It gets a message only once that is whole. */
  async function readLine(line: string): Promise<string> {
    resumable ||= line.startsWith('id:');
    if (line.startsWith('data:')) {
      data.push(line.slice('data:'.length));
      return '';
    }
    if (line !== '' || data.length === 0) return `${line}\n`;
    const message = data.join('\n');
    data = [];
    return `data:${(await deliver(message, listener)).replaceAll('\n', '\ndata:')}\n\n`;
  }

  async function readText(text: string, isLast: boolean): Promise<string> {
    const lines = isStream ? text.split('\n') : [text];
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    let passed = '';
    for (const line of lines) passed += await readLine(line.endsWith('\r') ? line.slice(0, -1) : line);
    return isLast && !isStream ? deliver(unfinished, listener) : passed;
  }

  async function pull(controller: ReadableStreamDefaultController): Promise<void> {
    try {
      for (;;) {
        const { done, value } = await reader.read();
        const passed = await readText(decoder.decode(value, { stream: !done }), done);
        if (passed) controller.enqueue(Buffer.from(passed));
        if (done) break;
        if (passed) return;
      }
      if (!resumable) listener.ended();
      controller.close();
    } catch (error) {
      const isBreak = error instanceof EgressError && error.reason === 'connection';
      if (!(resumable && isBreak)) listener.ended(error);
      throw error;
    }
  }

  const { status, headers } = response;
  return new Response(new ReadableStream({ pull, cancel: () => reader.cancel() }), { status, headers });
}

/** The client would parse dense text on the event loop, so it gets only what closes its request. */
async function deliver(text: string, listener: Listener): Promise<string> {
  const parsed = await parseDense(text, { unparsed: [['result', 'structuredContent']] }).catch((error) => {
    if (!(error instanceof JsonSyntaxError)) throw error;
  });
  const messages = (Array.isArray(parsed) ? parsed : [parsed]).filter(isJsonObject);
  for (const message of messages) listener.message(message);
  if (!isDense(text)) return text;
  const id = messages.find((message) => !('method' in message))?.id;
  const error = { code: -32603, message: 'The answer is too large to read twice.' };
  return typeof id === 'number' ? stringifyJson({ jsonrpc: '2.0', id, error }) : '';
}
