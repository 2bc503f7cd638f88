import { afterAll, describe, expect, test } from 'vitest';
import { cleanUp } from '../../support/cleanup.js';
import { workbench } from '../workbench.js';

afterAll(cleanUp);

const { run, fail } = await workbench({
  'a.ts': `import { total } from './b';
// total in a comment
export interface Priced { price(): number }
export class Cart { size = 0; add(): void { const local = total('total'); } }
export const sum = () => total;
type Id = string;
enum Color { Red }`,
  'b.js': 'export function total() {}\nclass Box { open() { this.total(); } }',
  'c.TSX': 'export const View = () => <Total />;',
  'd.py':
    '\uFEFFfrom x import total\r\nLIMIT = 3\r\nclass Cart:\r\n    def add(self):\r\n        local = "total"  # total\r\n        return self.total()\r\ndef total(): pass\r\n',
  'e.go':
    'package e\ntype Cart struct{}\ntype Priced interface{ Price() int }\nfunc (c *Cart) Add() { total() }\nfunc total() {}\n',
  'f.rs':
    'use x::total;\nstruct Cart;\ntrait Priced { fn price(&self); }\nimpl Cart { fn add(&self) { x::total(); } }\nmod m { fn total() {} }\n',
  'G.java':
    'import static x.Y.total;\nclass Cart { int size; void add() { int local = total(); } int total() { return 0; } }\n',
  'notes.md': 'total',
});

describe('code_search', () => {
  test.each([
    [
      'a.ts',
      'interface Priced, method Priced.price, class Cart, variable Cart.size, method Cart.add, function sum, type Id, enum Color',
    ],
    ['b.js', 'function total, class Box, method Box.open'],
    ['c.TSX', 'function View'],
    ['d.py', 'variable LIMIT, class Cart, method Cart.add, function total'],
    ['e.go', 'class Cart, interface Priced, method Priced.Price, method Cart.Add, function total'],
    [
      'f.rs',
      'class Cart, interface Priced, method Priced.price, method Cart.add, module m, function m.total',
    ],
    ['G.java', 'class Cart, variable Cart.size, method Cart.add, method Cart.total'],
  ])('outlines %s', async (path, outline) => {
    const { matches } = await run('code_search', { path });
    expect(
      matches
        .map(({ kind, container, name }) => `${kind} ${container ? `${container}.` : ''}${name}`)
        .join(', '),
    ).toBe(outline);
  });

  test('finds by name, kind and language', async () => {
    const paths = async (args) => (await run('code_search', args)).matches.map(({ path }) => path);
    expect(await paths({ query: 'car', kind: 'class' })).toEqual(['G.java', 'a.ts', 'd.py', 'e.go', 'f.rs']);
    expect(await paths({ query: 'pri*d' })).toEqual(['a.ts', 'e.go', 'f.rs']);
    expect((await run('code_search', { query: 'add', language: 'python' })).matches).toEqual([
      {
        name: 'add',
        kind: 'method',
        container: 'Cart',
        path: 'd.py',
        line: 4,
        column: 9,
        end_line: 6,
        text: 'def add(self):',
      },
    ]);
    expect(await run('code_search', { query: 'cart', limit: 2 })).toMatchObject({
      matches: { length: 2 },
      truncated: true,
    });
  });

  test('finds code by its shape', async () => {
    const { matches } = await run('code_search', { pattern: '$A.total($$$)', language: 'python' });
    expect(matches).toMatchObject([{ path: 'd.py', line: 6 }]);
    expect((await fail('code_search', { pattern: 'a(); b();', language: 'javascript' })).type).toBe(
      'validation',
    );
    expect((await fail('code_search', { pattern: 'a()' })).message).toMatch(/needs `language`/);
  });

  test('says which files it could not read', async () => {
    expect((await run('code_search', { path: 'notes.md' })).skipped).toEqual([
      'notes.md is in no language that this search knows.',
    ]);
  });
});

test('find_references tells roles apart, and skips comments and strings', async () => {
  const { matches } = await run('find_references', { symbol: 'total' });
  expect(matches.map(({ path, line, role }) => `${path}:${line} ${role}`)).toEqual([
    ...['G.java:1 import', 'G.java:2 call', 'G.java:2 definition'],
    ...['a.ts:1 import', 'a.ts:4 call', 'a.ts:5 reference'],
    ...['b.js:1 definition', 'b.js:2 call'],
    ...['d.py:1 import', 'd.py:6 call', 'd.py:7 definition'],
    ...['e.go:4 call', 'e.go:5 definition'],
    ...['f.rs:1 import', 'f.rs:4 call', 'f.rs:5 definition'],
  ]);
  expect((await fail('find_references', { symbol: 'cart.add' })).hint).toMatch(/give `get`/);
});
