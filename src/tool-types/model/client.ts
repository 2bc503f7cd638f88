// The one way to ask a model. Agents and `sample` both take it.
import type { Model } from '../../contract/agents.js';
import { callError } from '../../contract/call-error.js';
import { scrubText } from '../../credentials/scrub.js';
import { stringifyJson } from '../../json/index.js';
import type { Platform } from '../../tenants/platform.js';
import { endpoint, requestJson, type Sender, unusableReply } from '../http/json-api.js';
import type { Failure } from '../tool-type.js';
import { anthropic } from './anthropic.js';
import { type Dialect, objectOr, type Prompt, type Reply } from './conversation.js';
import { openAi } from './openai.js';

const DIALECTS: Record<Model['provider'], Dialect> = { 'openai-compatible': openAi, anthropic };

/** How OpenAI, vLLM, llama.cpp and Anthropic each say it. */
const PROMPT_TOO_LONG = /context[_ ](length|size|window|limit)|prompt is too long|request_too_large/i;

export function dialectOf(model: Model): Dialect {
  return DIALECTS[model.provider];
}

/** A reply has text or calls. A failure's `usage` is that of this request alone. */
export async function askModel(
  { egress, serviceUrls }: Pick<Platform, 'egress' | 'serviceUrls'>,
  model: Model,
  prompt: Prompt,
  sender: Sender,
): Promise<({ kind: 'reply' } & Reply) | Failure> {
  const dialect = dialectOf(model);
  const url = endpoint(model.base_url ?? serviceUrls[dialect.service], dialect.path);
  const key = model.secret && (await sender.secrets.read(model.secret, url)).trim();
  const request = { url, headers: dialect.headers(key), body: dialect.write(model, prompt) };
  const answer = await requestJson(egress, request, sender);
  if (answer.kind === 'failure') return blameModel(answer, model);

  const reply = dialect.read(answer.body);
  const { usage } = reply;
  if (reply.refused) {
    const error = callError('permission', `The model ${model.name} refused to answer. ${reply.text}`.trim());
    return { kind: 'failure', delivery: 'refused', error, usage };
  }
  if (reply.calls.length > 0 || reply.text.trim() !== '') return { kind: 'reply', ...reply };
  if (reply.cutShort) {
    const error = callError(
      'dependency',
      `The model ${model.name} ran out of tokens before it said anything.`,
      {
        hint: "An admin can raise the model's max_tokens.",
      },
    );
    return { kind: 'failure', delivery: 'refused', error, usage };
  }
  // Some gateways report a failure in a 200.
  const { message } = objectOr(answer.body.error);
  const said = typeof message === 'string' ? scrubText(message, sender.secrets.revealed).slice(0, 500) : '';
  const empty = unusableReply(`${url.host} answered with neither text nor a tool call. ${said}`.trim());
  return { ...blameModel(empty, model), usage };
}

export function isPromptTooLong({ delivery, error }: Failure): boolean {
  return delivery === 'refused' && PROMPT_TOO_LONG.test(stringifyJson(error.context));
}

/** A 400 or 404 from the model's server says nothing about the arguments of the call that asked it. */
function blameModel(failure: Failure, model: Model): Failure {
  const { type, message } = failure.error;
  const misleading = type === 'validation' || type === 'not_found';
  return {
    ...failure,
    error: {
      ...failure.error,
      ...(misleading && { type: 'dependency', recoverable: false }),
      message: `The model ${model.name} gave no answer: ${message}`,
    },
  };
}
