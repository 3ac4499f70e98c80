import { LRUCache } from 'lru-cache';

export interface Sized {
  byteLength: number;
}

/** Opened blobs, bounded in bytes. They are keyed by content, so they never go stale and all callers can share them. */
export class StructureCache {
  hits = 0;
  misses = 0;
  readonly #opened: LRUCache<string, Sized>;
  readonly #opening = new Map<string, Promise<Sized | undefined>>();

  /** No structure counts for more than half the cache: a huge one is still kept, or each use would open it again. */
  constructor(maxBytes = 48 * 2 ** 20) {
    const sizeCalculation = ({ byteLength }: Sized): number =>
      Math.max(1, Math.min(Math.ceil(byteLength), maxBytes / 2));
    this.#opened = new LRUCache({ maxSize: maxBytes, sizeCalculation });
  }

  get bytes(): number {
    return this.#opened.calculatedSize;
  }

  /** Callers that want the same structure at once share its opening. Without `keep`, a new one is not cached. */
  get<Value extends Sized | undefined>(key: string, open: () => Promise<Value>, keep = true): Value | Promise<Value> {
    const known = this.#opened.get(key) ?? this.#opening.get(key);
    if (known) {
      this.hits++;
      return known as Value | Promise<Value>;
    }
    this.misses++;
    const opening = open()
      .then((value) => {
        if (value && keep) this.#opened.set(key, value);
        return value;
      })
      .finally(() => this.#opening.delete(key));
    this.#opening.set(key, opening);
    return opening;
  }
}
