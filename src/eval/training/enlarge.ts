import { createRequire } from 'node:module';
import { TopK } from '../../index/top-k.js';
import { dot } from '../../index/vectors.js';
import type { Embedder } from '../../model/embedder.js';
import { sum } from '../statistics.js';

const NEIGHBOURS = 100;
const COUNT_FROM = 5;
/** The least cosine between a borrowed query and the document's nearest chunk. */
const LEAST_RELEVANCE = 0.3;

/** A normalised query and how often it was made. */
export interface Counted {
  key: string;
  count: number;
}

export interface Target {
  /** The document's own logged queries. */
  queries: readonly Counted[];
  holds(key: string): boolean;
  /** The cosine to its nearest chunk. */
  relevanceOf(embedding: Float32Array): number;
}

function isNearDuplicate(a: string, b: string): boolean {
  if (Math.abs(a.length - b.length) > 1) return false;
  const { LevenshteinDistance } = createRequire(import.meta.url)(
    'natural/lib/natural/distance/levenshtein_distance.js',
  );
  return LevenshteinDistance(a, b) <= 1;
}

/** Enlarges a thin log as the DocQAC paper does: a document borrows logged queries that are like its own and that it holds. */
export class LogEnlarger {
  private constructor(private readonly embeddings: ReadonlyMap<string, Float32Array>) {}

  /** `keys` are all the logged queries that may be learned from, those of every target among them. */
  static async of(keys: Iterable<string>, embedder: Embedder): Promise<LogEnlarger> {
    const embeddings = new Map<string, Float32Array>();
    for (const key of new Set(keys)) embeddings.set(key, await embedder.embed([key]));
    return new LogEnlarger(embeddings);
  }

  borrowedBy({ queries, holds, relevanceOf }: Target): Counted[] {
    const keys = [...this.embeddings.keys()];
    const own = queries.map(({ key }) => key);
    const neighbours = new Set(own.flatMap((key) => this.#nearest(key, keys, NEIGHBOURS).ids.map((id) => keys[id])));
    const borrowed: Counted[] = [];
    for (const key of neighbours) {
      if (!holds(key) || [...queries, ...borrowed].some((other) => isNearDuplicate(key, other.key))) continue;
      if (relevanceOf(this.#embeddingOf(key)) < LEAST_RELEVANCE) continue;
      const { ids, weights } = this.#nearest(key, own, COUNT_FROM);
      if (ids.length > 0)
        borrowed.push({ key, count: sum(ids.map((id, n) => weights[n] * queries[id].count)) / sum(weights) });
    }
    return borrowed;
  }

  #embeddingOf(key: string): Float32Array {
    return this.embeddings.get(key) as Float32Array;
  }

  #nearest(key: string, among: readonly string[], count: number): TopK {
    const embedding = this.#embeddingOf(key);
    const best = new TopK(count, 0);
    for (const [row, other] of among.entries()) best.offer(row, dot(embedding, this.#embeddingOf(other)));
    return best;
  }
}
