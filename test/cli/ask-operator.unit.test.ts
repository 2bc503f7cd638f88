import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { askAtTerminal } from '../../src/cli/ask-operator.js';

test('the operator sees every character, one question at a time, and only yes is yes', async () => {
  const [input, output] = [new PassThrough(), new PassThrough({ encoding: 'utf8' })];
  const ask = askAtTerminal(input, output);
  const { signal } = new AbortController();
  const answers = Promise.all([ask('ls\u001b[2K', signal), ask('pwd', signal)]);

  expect(await once(output, 'data')).toEqual(['ls\\u001b[2K\nRun it? [y/N] ']);
  const next = once(output, 'data');
  input.write('Y\n');
  expect(await next).toEqual(['pwd\nRun it? [y/N] ']);
  input.write('\n');
  expect(await answers).toEqual([true, false]);
});
