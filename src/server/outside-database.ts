import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { CONNECT_TIMEOUT_MS, Connections, MAINTENANCE } from '../db/connections.js';
import { pinSchema } from '../db/schema.js';

const STARTING_UP = '57P03';
const START_UP_PATIENCE_MS = 60_000;
/** The first checks are quick, so one that takes this long is on a connection that has gone silent. */
const CHECK_TIMEOUT_MS = 8000;

const ADVICE: [code: RegExp, advice: string][] = [
  [/^28/, 'Check the user and password in DATABASE_URL.'],
  [/^3D000$/, 'Create that database first. Toolbooth makes its own tables.'],
  [/CERT|SELF_SIGNED|UNABLE_TO_VERIFY/, "Name the server's CA by adding sslrootcert=FILE to DATABASE_URL."],
  [/^08P01$/, 'If a pooler refuses `options`, take it out of DATABASE_URL. `?schema=` works through one.'],
  [/^/, 'Check that PostgreSQL runs there, or unset DATABASE_URL to use the embedded one.'],
];

export interface Connection {
  /** With the schema that holds Toolbooth's tables. Use it in place of the URL that was given. */
  url: string;
  client: pg.Client;
}

/** Checks that Toolbooth can work on the database of `DATABASE_URL`, and opens a connection for maintenance. */
export async function connectTo(databaseUrl: string): Promise<Connection> {
  const first = await firstContact(databaseUrl);
  let url: string;
  try {
    await requireOwnSession(first, databaseUrl);
    url = await pinSchema(first, databaseUrl);
  } finally {
    await first.end();
  }
  return { url, client: await new Connections(url).open(MAINTENANCE) };
}

export class SharedSessionError extends Error {}

async function pidOf(client: pg.Client): Promise<number | undefined> {
  return (await client.query<{ pid: number }>('SELECT pg_backend_pid() AS pid')).rows[0]?.pid;
}

/** Only a pooler announces another process id than the server's. */
export async function isPooled(client: pg.Client): Promise<boolean> {
  return (await pidOf(client)) !== (client as pg.Client & { processID: number }).processID;
}

/** A pooler in transaction mode lends one server process to several clients, and moves a client between them. */
async function requireOwnSession(client: pg.Client, databaseUrl: string): Promise<void> {
  if (!(await isPooled(client))) return;
  const pid = await pidOf(client);
  const other = await firstContact(databaseUrl);
  try {
    const allowsTransactions = await other.query('BEGIN').catch((error: pg.DatabaseError) => {
      if (!error.message.includes('statement pooling')) throw error;
    });
    if (allowsTransactions && (await pidOf(other)) !== pid && (await pidOf(client)) === pid) return;
  } finally {
    await other.end();
  }
  throw new SharedSessionError(
    'DATABASE_URL leads to a pooler in transaction or statement mode. Toolbooth needs LISTEN, advisory locks and ' +
      'prepared statements, so set pool_mode = session for its database, or connect to PostgreSQL directly.',
  );
}

/**
 * Waits for a database that is starting, and explains any other failure. It changes no setting of the session, which
 * may yet turn out to be shared with other programs.
 */
async function firstContact(databaseUrl: string): Promise<pg.Client> {
  const deadline = performance.now() + START_UP_PATIENCE_MS;
  for (;;) {
    const client = new pg.Client({
      connectionString: databaseUrl,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      query_timeout: CHECK_TIMEOUT_MS,
    });
    // A lost connection also fails the query in flight, which is where it is reported.
    client.on('error', () => {});
    try {
      await client.connect();
      return client;
    } catch (cause) {
      await client.end();
      const { code = '', message } = cause as NodeJS.ErrnoException;
      if (code !== STARTING_UP || performance.now() > deadline) {
        const advice = ADVICE.find(([pattern]) => pattern.test(code))?.[1];
        const place = `${client.host}:${client.port}`;
        throw new Error(`Cannot connect to DATABASE_URL (${place}): ${message || code}. ${advice}`, {
          cause,
        });
      }
    }
    await sleep(500);
  }
}
