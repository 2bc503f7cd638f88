// A runner's round trip beside a plain `call` tool's, and its grep beside ripgrep's own time.
import { execFile } from 'node:child_process';
import { parseArgs, promisify } from 'node:util';
import { rgPath } from '@vscode/ripgrep';
import { Toolbooth } from '../src/sdk/index.js';
import { startRunner, workspaceWith } from '../test/runner/process.js';
import { cleanUp, scratchFolder } from '../test/support/cleanup.js';
import { startClusterOn } from '../test/support/cluster.js';
import { startPostgres } from '../test/support/postgres.js';
import { startTarget } from '../test/support/target.js';
import type { TestTenant } from '../test/support/tenant.js';

const NEEDLE = 'settleInvoice\\w+';
const FILES_PER_NEEDLE = 500;
const ECHO =
  "import { tool } from 'toolbooth/sdk'; export default tool('local_echo').handler(() => ({ ok: true }));";

export interface RunnerFigures {
  /** Medians, in milliseconds. */
  plainCall: number;
  roundTrip: number;
  ripgrep: number;
  grep: number;
}

export async function measureRunner(
  tenant: TestTenant,
  { calls = 1000, searches = 30, files = 20_000 } = {},
): Promise<RunnerFigures> {
  const root = workspaceWith({ ...sourceTree(files), '.toolbooth/tools/echo.js': ECHO });
  await tenant.httpTool('plain_echo', await startTarget());
  const runner = await startRunner(tenant.runner, root, ['--tools', 'grep', '--discover']);
  const agent = new Toolbooth({ url: tenant.url, key: tenant.agent.key });
  const call = (tool: string) =>
    agent.calls.create({ tool, arguments: tool === 'grep' ? { pattern: NEEDLE } : {} }, { wait: 30 });
  const echo = (tool: string) => async () =>
    ((await call(tool)).result as { ok: boolean } | null)?.ok === true;
  const needles = Math.ceil(files / FILES_PER_NEEDLE);

  const [plainCall = 0, roundTrip = 0] = await medians(calls, [echo('plain_echo'), echo('local_echo')]);
  const [ripgrep = 0, grep = 0] = await medians(searches, [
    async () =>
      (await promisify(execFile)(rgPath, ['-n', NEEDLE, root])).stdout.trim().split('\n').length === needles,
    async () => ((await call('grep')).result as { matches: unknown[] } | null)?.matches.length === needles,
  ]);
  await runner.kill('SIGTERM');
  return { plainCall, roundTrip, ripgrep, grep };
}

/** Files of about 5 KB, a few of which hold the needle. */
function sourceTree(files: number): Record<string, string> {
  const file = (index: number): [string, string] => [
    `src/${index % 200}/file-${index}.ts`,
    `export function total${index}(items) { return items.reduce((sum, item) => sum + item.cents, 0); }\n`.repeat(
      50,
    ) + (index % FILES_PER_NEEDLE === 0 ? 'settleInvoiceNow();\n' : ''),
  ];
  return Object.fromEntries(Array.from({ length: files }, (_, index) => file(index)));
}

/** Interleaved, after a warm-up of a quarter as many rounds. Each task says whether its answer was right. */
async function medians(rounds: number, tasks: (() => Promise<boolean>)[]): Promise<number[]> {
  const times: number[][] = tasks.map(() => []);
  for (let round = -Math.ceil(rounds / 4); round < rounds; round++) {
    for (const [index, task] of tasks.entries()) {
      const started = performance.now();
      if (!(await task())) throw new Error('A measured call gave a wrong answer.');
      if (round >= 0) times[index]?.push(performance.now() - started);
    }
  }
  return times.map((all) => all.sort((a, b) => a - b)[Math.floor(all.length / 2)] ?? 0);
}

export function describeRunnerFigures({ plainCall, roundTrip, ripgrep, grep }: RunnerFigures): string {
  const ms = (time: number): string => `${time.toFixed(1)} ms`;
  const beyondRoundTrip = (grep - roundTrip) / ripgrep;
  return [
    `Round trip to a runner: ${ms(roundTrip)}, ${(roundTrip / plainCall).toFixed(2)} times a plain call's ${ms(plainCall)} (aim: 5).`,
    `grep: ${ms(grep)}, a round trip and ${beyondRoundTrip.toFixed(2)} times ripgrep's ${ms(ripgrep)} (aim: 1.5).`,
  ].join('\n');
}

if (process.argv[1]?.endsWith('bench/runner.ts')) {
  const { short } = parseArgs({ options: { short: { type: 'boolean' } } }).values;
  try {
    const tenant = await (await startClusterOn((await startPostgres(scratchFolder())).url)).createTenant();
    console.log(
      describeRunnerFigures(await measureRunner(tenant, short ? { calls: 20, searches: 3, files: 600 } : {})),
    );
  } finally {
    await cleanUp();
  }
}
