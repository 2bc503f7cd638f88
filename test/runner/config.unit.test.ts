import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { readConfig } from '../../src/runner/config.js';
import { cleanUp, scratchFolder } from '../support/cleanup.js';

afterAll(cleanUp);

const file = join(scratchFolder(), 'runner.yaml');

function read(content) {
  writeFileSync(file, content);
  return readConfig(file, { required: true });
}

const CLEAN =
  'concurrency: 2\nshell:\n  sandbox: off\n  network: true\n  rules:\n    deny: ["yes", "false"]\nmcp:\n  - command: serve é\n';

test.each([
  ['as it is', CLEAN],
  ['with a BOM and CRLF', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
  ['as UTF-16', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le')],
  ['as Windows-1252', Buffer.from(CLEAN, 'latin1')],
  [
    'typed loosely',
    'concurrency: "2"\nprotect:\nshell: {sandbox: Off, network: Yes, rules: {deny: [yes, false]}}\nmcp: serve é',
  ],
])('reads a config file %s', async (_kind, content) => {
  expect(await read(content)).toMatchObject({
    concurrency: 2,
    tools: ['max_risk:safe'],
    protect: [],
    shell: { sandbox: 'off', network: true, rules: { allow: [], deny: ['yes', 'false'] } },
    mcp: [{ command: 'serve é', prefix: '' }],
  });
});

test.each([
  ['shell: {rule: {deny: rm}}', /shell\.rule is unknown \(known here: .*rules/],
  ['shell: {sandbox: maybe}', /shell\.sandbox must be one of auto, required, off/],
  ['shell: {network: sometimes}', /shell\.network is invalid/],
  ['language_servers: [{command: gopls}]', /language_servers\.0\.extensions is missing/],
  ['prefix: 1st', /prefix is invalid/],
  ['tools: [a', /not valid YAML.*line 1/s],
  ['shell: {}\nshell: {}', /unique/],
  ['- a list', /it is invalid/],
])('refuses %j', async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test('a missing file is an error only if it was asked for', async () => {
  expect((await readConfig(`${file}.none`, { required: false })).shell.sandbox).toBe('auto');
  await expect(readConfig(`${file}.none`, { required: true })).rejects.toThrow(/cannot be read/);
});
