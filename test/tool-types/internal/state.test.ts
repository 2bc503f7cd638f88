import { describe, expect, test } from 'vitest';
import { createTenant } from '../../support/index.js';

const t = await createTenant();
await t.admin
  .post('/v1/imports/builtins', {
    select: ['category:memory', 'category:plan', 'category:todo', 'category:skills'],
  })
  .expect(200);

async function newSession() {
  const { body } = await t.agent.post('/v1/sessions', {}).expect(201);
  const call = (tool: string, args: unknown = {}) => t.agent.call(tool, args, { session_id: body.id });
  return {
    id: body.id,
    call,
    result: async (tool: string, args?: unknown) => (await call(tool, args)).result,
  };
}

describe('memory', () => {
  test('keeps any key and value, for its own session only', async () => {
    const [mine, other] = [await newSession(), await newSession()];
    await mine.call('memory_set', { key: '__proto__', value: { nul: 'a\u0000b' } });
    await mine.call('memory_set', { key: 'empty', value: null });

    expect(await mine.result('memory_get', { key: '__proto__' })).toMatchObject({
      found: true,
      value: { nul: 'a\u0000b' },
    });
    expect(await mine.result('memory_get', { key: 'empty' })).toMatchObject({ found: true, value: null });
    expect(await other.result('memory_get', { key: 'empty' })).toMatchObject({ found: false });
    expect(await mine.result('memory_delete', { key: '__proto__' })).toMatchObject({ deleted: true });
    expect(await mine.result('memory_getall')).toEqual({ empty: null });
  });

  test('keeps every digit of a large integer', async () => {
    const { id } = await newSession();
    const body = `{"tool":"memory_set","session_id":"${id}","arguments":{"key":"n","value":9007199254740995}}`;
    await t.agent.post('/v1/calls?wait=30', body).expect(201);

    expect((await t.agent.get(`/v1/sessions/${id}/state`)).text).toContain('"n":9007199254740995');
  });

  test.each(['memory_getall', 'plan_load', 'todo_read'])('%s says that it needs a session', async (tool) => {
    const call = await t.agent.call(tool, {});

    expect(call.status).toBe('failed');
    expect(call.error.message).toContain('needs a session');
  });
});

describe('plan', () => {
  test('loses none of many parallel updates', async () => {
    const session = await newSession();
    const steps = Array.from({ length: 12 }, (_, index) => `Step ${index + 1}`);
    await session.call('plan_create', { steps });
    await Promise.all(
      steps.map((_, index) => session.call('plan_update', { step: index + 1, status: 'completed' })),
    );

    const plan = await session.result('plan_load');
    expect(plan.steps.map(({ title, status }) => [title, status])).toEqual(
      steps.map((title) => [title, 'completed']),
    );
    expect((await t.reviewer.read(`/v1/sessions/${session.id}/state`)).plan).toEqual(plan);
  });

  test('says when there is no plan, or no such step', async () => {
    const session = await newSession();
    expect((await session.call('plan_update', { step: 1 })).error.hint).toContain('plan_create');
    await session.call('plan_create', { steps: ['Only'] });
    expect((await session.call('plan_update', { step: 2 })).error.message).toContain('1 to 1');
  });
});

test('todo_write replaces the list', async () => {
  const session = await newSession();
  await session.call('todo_write', { todos: [{ content: 'Old' }] });
  await session.call('todo_write', {
    todos: [{ content: 'Pack' }, { content: 'Ship', status: 'in_progress' }],
  });

  expect(await session.result('todo_read')).toEqual({
    todos: [
      { content: 'Pack', status: 'pending' },
      { content: 'Ship', status: 'in_progress' },
    ],
  });
});

describe('skills', () => {
  const refunds = { description: 'How to refund.', instructions: '# Refund\nLook up $ARGUMENTS first.' };

  test('a published skill is usable at once, and can be put back as it was read', async () => {
    const { body } = await t.admin.put('/v1/skills/refunds', refunds).expect(201);
    const session = await newSession();

    expect(await session.result('skill', { action: 'invoke', name: 'refunds', arguments: '$& A-1' })).toEqual(
      {
        name: 'refunds',
        instructions: '# Refund\nLook up $& A-1 first.',
      },
    );
    expect(await session.result('read_skill', { name: 'refunds' })).toEqual({ name: 'refunds', ...refunds });
    expect((await t.admin.put('/v1/skills/refunds', body).expect(200)).body.version).toBe(1);
    expect((await session.call('read_skill', { name: 'refund' })).error.message).toContain(
      'Did you mean "refunds"',
    );
    expect((await session.call('create_skill', { name: 'refunds', ...refunds })).error.message).toContain(
      'an admin',
    );

    await t.admin.delete('/v1/skills/refunds').expect(204);
    expect((await t.agent.read('/v1/skills')).data).toEqual([]);
  });

  test('a skill that a model writes stays in its session', async () => {
    const [mine, other] = [await newSession(), await newSession()];
    await mine.call('create_skill', {
      name: 'greet',
      description: 'How to greet.',
      instructions: 'Say hello.',
    });

    expect((await mine.result('skill', { action: 'list' })).skills).toEqual([
      { name: 'greet', description: 'How to greet.' },
    ]);
    expect((await mine.result('skill', { action: 'invoke', name: 'greet' })).instructions).toBe('Say hello.');
    expect((await other.call('skill', { action: 'info', name: 'greet' })).error.type).toBe('not_found');
  });
});
