import { randomBytes } from 'node:crypto';
import { type Child, type Exit, freePort, type Settings } from './child.js';
import { scratchFolder } from './cleanup.js';
import { type CliOptions, startCli } from './cli.js';
import { Client } from './client.js';
import { createDatabaseOn, type PostgresServer, sql } from './postgres.js';
import { type RedisServer, startRedis } from './redis.js';
import { respond, startTarget, type Target } from './target.js';
import { createTenantWith, type TenantOptions, type TestTenant } from './tenant.js';

export type Roles = 'api,worker' | 'api' | 'worker';

export interface ClusterOptions extends Pick<CliOptions, 'optimised'> {
  /** One entry for each process. The first is the one that tenants' clients talk to. */
  processes?: Roles[];
  queue?: 'postgres' | 'redis';
  eager?: boolean;
  leaseSeconds?: number;
  /** Worker slots in each process. */
  slots?: number;
  /** Further settings for every process. */
  env?: Settings;
  /** A PostgreSQL from `startPostgres`, for a test that stops it. */
  postgres?: Pick<PostgresServer, 'url'>;
}

const OUTSIDE_SERVICES = ['OPENAI', 'ANTHROPIC', 'INFERENCE_SH', 'DUCKDUCKGO', 'JINA', 'SLACK'];

/** Points every outside service that has a default address at `<target>/<service>`, such as `/openai`. */
export function outsideSettings(target: { url: string }): Settings {
  return Object.fromEntries(
    OUTSIDE_SERVICES.map((name) => [`TOOLBOOTH_${name}_URL`, `${target.url}/${name.toLowerCase()}`]),
  );
}

/** One `toolbooth serve`, which keeps its port when it is started again. */
export class ServerProcess {
  readonly url: string;
  private readonly lives: Child[] = [];

  constructor(
    private readonly env: Settings,
    private readonly optimised?: boolean,
  ) {
    this.url = `http://127.0.0.1:${env.PORT}`;
  }

  get child(): Child {
    const child = this.lives.at(-1);
    if (!child) throw new Error('The process was never started.');
    return child;
  }

  /** All that it has printed, across restarts. */
  get logs(): string {
    return this.lives.map((life) => life.output).join('');
  }

  async start(env: Settings = {}): Promise<void> {
    this.lives.push(startCli(['serve'], { env: { ...this.env, ...env }, optimised: this.optimised }));
    await this.child.printed(/"msg":"listening"/);
  }

  /** `kill -9`. */
  kill(): Promise<Exit> {
    return this.child.kill();
  }

  /** Sends SIGTERM, and resolves when it has drained and gone. */
  terminate(): Promise<Exit> {
    return this.child.kill('SIGTERM');
  }

  async restart(env?: Settings): Promise<void> {
    await this.kill();
    await this.start(env);
  }

  pause(): void {
    this.child.process.kill('SIGSTOP');
  }

  resume(): void {
    this.child.process.kill('SIGCONT');
  }
}

/** Toolbooth processes that share a database of their own. */
export class Cluster {
  readonly processes: ServerProcess[] = [];

  constructor(
    /** The settings that every process gets. */
    readonly env: Settings,
    /** Stands in for every outside service. It answers 404 until a test gives it handlers. */
    readonly outside: Target,
    readonly redis?: RedisServer,
    private readonly optimised?: boolean,
  ) {}

  get url(): string {
    return String(this.env.TOOLBOOTH_PUBLIC_URL);
  }

  get databaseUrl(): string {
    return String(this.env.DATABASE_URL);
  }

  get operator(): Client {
    return new Client(this.url, this.env.TOOLBOOTH_OPERATOR_TOKEN);
  }

  get logs(): string {
    return this.processes.map((server) => server.logs).join('');
  }

  createTenant(options?: TenantOptions): Promise<TestTenant> {
    return createTenantWith(this.operator, options);
  }

  sql(text: string, values?: unknown[]) {
    return sql(this.databaseUrl, text, values);
  }

  /** Starts one more process. */
  async add(roles: Roles = 'api,worker', env: Settings = {}): Promise<ServerProcess> {
    const server = await this.prepare(roles, env);
    await server.start();
    return server;
  }

  /** Gives one more process its place and port, without starting it. */
  async prepare(roles: Roles, env: Settings = {}): Promise<ServerProcess> {
    const PORT = this.processes.length === 0 ? new URL(this.url).port : String(await freePort());
    const server = new ServerProcess({ ...this.env, PORT, TOOLBOOTH_ROLES: roles, ...env }, this.optimised);
    this.processes.push(server);
    return server;
  }

  /** Kills everything. That also happens by itself when the test file ends. */
  async stop(): Promise<void> {
    await Promise.all(this.processes.map((server) => server.kill()));
    await Promise.all([this.redis?.stop(), this.outside.stop()]);
  }
}

export async function startClusterOn(
  postgresUrl: string,
  options: ClusterOptions = {},
  template?: string,
): Promise<Cluster> {
  const outside = await startTarget(respond(404, 'No test is playing this outside service.'));
  const redis = options.queue === 'redis' ? await startRedis() : undefined;
  const env = {
    DATABASE_URL: await createDatabaseOn(postgresUrl, template),
    REDIS_URL: redis?.url,
    TOOLBOOTH_DATA_DIR: scratchFolder(),
    TOOLBOOTH_MASTER_KEY: randomBytes(32).toString('base64'),
    TOOLBOOTH_OPERATOR_TOKEN: randomBytes(24).toString('hex'),
    TOOLBOOTH_PUBLIC_URL: `http://127.0.0.1:${await freePort()}`,
    TOOLBOOTH_EAGER: options.eager?.toString(),
    TOOLBOOTH_LEASE_SECONDS: options.leaseSeconds?.toString(),
    TOOLBOOTH_WORKER_CONCURRENCY: options.slots?.toString(),
    ...outsideSettings(outside),
    ...options.env,
  };
  const cluster = new Cluster(env, outside, redis, options.optimised);
  for (const roles of options.processes ?? ['api,worker' as const]) await cluster.prepare(roles);
  await Promise.all(cluster.processes.map((server) => server.start()));
  return cluster;
}
