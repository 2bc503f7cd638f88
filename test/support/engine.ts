import type { ClusterOptions } from './cluster.js';
import { hasRedis } from './redis.js';
import { stall, startTarget } from './target.js';
import type { TestTenant } from './tenant.js';

export type EngineMode = Required<Pick<ClusterOptions, 'queue' | 'eager'>>;

/** Every way in which a call can reach a worker on this machine. */
export const ENGINE_MODES: EngineMode[] = [
  { queue: 'postgres', eager: true },
  { queue: 'postgres', eager: false },
  ...(hasRedis ? [true, false].map((eager) => ({ queue: 'redis' as const, eager })) : []),
];

/** Each backend once and each kind of start once, for tests in which the two do not meet. */
export const TWO_MODES: EngineMode[] = [
  { queue: 'postgres', eager: true },
  { queue: hasRedis ? 'redis' : 'postgres', eager: false },
];

/** Fills the tenant's only slot, so that its next calls stay queued. The function returned frees the slot. */
export async function blockQueue(tenant: TestTenant): Promise<() => Promise<void>> {
  const limits = { concurrency: 1, egress_allow: ['127.0.0.1'] };
  await tenant.operator.patch(`/v1/tenants/${tenant.id}`, { limits }).expect(200);
  const target = await startTarget(stall);
  await tenant.httpTool('blocker', target, { timeout: 120 });
  await tenant.admin.call('blocker', {}, { wait: 0 });
  const request = await target.received();
  return async () => {
    request.reply();
    await request.closed;
  };
}

export function times<Item>(count: number, make: (index: number) => Item): Promise<Awaited<Item>[]> {
  return Promise.all(Array.from({ length: count }, (_, index) => make(index)));
}

export const idsOf = (items: { id: string }[]): string[] => items.map((item) => item.id);
