import { setTimeout as sleep } from 'node:timers/promises';

export const PATIENCE_MS = 90_000;

/** Lets waiters look again each time something has happened. */
export class Changes {
  private readonly waiters = new Set<() => void>();

  announce(): void {
    for (const look of [...this.waiters]) look();
  }

  /** Resolves with the first value that `find` gives, and rejects if it throws or patience runs out. */
  until<Value>(find: () => Value | undefined, describe: () => string): Promise<Value> {
    return new Promise((resolve, reject) => {
      const finish = (settle: () => void) => {
        clearTimeout(timer);
        this.waiters.delete(look);
        settle();
      };
      const look = () => {
        try {
          const value = find();
          if (value !== undefined) finish(() => resolve(value));
        } catch (error) {
          finish(() => reject(error));
        }
      };
      const giveUp = () => finish(() => reject(new Error(`Gave up waiting for ${describe()}`)));
      const timer = setTimeout(giveUp, PATIENCE_MS).unref();
      this.waiters.add(look);
      look();
    });
  }
}

/** Repeats `check` until it does not throw. For what offers no signal to wait on, such as a sealed event. */
export async function eventually<Value>(check: () => Value | Promise<Value>): Promise<Value> {
  const deadline = Date.now() + PATIENCE_MS;
  for (let pause = 10; ; pause = Math.min(pause * 1.5, 200)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(pause);
  }
}
