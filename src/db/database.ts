import { setTimeout as sleep } from 'node:timers/promises';
import { PrismaPg } from '@prisma/adapter-pg';
import type pg from 'pg';
import type { Logger } from 'pino';
import { LIMITS } from '../contract/limits.js';
import { Connections, type Purpose } from './connections.js';
import { type Prisma, PrismaClient } from './generated/client.js';
import { CAUSES, causeOfOutage, isLockTimeout, READ_ONLY } from './outage.js';
import { schemaOf } from './schema.js';
import { Shares, withinShares } from './shares.js';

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

/**
 * Every named statement is written to find its rows by index. A plan is kept for the connection's life,
 * so one that was made while the tables were empty must not be a scan. A bitmap scan would also leave
 * the dead entries of the busy partial indexes unmarked.
 */
const NAMED_STATEMENTS: Purpose = {
  name: 'toolbooth',
  statementSeconds: 30,
  settings: {
    enable_seqscan: 'off',
    enable_bitmapscan: 'off',
    plan_cache_mode: 'force_generic_plan',
    // A statement that meets a lock gives way, so that it holds up neither a connection nor other tenants' rows.
    lock_timeout: '50ms',
  },
};
const PRISMA: Purpose = { name: 'toolbooth', statementSeconds: 60, mostResultBytes: 2 * LIMITS.pageBytes };

// In each pool, the shares add up to less than its size. The rest is for grouped statements and duties.
const STATEMENT_POOL = {
  size: 10,
  statements: { total: 4, perTenant: 2 },
  transactions: { total: 4, perTenant: 2 },
};
const PRISMA_POOL = {
  size: 13,
  statements: { total: 7, perTenant: 3 },
  transactions: { total: 5, perTenant: 2 },
};

const TRANSACTION_MS = 120_000;
const LOCK_PATIENCE_MS = 30_000;
const LONGEST_LOCK_PAUSE_MS = 500;
const BEGIN = `BEGIN; SET LOCAL lock_timeout = '10s'`;

const CHECK = { name: 'check', text: `SELECT WHERE current_setting('transaction_read_only')::bool` };

/** Postgres, through two pools: a slow listing never makes a transition wait for a connection. */
export class Database implements StatementRunner {
  readonly prisma: PrismaClient;
  readonly connections: Connections;
  private readonly statementPool: pg.Pool;
  private readonly prismaPool: pg.Pool;
  private readonly statements = new Shares(STATEMENT_POOL.statements);
  private readonly transactions = new Shares(STATEMENT_POOL.transactions);

  constructor(
    readonly url: string,
    log: Logger,
  ) {
    this.connections = new Connections(url, log);
    this.statementPool = this.connections.openPool(NAMED_STATEMENTS, STATEMENT_POOL.size);
    this.prismaPool = this.connections.openPool(PRISMA, PRISMA_POOL.size);
    const adapter = withinShares(new PrismaPg(this.prismaPool, { schema: schemaOf(url) }), {
      statements: new Shares(PRISMA_POOL.statements),
      transactions: new Shares(PRISMA_POOL.transactions),
    });
    this.prisma = new PrismaClient({
      adapter,
      transactionOptions: { maxWait: TRANSACTION_MS, timeout: TRANSACTION_MS },
    });
  }

  /** Runs one statement. While its rows are locked it is tried again, and holds no connection in between. */
  async run<Row>(statement: Statement, values: unknown[] = []): Promise<Row[]> {
    const giveUpAt = performance.now() + LOCK_PATIENCE_MS;
    for (let pause = 10; ; pause = Math.min(2 * pause, LONGEST_LOCK_PAUSE_MS)) {
      try {
        return await this.statements.run(values, () => this.runUnlessLocked<Row>(statement, values));
      } catch (error) {
        if (!isLockTimeout(error) || performance.now() > giveUpAt) throw error;
      }
      await sleep(pause);
    }
  }

  /** For a statement that carries several tenants' rows: see `groupAcrossTenants`. */
  async runUnlessLocked<Row>({ name, text }: Statement, values: unknown[] = []): Promise<Row[]> {
    const client = await this.statementPool.connect();
    let broken = false;
    try {
      return (await client.query({ name, text, values })).rows;
    } catch (error) {
      broken = !isLockTimeout(error);
      throw error;
    } finally {
      client.release(broken);
    }
  }

  /** Runs a tenant's named statements in one transaction, which a throw rolls back. */
  atomically<Result>(tenantId: string, work: (runner: StatementRunner) => Promise<Result>): Promise<Result> {
    return this.transactions.run([tenantId], async () => {
      const client = await this.statementPool.connect();
      let broken = false;
      try {
        await client.query(BEGIN);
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
    });
  }

  /** Why a call could not be stored now, if so. */
  async trouble(): Promise<string | undefined> {
    try {
      return (await this.run(CHECK)).length > 0 ? CAUSES[READ_ONLY] : this.connections.trouble;
    } catch (error) {
      return causeOfOutage(error) ?? `The database refuses connections: ${(error as Error).message}.`;
    }
  }

  async close(): Promise<void> {
    await this.prisma.$disconnect();
    await Promise.all([this.statementPool.end(), this.prismaPool.end()]);
  }
}
