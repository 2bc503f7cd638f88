import type { AgentConfig } from '../../contract/tool-configs/agent.js';
import { indentedJson, type JsonObject } from '../../json/index.js';
import type { Platform } from '../../tenants/platform.js';
import { parseRef } from '../published/ref.js';
import type { ToolType } from '../tool-type.js';
import { publishedAgents } from './definition.js';
import { runStep } from './step.js';

export { followUpState } from './transcript.js';

/** Seconds for one reply of the model. */
const DEFAULT_TIMEOUT = 300;

const MESSAGE_SCHEMA: JsonObject = {
  type: 'object',
  properties: {
    message: {
      type: 'string',
      minLength: 1,
      description: 'The task, with all that the agent needs to know.',
    },
  },
  required: ['message'],
};

export function createAgentType(platform: Platform): ToolType<AgentConfig> {
  const agents = publishedAgents(platform.db);
  return {
    async prepare(config, { tenant, pointer }) {
      await agents.require(tenant.id, parseRef(config.ref), `${pointer}/ref`);
      return config;
    },

    defaults: () => ({ timeout: DEFAULT_TIMEOUT }),

    async resolve(config, tenant, pins) {
      const agent = await agents.load(tenant, parseRef(config.ref, pins));
      return {
        inputSchema: (agent.input_schema as JsonObject | undefined) ?? MESSAGE_SCHEMA,
        outputSchema: agent.output_schema as JsonObject | undefined,
        pins: { version: agent.version },
        // A step only asks the model. Its side effects are its children's.
        repeatable: true,
      };
    },

    preview({ config, pins, arguments: args }) {
      const { name, version } = parseRef(config.ref, pins);
      return { kind: 'arguments', text: `Agent ${name}@${version}\n${indentedJson(args)}` };
    },

    async execute(step) {
      const { config, pins } = step.call;
      // Every request to the model has its own copy of the instructions.
      return runStep(platform, await agents.load(step.tenant, parseRef(config.ref, pins), step.memory), step);
    },
  };
}
