// Installs the locked packages if they are missing or out of date, so that a fresh clone needs no first step.
import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const OLDEST_NODE = [20, 19];

export function installPackages(root) {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major < OLDEST_NODE[0] || (major === OLDEST_NODE[0] && minor < OLDEST_NODE[1])) {
    console.error(
      `Toolbooth needs Node.js ${OLDEST_NODE.join('.')} or later, and this is ${process.version}.`,
    );
    process.exit(1);
  }
  if (isUpToDate(root)) return;
  console.error('Installing packages…');
  // No package needs its install script, and Prisma's would download an engine that is never used.
  const args = ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--loglevel=error'];
  const { status } = spawnSync('npm', args, { cwd: root, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

function isUpToDate(root) {
  const modules = lstatSync(join(root, 'node_modules'), { throwIfNoEntry: false });
  if (!modules) return false;
  // A linked folder is shared with other checkouts. And npm runs `prepare` when it has just installed.
  if (modules.isSymbolicLink() || process.env.npm_lifecycle_event === 'prepare') return true;
  const read = (path) => JSON.parse(readFileSync(join(root, path), 'utf8'));
  return Object.entries(read('package-lock.json').packages).every(([path, { version, optional }]) => {
    if (path === '' || optional) return true;
    const manifest = join(path, 'package.json');
    return existsSync(join(root, manifest)) && read(manifest).version === version;
  });
}
