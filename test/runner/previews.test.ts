import { expect, test } from 'vitest';
import { createTenant } from '../support/index.js';

const t = await createTenant();
for (const [name, preview] of [
  ['edit', 'diff'],
  ['web_delete_file', 'diff'],
  ['shell', 'command'],
]) {
  await t.tool(name, { require_approval: true, client: { preview } });
}
const HEAD = '--- a/f\n+++ b/f\n';

test.each([
  [
    'edit',
    { path: 'f', old_string: 'a\nb\nc', new_string: 'a\nB\nc' },
    `${HEAD}@@ one match @@\n a\n-b\n+B\n c`,
  ],
  [
    'edit',
    { path: 'f', old_string: 'a', new_string: '', replace_all: true },
    `# replace_all: true\n${HEAD}@@ every match @@\n-a`,
  ],
  [
    'edit',
    {
      path: 'f',
      edits: [
        { old_string: 'a', new_string: 'b' },
        { old_string: 'c', new_string: 'd', replace_all: true },
      ],
    },
    `${HEAD}@@ edit 1 of 2 @@\n-a\n+b\n@@ edit 2 of 2 @@ {"replace_all":true}\n-c\n+d`,
  ],
  ['edit', { path: 'f', content: 'a\nb\n' }, `${HEAD}@@ the whole file @@\n+a\n+b`],
  [
    'edit',
    { path: 'f', content: 'a', overwrite: false },
    '# overwrite: false\n--- /dev/null\n+++ b/f\n@@ the whole file @@\n+a',
  ],
  ['edit', { path: 'f', append: 'a' }, `${HEAD}@@ at the end @@\n+a`],
  ['edit', { path: 'f', after_line: 2, text: 'a' }, `${HEAD}@@ after line 2 @@\n+a`],
  [
    'edit',
    { path: 'f', start_line: 2, end_line: 3, text: '' },
    `${HEAD}@@ in place of lines 2 to 3, whatever they hold @@`,
  ],
  [
    'edit',
    { path: 'f', start_line: 2, end_line: 3, text: 'a', expected_hash: 'h' },
    `# expected_hash: "h"\n${HEAD}@@ in place of lines 2 to 3 @@\n+a`,
  ],
  [
    'edit',
    { path: 'f', old_string: 'a', new_string: 'b', tolerance: 'fuzzy' },
    `# tolerance: "fuzzy"\n${HEAD}@@ one match, or else lines that are only like these @@\n-a\n+b`,
  ],
  [
    'edit',
    { patch: `# dry_run: true\n${HEAD}@@\n-a\n`, dry_run: false },
    `# dry_run: false\n # dry_run: true\n${HEAD}@@\n-a`,
  ],
  ['edit', { path: 'f\n+x', append: 'a' }, '--- "a/f\\n+x"\n+++ "b/f\\n+x"\n@@ at the end @@\n+a'],
  ['web_delete_file', { path: 'f' }, '--- a/f\n+++ /dev/null\n@@ the file is deleted @@'],
  ['shell', { command: 'ls', cwd: 'src' }, 'ls\n# cwd: "src"'],
  ['shell', { command: 'rm *\n# cwd: "tmp"', cwd: 'src' }, '# cwd: "src"\n# The script:\nrm *\n# cwd: "tmp"'],
  ['shell', { action: 'write', session: 'sh_1', input: 'ls' }, 'ls\n# action: "write"\n# session: "sh_1"'],
])('%s %j is drawn for its reviewer', async (tool, args, text) => {
  const held = await t.agent.call(tool, args);
  const kind = tool === 'shell' ? 'command' : 'diff';
  expect((await t.reviewer.read(`/v1/approvals/${held.id}`)).preview).toEqual({ kind, text });
});

test('remote_exec is drawn like any other command', async () => {
  const internal = { category: 'remote', operation: 'remote_exec' };
  await t.tool('remote_exec', { type: 'internal', internal, require_approval: true });
  const held = await t.agent.call('remote_exec', { runner: 'laptop', command: 'ls' });
  expect((await t.reviewer.read(`/v1/approvals/${held.id}`)).preview).toEqual({
    kind: 'command',
    text: 'ls\n# runner: "laptop"\n# cwd: "."',
  });
});

test('arguments of no known shape are shown as they are', async () => {
  const held = await t.agent.call('edit', { path: 'f' });
  expect((await t.reviewer.read(`/v1/approvals/${held.id}`)).preview).toEqual({
    kind: 'arguments',
    text: '{\n  "path": "f"\n}',
  });
});
