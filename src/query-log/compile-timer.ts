import { messageOf } from '../core/errors.js';
import type { Reporter } from '../core/progress.js';
import type { CollectionStore } from '../core/store.js';

const DELAY_MS = 500;

/** Compiles new searches in batches, one batch at a time. If a compilation fails, the workers' sweep repeats it. */
export class CompileTimer {
  /** The collections to compile, each with the scopes whose tries an earlier release made. */
  #waiting = new Map<CollectionStore, Set<string>>();
  #timer?: NodeJS.Timeout;
  #running: Promise<void> = Promise.resolve();

  constructor(private readonly reporter: Reporter) {}

  request(collection: CollectionStore, ...outdatedScopes: string[]): void {
    this.#waiting.set(collection, new Set([...(this.#waiting.get(collection) ?? []), ...outdatedScopes]));
    this.#timer ??= setTimeout(() => this.flush(), DELAY_MS);
  }

  flush(): Promise<void> {
    this.#running = this.#running.then(() => this.#compileWaiting());
    return this.#running;
  }

  async #compileWaiting(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const batch = this.#waiting;
    this.#waiting = new Map();
    for (const [collection, outdatedScopes] of batch) {
      try {
        const { compileQueryLog, upgradeLogTrie } = await import('./compile.js');
        await compileQueryLog(collection);
        for (const scope of outdatedScopes) await upgradeLogTrie(collection, scope);
      } catch (error) {
        this.reporter.notice(`Searches in "${collection.name}" are stored but not yet folded in: ${messageOf(error)}`);
      }
    }
  }
}
