import { LRUCache } from 'lru-cache';
import type { Embedder } from '../model/embedder.js';

const SAME_MEANING = 0.9;
const CACHED_TEXTS = 100_000;

/** SBMRR's judge. Embedding takes most of a run's time, so it stops at the first match and remembers texts. */
export class SimilarityJudge {
  readonly #vectors = new LRUCache<string, Float32Array>({ max: CACHED_TEXTS });

  constructor(private readonly embedder: Embedder) {}

  async reciprocalRank(query: string, list: readonly string[]): Promise<number> {
    for (const [place, suggestion] of list.entries()) {
      if (suggestion === query || (await this.#cosine(query, suggestion)) >= SAME_MEANING) return 1 / (place + 1);
    }
    return 0;
  }

  async #cosine(a: string, b: string): Promise<number> {
    const [first, second] = [await this.#vectorOf(a), await this.#vectorOf(b)];
    return first.reduce((total, value, n) => total + value * second[n], 0);
  }

  async #vectorOf(text: string): Promise<Float32Array> {
    const vector = this.#vectors.get(text) ?? (await this.embedder.embed([text]));
    this.#vectors.set(text, vector);
    return vector;
  }
}
