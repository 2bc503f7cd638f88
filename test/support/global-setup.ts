import { execFileSync } from 'node:child_process';
import type { TestProject } from 'vitest/node';
import { cleanUp, fastScratchFolder } from './cleanup.js';
import { REPOSITORY } from './cli.js';
import { type Cluster, startClusterOn } from './cluster.js';
import { hasPgBouncer } from './pgbouncer.js';
import { createDatabaseOn, startPostgres } from './postgres.js';
import { hasRedis } from './redis.js';
import { startTarget } from './target.js';

declare module 'vitest' {
  interface ProvidedContext {
    postgresUrl: string;
    /** The name of a database there that has the tables and no rows. Copying it is quicker than migrating. */
    migratedDatabase: string;
    /** Where a test file asks for the shared server. */
    sharingUrl: string;
  }
}

/** No test crashes or replicates the PostgreSQL that all share, so its log need hold little. */
const NEVER_RECOVERED = {
  wal_level: 'minimal',
  max_wal_senders: 0,
  full_page_writes: 'off',
  wal_compression: 'off',
  wal_init_zero: 'off',
};

export default async function setUp(project: TestProject): Promise<() => Promise<void>> {
  checkInstalled('redis-server', hasRedis);
  checkInstalled('pgbouncer', hasPgBouncer);
  execFileSync(process.execPath, ['scripts/build.js', '--bundle'], { cwd: REPOSITORY, stdio: 'inherit' });
  try {
    const postgres = await startPostgres(fastScratchFolder(), NEVER_RECOVERED);
    project.provide('postgresUrl', postgres.url);
    project.provide('migratedDatabase', await createMigratedDatabase(postgres.url));
    project.provide('sharingUrl', await offerSharedServer(postgres.url));
  } catch (error) {
    await cleanUp();
    throw error;
  }
  return cleanUp;
}

async function createMigratedDatabase(postgresUrl: string): Promise<string> {
  const built = (file: string) => import(/* @vite-ignore */ `${REPOSITORY}dist/${file}`);
  const databaseUrl = await createDatabaseOn(postgresUrl);
  await (await built('db/migrate.js')).migrate(databaseUrl);
  await (await built('calls/dispatch/queue.js')).migrateQueue(databaseUrl);
  return new URL(databaseUrl).pathname.slice(1);
}

function checkInstalled(program: string, isInstalled: boolean): void {
  if (isInstalled) return;
  const isAskedFor = program === 'redis-server' && process.env.TOOLBOOTH_TEST_REQUIRE_REDIS === '1';
  if (process.env.CI === 'true' || isAskedFor) {
    throw new Error(`${program} is not installed, and this run may not skip the tests that need it.`);
  }
  console.warn(`${program} is not installed, so the tests that need it are skipped.`);
}

/** Starts the shared server when a test file first asks for it, so that a run which needs none pays for none. */
async function offerSharedServer(postgresUrl: string): Promise<string> {
  let starting: Promise<Cluster> | undefined;
  const sharing = await startTarget(async (request) => {
    starting ??= startClusterOn(postgresUrl, { optimised: true });
    const cluster = await starting;
    request.reply(200, request.path === '/logs' ? cluster.logs : cluster.env);
  });
  return sharing.url;
}
