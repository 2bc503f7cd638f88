import type { FunctionTool } from '@openai/agents';
import type { Toolbooth } from '../client.js';
import { type AdapterOptions, gatedTools } from './gated-tools.js';

export type { AdapterOptions };

/** The catalog as `tools` for an `Agent` of the OpenAI Agents SDK. */
export async function toolboothTools(
  booth: Toolbooth,
  options: AdapterOptions = {},
): Promise<FunctionTool[]> {
  const tools = await gatedTools(booth, options);
  // Not made with `tool()`, which would rename them, and parse the model's text at the cost of long integers.
  return tools.map(({ name, description, schema, run }) => ({
    type: 'function',
    name,
    description,
    parameters: schema as FunctionTool['parameters'],
    strict: false,
    needsApproval: async () => false,
    isEnabled: async () => true,
    invoke: async (_context, input, details) =>
      (await run(input, details?.toolCall?.callId, details?.signal)).text,
  }));
}
