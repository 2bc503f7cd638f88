import { expect, test } from 'vitest';
import { createTenant, stall } from '../../support/index.js';
import { calling, resultsIn, startModel } from '../../support/model.js';

const t = await createTenant();
await t.admin.post('/v1/imports/builtins', { select: 'category:agents' }).expect(200);

async function agentTool(name: string, model, tools: string[] = []) {
  await t.admin
    .put(`/v1/agents/test/${name}`, { instructions: 'Help.', model: model.config(), tools })
    .expect(201);
  await t.tool(name, { type: 'agent', agent: { ref: `test/${name}@latest` } });
}

const finished = (tool: string, args: unknown, more = {}) => t.agent.call(tool, args, { until: '', ...more });

test('an agent spawns another under itself, and waits for it', async () => {
  await agentTool('scout', await startModel('Found three.'));
  const lead = await startModel(
    calling('spawn_agent', { agent: 'scout', message: 'Look around.' }),
    (request) => calling('wait_agent', { id: JSON.parse(resultsIn(request)[0]).id }),
    'Done.',
  );
  await agentTool('lead', lead, ['category:agents', 'tool:scout']);

  const call = await finished('lead', { message: 'Go.' });

  expect(call.result).toBe('Done.');
  expect(resultsIn(lead.requests[2])[1]).toContain('Found three.');
  expect((await t.agent.read(`/v1/calls?parent_id=${call.id}&tool=scout`)).data).toHaveLength(1);
});

test('an agent cannot spawn one that is outside its tools', async () => {
  const outsider = await startModel('Never asked.');
  await agentTool('outsider', outsider);
  const lead = await startModel(calling('spawn_agent', { agent: 'outsider', message: 'Hello.' }), 'Gave up.');
  await agentTool('confined', lead, ['category:agents']);

  await finished('confined', { message: 'Go.' });

  expect(resultsIn(lead.requests[1])[0]).toContain('no agent tool named outsider');
  expect(outsider.requests).toHaveLength(0);
});

test("send_input goes on from an agent's messages", async () => {
  const model = await startModel('Paris.', 'About two million.');
  await agentTool('guide', model);
  const first = (await finished('spawn_agent', { agent: 'guide', message: 'The capital of France?' })).result;
  await finished('wait_agent', { id: first.id });

  const second = (await finished('send_input', { id: first.id, message: 'How many live there?' })).result;
  const { agents } = (await finished('wait_agent', { ids: [first.id, second.id] })).result;

  expect(agents.map(({ result }) => result)).toEqual(['Paris.', 'About two million.']);
  expect(model.requests[1].json.messages.slice(-3).map(({ content }) => content)).toEqual([
    'The capital of France?',
    'Paris.',
    'How many live there?',
  ]);
});

test('a session lists, waits a while for, and closes its own agents only', async () => {
  const model = await startModel(stall);
  await agentTool('sleeper', model);
  const newSession = async () => ({
    session_id: (await t.agent.post('/v1/sessions', {}).expect(201)).body.id,
  });
  const [mine, other] = [await newSession(), await newSession()];
  const { id } = (await finished('spawn_agent', { agent: 'sleeper', message: 'Rest.' }, mine)).result;
  const request = await model.target.received(1);

  expect((await finished('list_agents', {}, mine)).result.agents).toMatchObject([{ id, status: 'running' }]);
  expect((await finished('list_agents', {}, other)).result.agents).toEqual([]);
  expect((await finished('wait_agent', { id, timeout: 0.05 }, mine)).result.agents[0].status).toBe('running');
  expect((await finished('send_input', { id, message: 'Wake up.' }, mine)).error.hint).toContain(
    'wait_agent',
  );
  expect((await finished('close_agent', { id }, other)).error.type).toBe('not_found');
  expect((await finished('close_agent', { id }, mine)).result.status).toBe('cancelled');
  await request.closed;
});

test('finish gives its result back to a loop outside', async () => {
  expect((await finished('finish', { result: { total: 3 } })).result).toEqual({ total: 3 });
});
