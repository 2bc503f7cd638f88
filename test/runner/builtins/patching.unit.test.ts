import { execFileSync } from 'node:child_process';
import { chmodSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { cleanUp } from '../../support/cleanup.js';
import { snapshot, workbench } from '../workbench.js';

afterAll(cleanUp);

const bench = await workbench({}, { shell: { sandbox: 'off' } });
const envelope = (body) => `*** Begin Patch\n${body}\n*** End Patch\n`;

describe('patch', () => {
  test('applies what git itself writes', async () => {
    const original = {
      'bom.txt': '\uFEFFa\r\nb\r\n',
      'café au lait.txt': 'a\nb',
      'sql.txt': 'x\n-- comment\n',
      'gone.txt': 'bye\n',
      'old name.txt': 'one\ntwo\nthree\nfour\n',
      'run.sh': 'true\n',
    };
    const [source, copy] = [await workbench(original), await workbench(original)];
    const env = { PATH: process.env.PATH };
    const git = (...args) =>
      execFileSync('git', args, { cwd: source.root, env, encoding: 'utf8', stdio: 'pipe' });
    git('init');
    git('add', '.');
    const tree = git('write-tree').trim();
    rmSync(join(source.root, 'gone.txt'));
    renameSync(join(source.root, 'old name.txt'), join(source.root, 'new name.txt'));
    chmodSync(join(source.root, 'run.sh'), 0o755);
    source.write({
      'bom.txt': '\uFEFFa\r\nB\r\n',
      'café au lait.txt': 'a\nb\nc\n',
      'sql.txt': 'x\n++ plus\n',
      'new name.txt': 'one\ntwo\nthree\nfour\nfive\n',
      'deep/new.txt': 'no line end',
      'empty.txt': '',
    });
    git('add', '.');
    await copy.run('patch', { patch: git('diff', '--cached', '-M', tree) });
    rmSync(join(source.root, '.git'), { recursive: true });
    expect(snapshot(copy.root)).toEqual(snapshot(source.root));
  });

  test.each([
    ['wrong numbers', '--- a/f\n+++ b/f\n@@ -40,9 +40,1 @@\n b\n-c\n+C\n', 'a\nb\nC\n\nb\n'],
    ['no header', '@@\n-a\n+A\n', 'A\nb\nc\n\nb\n'],
    ['a trimmed blank line', '```diff\n--- f\n+++ f\n@@ -3,3 +3,3 @@\n c\n\n-b\n+B\n\n```', 'a\nb\nc\n\nB\n'],
    ['a number that settles which match', '@@ -5 +5 @@\n-b\n+B\n', 'a\nb\nc\n\nB\n'],
    ['no context', '@@ -1,0 +2 @@\n+x\n@@ -3,0 +5 @@\n+y\n', 'a\nx\nb\nc\ny\n\nb\n'],
    ['two names', 'diff --git a/f.orig b/f\n--- a/f.orig\n+++ b/f\n@@\n-a\n+A\n', 'A\nb\nc\n\nb\n'],
    ['CRLF', '--- a/f\r\n+++ b/f\r\n@@ -1 +1 @@\r\n-a\r\n+A\r\n', 'A\nb\nc\n\nb\n'],
  ])('takes a diff with %s', async (_kind, patch, expected) => {
    bench.write({ f: 'a\nb\nc\n\nb\n' });
    await bench.run('patch', { patch, path: 'f' });
    expect(bench.text('f')).toBe(expected);
  });
});

describe('apply_patch', () => {
  test('takes a long run of blank lines, as content and as a separator', async () => {
    const blanks = '\n'.repeat(200_000);
    await bench.run('apply_patch', { patch: envelope(`*** Add File: blanks\n+a\n${blanks}+b\n${blanks}`) });
    expect(bench.text('blanks')).toBe(`a\n${blanks}b\n`);
  });

  test('adds, updates, moves and deletes as one', async () => {
    const { run, root, text } = await workbench({
      'app.py': 'class A:\n  def run(self):\n    return 1\nclass B:\n  def run(self):\n    return 1\n',
      'old.txt': 'x\n',
    });
    const { files } = await run('apply_patch', {
      patch: envelope(
        '*** Add File: docs/new.md\n+# New\n+\n\n*** Update File: app.py\n*** Move to: src/main.py\n' +
          '@@ class B:\n@@   def run(self):\n-    return 1\n+    return 2\n@@\n+main()\n*** End of File\n*** Delete File: old.txt',
      ),
    });
    expect(files.map(({ path, change }) => `${change} ${path}`)).toEqual([
      'created docs/new.md',
      'deleted app.py',
      'created src/main.py',
      'deleted old.txt',
    ]);
    expect(Object.keys(snapshot(root))).toEqual(['docs', 'docs/new.md', 'src', 'src/main.py']);
    expect(text('docs/new.md')).toBe('# New\n\n');
    expect(text('src/main.py')).toBe(
      'class A:\n  def run(self):\n    return 1\nclass B:\n  def run(self):\n    return 2\nmain()\n',
    );
  });
});

test.each([
  ['patch', { patch: 'hello' }, /no file header/],
  ['patch', { patch: '@@ -1 +1 @@\n-a\n+b' }, /which file/],
  ['patch', { patch: '@@\n-b\n+B', path: 'f' }, /Hunk 1 for f matches 2 places/],
  ['patch', { patch: '@@\n-a\n+A\n@@\n-z\n+Z', path: 'f' }, /Hunk 2 for f is not in the file/],
  ['patch', { patch: '@@\n-a\n+A\nb\n-c', path: 'f' }, /Line 5 of the patch changes a line outside any hunk/],
  ['patch', { patch: '--- a/g\n+++ b/g\n@@\n-g\n+G', path: 'f' }, /also names g/],
  [
    'patch',
    { patch: '--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-a' },
    /holds lines that the patch does not remove/,
  ],
  [
    'patch',
    { patch: 'diff --git a/f b/f\ndeleted file mode 100644\n' },
    /holds lines that the patch does not/,
  ],
  ['patch', { patch: 'diff --git a/f b/f\n--- a/g\n+++ b/g\n@@\n-g\n+G' }, /Line 3 of the patch disagrees/],
  ['patch', { patch: 'diff --git a/f b/f\n--- a/g\n+++ b/g\n\n@@\n-a\n+A' }, /no `@@` line follows/],
  ['patch', { patch: '--- a/g\n+++ b/g\n\n@@\n-a\n+A', path: 'f' }, /no `@@` line follows/],
  [
    'apply_patch',
    { patch: `*** Add File: n\n+x\n${envelope('*** Delete File: f')}` },
    /Line 1 .* is outside/,
  ],
  ['patch', { patch: 'diff --git a/l b/l\nnew file mode 120000\n' }, /other than a regular file/],
  ['patch', { patch: '@@\n-a\n+A', path: 'f', expected_hash: '0'.repeat(64) }, /has changed/],
  ['apply_patch', { patch: '*** Begin Patch\n*** Delete File: f\n' }, /end with/],
  ['apply_patch', { patch: envelope('*** Delete File: g\n*** Add File: f\n+x') }, /f already exists/],
  ['apply_patch', { patch: envelope('*** Update File: f\n*** Move to: g') }, /g already exists/],
  ['apply_patch', { patch: envelope('*** Update File: f\n-b\n+B') }, /matches 2 places/],
  ['apply_patch', { patch: envelope('*** Update File: f\n@@ b\n+B') }, /line after @@ matches 2 places/],
  ['apply_patch', { patch: envelope('*** Update File: f\nb') }, /Line 3 of the patch must start with/],
  ['apply_patch', { patch: envelope('*** Add File: n\n+x\n*** Add File: n/m\n+x') }, /cannot both be files/],
  [
    'apply_patch',
    { patch: envelope('*** Delete File: f'), expected_hashes: [{ path: 'f', hash: '0'.repeat(64) }] },
    /has changed/,
  ],
])('%s refuses %j', async (tool, args, message) => {
  bench.write({ f: 'a\nb\nc\nb\n', g: 'g\n' });
  const before = snapshot(bench.root);
  expect((await bench.fail(tool, args)).message).toMatch(message);
  expect(snapshot(bench.root)).toEqual(before);
});
