// Builds dist/, from a fresh clone if need be. Each step is quick when its inputs are unchanged.
import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { installPackages } from './install.js';

const root = fileURLToPath(new URL('..', import.meta.url));

function run(script, ...args) {
  // Standard output is left to the command that follows the build, and to `npm pack`.
  const { status } = spawnSync(process.execPath, [script, ...args], { cwd: root, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

installPackages(root);
run('scripts/generate-client.js');
run('node_modules/typescript/bin/tsc');
chmodSync(`${root}dist/cli/main.js`, 0o755);
