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

const newEngine = await loadEngine();
let engine = await newEngine();
let engineTenant: string | undefined;
let realm = new Realm(engine, send, end);

function send(message: FromSandbox): void {
  process.send?.(message);
}

async function start(job: Job): Promise<void> {
  if (engineTenant !== undefined && engineTenant !== job.tenantId) {
    // Freed memory still holds the last tenant's data, which a flaw in QuickJS could expose.
    engine = await newEngine();
    realm = new Realm(engine, send, end);
  }
  engineTenant = job.tenantId;
  realm.start(job);
}

function end(ending: Ending): void {
  realm.dispose();
  const reusable = !engine.hasGrown();
  send({ kind: 'end', ending, reusable });
  // Made now, while the server saves the result.
  if (reusable) realm = new Realm(engine, send, end);
}

process.on('message', (message: ToSandbox) => {
  if (message.kind === 'job') void start(message.job);
  else realm.answer(message.id, message.json);
});
process.on('disconnect', () => process.exit());
// A signal to the whole process group must leave the server time to finish its calls.
for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => {});
new Worker(WATCHDOG, { eval: true, execArgv: [] }).unref();
send({ kind: 'ready' });
