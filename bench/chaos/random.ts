import { createHash } from 'node:crypto';

/** Choices that depend only on the seed, so that a run's plan can be repeated. Its timing cannot. */
export class Random {
  private draws = 0;

  constructor(private readonly seed: string) {}

  between(least: number, most: number): number {
    const draw = createHash('sha256')
      .update(`${this.seed}:${this.draws++}`)
      .digest()
      .readUInt32BE();
    return least + (draw % (most - least + 1));
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)] as Item;
  }

  shuffle<Item>(items: readonly Item[]): Item[] {
    const rest = [...items];
    return items.flatMap(() => rest.splice(this.between(0, rest.length - 1), 1));
  }
}
