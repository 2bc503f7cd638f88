import { PrismaPg } from '@prisma/adapter-pg';
import pg from 'pg';
import type { Logger } from 'pino';
import { type Prisma, PrismaClient } from './generated/client.js';

export type * as Rows from './generated/client.js';
export type Transaction = Prisma.TransactionClient;

/** SQL with a name, which each connection prepares once. */
export interface Statement {
  name: string;
  text: string;
}

export interface StatementRunner {
  run<Row>(statement: Statement, values?: unknown[]): Promise<Row[]>;
}

const CONNECT_TIMEOUT_MS = 5000;
const POOL_SIZE = 8;
const RECENT_TIMES = 64;

/**
 * Every named statement is written to find its rows by index. A plan is kept for the connection's life,
 * so one that was made while the tables were empty must not be a scan. A bitmap scan would also leave
 * the dead entries of the busy partial indexes unmarked.
 */
const STATEMENT_SETTINGS = [
  'enable_seqscan=off',
  'enable_bitmapscan=off',
  'jit=off',
  'plan_cache_mode=force_generic_plan',
];

/** Postgres, through two pools: a slow listing never makes a transition wait for a connection. */
export class Database implements StatementRunner {
  readonly prisma: PrismaClient;
  private readonly statementPool: pg.Pool;
  private readonly prismaPool: pg.Pool;

  constructor(
    readonly url: string,
    log: Logger,
  ) {
    this.statementPool = openPool(url, STATEMENT_SETTINGS, log, withSharedTimes());
    this.prismaPool = openPool(url, ['jit=off'], log);
    this.prisma = new PrismaClient({
      adapter: new PrismaPg(this.prismaPool),
      transactionOptions: { maxWait: CONNECT_TIMEOUT_MS, timeout: 120_000 },
    });
  }

  async run<Row>({ name, text }: Statement, values: unknown[] = []): Promise<Row[]> {
    return (await this.statementPool.query({ name, text, values })).rows;
  }

  /** Runs named statements in one transaction, which a throw rolls back. */
  async atomically<Result>(work: (runner: StatementRunner) => Promise<Result>): Promise<Result> {
    const client = await this.statementPool.connect();
    let broken = false;
    try {
      await client.query('BEGIN');
      const result = await work({
        run: async (statement, values = []) => (await client.query({ ...statement, values })).rows,
      });
      await client.query('COMMIT');
      return result;
    } catch (error) {
      await client.query('ROLLBACK').catch(() => {
        broken = true;
      });
      throw error;
    } finally {
      client.release(broken);
    }
  }

  async close(): Promise<void> {
    await this.prisma.$disconnect();
    await Promise.all([this.statementPool.end(), this.prismaPool.end()]);
  }
}

/** The rows of one statement share their times, and parsing each anew was the costliest part of reading them. */
function withSharedTimes(): pg.CustomTypesConfig {
  const types = new pg.TypeOverrides();
  const parse = types.getTypeParser(pg.types.builtins.TIMESTAMPTZ) as unknown as (text: string) => Date;
  const recent = new Map<string, Date>();
  types.setTypeParser(pg.types.builtins.TIMESTAMPTZ, (text) => {
    const known = recent.get(text);
    if (known) return known;
    if (recent.size >= RECENT_TIMES) recent.clear();
    const time = parse(text);
    recent.set(text, time);
    return time;
  });
  return types;
}

function openPool(url: string, settings: string[], log: Logger, types?: pg.CustomTypesConfig): pg.Pool {
  // Prisma's adapter reads times as UTC. A paused process must not keep its locks for long.
  const options = [...settings, 'timezone=UTC', 'idle_in_transaction_session_timeout=30s'];
  const pool = new pg.Pool({
    connectionString: url,
    application_name: 'toolbooth',
    options: options.map((setting) => `-c ${setting}`).join(' '),
    max: POOL_SIZE,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    idleTimeoutMillis: 60_000,
    keepAlive: true,
    types,
  });
  pool.on('error', (error) => log.warn({ reason: error.message }, 'an idle database connection was lost'));
  // The pool listens to idle connections only. One that breaks while lent out fails its next query.
  pool.on('connect', (client) => client.on('error', () => {}));
  return pool;
}
