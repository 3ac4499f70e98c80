import { messageOf } from '../core/errors.js';
import type { Reporter } from '../core/progress.js';
import type { CollectionStore } from '../core/store.js';

const GATHER_MS = 500;

/** Gathers the searches of a busy server into one fold at a time. A fold that fails is left to the workers' sweep. */
export class CompileTimer {
  readonly #waiting = new Map<string, { collection: CollectionStore; outdatedScopes: Set<string> }>();
  #timer?: NodeJS.Timeout;
  #running: Promise<void> = Promise.resolve();

  constructor(private readonly reporter: Reporter) {}

  /** `outdatedScope` names a trie that an earlier release made. */
  request(collection: CollectionStore, outdatedScope?: string): void {
    const outdatedScopes = this.#waiting.get(collection.name)?.outdatedScopes ?? new Set();
    if (outdatedScope !== undefined) outdatedScopes.add(outdatedScope);
    this.#waiting.set(collection.name, { collection, outdatedScopes });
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
    for (const { collection, outdatedScopes } of collections) {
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
