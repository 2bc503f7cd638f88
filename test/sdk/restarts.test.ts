// The real frameworks, in processes that are killed.
import { join } from 'node:path';
import { build } from 'rolldown';
import { describe, expect, test } from 'vitest';
import { Child, REPOSITORY, scratchFolder } from '../support/index.js';
import { refund, refundingTenant } from './support.js';

const RETURNED = /"returned":true.*\n/;
const BOTH_HELD = /"held"[\s\S]*"held"/;

// Each of the many backends would otherwise spend most of its life on loading its framework's files.
const dir = scratchFolder();
await build({
  input: join(REPOSITORY, 'test/sdk/frameworks/backend.js'),
  platform: 'node',
  output: { dir, entryFileNames: '[name].mjs', chunkFileNames: '[name]-[hash].mjs', comments: false },
});

function startBackend(framework, t, run): Child {
  const program = join(dir, 'backend.mjs');
  const backend = new Child(process.execPath, ['--no-opt', program, framework], { env: t.agent.env });
  backend.process.stdin.end(JSON.stringify(run));
  return backend;
}

/** Kills a backend once it has printed `until`, and gives the last value of each field that it printed. */
async function killAt(until, backend: Child) {
  await backend.printed(until);
  const { stdout, stderr, signal } = await backend.kill('SIGKILL');
  expect(signal).toBe('SIGKILL');
  const lines = stdout.split('\n').slice(0, -1);
  return Object.assign({ stderr }, ...lines.map((line) => JSON.parse(line)));
}

// The Agents SDK itself skips a call whose id it has seen in the run, so its model repeats under a new one.
describe.each([
  ['ai', 'call_0', { run: 'message-1' }, { hold: 'pause' }],
  ['openai-agents', undefined, { run: 'message-1' }, { hold: 'pause' }],
  // Each resumed process gets its own copy of the checkpoints, so only a `run` can name the steps after them.
  ['langgraph', 'call_0', { run: 'message-1' }, { hold: 'pause', run: 'message-1' }],
])('%s', (framework, repeatedId, waiting, pausing) => {
  test.each([
    ['waits', waiting, BOTH_HELD],
    ['has paused', pausing, RETURNED],
  ])(
    'a run that is killed while it %s, and resumed twice, makes each call once',
    async (_name, options, until) => {
      const { t, booth, calls, refunds } = await refundingTenant();
      const script = [[refund(4200, 'call_0'), refund(99_999)], [refund(4200, repeatedId)]];
      const run = { options, script, taskPerCall: true };
      const { saved, holds = [] } = await killAt(until, startBackend(framework, t, run));

      const held = await calls();
      expect(held.map(({ status }) => status)).toEqual(['pending_approval', 'pending_approval']);
      expect(holds.map((hold) => hold.approval_id).sort()).toEqual(
        options.hold ? held.map(({ id }) => id).sort() : [],
      );
      for (const call of held) {
        await (call.arguments.cents === 4200
          ? t.reviewer.approve(call)
          : t.reviewer.reject(call, { reason: 'Too much.' }));
        await booth.calls.wait(call.id);
      }

      // The model's next reply is a real repeat, which is held in its turn.
      const resumed = { ...run, saved, holds };
      const { held: repeat } = await killAt(/"held".*\n/, startBackend(framework, t, resumed));
      expect(refunds()).toEqual([4200]);
      await t.reviewer.approve({ id: repeat });
      await booth.calls.wait(repeat);

      const { told } = await killAt(RETURNED, startBackend(framework, t, resumed));
      expect(told).toEqual(['{"cents":4200}', expect.stringContaining('Too much.'), '{"cents":4200}']);
      expect(await calls()).toHaveLength(3);
      expect(refunds()).toEqual([4200, 4200]);
    },
  );
});

test('langgraph needs only its checkpointer for that', async () => {
  const { t, calls, refunds } = await refundingTenant();
  const run = { script: [[refund(4200, 'call_0')]] };
  const { saved, held } = await killAt(/"held".*\n/, startBackend('langgraph', t, run));
  await t.reviewer.approve({ id: held });
  for (const _time of [1, 2]) {
    const { told } = await killAt(RETURNED, startBackend('langgraph', t, { ...run, saved, holds: [] }));
    expect(told).toEqual(['{"cents":4200}']);
  }
  expect(await calls()).toHaveLength(1);
  expect(refunds()).toEqual([4200]);
});

test('without onWarning, the console is told once of holds that a restart would lose', async () => {
  const { t } = await refundingTenant();
  const { stderr } = await killAt(BOTH_HELD, startBackend('ai', t, { script: [[refund(1), refund(2)]] }));
  expect(stderr).toMatch(/^Toolbooth: A call is held[^\n]*`run`[^\n]*\n$/);
});
