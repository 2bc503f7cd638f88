import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { ExactNumber, JsonText, stringifyJson } from '../../src/json/index.js';
import { encoded } from '../../src/routes/http/long-answers.js';
import { MemoryBudget } from '../../src/runtime/memory.js';

const account = () => new MemoryBudget(2 ** 30).open('tenant');

test.each(['', 'x'])('a long answer keeps every character whole, after %j', async (start) => {
  const text = start + '😀'.repeat(300_000);
  expect(Buffer.from(`"${text}"`).equals(await buffer(encoded(text, account(), true)))).toBe(true);
});

test('a long answer is the same text as a short one would be', async () => {
  const call = {
    result: new JsonText(`"${'It’s long. '.repeat(100_000)}"`),
    rows: Array.from({ length: 5000 }, (_, n) => ({ n, face: '😀' })),
    id: new ExactNumber('9007199254740993'),
    at: new Date(0),
    left_out: undefined,
    'a "key"': [undefined, null, {}, []],
  };
  const answer = { calls: [call, call], next: null };
  expect((await buffer(encoded(answer, account(), true))).toString()).toBe(stringifyJson(answer));
});

test("long answers take room in their tenant's share, and only one that changed nothing is refused for want of it", () => {
  const budget = new MemoryBudget(10_000_000);
  const answer = (tenant, mayRefuse, length = 1_000_000) =>
    encoded('x'.repeat(length), budget.open(tenant), mayRefuse);
  answer('busy', true);
  answer('busy', false);
  expect(() => answer('busy', true)).toThrow(/share of the server's memory/);
  expect(() => answer('busy', false)).not.toThrow();
  expect(() => answer('busy', true, 1000)).not.toThrow();
  expect(() => answer('quiet', true, 100_000)).not.toThrow();
});
