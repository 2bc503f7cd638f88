// The built-in tools on a scratch workspace, with no server.
import { execFileSync, spawnSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import {
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { BUILTINS } from '../../src/runner/builtins/index.js';
import { settleConfig } from '../../src/runner/config.js';
import { openMachine } from '../../src/runner/machine.js';
import { scrubEnvironment } from '../../src/runner/shell/environment.js';
import { Workspace } from '../../src/runner/workspace/workspace.js';
import { describeFailure } from '../../src/sdk/tool-error.js';
import { onCleanup, scratchFolder } from '../support/cleanup.js';

export const RUNNER_KEY = 'tb_the_runners_own_key';

export function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}

/** Every name under a folder, with its mode and bytes. */
export function snapshot(folder, prefix = '') {
  const entries = readdirSync(folder).flatMap((name) => {
    const path = join(folder, name);
    const stats = lstatSync(path);
    if (stats.isDirectory())
      return [[prefix + name, 'folder'], ...Object.entries(snapshot(path, `${prefix}${name}/`))];
    return [
      [prefix + name, `${stats.mode} ${stats.isFile() ? readFileSync(path, 'hex') : readlinkSync(path)}`],
    ];
  });
  return Object.fromEntries(entries);
}

export async function workbench(files = {}, { env = {}, askOperator = undefined, ...settings } = {}) {
  const outside = realpathSync(scratchFolder());
  const root = join(outside, 'workspace');
  mkdirSync(root);
  writeFiles(root, files);
  const config = settleConfig(settings, 'the test');
  const environment = scrubEnvironment({ PATH: process.env.PATH, ...env }, config.shell.pass_env, RUNNER_KEY);
  const machine = await openMachine(
    await Workspace.open(root, config.protect),
    config,
    environment,
    askOperator,
  );
  onCleanup(() => machine.close());
  const tools = new Map(BUILTINS.map((make) => make(machine)).map((tool) => [tool.definition.name, tool]));

  const run = (name, args, { call = {}, ...context } = {}) =>
    tools.get(name).run(args, {
      call: { subject: 'agent', user_id: null, session_id: null, decision: { effect: 'allow' }, ...call },
      signal: new AbortController().signal,
      progress() {},
      ...context,
    });
  return {
    root,
    outside,
    machine,
    tools,
    run,
    /** The error that the model would get. */
    fail: (name, args, context = undefined) =>
      run(name, args, context).then((result) => {
        throw new Error(`${name} succeeded with ${JSON.stringify(result)}`);
      }, describeFailure),
    text: (path) => readFileSync(join(root, path), 'utf8'),
    bytes: (path) => readFileSync(join(root, path)),
    write: (more) => writeFiles(root, more),
  };
}

export const hasSandbox =
  spawnSync('bwrap', ['--unshare-all', '--ro-bind', '/', '/', '--proc', '/proc', 'true']).status === 0;

/** A command that waits, and that `isRunning` can tell from every other process. */
export function uniqueSleep() {
  return `sleep 120.${randomInt(1e9)}`;
}

export function isRunning(command) {
  return execFileSync('ps', ['-A', '-o', 'args='], { encoding: 'utf8' }).split('\n').includes(command);
}
