import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { cleanUp } from '../../support/cleanup.js';
import { workbench } from '../workbench.js';

afterAll(cleanUp);

const modules = realpathSync(resolve('node_modules'));
const { run, fail } = await workbench(
  {
    'tsconfig.json': '{"compilerOptions": {"strict": true, "lib": ["es5"], "types": []}}',
    'price.ts':
      '/** The price with tax. */\nexport function gross(net: number): number {\n  return net * 1.2;\n}\n',
    'my cart.ts': "\uFEFFimport { gross } from './price';\r\nexport const grossed = '😀' + gross('ten');\r\n",
    'x.go': 'package x\n',
    'x.py': '',
  },
  {
    shell: { read: [modules] },
    language_servers: [
      { command: `${modules}/.bin/tsc --lsp --stdio`, extensions: ['ts'] },
      { command: 'no-such-server', extensions: ['.go'] },
    ],
  },
);

describe("with TypeScript's language server", () => {
  const call = { path: 'my cart.ts', line: 2, symbol: 'gross' };

  test('lsp finds a definition, references and documentation', async () => {
    expect((await run('lsp', { operation: 'definition', ...call })).locations).toEqual([
      { path: 'price.ts', line: 2, column: 17, text: 'export function gross(net: number): number {' },
    ]);
    const { locations } = await run('lsp', {
      operation: 'references',
      path: 'price.ts',
      line: 2,
      column: 17,
    });
    expect(locations.map(({ path, line }) => `${path}:${line}`).sort()).toEqual([
      'my cart.ts:1',
      'my cart.ts:2',
      'price.ts:2',
    ]);
    expect((await run('lsp', { operation: 'hover', ...call })).hover).toMatch(
      /gross\(net: number\): number.*The price with tax/s,
    );
  });

  test('diagnostics follow an edit to another file', async () => {
    expect((await run('diagnostics', { path: 'my cart.ts' })).diagnostics).toMatchObject([
      {
        severity: 'error',
        line: 2,
        code: 2345,
        message: expect.stringMatching(/'string' is not assignable/),
      },
    ]);
    await run('edit_file', { path: 'price.ts', old_string: 'net: number', new_string: 'net: any' });
    expect((await run('diagnostics', { path: 'my cart.ts' })).diagnostics).toEqual([]);
  });

  test('a name that is not on the line is an error', async () => {
    expect((await fail('lsp', { operation: 'hover', ...call, symbol: 'net' })).message).toMatch(
      /does not hold "net"/,
    );
  });
});

test('a server that is missing or not configured is named', async () => {
  expect((await fail('diagnostics', { path: 'x.go' })).message).toMatch(
    /`no-such-server` has stopped.*not found/,
  );
  expect((await fail('diagnostics', { path: 'x.py' })).hint).toMatch(/--lsp/);
});
