import { expect, test } from 'vitest';
import { createTenant } from '../../support/index.js';

const t = await createTenant();
await t.admin.post('/v1/imports/builtins', { select: 'python_repl' }).expect(200);

const run = (code: string, tool = 'python_repl') => t.agent.call(tool, { code });

test('gives what was printed and the last value, with every digit', async () => {
  const call = await run(
    'total = sum(range(5))\nprint("total", total)\n{"total": total, "pair": (1, 2), "big": 2**64}',
  );

  expect(call.result).toMatchObject({ output: 'total 10\n', value: { total: 10, pair: [1, 2] } });
  expect((await t.agent.get(`/v1/calls/${call.id}`)).text).toContain('"big":18446744073709551616');
});

test('gives dates and times as Python writes them in ISO 8601', async () => {
  const { result } = await run(`from datetime import date, datetime, timedelta, timezone
zone = timezone(timedelta(hours=-3, minutes=-30))
days = [date(987, 1, 2), datetime(2027, 1, 2, 3, 4, 5, 60), datetime(2027, 1, 2, tzinfo=zone)]
[days, [day.isoformat() for day in days], date(2027, 1, 2) - date(2027, 1, 1), ValueError("odd")]`);
  const [days, written, ...others] = result.value;

  expect(days).toEqual(written);
  expect(others).toEqual([{ seconds: 86_400 }, '<Exception ValueError odd>']);
});

test('starts afresh each time, and shows the traceback', async () => {
  await run('kept = 1');
  const { error } = await run('print("before")\nkept');

  expect(error.message).toMatch(/line 2[\s\S]*NameError/);
  expect(error.context.output).toBe('before\n');
});

test.concurrent.each([
  ['a syntax error', 'def (', /SyntaxError/],
  ['a file', 'from pathlib import Path\nPath("notes.txt").read_text()', /Error/],
  ['the environment', 'import os\nos.getenv("PATH")', /Error/],
  ['endless allocation', 'x = []\nwhile True:\n  x.append("a" * 1000000)', /memory/i],
])('fails on %s', async (_name, code, message) => {
  const call = await run(code);

  expect(call.status).toBe('failed');
  expect(call.error.message).toMatch(message);
});

test('is stopped at its timeout', async () => {
  await t.tool('brief', {
    type: 'internal',
    internal: { category: 'interpreter', operation: 'python_repl' },
    timeout: 0.5,
  });

  expect(await run('while True:\n  pass', 'brief')).toMatchObject({
    status: 'failed',
    attempts: 1,
    error: { type: 'timeout' },
  });
});
