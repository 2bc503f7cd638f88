import { type Received, startTarget, type Target } from './target.js';

export type Provider = 'openai-compatible' | 'anthropic';

export interface ScriptedCall {
  name: string;
  /** A string is sent as it is, however broken. */
  args?: unknown;
  id?: string;
}

/** Text alone, or text and calls. A function answers the request itself, or returns what to say. */
export type Line =
  string | { text?: string; calls?: ScriptedCall[]; cutShort?: boolean } | ((request: Received) => unknown);

export const calling = (name: string, args: unknown = {}): Line => ({ calls: [{ name, args }] });

/** The text of each tool result in a request to either provider, in order. */
export function resultsIn(request: Received): string[] {
  return request.json.messages.flatMap((message) =>
    message.role === 'tool'
      ? [message.content]
      : blocksOf(message, 'tool_result').map((block) => block.content),
  );
}

export function toolsIn(request: Received): string[] {
  return (request.json.tools ?? []).map((tool) => tool.function?.name ?? tool.name);
}

/** A loopback server that speaks both providers' APIs. It says each line once, and the last from then on. */
export class ScriptedModel {
  private spoken = 0;

  constructor(
    readonly target: Target,
    private readonly lines: Line[],
  ) {
    target.handler = (request) => {
      const fault = historyFault(request);
      if (fault) return request.reply(400, { error: { type: 'invalid_request_error', message: fault } });
      this.say(request, this.lines[Math.min(this.spoken++, this.lines.length - 1)]);
    };
  }

  get requests(): Received[] {
    return this.target.requests;
  }

  /** An agent's `model`. */
  config(provider: Provider = 'openai-compatible') {
    return {
      provider,
      name: 'scripted',
      base_url: this.target.url + (provider === 'anthropic' ? '' : '/v1'),
    };
  }

  /** Every reply costs 10 input and 5 output tokens. */
  private say(request: Received, line: Line | undefined): void {
    if (line === undefined) return;
    if (typeof line === 'function') {
      this.say(request, line(request) as Line | undefined);
      return;
    }
    const { text = '', calls = [], cutShort = false } = typeof line === 'string' ? { text: line } : line;
    const named = calls.map((call, index) => ({
      id: `id_${this.requests.length}_${index}`,
      args: {},
      ...call,
    }));
    const write = request.path.endsWith('/messages') ? anthropicReply : openAiReply;
    request.reply(200, write(text, named, cutShort));
  }
}

export async function startModel(...lines: Line[]): Promise<ScriptedModel> {
  return new ScriptedModel(await startTarget(), lines);
}

function openAiReply(text: string, calls: ScriptedCall[], cutShort: boolean) {
  const toolCalls = calls.map(({ id, name, args }) => ({
    id,
    type: 'function',
    function: { name, arguments: typeof args === 'string' ? args : JSON.stringify(args) },
  }));
  const message = {
    role: 'assistant',
    content: text || null,
    ...(calls.length > 0 && { tool_calls: toolCalls }),
  };
  const ending = calls.length > 0 ? 'tool_calls' : 'stop';
  return {
    id: 'chatcmpl-1',
    object: 'chat.completion',
    choices: [{ index: 0, message, finish_reason: cutShort ? 'length' : ending }],
    usage: { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 },
  };
}

function anthropicReply(text: string, calls: ScriptedCall[], cutShort: boolean) {
  const uses = calls.map(({ id, name, args }) => ({ type: 'tool_use', id, name, input: args }));
  const ending = calls.length > 0 ? 'tool_use' : 'end_turn';
  return {
    id: 'msg_1',
    type: 'message',
    role: 'assistant',
    content: [...(text ? [{ type: 'text', text }] : []), ...uses],
    stop_reason: cutShort ? 'max_tokens' : ending,
    usage: { input_tokens: 7, cache_read_input_tokens: 3, output_tokens: 5 },
  };
}

function blocksOf(message, type: string) {
  return Array.isArray(message.content) ? message.content.filter((block) => block.type === type) : [];
}

/** What the real services refuse in a request's messages. */
function historyFault({ json: { messages } }: Received): string | undefined {
  const asked = messages.flatMap((message) => [
    ...(message.tool_calls ?? []),
    ...blocksOf(message, 'tool_use'),
  ]);
  const answered = messages.flatMap(
    (message) => message.tool_call_id ?? blocksOf(message, 'tool_result').map((block) => block.tool_use_id),
  );
  const ids = asked.map((call) => call.id);
  if (ids.some((id) => !id) || new Set(ids).size < ids.length)
    return 'Each tool call needs an id of its own.';
  if (ids.join() !== answered.join()) return 'Each tool call needs one result.';
  if (messages.at(-1).role === 'assistant') return "The last message may not be the assistant's.";
  for (const call of asked) {
    if (!/^[\w-]{1,64}$/.test(call.function?.name ?? call.name)) return "A tool call's name is invalid.";
    if (!isObjectText(call.function?.arguments ?? JSON.stringify(call.input)))
      return 'Arguments must be an object.';
  }
  return undefined;
}

function isObjectText(text: string): boolean {
  try {
    return JSON.parse(text).constructor === Object;
  } catch {
    return false;
  }
}
