import type { ClientConfig } from '../../contract/tool-configs/client.js';
import type { JsonObject } from '../../json/index.js';
import type { ToolType } from '../tool-type.js';
import { previewClientCall } from './preview.js';

const ANY_OBJECT: JsonObject = { type: 'object' };

/** A tool that runs elsewhere: whoever asked for the call, or a runner, posts its result. */
export const clientType: ToolType<ClientConfig> = {
  prepare: async (config) => config,
  resolve: async (config) => ({
    inputSchema: (config.input_schema as JsonObject | undefined) ?? ANY_OBJECT,
    outputSchema: config.output_schema as JsonObject | undefined,
  }),
  preview: (call) => previewClientCall(call.config.preview, call.tool, call.arguments),
};
