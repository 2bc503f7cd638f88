// The limits that would take ten thousand sockets, or a slow database, to reach through the API.
import { expect, onTestFinished, test, vi } from 'vitest';
import { Waits } from '../../src/calls/read/waits.js';
import { Usage } from '../../src/tenants/usage.js';

const refusal = (status: number) => expect.objectContaining({ status });

test("a tenant's wait past 10,000 is a 429, for that tenant alone and until one ends", () => {
  const waits = new Waits(undefined, undefined);
  const [leave] = Array.from({ length: 10_000 }, () => waits.open('a'));
  expect(() => waits.open('a')).toThrow(refusal(429));
  waits.open('b');
  leave();
  waits.open('a');
  expect(waits.hasRoom('a')).toBe(false);
});

test('a write that was refused gives its room back, even while a slow count is trusted', async () => {
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  onTestFinished(() => clock.mockRestore());
  const usage = new Usage(async () => {
    clock.mockReturnValue(performance.now() + 1000);
    return 0;
  });
  (await usage.take(6000, 10_000))(false);
  (await usage.take(6000, 10_000))();
  expect(await usage.take(6000, 10_000)).toBeUndefined();
});
