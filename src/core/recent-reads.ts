const MOST_READS = 2000;

/**
 * Small facts from the store, remembered for a moment so that a keystroke reads nothing. A fact's life counts from
 * the start of its read, so it is never older than `lifeMs`. A read that fails is not remembered.
 */
export class RecentReads<Key = string> {
  /** Oldest first. */
  readonly #reads = new Map<Key, { untilMs: number; value: Promise<unknown> }>();

  constructor(private readonly lifeMs: number) {}

  get<Value>(key: Key, read: (key: Key) => Promise<Value>): Promise<Value> {
    const nowMs = performance.now();
    const remembered = this.#reads.get(key);
    if (remembered && nowMs < remembered.untilMs) return remembered.value as Promise<Value>;
    this.#makeRoom(nowMs);
    const value = read(key);
    this.#reads.set(key, { untilMs: nowMs + this.lifeMs, value });
    value.catch(() => this.forget(key));
    return value;
  }

  /** This and `clear` follow the process's own writes, so that it reads them at once. */
  forget(key: Key): void {
    this.#reads.delete(key);
  }

  clear(): void {
    this.#reads.clear();
  }

  #makeRoom(nowMs: number): void {
    for (const [key, { untilMs }] of this.#reads) {
      if (nowMs < untilMs && this.#reads.size < MOST_READS) return;
      this.#reads.delete(key);
    }
  }
}
