import { createHash } from 'node:crypto';

/** A deterministic pseudorandom number generator. */
export class SeededRandom {
  readonly #seed: number;
  #drawCount = 0;

  constructor(seed: number) {
    this.#seed = seed;
  }

  /** Returns a number in [0, 1). */
  nextFloat(): number {
    return (
      createHash('sha256')
        .update(`${this.#seed} ${this.#drawCount++}`)
        .digest()
        .readUInt32BE() /
      2 ** 32
    );
  }

  pickItem<Item>(items: readonly Item[]): Item {
    return items[Math.floor(this.nextFloat() * items.length)] as Item;
  }
}
