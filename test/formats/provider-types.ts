// Never run: it compiles only if each provider's package takes Toolbooth's shapes without a cast.
import type Anthropic from '@anthropic-ai/sdk';
import type { GoogleGenAI } from '@google/genai';
import type OpenAI from 'openai';
import type { ProviderResult, ProviderTool } from '../../src/contract/provider-shapes.js';

type Format = Parameters<typeof tools>[0];
declare function tools<Name extends 'openai-chat' | 'openai-responses' | 'anthropic' | 'gemini'>(
  format: Name,
): ProviderTool<Name>[];
declare function results<Name extends Format>(format: Name): ProviderResult<Name>[];
declare const openai: OpenAI;
declare const anthropic: Anthropic;
declare const google: GoogleGenAI;
const model = 'any';

openai.chat.completions.create({ model, tools: tools('openai-chat'), messages: results('openai-chat') });
openai.responses.create({ model, tools: tools('openai-responses'), input: results('openai-responses') });
anthropic.messages.create({
  model,
  max_tokens: 1,
  tools: tools('anthropic'),
  messages: [{ role: 'user', content: results('anthropic') }],
});
google.models.generateContent({
  model,
  config: { tools: tools('gemini') },
  contents: [{ role: 'user', parts: results('gemini') }],
});

// @ts-expect-error One provider's shapes do not pass for another's, so the check above can fail.
openai.chat.completions.create({ model, tools: tools('anthropic'), messages: [] });
