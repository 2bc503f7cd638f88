import { expect, test } from 'vitest';
import { z } from 'zod';
import { integer, string, ToolError, tool } from '../../src/sdk/index.js';
import { createTenant, eventually, startCluster, startTarget } from '../support/index.js';
import { sdk } from './support.js';

async function serving(...handlers) {
  const t = await createTenant();
  await sdk(t.admin).imports.tools(handlers);
  return { t, booth: sdk(t.agent, { handlers }) };
}

const use = (id, name, input = {}) => ({ type: 'tool_use', id, name, input });

test('a handler runs only once its call is approved, with the edited arguments', async () => {
  const seen = [];
  const pay = tool('pay')
    .param('cents', integer())
    .requireApproval()
    .handler(({ cents }) => seen.push(cents) && { paid: cents });
  const { t, booth } = await serving(pay);
  const onHold = ({ id }) => {
    expect(seen).toEqual([]);
    return sdk(t.reviewer).approvals.approve(id, { arguments: { cents: 9007199254740995n } });
  };
  const call = await booth.calls.run({ tool: 'pay', arguments: { cents: 1 } }, { onHold });
  expect(call).toMatchObject({ status: 'completed', result: { paid: 9007199254740995n } });
  expect(seen).toEqual([9007199254740995n]);
});

test('a turn gives one result for each call, and a local one does not wait for a held one', async () => {
  const { promise: greeted, resolve } = signal();
  const greet = tool('greet')
    .param('name', string())
    .handler(({ name }) => resolve() ?? `Hello, ${name}!`);
  const { t, booth } = await serving(greet);
  await t.httpTool('refund', await startTarget(), { require_approval: true });
  const held = [];
  const results = await booth.turn(
    {
      format: 'anthropic',
      calls: [
        { type: 'text', text: 'On it.' },
        use('a', 'refund'),
        use('b', 'greet', { name: 'Ada' }),
        use('c', 'nope'),
        use('d', 'greet'),
      ],
    },
    {
      onHold: (call) =>
        held.push(call.tool) && greeted.then(() => t.reviewer.reject(call, { reason: 'Too late.' })),
    },
  );
  expect(held).toEqual(['refund']);
  expect(results.map(({ tool_use_id, is_error }) => [tool_use_id, is_error])).toEqual([
    ['a', true],
    ['b', false],
    ['c', true],
    ['d', true],
  ]);
  expect(results[0].content).toContain('Too late.');
  expect(results[1].content).toBe('Hello, Ada!');
  expect(await booth.turn({ format: 'anthropic', calls: [{ type: 'text', text: 'Done.' }] })).toEqual([]);
  for (const calls of [undefined, null])
    expect(await booth.turn({ format: 'openai-chat', calls })).toEqual([]);
});

test('calls inside the batch built-in, at any depth, reach local handlers and onHold', async () => {
  const greet = tool('greet').handler(() => 'Hello!');
  const pay = tool('pay')
    .requireApproval()
    .handler(() => 'Paid.');
  const { t, booth } = await serving(greet, pay);
  await sdk(t.admin).imports.builtins({ select: 'meta' });
  const inner = { tool: 'batch', arguments: { calls: [{ tool: 'pay' }] } };
  const turn = { format: 'anthropic', calls: [use('a', 'batch', { calls: [{ tool: 'greet' }, inner] })] };
  const held = [];
  const [{ content }] = await booth.turn(turn, {
    onHold: (call) => held.push(call.tool) && t.reviewer.approve(call),
  });
  expect(held).toEqual(['pay']);
  expect(JSON.parse(content).results).toMatchObject([
    { result: 'Hello!' },
    { result: { results: [{ result: 'Paid.' }] } },
  ]);

  const onHold = () => Promise.reject(new Error('No reviewer.'));
  await expect(booth.turn(turn, { onHold })).rejects.toThrow('No reviewer.');
});

