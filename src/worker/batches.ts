import { setImmediate as nextTurn } from 'node:timers/promises';

/** A batch is about 0.1 s of work. Its timeout is short, so that one file that hangs does not delay the others. */
export const BATCH = { items: 32, bytes: 32 * 2 ** 10, seconds: 10 };

/** Results are handed out a few at a time, since a server's suggestions share the thread that publishes them. */
const RESULTS_PER_TURN = 4;

interface Batch<Item, Result> {
  items: Item[];
  bytes: number;
  results: Promise<Result[]>;
}

/**
 * Joins the items that wait for one process into one task. Their results then come back together, so they share their
 * commits and round trips too. An item that finds a process free goes at once, alone.
 */
export class Batches<Item, Result> {
  #open: Batch<Item, Result> | undefined;

  /** `run` calls `seal` when it is ready to start, and gives a result for each item that this returns. */
  constructor(private readonly run: (seal: () => Item[]) => Promise<Result[]>) {}

  async add(item: Item, bytes: number): Promise<Result> {
    const isFull = !this.#open || this.#open.items.length === BATCH.items || this.#open.bytes + bytes > BATCH.bytes;
    const batch = isFull ? this.#start() : (this.#open as Batch<Item, Result>);
    const place = batch.items.push(item) - 1;
    batch.bytes += bytes;
    const results = await batch.results;
    for (let ahead = place; ahead >= RESULTS_PER_TURN; ahead -= RESULTS_PER_TURN) await nextTurn();
    return results[place];
  }

  #start(): Batch<Item, Result> {
    const items: Item[] = [];
    const seal = (): Item[] => {
      if (this.#open?.items === items) this.#open = undefined;
      return items;
    };
    const results = Promise.resolve()
      .then(() => this.run(seal))
      .finally(seal);
    this.#open = { items, bytes: 0, results };
    return this.#open;
  }
}
