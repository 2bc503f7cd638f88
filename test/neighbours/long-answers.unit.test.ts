import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { encoded } from '../../src/routes/http/long-answers.js';

test.each(['', 'x'])('a long answer keeps every character whole, after %j', async (start) => {
  const text = start + '😀'.repeat(300_000);
  expect(Buffer.from(text).equals(await buffer(encoded(text, 'tenant')))).toBe(true);
});
