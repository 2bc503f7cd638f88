// Installs the package in an empty project, as a user would, and takes a call through it.
// With --git it installs from this repository's last commit, and otherwise from `npm pack`.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const project = mkdtempSync(join(tmpdir(), 'toolbooth-package-'));

function run(cwd, program, ...args) {
  return execFileSync(program, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] }).trim();
}

function install() {
  const source = process.argv.includes('--git')
    ? `git+file://${root}`
    : join(project, run(root, 'npm', 'pack', '--silent', '--pack-destination', project));
  writeFileSync(join(project, 'package.json'), '{"private": true, "type": "module"}');
  run(project, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', '--loglevel=error', source);
}

/** The commands that a first start prints. */
async function walkthroughOf(server) {
  const lines = [];
  for await (const line of createInterface(server.stderr)) {
    lines.push(line);
    if (line.includes('/result')) return lines.slice(lines.findIndex((each) => each.includes('source ')));
  }
  throw new Error(`The installed server did not start:\n${lines.join('\n')}`);
}

async function checkServer() {
  const server = spawn(join(project, 'node_modules/.bin/toolbooth'), ['serve'], {
    cwd: project,
    env: { PATH: process.env.PATH, PORT: '0', LOG_LEVEL: 'warn' },
    stdio: ['ignore', 'inherit', 'pipe'],
    timeout: 120_000,
  });
  const exit = once(server, 'exit');
  try {
    const answers = run(project, 'bash', '-c', (await walkthroughOf(server)).join('\n')).split('\n');
    assert.equal(JSON.parse(answers.at(-1)).status, 'completed', answers.join('\n'));

    const { url } = JSON.parse(readFileSync(join(project, '.toolbooth/data/keys.json'), 'utf8'));
    for (const path of ['/readyz', '/openapi.json', '/docs', '/console']) {
      const response = await fetch(url + path);
      assert.equal(response.status, 200, path);
      for (const [, asset] of (await response.text()).matchAll(/<script[^>]* src="([^"]+)"/g)) {
        assert.equal((await fetch(new URL(asset, response.url))).status, 200, asset);
      }
    }
  } finally {
    server.kill('SIGTERM');
    await exit;
  }
  assert.equal(server.exitCode, 0);
}

try {
  install();
  await checkServer();
  const listExports = `console.log(Object.keys(await import('toolbooth/sdk')).join(' '))`;
  assert.match(run(project, process.execPath, '--input-type=module', '-e', listExports), /\bToolbooth\b/);
  console.log('The installed package serves a call and its console, and its SDK imports.');
} finally {
  rmSync(project, { recursive: true, force: true });
}