test("a catalog and a turn's results with long integers can be given to JSON.stringify", async () => {
  const next = tool('next')
    .param('id', integer('', { maximum: 2n ** 63n }))
    .handler(({ id }) => ({ id: id + 1n }));
  const { booth } = await serving(next);
  expect(JSON.stringify(await booth.catalog.get({ format: 'gemini' }))).toContain(
    '"maximum":9223372036854776000',
  );
  const results = await booth.turn({
    format: 'gemini',
    calls: [{ functionCall: { name: 'next', args: { id: 2n ** 53n } } }],
  });
  expect(JSON.stringify(results)).toContain('{"id":"9007199254740993"}');
});

test.each([
  ['会話 😀/1', '%E4%BC%9A%E8%A9%B1%20%F0%9F%98%80/1'],
  ['tour é/1', 'tour é/1'],
])('the idempotency key %s is sent as %s', async (idempotencyKey, sent) => {
  const { booth } = await serving(tool('count').handler(() => 1));
  const { id } = await booth.calls.create({ tool: 'count' }, { idempotencyKey });
  const again = await booth.calls.create({ tool: 'count' }, { headers: { 'idempotency-key': sent } });
  expect(again.id).toBe(id);
});

test('two processes that wait for one call run it once, and leave other calls alone', async () => {
  let runs = 0;
  const count = tool('count').handler(() => ++runs);
  const { t, booth } = await serving(count);
  const other = await booth.calls.create({ tool: 'count' });
  const run = () =>
    sdk(t.agent, { handlers: [count] }).calls.run({ tool: 'count' }, { idempotencyKey: 'turn-1' });
  const [first, second] = await Promise.all([run(), run()]);
  expect([first.id, first.result, second.result, runs]).toEqual([second.id, 1, 1, 1]);
  expect((await booth.calls.get(other.id)).status).toBe('awaiting_result');
  expect((await booth.calls.finish(other.id)).result).toBe(2);
});

test.each([
  [
    'a ToolError',
    () => Promise.reject(new ToolError('not_found', 'No order.', { hint: 'Ask.' })),
    { type: 'not_found', hint: 'Ask.' },
  ],
  ['any other error', () => Promise.reject(new Error('Boom.')), { type: 'internal', message: 'Boom.' }],
  ['a result that is not JSON', () => globalThis, { message: expect.stringContaining('The tool ran, but') }],
  [
    'a result nested too deep',
    () => JSON.parse('['.repeat(200) + ']'.repeat(200)),
    { message: expect.stringContaining('The tool ran, but') },
  ],
])("%s becomes the call's error", async (_name, handler, error) => {
  const { booth } = await serving(tool('x').handler(handler));
  expect(await booth.calls.run({ tool: 'x' })).toMatchObject({ status: 'failed', error });
});

test("a Zod schema's refinements and transforms apply before the handler", async () => {
  const schema = z.object({
    word: z
      .string()
      .refine((word) => word !== 'no', 'Say yes')
      .transform((word) => word.length),
  });
  const { booth } = await serving(
    tool('size')
      .inputSchema(schema)
      .handler(({ word }) => word),
  );
  expect((await booth.calls.run({ tool: 'size', arguments: { word: 'yes' } })).result).toBe(3);
  const refused = await booth.calls.run({ tool: 'size', arguments: { word: 'no' } });
  expect(refused.error).toMatchObject({ type: 'validation', message: '/word: Say yes' });
  await expect(booth.calls.run({ tool: 'size' })).rejects.toMatchObject({
    code: 'invalid_arguments',
    problem: { call_id: expect.any(String) },
  });
});

