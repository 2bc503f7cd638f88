// Publishes app.js, and makes a tool of each of its functions. It needs an admin's key in TOOLBOOTH_KEY.
import { readFile } from 'node:fs/promises';

const { TOOLBOOTH_URL = 'http://127.0.0.1:8080', TOOLBOOTH_KEY } = process.env;

const object = (properties, required = []) => ({
  type: 'object',
  properties,
  required,
  additionalProperties: false,
});
const byId = object({ id: { type: 'integer' } }, ['id']);

const functions = {
  add: {
    description: 'Adds a to-do, and returns it with its id.',
    input_schema: object(
      {
        title: { type: 'string', minLength: 1 },
        priority: { enum: ['low', 'medium', 'high'], default: 'medium' },
        due: { type: 'string', pattern: '^\\d{4}-\\d{2}-\\d{2}$', description: 'Such as 2030-01-31.' },
      },
      ['title'],
    ),
  },
  list: {
    description: 'Lists the to-dos, the most urgent first.',
    input_schema: object({ include_done: { type: 'boolean', default: false } }),
  },
  complete: { description: 'Marks a to-do as done.', input_schema: byId },
  remove: { description: 'Takes a to-do off the list.', input_schema: byId },
};

async function put(path, body) {
  const response = await fetch(`${TOOLBOOTH_URL}/v1/${path}`, {
    method: 'PUT',
    headers: { authorization: `Bearer ${TOOLBOOTH_KEY}`, 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(`PUT /v1/${path}: ${answer.detail}`);
  console.log(`${path} is at version ${answer.version}`);
}

await put('apps/examples/todo', {
  runtime: 'javascript',
  source: await readFile(new URL('app.js', import.meta.url), 'utf8'),
  functions,
  setup_schema: object({ max_todos: { type: 'integer', minimum: 1, default: 200 } }),
});

for (const [name, { description }] of Object.entries(functions)) {
  await put(`tools/${name}_todo`, {
    name: `${name}_todo`,
    description,
    type: 'app',
    category: 'todo',
    risk: 'safe',
    app: { ref: 'examples/todo@latest', function: name },
  });
}
