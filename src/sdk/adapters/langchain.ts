import { ToolMessage } from '@langchain/core/messages';
import {
  DynamicStructuredTool,
  type StructuredToolInterface,
  type ToolRunnableConfig,
} from '@langchain/core/tools';
import type { Toolbooth } from '../client.js';
import { type AdapterOptions, type GatedTool, gatedTools } from './gated-tools.js';

export type { AdapterOptions };

/** The catalog as `tools` for LangChain's `createAgent`, `bindTools` and LangGraph's `ToolNode`. */
export async function toolboothTools(
  booth: Toolbooth,
  options: AdapterOptions = {},
): Promise<StructuredToolInterface[]> {
  return (await gatedTools(booth, options)).map(asLangChainTool);
}

function asLangChainTool({ name, description, schema, run }: GatedTool): StructuredToolInterface {
  async function func(
    input: unknown,
    _manager: unknown,
    config?: ToolRunnableConfig,
  ): Promise<string | ToolMessage> {
    const id = config?.toolCall?.id;
    const { text, isError } = await run(input, id, config?.signal);
    if (id === undefined) return text;
    return new ToolMessage({ name, tool_call_id: id, content: text, status: isError ? 'error' : 'success' });
  }
  const shown = new DynamicStructuredTool({ name, description, schema, func });
  // LangChain would refuse arguments before the gate could repair them, record them or say which field is wrong.
  const unchecked = new DynamicStructuredTool({ name, description, schema: {}, func });
  shown.call = unchecked.call.bind(unchecked) as typeof shown.call;
  return shown;
}
