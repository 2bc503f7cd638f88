// Anthropic's Messages API.
import { readCalls } from '../../formats/index.js';
import {
  type Dialect,
  objectOr,
  objectsIn,
  replayableArguments,
  replayableName,
  type Turn,
  textIn,
  tokenCount,
} from './conversation.js';

/** The API has no default of its own. */
const DEFAULT_MAX_TOKENS = 4096;

interface Message {
  role: 'user' | 'assistant';
  content: object[];
}

export const anthropic: Dialect = {
  format: 'anthropic',
  service: 'anthropic',
  path: '/v1/messages',
  // Anthropic's SDK sends the key as a bearer token. Gateways made for its earlier API look in `x-api-key`.
  headers: (key) => ({
    'anthropic-version': '2026-10-21',
    ...(key && { authorization: `Bearer ${key}`, 'x-api-key': key }),
  }),

  write: (model, { system, turns, tools }) => ({
    model: model.name,
    max_tokens: model.max_tokens ?? DEFAULT_MAX_TOKENS,
    system: system || undefined,
    messages: writeMessages(turns),
    tools: tools.length > 0 ? tools : undefined,
  }),

  read(body) {
    const blocks = objectsIn(body.content);
    const thinking = blocks.filter(({ type }) => type === 'thinking' || type === 'redacted_thinking');
    const usage = objectOr(body.usage);
    return {
      text: textIn(body.content),
      calls: readCalls('anthropic', blocks),
      reasoning: thinking.length > 0 ? thinking : undefined,
      cutShort: body.stop_reason === 'max_tokens' || body.stop_reason === 'model_context_window_exceeded',
      refused: body.stop_reason === 'refusal',
      usage: {
        input_tokens:
          tokenCount(usage.input_tokens) +
          tokenCount(usage.cache_creation_input_tokens) +
          tokenCount(usage.cache_read_input_tokens),
        output_tokens: tokenCount(usage.output_tokens),
      },
    };
  },
};

/** Results are part of a user's message, so neighbours of one role are joined. */
function writeMessages(turns: Turn[]): Message[] {
  const messages: Message[] = [];
  for (const turn of turns) {
    const role = turn.role === 'assistant' ? 'assistant' : 'user';
    const last = messages.at(-1);
    if (last?.role === role) last.content.push(...writeBlocks(turn));
    else messages.push({ role, content: writeBlocks(turn) });
  }
  return messages;
}

function writeBlocks(turn: Turn): object[] {
  if (turn.role === 'user') return [{ type: 'text', text: turn.text }];
  if (turn.role === 'tool') {
    return turn.results.map(({ id, text, isError }) => ({
      type: 'tool_result',
      tool_use_id: id,
      content: text,
      is_error: isError,
    }));
  }
  return [
    ...(Array.isArray(turn.reasoning) ? turn.reasoning : []),
    ...(turn.text.trim() ? [{ type: 'text', text: turn.text }] : []),
    ...turn.calls.map((call) => ({
      type: 'tool_use',
      id: call.id,
      name: replayableName(call),
      input: replayableArguments(call),
    })),
  ];
}
