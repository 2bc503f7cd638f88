import { execFile } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { Child } from '../../../test/support/child.js';
import { REPOSITORY } from '../../../test/support/cli.js';
import type { Cluster } from '../../../test/support/cluster.js';
import { percentile, timed } from '../../load.js';
import { figure } from '../../report.js';
import { type Stage, startToolbooth } from '../../stage.js';
import { LOADS } from './loads.js';
import { quietTenant } from './quiet.js';

export const about = 'Heavy loads, each beside a quiet tenant, on a new server with a heap of 1 GiB';

const MOST_RESIDENT_MIB = 1536;
const LONGEST_STOP_MS = 100;
const WARM_UP_MS = 700;
const IDLE_MS = 1500;
const LONGEST_LOAD_MS = 170_000;

const NODE_OPTIONS = `--max-old-space-size=1024 --import=${new URL('./probe.js', import.meta.url)}`;

export async function run(stage: Stage): Promise<void> {
  for (const name of stage.loads ?? Object.keys(LOADS)) {
    console.log(`  ${name}: ${LOADS[name].about}`);
    const cluster = await startToolbooth(stage, { env: { NODE_OPTIONS } });
    const noisy = startNoisy(cluster, name);
    const { figures, misses } = await measure(cluster, noisy, name).catch((error) => ({
      figures: [],
      misses: [cluster.processes[0].child.running ? error.message : 'The server died.'],
    }));
    await Promise.all([noisy.kill(), cluster.stop()]);
    for (const line of figures) console.log(`    ${line}`);
    for (const miss of misses) console.log(`    MISSED  ${miss}`);
    if (misses.length > 0) process.exitCode = 1;
  }
}

function startNoisy(cluster: Cluster, LOAD: string): Child {
  const script = fileURLToPath(new URL('./noisy.ts', import.meta.url));
  const command = [process.execPath, `${REPOSITORY}node_modules/.bin/jiti`, script];
  const noisy = new Child('nice', ['-n', '19', ...command], {
    detached: true,
    env: {
      LOAD,
      SERVER_URL: cluster.url,
      OPERATOR_TOKEN: cluster.operator.key,
      DATABASE_URL: cluster.databaseUrl,
    },
  });
  // Linux may share the cores among sessions first, and `nice` then counts only within one. This lowers a whole
  // session, so the process must have its own.
  const session = `/proc/${noisy.process.pid}/autogroup`;
  if (existsSync(session)) writeFileSync(session, '19');
  return noisy;
}

async function measure(cluster: Cluster, noisy: Child, name: string) {
  const server = cluster.processes[0].child;
  const quiet = await quietTenant(await cluster.createTenant(), LOADS[name]);
  const [, failure] = await printedBy(noisy, /^(?:prepared|outcome (.*))$/m);
  if (failure) throw new Error(`The load could not be set up. ${JSON.parse(failure).said}`);
  // Setting a load up writes up to a gigabyte, as the loads before it did. None of that is this load's noise.
  await cluster.sql('CHECKPOINT');
  await quiet.turn();
  await quiet.turnsUntil(sleep(WARM_UP_MS));
  const idle = await quiet.turnsUntil(sleep(IDLE_MS));

  await readProbe(server, 1);
  noisy.process.stdin.write('go\n');
  const noise = timed(async () => JSON.parse((await printedBy(noisy, /^outcome (.*)$/m))[1]));
  const [[ms, outcome], loaded, childrenMiB] = await Promise.all([
    noise,
    quiet.turnsUntil(noise),
    peakOfChildren(server, noise),
  ]);
  const { longestStopMs, peakMiB } = await readProbe(server, 2);

  const [idleP99, p99] = [idle, loaded].map(({ latencies }) => percentile(latencies, 0.99));
  const allowed = 10 * idleP99 + 100;
  const failures = [...idle.failures, ...loaded.failures];
  const misses = [
    peakMiB > MOST_RESIDENT_MIB && `The server took ${figure(peakMiB)} MiB.`,
    failures.length > 0 && `${failures.length} quiet calls did not complete. The first: ${failures[0]}`,
    p99 > allowed && `The quiet p99 was ${figure(p99)} ms, over ${figure(allowed)}.`,
    longestStopMs > LONGEST_STOP_MS && `The event loop stopped for ${figure(longestStopMs)} ms.`,
    !outcome.isRight && `The noisy tenant got a wrong result. ${outcome.said}`,
  ].filter(Boolean);
  const completed = `${loaded.latencies.length - loaded.failures.length}/${loaded.latencies.length}`;
  const said = outcome.isRight ? outcome.said : 'wrong';
  const figures = [
    `Noisy:  ${said}, in ${figure(ms / 1000)} s`,
    `Quiet:  ${completed} completed, p99 ${figure(p99)} ms (idle ${figure(idleP99)})`,
    `Server: lived, ${figure(peakMiB)} MiB (children ${childrenMiB}), longest stop ${figure(longestStopMs)} ms`,
  ];
  return { figures, misses };
}

/** `Child.printed`, for what takes longer than a test would wait. */
async function printedBy(child: Child, pattern: RegExp): Promise<RegExpMatchArray> {
  for (const giveUpAt = Date.now() + LONGEST_LOAD_MS; Date.now() < giveUpAt; await sleep(50)) {
    const match = child.stdout.match(pattern);
    if (match) return match;
    if (!child.running) throw new Error(`The load's process ended. ${child.stderr.slice(-500)}`);
  }
  throw new Error(`The load took over ${LONGEST_LOAD_MS / 1000} s.`);
}

async function readProbe(server: Child, nth: number): Promise<{ longestStopMs: number; peakMiB: number }> {
  server.process.kill('SIGUSR2');
  return JSON.parse((await server.printed(new RegExp(`probe ${nth} (.*)\n`)))[1]);
}

/** The resident memory of a process's children together, in MiB. Pages that they share count for each. */
async function peakOfChildren(parent: Child, over: Promise<unknown>): Promise<number> {
  let peak = 0;
  do {
    const { stdout } = await promisify(execFile)('ps', ['-A', '-o', 'ppid=,rss=']);
    const processes = stdout.split('\n').map((line) => line.trim().split(/\s+/).map(Number));
    const kiB = processes.reduce((sum, [ppid, rss]) => sum + (ppid === parent.process.pid ? rss : 0), 0);
    peak = Math.max(peak, Math.round(kiB / 1024));
  } while (await Promise.race([over.then(() => false), sleep(1000, true)]));
  return peak;
}
