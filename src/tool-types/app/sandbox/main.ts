// A sandbox process. It runs one job at a time, and holds no setting, key or connection of the server's.
import { Worker } from 'node:worker_threads';
import { loadEngine } from './engine.js';
import type { Ending, FromSandbox, Job, ToSandbox } from './protocol.js';
import { Realm } from './realm.js';

/** An app that loops keeps this thread from noticing that the server has died, so another one watches. */
const WATCHDOG = `
  const server = ${Number(process.argv[2])};
  setInterval(() => process.ppid === server || process.kill(process.pid, 'SIGKILL'), 500);
`;

/** A process that has swollen beyond this is replaced, which returns its memory to the system at once. */
const LARGEST_RESIDENT_BYTES = 192 * 1024 * 1024;

const newEngine = await loadEngine();
let engine = await newEngine();
let engineTenant: string | undefined;
/** Made ahead of its job, while the server saves the last result. */
let nextRealm: Realm | undefined = new Realm(engine, send, end);
let realm: Realm | undefined;

function send(message: FromSandbox): void {
  process.send?.(message);
}

async function start(job: Job): Promise<void> {
  // Freed memory still holds the last tenant's data, which a flaw in QuickJS could expose.
  if (!nextRealm || (engineTenant ?? job.tenantId) !== job.tenantId) {
    engine = await newEngine();
    nextRealm = new Realm(engine, send, end);
  }
  engineTenant = job.tenantId;
  realm = nextRealm;
  realm.start(job);
}

function end(ending: Ending): void {
  realm?.dispose();
  realm = undefined;
  send({ kind: 'end', ending, reusable: process.memoryUsage.rss() < LARGEST_RESIDENT_BYTES });
  nextRealm = engine.hasGrown() ? undefined : new Realm(engine, send, end);
}

process.on('message', (message: ToSandbox) => {
  if (message.kind === 'job') void start(message.job);
  else realm?.answer(message.id, message.json);
});
process.on('disconnect', () => process.exit());
// A signal to the whole process group must leave the server time to finish its calls.
for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => {});
new Worker(WATCHDOG, { eval: true, execArgv: [] }).unref();
send({ kind: 'ready' });
