// BullMQ only dispatches. A job carries ids, and one that is lost or delivered twice does no harm.
import { once } from 'node:events';
import {
  assertSchemaCompatibility,
  createPostgresBackend,
  type IQueueBackend,
  LATEST_SCHEMA_VERSION,
  DEFAULT_SCHEMA as QUEUE_SCHEMA,
  Queue,
  runMigrations,
  Worker,
} from 'bullmq';
import { Redis } from 'ioredis';
import type { Logger } from 'pino';
import { Connections, MAINTENANCE, type Purpose } from '../../db/connections.js';
import { causeOfOutage } from '../../db/outage.js';
import { DEFAULT_SCHEMA, schemaOf } from '../../db/schema.js';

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
  /** Why jobs cannot pass through it now, if so. */
  trouble(): Promise<string | undefined>;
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
  /** Throws if jobs cannot pass. */
  check(): Promise<unknown>;
  disconnect(): unknown;
}

export async function openQueue(
  urls: { databaseUrl: string; redisUrl?: string },
  log: Logger,
): Promise<CallQueue> {
  const warn = throttled(log);
  const backend = await (urls.redisUrl ? onRedis(urls.redisUrl, warn) : onPostgres(urls.databaseUrl, log));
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
      await (only ? queue.add(only.name, only.data, only.opts) : queue.addBulk(all)).catch((error) => {
        warn(error);
        throw error;
      });
    },
    depth: () => queue.getJobCountByTypes('waiting', 'prioritized'),
    open: () => sourceOf(backend, warn),
    trouble: () =>
      backend.check().then(
        () => undefined,
        (error: Error) => `The queue does not work. ${error.message}`,
      ),
    async close() {
      await queue.close().finally(backend.disconnect);
    },
  };
}

/** Jobs are fetched by hand, so that a worker with no free slot leaves them to the others. */
function sourceOf(backend: Backend, warn: (error: Error) => void): JobSource {
  const startWorker = (): AnyWorker => {
    const started = backend.worker().on('error', warn);
    started.startStalledCheckTimer().catch(warn);
    return started;
  };
  let worker = startWorker();
  let closed = false;
  return {
    async take() {
      // A worker whose first statement fails keeps failing with that error.
      await worker.waitUntilReady().catch((error) => {
        worker.close(true).catch(warn);
        if (!closed) worker = startWorker();
        throw error;
      });
      const job = await worker.getNextJob(worker.id);
      // From here on the calls' leases take over.
      job?.moveToCompleted(undefined, worker.id, false).catch(warn);
      return job?.data;
    },
    close() {
      closed = true;
      return worker.close(true);
    },
  };
}

const WORKER_OPTIONS = { drainDelay: 1, runRetryDelay: 250 };

const QUEUE_ON_POSTGRES: Purpose = {
  name: 'toolbooth queue',
  statementSeconds: 10,
  // A job that a crash loses is dispatched again, so the queue's commits need not wait for the disk.
  settings: { search_path: QUEUE_SCHEMA, synchronous_commit: 'off' },
};
/** A worker keeps one of them, to listen for jobs. */
const QUEUE_CONNECTIONS = 5;

async function onPostgres(url: string, log: Logger): Promise<Backend> {
  await migrateQueue(url);
  const connections = new Connections(url, log);
  const connection = connections.openPool(QUEUE_ON_POSTGRES, QUEUE_CONNECTIONS);
  // Installations in different schemas of one database share BullMQ's tables.
  const name = schemaOf(url) === DEFAULT_SCHEMA ? NAME : `${NAME}.${encodeURIComponent(schemaOf(url))}`;
  const options = { connection, defaultJobOptions: JOB_OPTIONS };
  const queue = new Queue(name, options, createPostgresBackend) as unknown as AnyQueue;
  await queue.waitUntilReady();
  return {
    queue,
    worker: () =>
      new Worker(
        name,
        null,
        { connection, ...WORKER_OPTIONS },
        createPostgresBackend,
      ) as unknown as AnyWorker,
    async check() {
      await queue.getJobCountByTypes('waiting').catch((error) => {
        throw new Error(causeOfOutage(error) ?? error.message);
      });
      if (connections.trouble) throw new Error(connections.trouble);
    },
    disconnect: () => connection.end(),
  };
}

