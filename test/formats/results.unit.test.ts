import { expect, test } from 'vitest';
import { callError } from '../../src/contract/call-error.js';
import { describeCall, readCalls, writeResult } from '../../src/formats/index.js';
import { parseJson } from '../../src/json/index.js';
import { call } from './fixtures.js';

const textOf = (fields) => describeCall(call(fields)).text;
const image = { type: 'image', data: 'AAAA', mimeType: 'image/png' };

test('text is given as it is, and anything else as JSON with every digit', () => {
  expect(textOf({ result: 'two\nlines' })).toBe('two\nlines');
  expect(textOf({ result: parseJson('{"id":9007199254740995}') })).toBe('{"id":9007199254740995}');
  expect(textOf({ result: '' })).toBe('The call completed, with no output.');
  expect(textOf({ result: 'half \ud83d' })).toBe('half \ufffd');
});

test('MCP content reads as its text, and an MCP host gets it back whole', () => {
  const result = {
    content: [
      { type: 'text', text: 'Done.' },
      image,
      { type: 'resource', resource: { uri: 'a:b', text: 'Body' } },
    ],
    structuredContent: { done: true },
  };
  expect(textOf({ result })).toBe('Done.\n\n[image: image/png; not shown]\n\n[resource: a:b]\nBody');
  expect(writeResult('mcp', { tool: 'act' }, call({ result }))).toEqual({ ...result, isError: false });
  expect(textOf({ result: { content: [], structuredContent: { n: 1 } } })).toBe('{"n":1}');
});

test('a result that only resembles MCP content loses nothing', () => {
  const result = { id: 7, content: [{ type: 'text', text: 'Hello' }] };
  expect(JSON.parse(textOf({ result }))).toEqual(result);
});

test('a long result is cut between characters, within the limit', () => {
  for (const result of ['🙂'.repeat(20_000), `a${'🙂'.repeat(20_000)}`]) {
    const text = textOf({ result, warnings: ['Slow.'] });
    const offset = Number(/"offset":(\d+)/.exec(text)[1]);
    expect(text.length).toBeLessThanOrEqual(25_000);
    expect(text.startsWith(`${result.slice(0, offset)}\n\n[Truncated`)).toBe(true);
    expect(text).toMatch(/\[Warning: Slow\.\]$/);
  }
  expect(textOf({ result: 'a'.repeat(25_000) })).toBe('a'.repeat(25_000));
});

test.each([
  ['failed', /^Error \(timeout\): Because/, /tried again/],
  ['denied', /^Error \(denied\): Because/, /Do not repeat/],
  ['rejected', /^Error \(rejected\): Because/, /Do not repeat it unchanged/],
  ['expired', /^Error \(expired\): Because/, /Tell the user/],
  ['cancelled', /^Error \(cancelled\): Because/, /Do not repeat/],
  ['outcome_unknown', /^Error \(outcome unknown\): Because/, /Do not simply retry/],
])(
  'a %s call says what happened, why, and what to do, however long the cause',
  (status, happened, advice) => {
    const { text, isError } = describeCall(
      call({ status, error: callError('timeout', 'Because. '.repeat(9000)) }),
    );
    expect(text.split('\n')).toEqual([happened, advice].map((line) => expect.stringMatching(line)));
    expect([isError, text.length <= 25_000]).toEqual([true, true]);
  },
);

test('an open call is no error, and points to call_status', () => {
  expect(describeCall(call({ status: 'pending_approval' }))).toMatchObject({
    text: expect.stringMatching(/waiting for a person.*call_status.*call_1/),
    isError: false,
  });
});

test("parts as Google's Python package dumps them are read too", () => {
  const parts = [
    { text: 'One moment.', function_call: null },
    { text: null, function_call: { id: null, name: 'act', args: { a: 1 } } },
  ];
  expect(readCalls('gemini', parts)).toEqual([{ tool: 'act', arguments: { a: 1 } }]);
});

test('a picture is sent as one where the format can carry it', () => {
  const result = { content: [image, { ...image, mimeType: 'image/tiff' }] };
  const written = (format) => writeResult(format, { tool: 'act' }, call({ result }));
  const text = '[image 1: image/png]\n\n[image: image/tiff; not shown]';
  expect(written('anthropic').content).toEqual([
    { type: 'text', text },
    { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } },
  ]);
  expect(written('openai-responses').output).toEqual([
    { type: 'input_text', text },
    { type: 'input_image', image_url: 'data:image/png;base64,AAAA' },
  ]);
  expect(written('openai-chat').content).not.toContain('AAAA');
});
