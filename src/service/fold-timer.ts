import { messageOf } from '../core/errors.js';
import type { Reporter } from '../core/progress.js';
import type { CollectionStore } from '../core/store.js';

const GATHER_MS = 500;

/** Gathers the searches of a busy server into one fold at a time. A fold that fails is left to the workers' sweep. */
export class FoldTimer {
  readonly #waiting = new Map<string, CollectionStore>();
  #timer?: NodeJS.Timeout;
  #running: Promise<void> = Promise.resolve();

  constructor(private readonly reporter: Reporter) {}

  request(collection: CollectionStore): void {
    this.#waiting.set(collection.name, collection);
    this.#timer ??= setTimeout(() => this.flush(), GATHER_MS);
  }

  flush(): Promise<void> {
    this.#running = this.#running.then(() => this.#foldWaiting());
    return this.#running;
  }

  async #foldWaiting(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const collections = [...this.#waiting.values()];
    this.#waiting.clear();
    for (const collection of collections) {
      try {
        await (await import('../worker/searches/fold.js')).foldSearches(collection);
      } catch (error) {
        this.reporter.notice(`Searches in "${collection.name}" are stored but not yet folded in: ${messageOf(error)}`);
      }
    }
  }
}
