import { LRUCache } from 'lru-cache';

/** Well inside the five seconds in which another process's change must show. */
const FRESH_MS = 1000;
const RECENT_READS = 2000;

/** Small facts from the store, remembered for a moment so that a keystroke reads nothing. Never an access decision. */
export class RecentReads {
  readonly #reads = new LRUCache<string, Promise<unknown>>({ max: RECENT_READS, ttl: FRESH_MS });

  get<Value>(key: string, read: () => Promise<Value>): Promise<Value> {
    const remembered = this.#reads.get(key);
    if (remembered) return remembered as Promise<Value>;
    const value = read();
    this.#reads.set(key, value);
    value.catch(() => this.forget(key));
    return value;
  }

  forget(key: string): void {
    this.#reads.delete(key);
  }

  /** Called after this process's own writes, so that it reads them at once. */
  clear(): void {
    this.#reads.clear();
  }
}

interface Sized {
  byteLength: number;
}

/** Opened blobs, bounded in bytes. They are keyed by content, so they never go stale and all callers can share them. */
export class StructureCache {
  hits = 0;
  misses = 0;
  readonly #opened: LRUCache<string, Sized>;
  readonly #opening = new Map<string, Promise<Sized | undefined>>();

  constructor(maxBytes: number) {
    // A structure larger than the whole cache is still kept, or each keystroke would open it again.
    const sizeCalculation = ({ byteLength }: Sized): number =>
      Math.max(1, Math.min(Math.ceil(byteLength), maxBytes / 2));
    this.#opened = new LRUCache({ maxSize: maxBytes, sizeCalculation });
  }

  get bytes(): number {
    return this.#opened.calculatedSize;
  }

  get<Value extends Sized | undefined>(key: string, open: () => Promise<Value>): Value | Promise<Value> {
    const known = this.#opened.get(key) ?? this.#opening.get(key);
    if (known) {
      this.hits++;
      return known as Value | Promise<Value>;
    }
    this.misses++;
    const opening = open()
      .then((value) => {
        if (value) this.#opened.set(key, value);
        return value;
      })
      .finally(() => this.#opening.delete(key));
    this.#opening.set(key, opening);
    return opening;
  }
}
