import { execFileSync } from 'node:child_process';
import { renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { Workspace } from '../../../src/runner/workspace/workspace.js';
import { cleanUp } from '../../support/cleanup.js';
import { snapshot, workbench, writeFiles } from '../workbench.js';

afterAll(cleanUp);

const bench = await workbench(
  {
    'a.ts': 'export const inside = "marker";\n',
    'src/b.txt': 'b\n',
    '.toolbooth/runner.yaml': 'marker\n',
    '.toolbooth/tools/x.ts': 'const marker = 1;\n',
    'conf/key.ts': 'const marker = 1;\n',
    '.git/config': 'marker\n',
  },
  { protect: ['conf/key.ts'], language_servers: [{ command: 'false', extensions: ['ts'] }] },
);
const { root, outside } = bench;
writeFiles(outside, {
  'other/secret.ts': 'const marker = 1;\n',
  'workspace-2/secret.ts': 'const marker = 1;\n',
});
symlinkSync(join(outside, 'other'), join(root, 'out'));
symlinkSync('../other/secret.ts', join(root, 'link.ts'));
symlinkSync('../other/new.ts', join(root, 'dangling.ts'));
symlinkSync('.toolbooth/tools/x.ts', join(root, 'own.ts'));
symlinkSync('loop', join(root, 'loop'));

const usesOf = (path) => ({
  read_file: { path },
  list_directory: { path },
  glob: { pattern: '**', path },
  view_image: { path },
  grep: { pattern: 'marker', path },
  code_search: { path },
  find_references: { symbol: 'marker', path },
  create_file: { path, content: 'x', overwrite: true },
  write_file: { path, content: 'x' },
  append_file: { path, append: 'x' },
  insert_text: { path, after_line: 0, text: 'x' },
  edit_lines: { path, start_line: 1, end_line: 1, text: 'x' },
  edit_replace: { path, old_string: 'marker', new_string: 'x' },
  edit_file: { path, old_string: 'marker', new_string: 'x' },
  multi_edit: { path, edits: [{ old_string: 'marker', new_string: 'x' }] },
  patch: { patch: `--- /dev/null\n+++ ${path}\n@@ -0,0 +1 @@\n+x\n` },
  apply_patch: { patch: `*** Begin Patch\n*** Update File: a.ts\n*** Move to: ${path}\n*** End Patch` },
  download: { path, url: 'http://127.0.0.1:1/', overwrite: true },
  delete_file: { path },
  bash: { command: 'true', cwd: path },
  shell_session: { action: 'open', cwd: path },
  diagnostics: { path },
  lsp: { operation: 'hover', path, line: 1, column: 1 },
});

describe('the workspace guard', () => {
  test('is tried below on every built-in', () => {
    expect(Object.keys(usesOf('x'))).toEqual([...bench.tools.keys()]);
  });

  test.each([
    ['../other/secret.ts', /leads out/],
    ['../workspace-2/secret.ts', /leads out/],
    ['src/../../other/secret.ts', /leads out/],
    [join(outside, 'other/secret.ts'), /leads out/],
    ['out/secret.ts', /leads out/],
    ['out/new/deep.ts', /leads out/],
    ['link.ts', /leads out/],
    ['dangling.ts', /leads out/],
    ['.toolbooth/runner.yaml', /is protected/],
    ['.toolbooth/tools/new.ts', /is protected/],
    ['.TOOLBOOTH/tools/new.ts', /is protected/],
    ['own.ts', /is protected/],
    ['conf/key.ts', /is protected/],
  ])('refuses path %#', async (path, message) => {
    const before = snapshot(outside);
    for (const [tool, args] of Object.entries(usesOf(path))) {
      // Deleting a link touches only the link.
      if (tool === 'delete_file' && !path.includes('/')) continue;
      expect(await bench.fail(tool, args), tool).toMatchObject({
        type: 'permission',
        message: expect.stringMatching(message),
      });
    }
    expect(snapshot(outside)).toEqual(before);
  });

  test('keeps protected files and linked folders out of searches and listings', async () => {
    const everything = { include_ignored: true };
    expect(
      (await bench.run('grep', { pattern: 'marker', glob: '**', output: 'files', ...everything })).files,
    ).toEqual(['a.ts']);
    expect((await bench.run('grep', { pattern: 'marker', output: 'counts' })).total).toBe(1);
    expect((await bench.run('grep', { pattern: 'marker', path: 'conf' })).matches).toEqual([]);
    expect((await bench.run('glob', { pattern: '**', ...everything })).files).toEqual(['a.ts', 'src/b.txt']);
    expect((await bench.run('find_references', { symbol: 'marker' })).matches).toEqual([]);
    const { entries } = await bench.run('list_directory', { depth: 5 });
    expect(entries.filter(({ path }) => /toolbooth|key|secret/.test(path))).toEqual([]);
  });

  test('takes an absolute path that is inside', async () => {
    expect((await bench.run('read_file', { path: join(root, 'src/b.txt') })).path).toBe('src/b.txt');
  });

  test('lets .git be read but not changed', async () => {
    expect((await bench.run('read_file', { path: '.git/config' })).content).toBe('1\tmarker');
    expect((await bench.fail('write_file', { path: '.git/hooks/pre-commit', content: 'x' })).type).toBe(
      'permission',
    );
  });

  test.each([
    ['loop', /loop of symlinks/],
    ['a.ts/x', /a file where a folder should be/],
    ['a\0b', /NUL/],
    ['x'.repeat(300), /too long/],
    ['src', /is a folder/],
  ])('explains unusable path %#', async (path, message) => {
    expect((await bench.fail('read_file', { path })).message).toMatch(message);
    expect((await bench.fail('write_file', { path, content: '' })).message).toMatch(message);
  });

  test('does not wait on a named pipe', async () => {
    const piped = await workbench();
    execFileSync('mkfifo', [join(piped.root, 'pipe')]);
    for (const tool of ['read_file', 'write_file', 'grep']) {
      expect((await piped.fail(tool, usesOf('pipe')[tool])).message).toBe('pipe is not a regular file.');
    }
  });

  test.runIf(process.platform === 'linux')(
    'catches a folder that becomes a symlink after the check',
    async () => {
      const racing = await workbench({ 'src/secret.ts': 'inside' });
      const { workspace, editor } = racing.machine;
      const located = await workspace.locate('src/secret.ts');
      const before = snapshot(join(outside, 'other'));
      const edit = editor.editFile({ path: 'src/new.ts' }, async (file) => {
        await file.write('x');
        renameSync(join(racing.root, 'src'), join(racing.root, 'moved'));
        symlinkSync(join(outside, 'other'), join(racing.root, 'src'));
      });
      await expect(edit).rejects.toThrow();
      await expect(workspace.read(located, 100)).rejects.toThrow(/leads out/);
      expect(snapshot(join(outside, 'other'))).toEqual(before);
    },
  );

  test('refuses a workspace that it could not guard', async () => {
    await expect(Workspace.open(join(root, 'a.ts'))).rejects.toThrow(/not a folder/);
    await expect(Workspace.open(root, ['..'])).rejects.toThrow(/holds the whole workspace/);
    symlinkSync('../conf', join(root, 'src/.toolbooth'));
    await expect(Workspace.open(join(root, 'src'))).rejects.toThrow(/is a symlink/);
  });
});
