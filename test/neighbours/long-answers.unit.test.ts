import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { ExactNumber, JsonText, stringifyJson } from '../../src/json/index.js';
import { encoded } from '../../src/routes/http/long-answers.js';

test.each(['', 'x'])('a long answer keeps every character whole, after %j', async (start) => {
  const text = start + '😀'.repeat(300_000);
  expect(Buffer.from(`"${text}"`).equals(await buffer(encoded(text, 'tenant')))).toBe(true);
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
  expect((await buffer(encoded(answer, 'tenant'))).toString()).toBe(stringifyJson(answer));
});
