// Builds dist/: the Prisma client, then the server. Each step is quick when its inputs are unchanged.
import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));

function run(script, ...args) {
  // Standard output is left to the command that follows the build, and to `npm pack`.
  const { status } = spawnSync(process.execPath, [script, ...args], { cwd: root, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

run('scripts/generate-client.js');
run('node_modules/typescript/bin/tsc');
chmodSync(`${root}dist/cli/main.js`, 0o755);
