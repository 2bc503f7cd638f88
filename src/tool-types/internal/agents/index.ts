// Agents that work in the background. Each is an ordinary call of an agent tool, and its id is the handle.
import { Type } from '@sinclair/typebox';
import { CallFailure } from '../../../contract/call-error.js';
import type { Call } from '../../../contract/calls.js';
import { LIMITS } from '../../../contract/limits.js';
import { anyJson, anyObject, closed, label } from '../../../contract/shapes.js';
import { isFinal } from '../../../contract/statuses.js';
import type { JsonObject, JsonValue } from '../../../json/index.js';
import { followUpState } from '../../agent/index.js';
import type { Host } from '../../host.js';
import type { Outcome } from '../../tool-type.js';
import { type Builtin, defineBuiltin } from '../builtin.js';
import { fitted, reportOn } from '../meta/report.js';

// What they start passes the gate on its own, so these add no risk to it.
const common = { category: 'agents', risk: 'safe', repeatable: true } as const;
const id = label({ description: 'The id that spawn_agent or send_input returned.' });

const task = {
  message: Type.Optional(
    Type.String({ minLength: 1, description: 'The task, with all that the agent needs to know.' }),
  ),
  arguments: Type.Optional(
    anyObject({ description: 'Instead of message, for an agent that takes other input.' }),
  ),
};

function taskArguments({ message, arguments: args }: { message?: string; arguments?: unknown }): JsonObject {
  return { ...(args as JsonObject | undefined), ...(message !== undefined && { message }) };
}

function started({ id, tool, status, error }: Call): Outcome {
  if (error) return { kind: 'failure', delivery: 'invalid', error };
  return { kind: 'result', value: { id, agent: tool, status } };
}

async function spawnedAgent(host: Host, id: string): Promise<Call> {
  const call = await host.readCall(id);
  if (call && (await host.isSpawned(id))) return call;
  throw new CallFailure('not_found', `There is no agent with the id ${id}.`, {
    hint: 'list_agents shows the ids.',
  });
}

const finish = defineBuiltin({
  ...common,
  name: 'finish',
  description: 'Hands in your final result, and ends your work on the task.',
  input: closed({ result: anyJson({ description: 'The outcome of the task.' }) }),
  // An agent's own loop takes this call itself. Here it reaches a loop outside Toolbooth, which gets the result back.
  run: async ({ args }) => ({ kind: 'result', value: args.result as JsonValue }),
});

const spawnAgent = defineBuiltin({
  ...common,
  name: 'spawn_agent',
  description:
    'Starts an agent tool on a task, and returns its id without waiting. Get its result with wait_agent.',
  input: closed({ agent: label({ description: "The agent tool's name." }), ...task }),
  async run({ args, host }) {
    const tool = await host.findTool(args.agent);
    if (tool?.type === 'agent')
      return started(await host.spawn({ tool: tool.name, arguments: taskArguments(args) }));
    const agents = (await host.offeredTools(['type:agent'])).map(({ name }) => name).slice(0, 50);
    throw new CallFailure('not_found', `There is no agent tool named ${args.agent}.`, {
      hint:
        agents.length > 0
          ? `The agents are: ${agents.join(', ')}.`
          : 'No agent is on offer. Do the work yourself.',
    });
  },
});

const waitAgent = defineBuiltin({
  ...common,
  name: 'wait_agent',
  description: 'Waits until one or several spawned agents have all ended, and returns their results.',
  input: closed({
    id: Type.Optional(id),
    ids: Type.Optional(Type.Array(id, { minItems: 1, maxItems: LIMITS.callsPerBatch })),
    timeout: Type.Optional(
      Type.Number({
        minimum: 0,
        maximum: 3000,
        description: 'Seconds after which to report how they stand anyway.',
      }),
    ),
  }),
  checkArguments: ({ id, ids }) =>
    id || ids ? [] : [{ pointer: '/id', detail: 'Give id, or ids for several.' }],
  async run({ args, host, state }) {
    const ids = [...new Set([...(args.id ? [args.id] : []), ...(args.ids ?? [])])];
    // Each may be megabytes, so they are read one at a time and not kept.
    const open: string[] = [];
    for (const one of state === undefined && args.timeout !== 0 ? ids : [])
      if (!isFinal((await spawnedAgent(host, one)).status)) open.push(one);
    if (open.length > 0) {
      const wakeAt =
        args.timeout === undefined ? undefined : new Date(Date.now() + Number(args.timeout) * 1000);
      return { kind: 'wait', state: 'waited', watch: open, wakeAt };
    }
    const value = await fitted(LIMITS.modelResultCharacters, async (room) => {
      const agents: JsonObject[] = [];
      for (const one of ids) agents.push(reportOn(await spawnedAgent(host, one), room));
      return { agents };
    });
    return { kind: 'result', value };
  },
});

const sendInput = defineBuiltin({
  ...common,
  name: 'send_input',
  description:
    'Gives an agent that has ended a further message. It goes on from its earlier conversation, under a new id.',
  input: closed({ id, ...task }),
  async run({ args, host }) {
    const earlier = await host.readCall(args.id);
    if (earlier && !isFinal(earlier.status)) {
      throw new CallFailure('validation', `The agent ${args.id} is still at work.`, {
        hint: 'Call wait_agent first.',
      });
    }
    const isAgent = earlier !== null && (await host.findTool(earlier.tool))?.type === 'agent';
    const state = isAgent ? followUpState(await host.readState(args.id)) : undefined;
    if (!earlier || state === undefined) {
      throw new CallFailure(
        'not_found',
        `No agent with the id ${args.id} has a conversation to go on from.`,
        {
          hint: 'Start a new one with spawn_agent.',
        },
      );
    }
    return started(await host.spawn({ tool: earlier.tool, arguments: taskArguments(args) }, state));
  },
});

const listAgents = defineBuiltin({
  ...common,
  name: 'list_agents',
  description: 'Lists the agents that you have spawned, with the status of each.',
  input: closed({}),
  async run({ host }) {
    const agents = (await host.spawned()).map(({ id, tool, status, created_at }) => ({
      id,
      agent: tool,
      status,
      created_at,
    }));
    return { kind: 'result', value: { agents } };
  },
});

const closeAgent = defineBuiltin({
  ...common,
  name: 'close_agent',
  description: 'Cancels a spawned agent, with whatever it has under way.',
  input: closed({ id }),
  async run({ args, host }) {
    const call = await spawnedAgent(host, args.id);
    const { status } = (await host.cancel(call.id)) ?? call;
    return { kind: 'result', value: { id: call.id, agent: call.tool, status } };
  },
});

export const AGENT_BUILTINS: Builtin[] = [finish, spawnAgent, waitAgent, sendInput, listAgents, closeAgent];
