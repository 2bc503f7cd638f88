import { setTimeout as sleep } from 'node:timers/promises';
import { type Received, startTarget, type Target } from '../../test/support/target.js';
import type { TestTenant } from '../../test/support/tenant.js';
import type { PatientApi } from './api.js';
import type { Arguments, Delivery } from './history.js';

/** All that is outside Toolbooth: the tools' endpoints, which log each request, and the agent's model. */
export interface World {
  target: Target;
  deliveries: Delivery[];
}

export async function startWorld(api: PatientApi): Promise<World> {
  const deliveries: Delivery[] = [];

  /** The delay keeps requests open, so that faults fall between sending and saving. */
  async function act(args: Arguments): Promise<Arguments> {
    deliveries.push({ arguments: args, at: performance.now() });
    await sleep(args.cents % 500);
    return args;
  }

  const target = await startTarget(async (request) => request.reply(200, await act(request.json)));
  target.on('/webhook', async (request) => {
    request.reply(202);
    const body = { result: await act(request.json.arguments) };
    const { pathname, search } = new URL(request.json.callback_url);
    await api.send(`POST ${pathname}${search}`, { body }).catch((error) => console.error(error.message));
  });
  target.on('/model/chat/completions', playModel);
  return { target, deliveries };
}

/** Asks for the refund that the user's message describes, and stops once it has any answer. */
function playModel(request: Received): void {
  const messages: { role: string; content: string }[] = request.json.messages;
  const asked = /\{.*\}/s.exec(messages.find(({ role }) => role === 'user')?.content ?? '')?.[0];
  const refund = { id: 'call_0', type: 'function', function: { name: 'refund', arguments: asked } };
  const choice = messages.some(({ role }) => role === 'tool')
    ? { finish_reason: 'stop', message: { role: 'assistant', content: 'Done.' } }
    : { finish_reason: 'tool_calls', message: { role: 'assistant', content: null, tool_calls: [refund] } };
  request.reply(200, {
    choices: [{ index: 0, ...choice }],
    usage: { prompt_tokens: 1, completion_tokens: 1 },
  });
}

export async function storeTools(t: TestTenant, { target }: World): Promise<void> {
  await t.httpTool('charge', target);
  await t.httpTool('lookup', target, { idempotent: true });
  await t.httpTool('refund', target, { require_approval: true });
  await t.tool('client');
  // A request that was cut off may never be called back.
  const webhook = { url: `${target.url}/webhook`, mode: 'async' };
  await t.tool('webhook', { type: 'webhook', webhook, result_timeout: 60 });

  const model = { provider: 'openai-compatible', name: 'scripted', base_url: `${target.url}/model` };
  const agent = {
    instructions: 'Make the refund.',
    model,
    tools: ['refund'],
    input_schema: { type: 'object' },
  };
  await t.admin.put('/v1/agents/chaos/refunder', agent).expect(201);
  await t.tool('agent', { type: 'agent', agent: { ref: 'chaos/refunder@latest' } });
}
