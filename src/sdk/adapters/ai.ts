import { dynamicTool, jsonSchema, type ToolSet } from 'ai';
import type { Toolbooth } from '../client.js';
import { type AdapterOptions, gatedTools } from './gated-tools.js';

export type { AdapterOptions };

/** The catalog as `tools` for the Vercel AI SDK's `generateText`, `streamText` and agents. */
export async function toolboothTools(booth: Toolbooth, options: AdapterOptions = {}): Promise<ToolSet> {
  const tools = await gatedTools(booth, options);
  return Object.fromEntries(
    tools.map(({ name, description, schema, run }) => [
      name,
      dynamicTool({
        description,
        inputSchema: jsonSchema(schema as Parameters<typeof jsonSchema>[0]),
        async execute(input, { toolCallId, abortSignal }) {
          const { text, isError } = await run(input, toolCallId, abortSignal);
          // The AI SDK shows the model what a tool throws, marked as an error, and goes on.
          if (isError) throw new Error(text);
          return text;
        },
      }),
    ]),
  );
}
