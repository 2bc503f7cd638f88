import { spawnSync } from 'node:child_process';
import { Child, freePort } from './child.js';

export const hasRedis = spawnSync('redis-server', ['--version']).status === 0;

/** A Redis of the test's own. It stores nothing, so a restart empties it. */
export class RedisServer {
  private child?: Child;

  constructor(private readonly port: number) {}

  get url(): string {
    return `redis://127.0.0.1:${this.port}`;
  }

  async start(): Promise<void> {
    const settings = ['--bind', '127.0.0.1', '--port', String(this.port), '--save', ''];
    this.child = new Child('redis-server', settings);
    await this.child.printed(/Ready to accept connections/);
  }

  async stop(): Promise<void> {
    await this.child?.kill();
  }

  async flush(): Promise<void> {
    const { Redis } = await import('ioredis');
    const client = new Redis(this.url);
    try {
      await client.flushall();
    } finally {
      client.disconnect();
    }
  }
}

export async function startRedis(): Promise<RedisServer> {
  const redis = new RedisServer(await freePort());
  await redis.start();
  return redis;
}
