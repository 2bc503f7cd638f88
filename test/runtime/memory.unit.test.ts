import { PassThrough, Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { MemoryBudget } from '../../src/runtime/memory.js';
import { readBody } from '../../src/runtime/read-body.js';

const MIB = 1024 * 1024;
const PATIENCE = { ms: 5000, refusal: () => new Error('No room') };

afterEach(() => vi.useRealTimers());

/** Opens requests of that size for a tenant until one does not fit. */
function fill(budget, tenant, bytes) {
  const accounts = [];
  for (;;) {
    const account = budget.open(tenant, PATIENCE);
    if (!account.tryReserve(bytes)) return accounts;
    accounts.push(account);
  }
}

async function isSettled(promise) {
  return Promise.race([promise.then(() => true), setImmediate(false)]);
}

describe('the budget', () => {
  test('gives one tenant under half, and a quiet one room at once beside ten busy ones', () => {
    const budget = new MemoryBudget(400 * MIB);
    fill(budget, 'first', 10 * MIB);
    expect(budget.usedBytes).toBe(180 * MIB);
    for (let tenant = 0; tenant < 9; tenant++) fill(budget, `busy ${tenant}`, 20 * MIB);
    expect(budget.usedBytes).toBeLessThanOrEqual(350 * MIB);
    expect(budget.open('quiet').tryReserve(12 * MIB)).toBe(true);
  });

  test('counts a payload once as it passes from a request to its step, and for as long as the step lasts', () => {
    const budget = new MemoryBudget(400 * MIB);
    const [request] = fill(budget, 'a', 10 * MIB);
    const step = budget.open('a');
    request.handOver(step, 6 * MIB);
    expect(budget.usedBytes).toBe(180 * MIB);
    request.close();
    expect(budget.usedBytes).toBe(176 * MIB);
    step.close();
    expect(budget.usedBytes).toBe(170 * MIB);
  });

  test('refuses a request at once for much that it holds already, where a step would wait', async () => {
    const budget = new MemoryBudget(400 * MIB);
    fill(budget, 'a', 10 * MIB);
    await expect(budget.open('a', PATIENCE).reserveHeld(10 * MIB)).rejects.toThrow('No room');
    await expect(budget.open('a').reserveHeld(10 * MIB)).resolves.toBeUndefined();
  });

  test("lets a tenant's small payloads pass its large ones, up to a bound of their own", async () => {
    const budget = new MemoryBudget(400 * MIB);
    const large = fill(budget, 'a', 10 * MIB);
    const waiting = budget.open('a', PATIENCE).reserve(10 * MIB);
    const small = fill(budget, 'a', 100_000);
    expect(small.length).toBeGreaterThan(500);
    expect(budget.usedBytes).toBeLessThan(240 * MIB);
    expect(await isSettled(waiting)).toBe(false);
    for (const account of [...small, large[0]]) account.close();
    await waiting;
  });

  test('fits a payload that is larger than itself', () => {
    const budget = new MemoryBudget(90 * MIB);
    const account = budget.open('a', PATIENCE);
    expect(account.tryReserve(500 * MIB)).toBe(true);
    account.release(490 * MIB);
    expect(budget.usedBytes).toBe(10 * MIB);
  });

  test('refuses a request whose patience runs out, and one that is closed', async () => {
    vi.useFakeTimers();
    const budget = new MemoryBudget(400 * MIB);
    fill(budget, 'a', 90 * MIB);
    const [patient, closed] = [budget.open('a', PATIENCE), budget.open('a', PATIENCE)];
    const outcomes = Promise.allSettled([patient.reserve(90 * MIB), closed.reserve(90 * MIB)]);
    closed.close();
    vi.advanceTimersByTime(PATIENCE.ms);
    expect(await outcomes).toMatchObject([
      { reason: { message: 'No room' } },
      { reason: { name: 'AbortError' } },
    ]);
    expect(budget.usedBytes).toBe(180 * MIB);
  });

  test('runs steps one at a time when the requests that await them hold the share', async () => {
    const budget = new MemoryBudget(400 * MIB);
    fill(budget, 'a', 10 * MIB);
    const [first, second] = [budget.open('a'), budget.open('a')];
    const [granted, next] = [first.reserve(60 * MIB), second.reserve(60 * MIB)];
    await granted;
    await first.reserve(60 * MIB);
    expect(await isSettled(next)).toBe(false);
    first.close();
    await next;
  });

  test('serves requests that each hold a little and need more', async () => {
    const budget = new MemoryBudget(400 * MIB);
    const requests = fill(budget, 'a', 2 * MIB);
    await Promise.all(requests.map((account) => account.reserve(90 * MIB).then(() => account.close())));
    expect(budget.usedBytes).toBe(0);
  });

  test('finishes any steps, never counts more than it has, and ends empty', async () => {
    const step = fc.record({
      tenant: fc.constantFrom(...'abcdefg'),
      needs: fc.array(fc.integer({ min: 0, max: 200 * MIB }), { minLength: 1, maxLength: 4 }),
    });
    const property = fc.asyncProperty(fc.array(step, { minLength: 20, maxLength: 60 }), async (steps) => {
      const budget = new MemoryBudget(400 * MIB);
      const run = ({ tenant, needs }) =>
        budget.withAccount(tenant, async (account) => {
          for (const bytes of needs) {
            await account.reserve(bytes);
            expect(budget.usedBytes).toBeLessThanOrEqual(budget.capacity);
          }
        });
      await Promise.all(steps.map(run));
      expect(budget.usedBytes).toBe(0);
    });
    await fc.assert(property, { seed: 1, numRuns: 50 });
  });
});

describe('a body', () => {
  const limits = { maxBytes: 4 * MIB, length: undefined, weight: 10 };

  test.each([
    ['of a declared length is not read', 3 * MIB, MIB / 16],
    ['of unknown length is read only in small part', undefined, MIB],
  ])('%s until there is room', async (_name, length, mostRead) => {
    const budget = new MemoryBudget(400 * MIB);
    const others = fill(budget, 'a', 10 * MIB);
    let read = 0;
    const stream = new Readable({
      read() {
        this.push(read < 3 * MIB ? Buffer.alloc(MIB / 16) : null);
        read += MIB / 16;
      },
    });
    const reading = readBody(stream, { ...limits, length, memory: budget.open('a', PATIENCE) });
    expect(await isSettled(reading)).toBe(false);
    expect(read).toBeLessThanOrEqual(mostRead);
    for (const account of others) account.close();
    expect((await reading).body.length).toBe(3 * MIB);
    expect(budget.usedBytes).toBe(30 * MIB);
  });

  test('is cut at its limit', async () => {
    const stream = new PassThrough().end('abcdef');
    const { body, truncated } = await readBody(stream, { ...limits, maxBytes: 4, memory: undefined });
    expect([body.toString(), truncated]).toEqual(['abcd', true]);
  });
});
