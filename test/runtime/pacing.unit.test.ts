import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { afterIo, afterIoFor, noteConnection } from '../../src/runtime/after-io.js';
import { MemoryBudget } from '../../src/runtime/memory.js';
import { paced } from '../../src/runtime/pacing.js';

const MIB = 1024 * 1024;

test("a tenant's large payloads come one after another, and neither small ones nor another tenant's wait for them", async () => {
  const budget = new MemoryBudget(MIB);
  const order = [];
  const handle = async (tenant, name, bytes) => {
    await paced(budget.open(tenant), bytes);
    order.push(name);
  };
  await Promise.all([
    handle('noisy', 'first', MIB),
    handle('noisy', 'second', MIB),
    handle('noisy', 'small', 1000),
    handle('quiet', 'neighbour', MIB),
  ]);
  expect(order).toEqual(['small', 'first', 'neighbour', 'second']);
});

test("a tenant's burst is spread over passes of the event loop, and a neighbour goes ahead of its rest", async () => {
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  const order = [];
  const work = async (tenant, name) => {
    await afterIoFor(tenant);
    now += 1;
    order.push(name);
  };

  const burst = Array.from({ length: 100 }, (_, n) => work('noisy', n));
  await burst[0];
  await Promise.all([...burst, work('quiet', 'neighbour')]);

  expect(order.indexOf('neighbour')).toBeLessThanOrEqual(16);
  expect(order.filter((name) => name !== 'neighbour')).toEqual([...burst.keys()]);
});

test('work stands back until the connections that are waiting have been accepted', async () => {
  let accepted = 0;
  const server = createServer((socket) => {
    accepted++;
    noteConnection();
    socket.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  // A slow machine must not use up the time that accepting is given.
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  onTestFinished(() => {
    clock.mockRestore();
    server.close();
  });

  const connect = `let left = 20;
    for (let n = 0; n < 20; n++) net.connect(${server.address().port}, '127.0.0.1', () => --left || process.exit());`;
  execFileSync(process.execPath, ['--eval', connect]);
  await once(server, 'connection');
  await afterIo();
  expect(accepted).toBe(20);
});

test('tasks that each take long get a pass of their own, however few a tenant has', async () => {
  let now = performance.now();
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  let pass = 0;
  let timer = setImmediate(function count() {
    pass++;
    timer = setImmediate(count);
  });
  onTestFinished(() => clearImmediate(timer));
  const work = async () => {
    await afterIoFor('heavy');
    now += 20;
    return pass;
  };
  expect(new Set(await Promise.all([work(), work(), work()])).size).toBe(3);
});
