import { createHash } from 'node:crypto';

/** A number in [0, 1) that the seed and the label fix, so that a draw does not depend on the order of the data. */
export function drawFor(seed: number, label: string): number {
  return createHash('md5').update(`${seed}\0${label}`).digest().readUIntBE(0, 6) / 2 ** 48;
}

export function shuffled<Item>(items: readonly Item[], seed: number, labelOf: (item: Item) => string): Item[] {
  return items
    .map((item) => ({ item, draw: drawFor(seed, labelOf(item)) }))
    .sort((a, b) => a.draw - b.draw)
    .map(({ item }) => item);
}
