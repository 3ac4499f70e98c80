import type { Span } from '../core/document.js';
import type { Bm25 } from '../index/bm25.js';
import type { Spans } from '../index/chunks.js';
import { TopK } from '../index/top-k.js';
import type { VectorSearch, Vectors } from '../index/vectors.js';

/** A query's embedding, and the document's vectors from the same embedder. */
export interface Meaning {
  embedding: Float32Array;
  vectors: Vectors;
  neighbours: VectorSearch;
}

export interface RankedChunk {
  chunk: number;
  score: number;
  /** 0 without an embedding. */
  cosine: number;
}

/** BM25 and the vectors each put forward this many chunks, or more if more are asked for. */
const CANDIDATES = 48;

/**
 * What a point of BM25 and a unit of cosine count in the chunk itself, beside it, and in the chunk that opens its section.
 * Fitted as a softmax over the candidates, so a score is a log-odds and needs no scaling for each query.
 */
const WEIGHTS = {
  bm25: { own: 0.28, around: 0.2, opening: 0.15 },
  cosine: { own: 7, around: 3, opening: 8 },
};

type Postings = ReadonlyMap<number, number>[];

/** The BM25 score of a run of chunks, in which each term counts where it weighs most. */
function bm25Of(postings: Postings, first: number, last: number): number {
  let score = 0;
  for (const weights of postings) {
    let best = 0;
    for (let chunk = first; chunk <= last; chunk++) best = Math.max(best, weights.get(chunk) ?? 0);
    score += best;
  }
  return score;
}

/** Ranks one document's chunks by BM25 and by embedding, each in the light of its neighbours and its section. */
export class Retriever {
  constructor(
    private readonly outline: Record<'chunks' | 'headings', Spans>,
    private readonly bm25: Bm25,
  ) {}

  /** Best first. With no terms it goes by meaning alone, and with no meaning by words alone. */
  rank(terms: Iterable<string>, meaning: Meaning | undefined, count: number): RankedChunk[] {
    const distinct = [...new Set(terms)];
    const depth = Math.max(CANDIDATES, count);
    const nearest = meaning?.neighbours.nearest(meaning.embedding, depth) ?? [];
    const postings = distinct.map((term) => this.bm25.weightsOf(term));
    const candidates = [...new Set([...this.bm25.search(distinct, depth), ...nearest])].sort((a, b) => a - b);
    const cosineOf = (chunk: number): number => meaning?.vectors.cosine(chunk, meaning.embedding) ?? 0;
    const ranked = candidates.map((chunk) => {
      const [opening, end] = this.#sectionOf(chunk);
      const [before, after] = [Math.max(opening, chunk - 1), Math.min(end - 1, chunk + 1)];
      const cosine = cosineOf(chunk);
      const score =
        WEIGHTS.bm25.own * bm25Of(postings, chunk, chunk) +
        WEIGHTS.bm25.around * bm25Of(postings, before, after) +
        WEIGHTS.bm25.opening * bm25Of(postings, opening, opening) +
        WEIGHTS.cosine.own * cosine +
        (WEIGHTS.cosine.around * (cosineOf(before) + cosineOf(after))) / 2 +
        WEIGHTS.cosine.opening * cosineOf(opening);
      return { chunk, score, cosine };
    });
    return ranked.sort((a, b) => b.score - a.score).slice(0, count);
  }

  /** The run of chunks under the same heading, which the first one holds. Text above any heading is a section too. */
  #sectionOf(chunk: number): Span {
    const { chunks, headings } = this.outline;
    const heading = headings.lastFrom(chunks.at(chunk)[1] - 1);
    const chunkOf = (place: number): number => Math.max(0, chunks.lastFrom(headings.at(place)[1] - 1));
    const end = heading + 1 < headings.size ? chunkOf(heading + 1) : chunks.size;
    return [heading < 0 ? 0 : Math.min(chunk, chunkOf(heading)), Math.max(chunk + 1, end)];
  }
}
