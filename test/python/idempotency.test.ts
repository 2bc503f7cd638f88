import { expect, test } from 'vitest';
import { sdk } from '../sdk/support.js';
import { Child, createTenant, sharedServer } from '../support/index.js';
import { FROM_SOURCE, pythonWith } from './interpreters.js';

const CALL_UNDER_EACH_KEY = `import json, sys
from toolbooth import ApiError, Toolbooth

def call(key):
    try:
        return booth.calls.create(tool="count", idempotency_key=key)["id"]
    except ApiError as error:
        return error.code

booth = Toolbooth()
print(json.dumps([call(key) for key in json.loads(sys.argv[1])]))`;

// A key, the header that TypeScript sends for it, and Python's if that is another. `null` is refused.
// A header that works must never change: a retry across an upgrade would make a second call.
const KEYS: [key: string, typescript: string | null, python?: string][] = [
  ['turn/1%20', 'turn/1%20'],
  [' 会話 é😀\n', '%20%E4%BC%9A%E8%A9%B1%20%C3%A9%F0%9F%98%80%0A'],
  ['two\r\nlines', 'two%0D%0Alines'],
  [' é\0 ', '%20%C3%A9%00%20'],
  ['unit\x1f', 'unit%1F'],
  ['del\x7f', 'del%7F'],
  [' \t\n', '%20%09%0A'],
  ['k'.repeat(1024), 'k'.repeat(1024)],
  [` ${'é\t'.repeat(300)}\xa0\n`, `${'é\t'.repeat(300)}\xa0`],
  [`${'k'.repeat(1022)} `, 'k'.repeat(1022)],
  [`${'k'.repeat(1021)} `, 'k'.repeat(1021), `${'k'.repeat(1021)}%20`],
  ['tour é', 'tour é', 'tour%20%C3%A9'],
  ['a\tb', 'a\tb', 'a%09b'],
  [' edge\r\n', 'edge', '%20edge%0D%0A'],
  ['k'.repeat(1025), null],
  ['会'.repeat(114), null],
  [`${'é'.repeat(200)}\n.`, null],
];

test('both SDKs spell an idempotency key alike, unless each has a spelling of its own that works', async (context) => {
  const python = pythonWith(context, 'httpx');
  const [t, { url }] = await Promise.all([createTenant(), sharedServer()]);
  await t.admin.put('/v1/tools/count', { description: 'Counts.', type: 'client' }).expect(201);
  const call = (options) =>
    sdk(t.agent)
      .calls.create({ tool: 'count' }, options)
      .then(
        ({ id }) => id,
        (error) => error.code ?? error.message,
      );
  const madeBy = (header) =>
    header === null ? 'invalid_request' : call({ headers: { 'idempotency-key': header } });
  const ofTypeScript = await Promise.all(KEYS.map(([, header]) => madeBy(header)));
  const ofPython = await Promise.all(KEYS.map(([, same, header = same]) => madeBy(header)));
  expect(new Set(ofTypeScript.filter((id) => id.startsWith('call_'))).size).toBe(KEYS.length - 3);

  const keys = KEYS.map(([key]) => key);
  const child = new Child(python, ['-c', CALL_UNDER_EACH_KEY, JSON.stringify(keys)], {
    env: { ...FROM_SOURCE, TOOLBOOTH_URL: url, TOOLBOOTH_KEY: t.agent.key },
  });
  expect
    .soft(await Promise.all(keys.map((idempotencyKey) => call({ idempotencyKey }))))
    .toEqual(ofTypeScript);
  expect((await child.exited).code, child.output).toBe(0);
  expect(JSON.parse(child.output)).toEqual(ofPython);
});
