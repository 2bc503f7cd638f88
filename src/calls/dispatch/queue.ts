// BullMQ only dispatches. A job carries ids, and one that is lost or delivered twice does no harm.
import { createPostgresBackend, type IQueueBackend, Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import type { Logger } from 'pino';

export interface Job {
  tenant: string;
  calls: string[];
  /** Lower goes first. It is how many of the tenant's calls were ahead, so a quiet tenant overtakes a busy one. */
  priority: number;
}

export interface JobSource {
  /** Waits a while for a job, and takes it off the queue. */
  take(): Promise<Job | undefined>;
  close(): Promise<void>;
}

export interface CallQueue {
  add(jobs: Job[]): Promise<void>;
  /** Jobs that no worker has taken yet. */
  depth(): Promise<number>;
  /** A worker's end of the queue. */
  open(): JobSource;
  close(): Promise<void>;
}

const NAME = 'toolbooth-calls';
const JOB_OPTIONS = { removeOnComplete: true, removeOnFail: true };
const MAX_PRIORITY = 1_000_000;

type AnyQueue = Queue<Job, void, string, Job, void, string, IQueueBackend>;
type AnyWorker = Worker<Job, void, string, IQueueBackend>;

interface Backend {
  queue: AnyQueue;
  worker(): AnyWorker;
  disconnect(): void;
}

export async function openQueue(
  urls: { databaseUrl: string; redisUrl?: string },
  log: Logger,
): Promise<CallQueue> {
  const warn = throttled(log);
  const backend = urls.redisUrl ? onRedis(urls.redisUrl, warn) : await onPostgres(urls.databaseUrl);
  const { queue } = backend;
  queue.on('error', warn);
  return {
    async add(jobs) {
      const all = jobs.map((data) => ({
        name: 'run',
        data,
        opts: { priority: Math.min(data.priority, MAX_PRIORITY) },
      }));
      // On Postgres, adding in bulk costs several times as much as adding one.
      const only = all.length === 1 ? all[0] : undefined;
      await (only ? queue.add(only.name, only.data, only.opts) : queue.addBulk(all));
    },
    depth: () => queue.getJobCountByTypes('waiting', 'prioritized'),
    open: () => sourceOf(backend.worker(), warn),
    async close() {
      await queue.close().finally(backend.disconnect);
    },
  };
}

/** Jobs are fetched by hand, so that a worker with no free slot leaves them to the others. */
function sourceOf(worker: AnyWorker, warn: (error: Error) => void): JobSource {
  worker.on('error', warn);
  worker.startStalledCheckTimer().catch(warn);
  return {
    async take() {
      const job = await worker.getNextJob(worker.id);
      // From here on the calls' leases take over.
      job?.moveToCompleted(undefined, worker.id, false).catch(warn);
      return job?.data;
    },
    close: () => worker.close(true),
  };
}

const WORKER_OPTIONS = { drainDelay: 1, runRetryDelay: 250 };

async function onPostgres(connectionString: string): Promise<Backend> {
  // A job that a crash loses is dispatched again, so the queue's commits need not wait for the disk.
  const connection = {
    connectionString,
    max: 3,
    connectionTimeoutMillis: 5000,
    options: '-c synchronous_commit=off',
  };
  const options = { connection: { ...connection, migrate: true }, defaultJobOptions: JOB_OPTIONS };
  const queue = new Queue(NAME, options, createPostgresBackend) as unknown as AnyQueue;
  await queue.waitUntilReady();
  return {
    queue,
    worker: () =>
      new Worker(
        NAME,
        null,
        { connection, ...WORKER_OPTIONS },
        createPostgresBackend,
      ) as unknown as AnyWorker,
    disconnect: () => {},
  };
}

function onRedis(url: string, warn: (error: Error) => void): Backend {
  const clients: Redis[] = [];
  const connect = (enableOfflineQueue: boolean): Redis => {
    const retryStrategy = (times: number): number => Math.min(times * 100, 1000);
    const client = new Redis(url, { enableOfflineQueue, maxRetriesPerRequest: null, retryStrategy });
    clients.push(client.on('error', warn));
    return client;
  };
  // With the offline queue on, adding a job would hang for as long as Redis is down.
  const options = { connection: connect(false), defaultJobOptions: JOB_OPTIONS };
  return {
    queue: new Queue(NAME, options) as unknown as AnyQueue,
    worker: () =>
      new Worker(NAME, null, { connection: connect(true), ...WORKER_OPTIONS }) as unknown as AnyWorker,
    disconnect: () => {
      for (const client of clients) client.disconnect();
    },
  };
}

/** An outage makes every reconnection fail; one line in ten seconds says enough. */
function throttled(log: Logger): (error: Error) => void {
  let loggedAt = 0;
  return (error) => {
    if (Date.now() - loggedAt < 10_000) return;
    loggedAt = Date.now();
    log.warn({ reason: error.message }, 'the queue is not answering; calls wait in Postgres meanwhile');
  };
}
