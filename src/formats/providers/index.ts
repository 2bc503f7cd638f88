import type { Format } from '../../contract/catalog.js';
import type { Provider } from '../provider.js';
import { anthropic } from './anthropic.js';
import { gemini } from './gemini.js';
import { mcp } from './mcp.js';
import { openAiChat, openAiResponses } from './openai.js';

export const PROVIDERS: Readonly<Record<Format, Provider>> = {
  'openai-chat': openAiChat,
  'openai-responses': openAiResponses,
  anthropic,
  gemini,
  mcp,
};
