import { randomBytes } from 'node:crypto';
import { fastScratchFolder, onCleanup } from './cleanup.js';

// Many clusters share one server, each with small tables.
const SETTINGS = { max_connections: 500, shared_buffers: '64MB', autovacuum_naptime: '1min' };

type PostgresSettings = Record<string, string | number>;

/** A real PostgreSQL of the test's own, started the way `toolbooth serve` starts its embedded one. */
export class PostgresServer {
  url = '';
  private running?: { pid: number; ended: Promise<void>; stop(): Promise<void> };

  constructor(
    private readonly dataDir: string,
    private readonly settings?: PostgresSettings,
  ) {}

  async start(): Promise<void> {
    const built = new URL('../../dist/server/postgres/index.js', import.meta.url).href;
    const { startEmbeddedPostgres } = await import(/* @vite-ignore */ built);
    const settings = { ...SETTINGS, ...this.settings };
    const postgres = await startEmbeddedPostgres({ dataDir: this.dataDir, settings });
    this.running = postgres;
    this.url = postgres.url;
  }

  async stop(): Promise<void> {
    const { running } = this;
    this.running = undefined;
    await running?.stop();
  }

  /** Ends it with no checkpoint, so that its next start must replay the write-ahead log. */
  async crash(): Promise<void> {
    if (this.running) process.kill(this.running.pid, 'SIGQUIT');
    await this.running?.ended;
    await this.stop();
  }
}

export async function startPostgres(
  dataDir = fastScratchFolder(),
  settings?: PostgresSettings,
): Promise<PostgresServer> {
  const postgres = new PostgresServer(dataDir, settings);
  onCleanup(() => postgres.stop());
  await postgres.start();
  return postgres;
}

/** Runs one statement on a connection of its own, and gives the rows. */
export async function sql(url: string, text: string, values?: unknown[]) {
  const { default: pg } = await import('pg');
  const client = new pg.Client(url);
  client.on('error', () => {});
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** Makes a database on the server that `serverUrl` names, and gives its URL. It is empty, or a copy of `template`. */
export async function createDatabaseOn(serverUrl: string, template = 'template1'): Promise<string> {
  const name = `test_${randomBytes(6).toString('hex')}`;
  await sql(serverUrl, `CREATE DATABASE ${name} TEMPLATE ${template}`);
  return serverUrl.replace(/^(\w+:\/\/[^/?]*)[^?]*/, `$1/${name}`);
}
