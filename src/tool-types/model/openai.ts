// Chat Completions, as OpenAI, Ollama, vLLM and llama.cpp serve it.
import { readCalls } from '../../formats/index.js';
import { stringifyJson } from '../../json/index.js';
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

export const openAi: Dialect = {
  format: 'openai-chat',
  service: 'openai',
  path: '/chat/completions',
  headers: (key): Record<string, string> => (key ? { authorization: `Bearer ${key}` } : {}),

  write(model, { system, turns, tools }) {
    // OpenAI's reasoning models refuse `max_tokens`, and some other servers know nothing else.
    const isOpenAi = model.base_url === undefined || new URL(model.base_url).hostname === 'api.openai.com';
    return {
      model: model.name,
      messages: [...(system ? [{ role: 'system', content: system }] : []), ...turns.flatMap(writeTurn)],
      tools: tools.length > 0 ? tools : undefined,
      temperature: model.temperature,
      [isOpenAi ? 'max_completion_tokens' : 'max_tokens']: model.max_tokens,
    };
  },

  read(body) {
    const [choice = {}] = objectsIn(body.choices);
    const { content, refusal, tool_calls, reasoning_content } = objectOr(choice.message);
    const usage = objectOr(body.usage);
    return {
      text: textIn(content) || textIn(refusal),
      calls: objectsIn(tool_calls).flatMap((item) =>
        readCalls('openai-chat', [item]).map((call) => ({ ...call, extra: item.extra_content })),
      ),
      reasoning: textIn(reasoning_content) || undefined,
      cutShort: choice.finish_reason === 'length',
      refused: Boolean(refusal) || choice.finish_reason === 'content_filter',
      usage: {
        input_tokens: tokenCount(usage.prompt_tokens),
        output_tokens: tokenCount(usage.completion_tokens),
      },
    };
  },
};

function writeTurn(turn: Turn): object[] {
  if (turn.role === 'user') return [{ role: 'user', content: turn.text }];
  if (turn.role === 'tool') {
    return turn.results.map(({ id, text }) => ({ role: 'tool', tool_call_id: id, content: text }));
  }
  if (turn.calls.length === 0) return [{ role: 'assistant', content: turn.text }];
  return [
    {
      role: 'assistant',
      content: turn.text || null,
      reasoning_content: typeof turn.reasoning === 'string' ? turn.reasoning : undefined,
      tool_calls: turn.calls.map((call) => ({
        id: call.id,
        type: 'function',
        function: { name: replayableName(call), arguments: stringifyJson(replayableArguments(call)) },
        extra_content: call.extra,
      })),
    },
  ];
}
