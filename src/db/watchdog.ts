// The client's time limit on every statement.
//
// After a failover, or when a firewall forgets a connection, a socket stays open and nothing comes back. A plain
// time-out would have to be longer than the slowest honest statement. So when an answer is overdue, the watchdog asks
// the server, over a new connection, whether it is still working on it. It looks only at the sockets' byte counts,
// from one timer, and so costs a statement nothing.

import type { Socket } from 'node:net';
import pg from 'pg';
import { DatabaseUnavailableError } from './outage.js';

/** Time is counted in ticks, so that a pause of this process is not taken for the server's silence. */
const TICK_MS = 500;
const OVERDUE_MS = 2000;
const PING_IDLE_MS = 3000;
const INQUIRY_MS = 3000;
/** How long after the server's own limit the client gives up, whatever the server says. */
const GRACE_MS = 5000;
const LEAST_UNCONFIRMED_MS = 8000;
/** The slowest link that a large statement is expected to travel on. */
const BYTES_PER_MS = 2000;

const SILENT = 'A connection to the database went silent.';

// Process ids are reused, so one that started after our session did is somebody else's.
const OUR_SESSIONS = `
  FROM pg_stat_activity JOIN unnest($1::int[], $2::float8[]) AS ours (pid, since) USING (pid)
  WHERE backend_start <= to_timestamp(since)`;
const FIND_WORKING = `
  SELECT pid ${OUR_SESSIONS}
    AND (wait_event_type IS DISTINCT FROM 'Client' OR state_change > clock_timestamp() - interval '1 second')`;
const END_SESSIONS = `SELECT pg_terminate_backend(pid) ${OUR_SESSIONS}`;

/** The server's end of a connection. */
export interface Session {
  pid: number;
  /** Seconds since 1970, on the server's clock. */
  since: number;
}

export class WatchedConnection {
  /** Unknown until the first statement has been answered. */
  session: Session | undefined;
  /** How long nothing has arrived. */
  quietMs = 0;
  /** How long an answer has been awaited, with nothing arriving. */
  waitedMs = 0;
  /** What `waitedMs` was when the server last said that it is working. */
  confirmedAtMs = 0;
  /** Another connection has gone silent, and this one has not been heard since. */
  inDoubt = false;
  /** It is to be closed as soon as it is not in use. */
  retired = false;
  private bytesRead = 0;

  constructor(
    readonly client: pg.Client,
    readonly limitMs: number,
  ) {}

  private get socket(): Socket {
    return this.client.connection.stream as Socket;
  }

  private get isWaiting(): boolean {
    return !(this.client as pg.Client & { readyForQuery: boolean }).readyForQuery;
  }

  get isIdle(): boolean {
    return !this.isWaiting && this.client.getTransactionStatus() === 'I';
  }

  get isOverdue(): boolean {
    const sendingMs = this.socket.writableLength / BYTES_PER_MS;
    return !this.hasNews && this.waitedMs - this.confirmedAtMs > OVERDUE_MS + sendingMs;
  }

  /** Its first statement is quick, and without that answer there is no session to ask the server about. */
  get mostUnconfirmedMs(): number {
    return Math.max(LEAST_UNCONFIRMED_MS, this.session ? this.limitMs / 6 : 0);
  }

  private get hasNews(): boolean {
    return this.socket.bytesRead !== this.bytesRead;
  }

  tick(): void {
    if (this.hasNews) {
      this.bytesRead = this.socket.bytesRead;
      this.quietMs = this.waitedMs = this.confirmedAtMs = 0;
      this.inDoubt = false;
      return;
    }
    this.quietMs += TICK_MS;
    if (this.isWaiting) this.waitedMs += TICK_MS;
  }

  /** A connection that only listens, or waits in a pool, would otherwise never show that it is dead. */
  ping(): void {
    this.client.query('-- ping').catch(() => this.socket.destroy());
  }

  /** Fails the statement under way. A pool then replaces the connection. */
  cut(reason: string): void {
    this.socket.destroy(new DatabaseUnavailableError(reason));
  }
}

export class Watchdog {
  readonly connections = new Set<WatchedConnection>();
  private timer: NodeJS.Timeout | undefined;
  private isAsking = false;

  constructor(
    private readonly url: string,
    private readonly report: (trouble: string) => void,
  ) {}

  /** Set from when one connection is found silent until each of the others has been heard or cut. */
  get trouble(): string | undefined {
    const isUnsure = [...this.connections].some(
      (connection) => connection.inDoubt && connection.waitedMs > 0,
    );
    return isUnsure ? `${SILENT} The others are being checked.` : undefined;
  }

  watch(client: pg.Client, limitMs: number): WatchedConnection {
    const connection = new WatchedConnection(client, limitMs);
    this.connections.add(connection);
    this.timer ??= setInterval(() => this.tick(), TICK_MS).unref();
    client.once('end', () => {
      this.connections.delete(connection);
      if (this.connections.size > 0) return;
      clearInterval(this.timer);
      this.timer = undefined;
    });
    return connection;
  }

  private tick(): void {
    const overdue: WatchedConnection[] = [];
    for (const connection of this.connections) {
      connection.tick();
      const { limitMs, waitedMs, confirmedAtMs, quietMs, inDoubt } = connection;
      if (connection.isIdle) {
        if (connection.retired) connection.cut('The connection was replaced.');
        else if (inDoubt || quietMs >= PING_IDLE_MS) connection.ping();
      } else if (waitedMs > limitMs + GRACE_MS) {
        this.giveUpOn(connection);
      } else if (waitedMs - confirmedAtMs > connection.mostUnconfirmedMs) {
        // The server cannot even be asked.
        this.giveUpOn(connection);
      } else if (connection.isOverdue && connection.session) {
        overdue.push(connection);
      }
    }
    if (overdue.length > 0 && !this.isAsking) void this.askAbout(overdue);
  }

  private async askAbout(overdue: WatchedConnection[]): Promise<void> {
    this.isAsking = true;
    const inquirer = new pg.Client({
      connectionString: this.url,
      application_name: 'toolbooth watchdog',
      connectionTimeoutMillis: INQUIRY_MS,
      query_timeout: INQUIRY_MS,
    });
    inquirer.on('error', () => {});
    try {
      await inquirer.connect();
      const { rows: working } = await inquirer.query<{ pid: number }>(FIND_WORKING, sessionsOf(overdue));
      for (const connection of overdue) {
        if (working.some(({ pid }) => pid === connection.session?.pid)) {
          connection.confirmedAtMs = connection.waitedMs;
          connection.inDoubt = false;
        }
      }
      const silent = overdue.filter((connection) => connection.isOverdue);
      for (const connection of silent) this.giveUpOn(connection);
      // The server's end would keep its locks, and could still run a statement that reaches it late.
      if (silent.length > 0) await inquirer.query(END_SESSIONS, sessionsOf(silent));
    } catch {
      // The next tick asks again, until the connections have gone unconfirmed for too long.
    } finally {
      this.isAsking = false;
      void inquirer.end();
      setTimeout(() => inquirer.connection.stream.destroy(), INQUIRY_MS).unref();
    }
  }

  private giveUpOn(silent: WatchedConnection): void {
    this.report(SILENT);
    silent.cut(SILENT);
    for (const connection of this.connections) connection.inDoubt = true;
  }
}

function sessionsOf(connections: WatchedConnection[]): unknown[] {
  return [connections.map(({ session }) => session?.pid), connections.map(({ session }) => session?.since)];
}
