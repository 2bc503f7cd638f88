import { expect, test, vi } from 'vitest';
import { TenantCache } from '../../src/tenants/tenant-cache.js';

const MIB = 1024 * 1024;

function cacheOfTenants() {
  const stored = { config_version: 1, limits: '{}' };
  const db = { run: async (_statement, [ids]) => ids.map((id) => ({ id, ...stored })) };
  return { cache: new TenantCache(db, 128 * MIB), stored };
}

test('a memo belongs to one version of one tenant', async () => {
  const { cache, stored } = cacheOfTenants();
  let loads = 0;
  const policyOf = async (id: string) => (await cache.current(id)).memo('policy', async () => ++loads);
  expect([await policyOf('a'), await policyOf('b'), await policyOf('a')]).toEqual([1, 2, 1]);
  stored.config_version++;
  expect([await policyOf('a'), await policyOf('a')]).toEqual([3, 3]);
});

test('a load that failed is tried again', async () => {
  const tenant = await cacheOfTenants().cache.current('a');
  await expect(tenant.memo('policy', () => Promise.reject(new Error('away')))).rejects.toThrow('away');
  expect(await tenant.memo('policy', async () => 'loaded')).toBe('loaded');
});

test("all tenants' memos share one bound, and the least recently used goes first", async () => {
  const { cache } = cacheOfTenants();
  const load = vi.fn(async (id: string) => id);
  for (const id of ['a', 'b', 'a', 'c', 'a', 'b']) {
    await (await cache.current(id)).memo(
      'tools',
      () => load(id),
      () => 50 * MIB,
    );
  }
  expect(load.mock.calls.flat()).toEqual(['a', 'b', 'c', 'b']);
});

test('a memo is weighed by what it holds, so large ones push out older ones of their tenant', async () => {
  const tenant = await cacheOfTenants().cache.current('a');
  const text = 'x'.repeat(20 * MIB);
  const load = vi.fn(async () => new Map([['rules', [{ reason: text }]]]));
  for (const key of ['one', 'one', 'two', 'one']) await tenant.memo(key, load);
  expect(load).toHaveBeenCalledTimes(3);
});
