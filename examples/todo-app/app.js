// A to-do list for each session. `ctx.state.update` keeps it right when a model makes several calls at once.

const EMPTY = { nextId: 1, todos: [] };
const URGENCY = ['high', 'medium', 'low'];

export async function add({ title, priority, due = null }, ctx) {
  const { todos } = await ctx.state.update('list', ({ nextId, todos } = EMPTY) => {
    if (todos.length >= ctx.setup.max_todos) {
      throw problem('validation', `The list is full at ${ctx.setup.max_todos} to-dos.`);
    }
    const todo = { id: nextId, title, priority, due, done: false, created_at: new Date().toISOString() };
    return { nextId: nextId + 1, todos: [...todos, todo] };
  });
  return todos.at(-1);
}

export async function list({ include_done }, ctx) {
  const { todos } = (await ctx.state.get('list')) ?? EMPTY;
  const shown = todos.filter((todo) => include_done || !todo.done);
  return { todos: shown.sort((a, b) => URGENCY.indexOf(a.priority) - URGENCY.indexOf(b.priority)) };
}

export async function complete({ id }, ctx) {
  const { todos } = await ctx.state.update('list', (stored = EMPTY) => {
    find(stored.todos, id).done = true;
    return stored;
  });
  return find(todos, id);
}

export async function remove({ id }, ctx) {
  await ctx.state.update('list', (stored = EMPTY) => {
    const unwanted = find(stored.todos, id);
    return { ...stored, todos: stored.todos.filter((todo) => todo !== unwanted) };
  });
  return { removed: id };
}

function find(todos, id) {
  const todo = todos.find((candidate) => candidate.id === id);
  if (!todo) throw problem('not_found', `There is no to-do ${id}. List the to-dos to see their ids.`);
  return todo;
}

/** An error with a `type` reaches the model as it is written. */
function problem(type, message) {
  return Object.assign(new Error(message), { type });
}
