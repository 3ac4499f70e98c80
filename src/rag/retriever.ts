import type { Span } from '../core/document.js';
import type { Bm25 } from '../index/bm25.js';
import type { Spans } from '../index/chunks.js';
import type { DocumentIndex } from '../index/document-index.js';
import { TopK } from '../index/top-k.js';
import type { VectorSearch, Vectors } from '../index/vectors.js';
import { isSameEmbedder } from '../model/embedder-id.js';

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

/** For each of a query's words, its weight in the chunks that hold it. */
type Postings = ReadonlyMap<number, number>[];

export interface RetrievalQuery {
  /** Each word's BM25 terms. A word counts once, by the heaviest of them. */
  words: readonly (readonly string[])[];
  meaning?: Meaning;
  /** If given, only these chunks are ranked. */
  among?: readonly number[];
}

/** Whether the document has vectors that compare with those of the embedder with this id. */
export function isEmbeddedBy({ manifest: { blobs, models } }: DocumentIndex, embedder: string): boolean {
  return blobs.vectors !== undefined && isSameEmbedder(models.embedder ?? '', embedder);
}

export async function meaningIn(document: DocumentIndex, embedding: Float32Array): Promise<Meaning> {
  return { embedding, vectors: await document.vectors(), neighbours: await document.neighbours() };
}

/** The BM25 score of a run of chunks, in which each word counts where it weighs most. */
function bm25Of(postings: Postings, first: number, last: number): number {
  let score = 0;
  for (const weights of postings) {
    let best = 0;
    for (let chunk = first; chunk <= last; chunk++) best = Math.max(best, weights.get(chunk) ?? 0);
    score += best;
  }
  return score;
}

function bestByBm25(postings: Postings, count: number): number[] {
  const scores = new Map<number, number>();
  for (const weights of postings) {
    for (const [chunk, weight] of weights) scores.set(chunk, (scores.get(chunk) ?? 0) + weight);
  }
  const best = new TopK(count);
  for (const [chunk, score] of scores) best.offer(chunk, score);
  return best.ids;
}

/** Ranks one document's chunks by BM25 and by embedding, each in the light of its neighbours and its section. */
export class Retriever {
  constructor(
    private readonly outline: Record<'chunks' | 'headings', Spans>,
    private readonly bm25: Bm25,
  ) {}

  /** Best first. With no words it goes by meaning alone, and with no meaning by words alone. */
  rank({ words, meaning, among }: RetrievalQuery, count: number): RankedChunk[] {
    const postings = [...new Map(words.map((terms) => [terms.join(), terms])).values()].map((terms) =>
      this.#weightsOf(terms),
    );
    const depth = Math.max(CANDIDATES, count);
    const found = among ?? [
      ...bestByBm25(postings, depth),
      ...(meaning?.neighbours.nearest(meaning.embedding, depth) ?? []),
    ];
    const candidates = [...new Set(found)].sort((a, b) => a - b);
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

  #weightsOf([term = '', ...others]: readonly string[]): Map<number, number> {
    const weights = this.bm25.weightsOf(term);
    for (const other of others) {
      for (const [chunk, weight] of this.bm25.weightsOf(other))
        weights.set(chunk, Math.max(weight, weights.get(chunk) ?? 0));
    }
    return weights;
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
