import { setImmediate as setImmediateAsync } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { mapInSlices } from '../../src/runtime/time-slice.js';

test('other work runs while a long list is mapped', async () => {
  let otherWorkRan = false;
  setImmediate(() => {
    otherWorkRan = true;
  });
  const seen = await mapInSlices(['slow', 'next'], (item, index) => {
    const until = performance.now() + 5;
    while (performance.now() < until);
    return [item, index, otherWorkRan];
  });
  expect(seen).toEqual([
    ['slow', 0, false],
    ['next', 1, true],
  ]);
});

test('hundreds of long tasks together keep the event loop no longer than a few', async () => {
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  await setImmediateAsync();
  const tasks = Promise.all(
    Array.from({ length: 200 }, () => mapInSlices(Array(20).fill(0), () => (now += 0.5))),
  );
  const passes = [];
  for (let before = now, isOver = false; !isOver; before = now) {
    isOver = await Promise.race([tasks.then(() => true), setImmediateAsync(false)]);
    passes.push(now - before);
  }
  // Each may get as far as its first item before it looks at the clock.
  expect(Math.max(...passes)).toBeLessThanOrEqual(32 + 200 * 0.5);
  expect(Math.max(...passes.slice(4))).toBeLessThanOrEqual(10);
  expect(now).toBe(200 * 20 * 0.5);
});
