import { inject, onTestFinished, TestRunner } from 'vitest';
import { Client } from './client.js';
import { type Cluster, type ClusterOptions, startClusterOn } from './cluster.js';
import { createDatabaseOn, sql } from './postgres.js';
import { createTenantWith, type TenantOptions, type TestTenant } from './tenant.js';

async function askSetup(path: string): Promise<string> {
  const response = await fetch(`${inject('sharingUrl')}${path}`);
  const text = await response.text();
  if (!response.ok) throw new Error(`The shared server did not start. ${text}`);
  return text;
}

/** The one server that all test files share: default settings, API and worker in one process. */
export async function sharedServer() {
  const env: Record<string, string> = JSON.parse(await askSetup('/settings'));
  const url = String(env.TOOLBOOTH_PUBLIC_URL);
  return {
    url,
    env,
    operator: new Client(url, env.TOOLBOOTH_OPERATOR_TOKEN),
    anonymous: new Client(url),
    logs: () => askSetup('/logs'),
    sql: (text: string, values?: unknown[]) => sql(String(env.DATABASE_URL), text, values),
  };
}

/** A fresh tenant on the shared server. */
export async function createTenant(options?: TenantOptions): Promise<TestTenant> {
  return createTenantWith((await sharedServer()).operator, options);
}

/**
 * Processes and a database of the test's own, for what the shared server cannot show.
 * An idle server still uses the CPU, so one that a test starts ends with that test.
 */
export function startCluster(options: ClusterOptions = {}): Promise<Cluster> {
  const starting = options.postgres
    ? startClusterOn(options.postgres.url, options)
    : startClusterOn(inject('postgresUrl'), options, inject('migratedDatabase'));
  // Among concurrent tests, Vitest cannot tell which one is asking.
  const test = TestRunner.getCurrentTest();
  if (test && !test.concurrent) onTestFinished(async () => (await starting).stop());
  return starting;
}

/** The URL of a new, empty database. */
export function createDatabase(): Promise<string> {
  return createDatabaseOn(inject('postgresUrl'));
}
