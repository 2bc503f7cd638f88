// Every connection to Postgres is opened here, with its time limits and under the watchdog.
import pg from 'pg';
import type { Logger } from 'pino';
import { CAUSES, DatabaseUnavailableError, DISK_FULL, READ_ONLY } from './outage.js';
import { schemaOf } from './schema.js';
import { type Session, Watchdog, type WatchedConnection } from './watchdog.js';

/** Not a `Problem`, whose `code` Prisma would take for one of its own. The message may be shown to a caller. */
export class ResultTooLargeError extends Error {
  override readonly name = 'ResultTooLargeError';
}

/** What a connection is for. */
export interface Purpose {
  /** As `pg_stat_activity` shows it. */
  name: string;
  /** The time limit of one statement. */
  statementSeconds: number;
  settings?: Record<string, string>;
  /** A statement whose rows come to more is given up, before they fill the heap. */
  mostResultBytes?: number;
  /** Otherwise the connection is replaced while its server is read-only, to find the new one after a failover. */
  staysOnReadOnly?: true;
}

/** Migrations, backups, restores and changes of key, in which one statement may go through a whole table. */
export const MAINTENANCE: Purpose = {
  name: 'toolbooth maintenance',
  statementSeconds: 3600,
  staysOnReadOnly: true,
};

export const CONNECT_TIMEOUT_MS = 5000;
/** Behind a pooler, a connection that we keep idle is one that another process cannot have. */
const IDLE_TIMEOUT_MS = 10_000;
const REPORT_EVERY_MS = 10_000;
/** Only a write that needs a new page shows that the disk is full, so one refusal counts for a while. */
const DISK_FULL_FOR_MS = 10_000;

// PgBouncer refuses settings in the start-up packet, and `?options=` in the URL would replace them.
const SET_UP = `
  SELECT pg_backend_pid() AS pid, extract(epoch FROM clock_timestamp())::float8 AS since,
    current_setting('transaction_read_only')::bool AS read_only,
    (SELECT count(set_config(key, value, false)) FROM json_each_text($1))`;

export class Connections {
  private readonly watchdog: Watchdog;
  private readonly watched = new WeakMap<pg.ClientBase, WatchedConnection>();
  private readonly reportedAt = new Map<string, number>();
  private diskFullUntil = 0;

  constructor(
    readonly url: string,
    private readonly log?: Logger,
  ) {
    this.watchdog = new Watchdog(url, (trouble) => this.report(trouble));
  }

  /** What is known to be wrong, although one more statement might well succeed. */
  get trouble(): string | undefined {
    return Date.now() < this.diskFullUntil ? CAUSES[DISK_FULL] : this.watchdog.trouble;
  }

  /** One connection, which the caller ends. */
  async open(purpose: Purpose): Promise<pg.Client> {
    const client = new pg.Client(this.configFor(purpose));
    try {
      await client.connect();
      await this.setUp(client, purpose);
      return client;
    } catch (error) {
      await client.end();
      throw error;
    }
  }

  /** Up to `size` connections, opened as they are needed. The caller ends the pool. */
  openPool(purpose: Purpose, size: number): pg.Pool {
    const pool = new pg.Pool({
      ...this.configFor(purpose),
      max: size,
      idleTimeoutMillis: IDLE_TIMEOUT_MS,
      onConnect: (client) => this.setUp(client as pg.Client, purpose),
    });
    pool.on('error', (error) => {
      if (!(error instanceof DatabaseUnavailableError))
        this.report(`An idle connection was lost: ${error.message}`);
    });
    pool.on('release', (_error, client) => {
      if (this.watched.get(client)?.retired) void (client as unknown as pg.Client).end();
    });
    return pool;
  }

  private configFor({ name }: Purpose): pg.ClientConfig {
    return {
      connectionString: this.url,
      application_name: name,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      keepAlive: true,
    };
  }

  private async setUp(client: pg.Client, purpose: Purpose): Promise<void> {
    const connection = this.watchdog.watch(client, purpose.statementSeconds * 1000);
    if (!purpose.staysOnReadOnly) this.watched.set(client, connection);
    // A lost connection also fails its statement, or its next one, which is where it is reported.
    client.on('error', () => {});
    client.connection.on('errorMessage', ({ code = '' }: pg.DatabaseError) => this.noteRefusal(code));
    if (purpose.mostResultBytes) limitResults(client, purpose.mostResultBytes);
    const settings = {
      search_path: pg.escapeIdentifier(schemaOf(this.url)),
      // Prisma's adapter reads times as UTC.
      timezone: 'UTC',
      jit: 'off',
      statement_timeout: `${purpose.statementSeconds}s`,
      // A paused process must not keep its locks for long.
      idle_in_transaction_session_timeout: '30s',
      ...purpose.settings,
    };
    const { rows } = await client.query<Session & { read_only: boolean }>(SET_UP, [JSON.stringify(settings)]);
    connection.session = rows[0];
    if (rows[0]?.read_only && !purpose.staysOnReadOnly) connection.retired = true;
  }

  private noteRefusal(code: string): void {
    const cause = CAUSES[code];
    if (cause) this.report(cause);
    if (code === DISK_FULL) this.diskFullUntil = Date.now() + DISK_FULL_FOR_MS;
    if (code !== READ_ONLY) return;
    // Those that only read or listen would never notice that they are on the old server.
    for (const connection of this.watchdog.connections)
      if (this.watched.has(connection.client)) connection.retired = true;
  }

  /** In an outage every connection has the same to say. */
  private report(trouble: string): void {
    if (Date.now() - (this.reportedAt.get(trouble) ?? 0) < REPORT_EVERY_MS) return;
    this.reportedAt.set(trouble, Date.now());
    this.log?.warn({ reason: trouble }, 'trouble with the database');
  }
}

/** The driver gathers all of a statement's rows, and only closing the connection stops it. */
function limitResults({ connection }: pg.Client, mostBytes: number): void {
  let bytes = 0;
  connection.on('readyForQuery', () => (bytes = 0));
  connection.on('dataRow', ({ length }: { length: number }) => {
    bytes += length;
    if (bytes <= mostBytes) return;
    const detail = `This would read more than ${mostBytes / 2 ** 20} MiB of stored data at once. Ask for less of it.`;
    connection.stream.destroy(new ResultTooLargeError(detail));
  });
}
