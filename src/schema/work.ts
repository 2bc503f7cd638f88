import { setImmediate as nextTurn } from 'node:timers/promises';

/**
 * A computation that can stand aside. It yields a promise whenever it must wait or has held the
 * event loop long enough; ordinary input never yields, and so costs no turn of the loop.
 */
export type Work<Result> = Generator<Promise<unknown>, Result, unknown>;

export async function perform<Result>(work: Work<Result>): Promise<Result> {
  let step = work.next();
  while (!step.done) step = work.next(await step.value);
  return step.value;
}

export function* waitFor<Result>(promise: Promise<Result>): Work<Result> {
  return (yield promise) as Result;
}

/** Ends a check that has no verdict within its limits. It is never read as "no match", which `not` would invert. */
export class TooCostly extends Error {
  override readonly name = 'TooCostly';
}

const STEPS_PER_TURN = 10_000;
const MAX_STEPS = 10_000_000;
const CHARACTERS_PER_STEP = 32;

/** Counts work in steps, about one for each subschema applied, so that a limit does not depend on load. */
export class Meter {
  steps = 0;
  private turnEnds = STEPS_PER_TURN;

  /** True when it is time to `yield meter.pause()`. */
  spend(steps = 1): boolean {
    this.steps += steps;
    return this.steps > this.turnEnds;
  }

  /** Charges for text that was read or built. The next `spend` settles it. */
  read(characters: number): void {
    this.steps += characters / CHARACTERS_PER_STEP;
  }

  pause(): Promise<void> {
    if (this.steps > MAX_STEPS) {
      throw new TooCostly('Checking this takes too many steps. Send less data, or simplify the schema.');
    }
    this.turnEnds = this.steps + STEPS_PER_TURN;
    return nextTurn();
  }
}
