import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileGlob } from '../../src/policy/glob.js';
import { normalizeSelector, selects } from '../../src/policy/selector.js';
import { toolFacts, vocabulary } from './fixtures.js';

const tools = [
  toolFacts({ name: 'refund' }),
  toolFacts({ name: 'grep', category: 'search', risk: 'safe', type: 'client' }),
  toolFacts({ name: 'delete_file', category: 'file-edit', risk: 'dangerous', type: 'client' }),
  toolFacts({ name: 'github.read', risk: 'safe', type: 'mcp' }),
  toolFacts({ name: 'github.merge', risk: 'blocked', type: 'mcp' }),
];
const everyName = tools.map(({ name }) => name);
const support = new Map([['support', ['tool:refund', 'category:search']]]);
const normalize = (input, inRule = false) =>
  normalizeSelector(input, vocabulary, { pointer: '/tools', inRule });
const chosen = (selector, toolsets = support) =>
  tools.filter((tool) => selects(selector, tool, toolsets)).map(({ name }) => name);

test.each([
  [true, everyName],
  ['all', everyName],
  ['true', everyName],
  [false, []],
  [null, []],
  [[], []],
  ['', []],
  ['safe', ['grep', 'github.read']],
  ['CAUTION', ['refund', 'grep', 'github.read']],
  ['dangerous', ['refund', 'grep', 'delete_file', 'github.read']],
  ['risk:dangerous', ['delete_file']],
  ['file-edit', ['delete_file']],
  [
    ['search', 'refund'],
    ['refund', 'grep'],
  ],
  [' search , refund,', ['refund', 'grep']],
  ['support', ['refund', 'grep']],
  ['type:http', ['refund']],
  ['github.*', ['github.read', 'github.merge']],
  ['tool:g?ep', ['grep']],
  [['!type:mcp'], ['refund', 'grep', 'delete_file']],
  [['!grep', 'safe'], ['github.read']],
  [['all', '!toolset:support', '!tool:git*'], ['delete_file']],
  ['tool:not_yet', []],
])('%j chooses %j, and its stored form reads back the same', (input, names) => {
  const stored = normalize(input);
  expect(chosen(stored)).toEqual(names);
  expect(normalize(stored, true)).toEqual(stored);
});

test.each([
  ['refnud', /The choices are: refund, all, safe/],
  ['web', /Write one of: tool:web, category:web/],
  ['kind:mcp', /The prefixes are tool, category/],
  ['risk:high', /risk:safe/],
  ['type:shell', /type:client/],
  ['toolset:suport', /toolset:support/],
  ['tool:a b', /not a tool's name/],
  ['category:', /needs a value/],
  [['grep', '!'], /^\/tools\/1: /],
])('%j is refused with the choices', (input, message) => {
  expect(() => normalize(input)).toThrow(message);
});

test('a bare risk word is refused in a rule', () => {
  expect(() => normalize(['dangerous'], true)).toThrow(/risk:dangerous, max_risk:dangerous/);
});

test('a word with two readings is accepted where they choose the same tools', () => {
  const alike = { ...vocabulary, choosesAlike: () => true };
  expect(normalizeSelector('web', alike, { pointer: '' })).toEqual(['tool:web']);
});

test('toolsets nest, and neither a cycle nor a wide graph of them takes long', () => {
  const toolsets = new Map([['t60', ['tool:grep', 'toolset:t0']]]);
  for (let n = 0; n < 60; n++) {
    toolsets.set(`t${n}`, [`toolset:t${n + 1}`, `toolset:u${n}`]).set(`u${n}`, [`toolset:t${n + 1}`]);
  }
  expect(chosen(['toolset:t0'], toolsets)).toEqual(['grep']);
});

test('taking a toolset away never chooses more, however it is nested or removed', () => {
  const terms = (...toolsets) =>
    fc.subarray(
      [...toolsets.map((name) => `toolset:${name}`), 'tool:refund', 'risk:safe', 'type:mcp'].flatMap(
        (term) => [term, `!${term}`],
      ),
      { maxLength: 3 },
    );
  const narrows = fc.property(terms('outer', 'inner'), terms('inner'), terms(), (selector, outer, inner) => {
    const before = chosen(selector, new Map(Object.entries({ outer, inner })));
    for (const left of [{ outer }, { inner }, {}])
      expect(before).toEqual(expect.arrayContaining(chosen(selector, new Map(Object.entries(left)))));
  });
  fc.assert(narrows, { seed: 1, numRuns: 500 });
});

test('globs agree with regular expressions, and do not backtrack', () => {
  const text = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 8 });
  const agree = fc.property(text('a', 'b', '*', '?'), text('a', 'b'), (glob, name) => {
    const expression = new RegExp(`^${glob.replaceAll('?', '.').replaceAll('*', '.*')}$`);
    return compileGlob(glob)(name) === expression.test(name);
  });
  fc.assert(agree, { seed: 1, numRuns: 3000 });
  expect(compileGlob(`${'*a'.repeat(60)}*b*`)('a'.repeat(128))).toBe(false);
});
