import { execFileSync } from 'node:child_process';
import type { TestProject } from 'vitest/node';
import { cleanUp } from './cleanup.js';
import { REPOSITORY } from './cli.js';
import { type Cluster, startClusterOn } from './cluster.js';
import { startPostgres } from './postgres.js';
import { hasRedis } from './redis.js';
import { startTarget } from './target.js';

declare module 'vitest' {
  interface ProvidedContext {
    postgresUrl: string;
    /** Where a test file asks for the shared server. */
    sharingUrl: string;
  }
}

export default async function setUp(project: TestProject): Promise<() => Promise<void>> {
  checkRedis();
  execFileSync(process.execPath, ['scripts/build.js'], { cwd: REPOSITORY, stdio: 'inherit' });
  try {
    const postgres = await startPostgres();
    project.provide('postgresUrl', postgres.url);
    project.provide('sharingUrl', await offerSharedServer(postgres.url));
  } catch (error) {
    await cleanUp();
    throw error;
  }
  return cleanUp;
}

function checkRedis(): void {
  if (hasRedis) return;
  if (process.env.CI === 'true' || process.env.TOOLBOOTH_TEST_REQUIRE_REDIS === '1') {
    throw new Error('redis-server is not installed, and this run may not skip the tests that need it.');
  }
  console.warn('redis-server is not installed, so the tests of the Redis queue are skipped.');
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
