// A real `toolbooth runner` on a scratch workspace.

import { ok } from 'node:assert';
import { realpathSync } from 'node:fs';
import { scratchFolder } from '../support/cleanup.js';
import { startCli } from '../support/cli.js';
import { eventually } from '../support/signals.js';
import { writeFiles } from './workbench.js';

export function workspaceWith(files = {}) {
  const root = realpathSync(scratchFolder());
  writeFiles(root, files);
  return root;
}

export function launchRunner(client, root, args = [], env = {}) {
  return startCli(['runner', '--workspace', root, ...args], { env: { ...client.env, ...env }, cwd: root });
}

/** Resolves once its tools are registered. */
export async function startRunner(client, root, args = [], env = {}) {
  const runner = launchRunner(client, root, args, env);
  await runner.printed(/^Serving /m);
  return runner;
}

/** What an admin does to change one tool. */
export async function amend(tenant, name, changes) {
  const stored = await tenant.admin.read(`/v1/tools/${name}`);
  await tenant.admin.put(`/v1/tools/${name}`, { ...stored, ...changes }).expect(200);
}

/** Waits until the call's progress holds this output. */
export function printedBy(client, call, output) {
  return eventually(async () =>
    ok((await client.read(`/v1/calls/${call.id}`)).progress?.output.includes(output)),
  );
}