test('a handler keeps state, reports progress and learns of a cancellation', async () => {
  const tally = tool('tally').handler(async (_args, { state }) => {
    await state.set('n', ((await state.get('n')) ?? 0) + 1);
    return state.get('n');
  });
  const slow = tool('slow').handler((_args, { progress, signal }) => {
    progress('halfway');
    return new Promise((_resolve, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
  });
  const { booth } = await serving(tally, slow);
  const { id: session_id } = await booth.sessions.create({});
  await booth.calls.run({ tool: 'tally', session_id });
  expect((await booth.calls.run({ tool: 'tally', session_id })).result).toBe(2);

  const call = await booth.calls.create({ tool: 'slow' });
  const finishing = booth.calls.finish(call);
  await eventually(async () => expect((await booth.calls.get(call.id)).progress).toBe('halfway'));
  await booth.calls.cancel(call.id);
  expect((await finishing).status).toBe('outcome_unknown');
});

test('an abort ends the wait, and cancels the call only if asked to', async () => {
  const { booth } = await serving(
    tool('pay')
      .requireApproval()
      .handler(() => 1),
  );
  for (const [cancelOnAbort, status] of [
    [false, 'pending_approval'],
    [true, 'cancelled'],
  ]) {
    const stop = new AbortController();
    const options = { cancelOnAbort, signal: stop.signal, onHold: () => stop.abort(new Error('Stop.')) };
    await expect(booth.turn({ format: 'anthropic', calls: [use('a', 'pay')] }, options)).rejects.toThrow(
      'Stop.',
    );
    const [call] = await booth.calls.list().all(1);
    expect((await booth.calls.wait(call.id, { timeout: 0.05 })).status).toBe(status);
  }
});

test('a list is one page when awaited, and every item when iterated', async () => {
  const admin = sdk((await createTenant()).admin);
  await admin.imports.tools(['a', 'b', 'c', 'd', 'e'].map((name) => tool(name)));
  const listing = admin.tools.list({ limit: 2, select: '!tool:c' });
  expect((await listing).data).toHaveLength(2);
  expect((await listing.all()).map(({ name }) => name)).toEqual(['a', 'b', 'd', 'e']);
  const types = [];
  for await (const { type } of admin.audit.export()) types.push(type);
  expect(types.filter((type) => type === 'tool.created')).toHaveLength(5);
});

test('a wait, a turn and an event stream all outlast a crash of the server', async () => {
  const cluster = await startCluster();
  const [t, target] = await Promise.all([cluster.createTenant(), startTarget()]);
  await t.httpTool('refund', target, { require_approval: true });
  const booth = sdk(t.agent, { retries: 0 });
  const holds = [signal(), signal()];
  const running = booth.calls.run({ tool: 'refund' }, { onHold: holds[0].resolve });
  const turning = booth.turn(
    { format: 'anthropic', calls: [use('a', 'refund')] },
    { onHold: holds[1].resolve },
  );
  const held = await Promise.all(holds.map(({ promise }) => promise));
  const events = booth.events.stream({ type: 'call.pending_approval,call.completed' });
  const nextTwo = async () => [(await events.next()).value.type, (await events.next()).value.type];
  expect(await nextTwo()).toEqual(['call.pending_approval', 'call.pending_approval']);
  const later = nextTwo();

  await cluster.processes[0].kill();
  await cluster.processes[0].start();
  for (const call of held) await t.reviewer.approve(call);

  expect((await running).result).toEqual({ ok: true });
  expect(await turning).toMatchObject([{ tool_use_id: 'a', is_error: false }]);
  expect(await later).toEqual(['call.completed', 'call.completed']);
  expect(target.requests).toHaveLength(2);
  await events.return();
});

function signal() {
  let resolve: (value?: unknown) => void;
  const promise = new Promise((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}

test('a turn is told of a pause, and again when its reason changes', async () => {
  const { t, booth } = await serving(tool('pay').handler(() => 'Paid.'));
  const { pauses } = sdk(t.admin);
  await pauses.put('incident', { tools: true, reason: 'First.' });
  const told = [];
  const onPause = ({ paused }) =>
    told.push(paused.reason) === 1
      ? pauses.put('incident', { tools: true, reason: 'Second.' })
      : pauses.delete('incident');
  const results = await booth.turn({ format: 'anthropic', calls: [use('1', 'pay')] }, { onPause });
  expect([told, results]).toMatchObject([['First.', 'Second.'], [{ content: 'Paid.' }]]);
});
