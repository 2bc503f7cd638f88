import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTenant, eventually, startCluster } from '../support/index.js';
import { amend, printedBy, startRunner, workspaceWith } from './process.js';
import { isRunning, uniqueSleep, writeFiles } from './workbench.js';

const cluster = await startCluster({ leaseSeconds: 3 });
const ARGS = ['--tools', 'bash', '--concurrency', '3'];
const waitFor = (file) => `until [ -e ${file} ]; do sleep 0.05; done`;

async function served(tenant, args = ARGS) {
  const [t, root] = [await tenant, workspaceWith()];
  const runner = await startRunner(t.runner, root, args);
  await amend(t, 'bash', { require_approval: false });
  const bash = (command) => t.agent.call('bash', { command }, { wait: 0 });
  return { t, root, runner, bash, runs: () => readFileSync(join(root, 'runs'), 'utf8') };
}

test('a runner that is killed mid-command leaves outcome_unknown, no process, and no second run', async () => {
  const { t, root, runner, bash, runs } = await served(cluster.createTenant(), [...ARGS, '--sandbox', 'off']);
  expect(runner.output).toMatch(/warning: Commands are NOT sandboxed/);
  const sleep = uniqueSleep();
  const call = await bash(`echo ran >> runs; echo started; ${sleep}`);
  await printedBy(t.agent, call, 'started');
  await runner.kill('SIGKILL');
  await startRunner(t.runner, root, ARGS);

  expect(await t.agent.waitFor(call)).toMatchObject({ status: 'outcome_unknown', attempts: 1 });
  expect((await t.agent.waitFor(await bash('true'))).status).toBe('completed');
  expect([runs(), isRunning(sleep)]).toEqual(['ran\n', false]);
});

test('a runner rides out a server restart, and delivers what it finished during and after it', async () => {
  const { t, root, runner, bash, runs } = await served(cluster.createTenant());
  const during = await bash(`echo started; ${waitFor('down')}; echo during >> runs; echo one`);
  const after = await bash(`echo started; ${waitFor('up')}; echo after >> runs; echo two`);
  await Promise.all([printedBy(t.agent, during, 'started'), printedBy(t.agent, after, 'started')]);

  const [server] = cluster.processes;
  await server.kill();
  writeFiles(root, { down: '' });
  await eventually(() => expect(existsSync(join(root, 'runs'))).toBe(true));
  // Paused, so that both claims have certainly lapsed before the runner is heard from.
  runner.process.kill('SIGSTOP');
  await server.start();
  expect((await t.agent.waitFor(after)).status).toBe('outcome_unknown');
  runner.process.kill('SIGCONT');

  const settled = (call, stdout) =>
    eventually(async () =>
      expect(await t.agent.read(`/v1/calls/${call.id}`)).toMatchObject({
        status: 'completed',
        result: { stdout },
      }),
    );
  await settled(during, 'started\none\n');
  // Long enough for a heartbeat to learn of the lapse, which must not end the command.
  expect((await t.agent.waitFor(await bash('sleep 1'))).status).toBe('completed');
  writeFiles(root, { up: '' });
  await settled(after, 'started\ntwo\n');
  expect(runs()).toBe('during\nafter\n');
});

test('two runners share the calls and never take the same one', async () => {
  const { t, root, runner, bash, runs } = await served(createTenant());
  const second = await startRunner(t.runner, root, ARGS);
  // More calls wait at once than one runner has slots, so both must take part.
  const gate = 'until [ $(wc -l < runs) -ge 4 ]; do sleep 0.02; done';
  const numbers = Array.from({ length: 24 }, (_, index) => index);
  const calls = await Promise.all(numbers.map((number) => bash(`echo ${number} >> runs; ${gate}`)));
  for (const call of calls)
    expect(await t.agent.waitFor(call)).toMatchObject({ status: 'completed', attempts: 1 });
  expect(
    runs()
      .trim()
      .split('\n')
      .map(Number)
      .sort((a, b) => a - b),
  ).toEqual(numbers);
  await Promise.all([runner.printed(/completed/), second.printed(/completed/)]);
});

test('a runner that is asked to stop finishes its command', async () => {
  const { t, root, runner, bash } = await served(createTenant());
  const call = await bash(`echo started; ${waitFor('go')}`);
  await printedBy(t.agent, call, 'started');
  runner.process.kill('SIGTERM');
  await runner.printed(/Stopping/);
  writeFiles(root, { go: '' });
  expect((await t.agent.waitFor(call)).status).toBe('completed');
  expect((await runner.exited).code).toBe(0);
});