/** BullMQ's migrations lock a table and need a privilege even when there is nothing to do. */
export async function migrateQueue(url: string): Promise<void> {
  const client = await new Connections(url).open(MAINTENANCE);
  try {
    const version = await assertSchemaCompatibility(client).catch(() => 0);
    if (version < LATEST_SCHEMA_VERSION) await runMigrations(client);
  } catch (cause) {
    throw new Error(
      `Cannot set up the queue in the schema "${QUEUE_SCHEMA}": ${(cause as Error).message}. ` +
        "Toolbooth's role needs CREATE on the database for that. With REDIS_URL it does not.",
      { cause },
    );
  } finally {
    await client.end();
  }
}

/** Well above the second for which a worker blocks. */
const REDIS_SILENCE_MS = 5000;
const REDIS_FIRST_CONTACT_MS = 1000;

async function onRedis(url: string, warn: (error: Error) => void): Promise<Backend> {
  const clients: Redis[] = [];
  const connect = (enableOfflineQueue: boolean): Redis => {
    const client = new Redis(url, {
      enableOfflineQueue,
      maxRetriesPerRequest: null,
      retryStrategy: (times) => Math.min(times * 100, 1000),
      socketTimeout: REDIS_SILENCE_MS,
      // Only the worker should wait for Redis to come back.
      commandTimeout: enableOfflineQueue ? undefined : REDIS_SILENCE_MS,
      // After a failover, the address leads to the new primary.
      reconnectOnError: (error) => error.message.includes('READONLY'),
    });
    clients.push(client.on('error', warn));
    return client;
  };
  const disconnect = (): void => {
    for (const client of clients) client.disconnect();
  };
  // With the offline queue on, adding a job would hang for as long as Redis is down.
  const connection = connect(false);
  let lastError = 'the connection is closed';
  connection.on('error', (error) => {
    lastError = error.message;
  });
  const refuseCluster = async (): Promise<void> => {
    if (!(await connection.info('cluster').catch(() => '')).includes('cluster_enabled:1')) return;
    throw new Error(
      'REDIS_URL leads to a Redis cluster, which the queue cannot use. Name a single Redis, or unset it to queue on PostgreSQL.',
    );
  };
  // A Redis that is down does not stop the start: calls wait for it.
  await once(connection, 'ready', { signal: AbortSignal.timeout(REDIS_FIRST_CONTACT_MS) }).catch(() => {});
  await refuseCluster().catch((error) => {
    disconnect();
    throw error;
  });
  return {
    queue: new Queue(NAME, { connection, defaultJobOptions: JOB_OPTIONS }) as unknown as AnyQueue,
    worker: () =>
      new Worker(NAME, null, { connection: connect(true), ...WORKER_OPTIONS }) as unknown as AnyWorker,
    async check() {
      if (connection.status !== 'ready') throw new Error(`Redis is not answering (${lastError}).`);
      await refuseCluster();
      // Only a write shows that Redis is full or read-only.
      await connection.set(`bull:${NAME}:check`, '', 'EX', 1).catch((error: Error) => {
        throw new Error(
          `Redis ${error.message.startsWith('OOM') ? 'is full' : 'takes no writes'}: ${error.message}`,
        );
      });
    },
    disconnect,
  };
}

/** An outage makes every reconnection fail; one line in ten seconds says enough. */
function throttled(log: Logger): (error: Error) => void {
  let loggedAt = 0;
  return (error) => {
    if (Date.now() - loggedAt < 10_000) return;
    loggedAt = Date.now();
    log.warn({ reason: error.message }, 'the queue does not work; calls wait in Postgres meanwhile');
  };
}
