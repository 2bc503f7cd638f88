import { Type } from '@sinclair/typebox';
import { choice, closed } from '../../../contract/shapes.js';
import { TODOS, WHOLE } from '../../../sessions/overview.js';
import { type Builtin, defineBuiltin } from '../builtin.js';
import { stateOf } from '../session-state.js';

const common = { category: 'todo', risk: 'safe', repeatable: true, needsSession: true } as const;

const Todo = closed({
  content: Type.String({ minLength: 1, maxLength: 2000, description: 'What is to be done.' }),
  status: Type.Optional(choice(['pending', 'in_progress', 'completed', 'cancelled'], { default: 'pending' })),
  priority: Type.Optional(choice(['low', 'medium', 'high'])),
  id: Type.Optional(Type.String({ maxLength: 100, description: 'A name of your own for it.' })),
});

const todoWrite = defineBuiltin({
  ...common,
  name: 'todo_write',
  description:
    "Replaces this session's todo list. Send the whole list each time, with each item's current status.",
  input: closed({ todos: Type.Array(Todo, { maxItems: 200 }) }),
  async run(step, platform) {
    const { todos } = step.args;
    await stateOf(step, platform, TODOS).set(WHOLE, todos);
    return { kind: 'result', value: { todos } };
  },
});

const todoRead = defineBuiltin({
  ...common,
  name: 'todo_read',
  description: "Returns this session's todo list.",
  input: closed({}),
  async run(step, platform) {
    return { kind: 'result', value: { todos: (await stateOf(step, platform, TODOS).get(WHOLE)) ?? [] } };
  },
});

export const TODO_BUILTINS: Builtin[] = [todoWrite, todoRead];
