// The MCP client reads JSON with doubles, so answers are read here too, losslessly, on their way to it.
import { EgressError } from '../../egress/egress.js';
import { isJsonObject, type JsonObject, JsonSyntaxError, parseJson } from '../../json/index.js';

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

  function readLine(line: string): void {
    if (line.startsWith('data:')) data.push(line.slice('data:'.length));
    resumable ||= line.startsWith('id:');
    if (line !== '' || data.length === 0) return;
    deliver(data.join('\n'), listener);
    data = [];
  }

  function readText(text: string): void {
    const lines = isStream ? text.split('\n') : [text];
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    for (const line of lines) readLine(line.endsWith('\r') ? line.slice(0, -1) : line);
  }

  async function pull(controller: ReadableStreamDefaultController): Promise<void> {
    try {
      const { done, value } = await reader.read();
      readText(decoder.decode(value, { stream: !done }));
      if (!done) return controller.enqueue(value);
      if (!isStream) deliver(unfinished, listener);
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

function deliver(text: string, listener: Listener): void {
  try {
    for (const message of [parseJson(text)].flat()) if (isJsonObject(message)) listener.message(message);
  } catch (error) {
    if (!(error instanceof JsonSyntaxError)) throw error;
  }
}
