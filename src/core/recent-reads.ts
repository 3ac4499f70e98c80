import { LRUCache } from 'lru-cache';

/**
 * Caches reads for a short time, so that a keystroke need not wait for the store. The time counts from the start of
 * the read, so a value is never older than `lifeMs`. A read that fails is not cached.
 */
export class RecentReads<Key extends {} = string> {
  readonly #reads: LRUCache<Key, Promise<unknown>>;

  constructor(
    private readonly lifeMs: number,
    maxSize = 2000,
  ) {
    // Unlike `max`, `maxSize` allocates nothing in advance. Purging frees large values as soon as they expire.
    this.#reads = new LRUCache({ maxSize, sizeCalculation: () => 1, ttlResolution: 0, ttlAutopurge: true });
  }

  get<Value>(key: Key, read: (key: Key) => Promise<Value>): Promise<Value> {
    const cached = this.#reads.get(key);
    if (cached) return cached as Promise<Value>;
    const start = performance.now();
    const value = read(key);
    // lru-cache still serves an entry whose age equals its ttl, and keeps one with a ttl of 0 for ever.
    if (this.lifeMs > 1) this.#reads.set(key, value, { start, ttl: this.lifeMs - 1 });
    value.catch(() => this.forget(key));
    return value;
  }

  /** Call this or `clear` after a write, so that the process reads its own writes at once. */
  forget(key: Key): void {
    this.#reads.delete(key);
  }

  clear(): void {
    this.#reads.clear();
  }
}
