// A conversation in no provider's shape, so that a stored one can go on with another model.
import type { Model } from '../../contract/agents.js';
import type { Usage } from '../../contract/calls.js';
import type { Format } from '../../contract/catalog.js';
import type { CallRequest } from '../../formats/index.js';
import { isJsonObject, type JsonObject, type JsonValue } from '../../json/index.js';
import type { ServiceUrls } from '../../tenants/platform.js';

export interface ModelCall {
  id: string;
  /** As the model was offered it, or made it up. */
  tool: string;
  arguments?: JsonValue;
  /** What the provider attached and wants back, such as a thought signature. */
  extra?: JsonValue;
}

export interface ToolResult {
  id: string;
  text: string;
  isError: boolean;
  /** The call that gave it, from which it can be read again. */
  callId?: string;
}

export interface AssistantTurn {
  role: 'assistant';
  text: string;
  calls: ModelCall[];
  /** The model's reasoning, which some providers want back with its calls: text, or signed blocks. */
  reasoning?: string | JsonObject[];
}

export type Turn = { role: 'user'; text: string } | AssistantTurn | { role: 'tool'; results: ToolResult[] };

export interface Prompt {
  system: string;
  turns: Turn[];
  /** In the dialect's `format`. */
  tools: JsonObject[];
}

export interface Reply {
  text: string;
  calls: (CallRequest & Pick<ModelCall, 'extra'>)[];
  reasoning?: AssistantTurn['reasoning'];
  /** The reply ran out of tokens. */
  cutShort: boolean;
  refused: boolean;
  usage: Usage;
}

/** All that differs between one provider's API and another's. */
export interface Dialect {
  format: Format;
  service: keyof ServiceUrls;
  path: string;
  headers(key: string | undefined): Record<string, string>;
  write(model: Model, prompt: Prompt): object;
  /** Takes whatever is there: a missing part reads as empty. */
  read(body: JsonObject): Reply;
}

export const NO_USAGE: Usage = { input_tokens: 0, output_tokens: 0 };

export function addUsage(a: Usage, b: Usage): Usage {
  return { input_tokens: a.input_tokens + b.input_tokens, output_tokens: a.output_tokens + b.output_tokens };
}

export function tokenCount(value: JsonValue | undefined): number {
  return typeof value === 'number' && value > 0 && value < 1e9 ? Math.round(value) : 0;
}

export function objectOr(value: JsonValue | undefined): JsonObject {
  return isJsonObject(value) ? value : {};
}

export function objectsIn(value: JsonValue | undefined): JsonObject[] {
  return Array.isArray(value) ? value.filter(isJsonObject) : [];
}

/** The text of `content`, which is a string or a list of blocks. */
export function textIn(content: JsonValue | undefined): string {
  if (typeof content === 'string') return content;
  return objectsIn(content)
    .map(({ type, text }) => (type === 'text' && typeof text === 'string' ? text : ''))
    .join('');
}

/** A provider refuses a whole request whose history holds a name that no tool could have. */
export function replayableName({ tool }: ModelCall): string {
  return tool.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed';
}

/** The same goes for arguments that are no object. The call's result tells the model what was wrong. */
export function replayableArguments(call: ModelCall): JsonObject {
  return objectOr(call.arguments);
}
