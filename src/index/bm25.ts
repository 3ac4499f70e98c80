import { BlobFormat, bufferOf } from './bytes.js';
import { lastAtMost } from './chunks.js';
import { TopK } from './top-k.js';

/**
 * `terms` is UTF-8, one term a line. Term n has `lengths[n]` postings, each a step from the previous posting's chunk and
 * the term's BM25 weight in that chunk.
 */
const FORMAT = new BlobFormat('bm25', 1, { terms: 'u8', lengths: 'u32', steps: 'u32', weights: 'u16' });

/** Weights are stored as integers, multiplied by this. */
const WEIGHT_SCALE = 32;

/** One term's BM25 weight in each chunk that holds it, in the chunks' order. */
export interface Postings {
  term: string;
  chunks: number[];
  weights: number[];
}

export function encodeBm25(postings: readonly Postings[]): Uint8Array {
  const lengths = Uint32Array.from(postings, ({ chunks }) => chunks.length);
  const steps = new Uint32Array(lengths.reduce((sum, length) => sum + length, 0));
  const weights = new Uint16Array(steps.length);
  let cell = 0;
  for (const { chunks, weights: exact } of postings) {
    for (let n = 0; n < chunks.length; n++, cell++) {
      steps[cell] = n === 0 ? chunks[0] : chunks[n] - chunks[n - 1];
      weights[cell] = Math.max(1, Math.round(exact[n] * WEIGHT_SCALE));
    }
  }
  return FORMAT.encode({ terms: Buffer.from(postings.map(({ term }) => term).join('\n')), lengths, steps, weights });
}

/** The BM25 weights of a document's chunks. A search only adds them up, so opening one builds no engine. */
export class Bm25 {
  /** Every term between two line breaks. Searching this is quicker than filling a map for a few look-ups. */
  readonly #terms: string;
  /** By term: the offset of the break before it, and its first posting. */
  readonly #breaks: Uint32Array;
  readonly #starts: Uint32Array;
  readonly #steps: Uint32Array;
  readonly #weights: Uint16Array;

  constructor(bytes: Uint8Array) {
    const { terms, lengths, steps, weights } = FORMAT.decode(bytes);
    this.#terms = `\n${bufferOf(terms).toString()}\n`;
    this.#breaks = new Uint32Array(lengths.length + 1);
    this.#starts = new Uint32Array(lengths.length + 1);
    for (let number = 0; number < lengths.length; number++) {
      this.#breaks[number + 1] = this.#terms.indexOf('\n', this.#breaks[number] + 1);
      this.#starts[number + 1] = this.#starts[number] + lengths[number];
    }
    this.#steps = steps;
    this.#weights = weights;
  }

  /** The term's weight in each chunk that holds it. */
  weightsOf(term: string): Map<number, number> {
    const weights = new Map<number, number>();
    const at = this.#terms.indexOf(`\n${term}\n`);
    if (at < 0) return weights;
    const number = lastAtMost(this.#breaks.length, (n) => this.#breaks[n], at);
    for (let cell = this.#starts[number], chunk = 0; cell < this.#starts[number + 1]; cell++) {
      chunk += this.#steps[cell];
      weights.set(chunk, this.#weights[cell] / WEIGHT_SCALE);
    }
    return weights;
  }

  /** The score of every chunk that holds one of the terms. A repeated term counts once. */
  scores(terms: Iterable<string>): Map<number, number> {
    const scores = new Map<number, number>();
    for (const term of new Set(terms)) {
      for (const [chunk, weight] of this.weightsOf(term)) scores.set(chunk, (scores.get(chunk) ?? 0) + weight);
    }
    return scores;
  }

  /** The best chunks, best first. */
  search(terms: Iterable<string>, count: number): number[] {
    const best = new TopK(count);
    for (const [chunk, score] of this.scores(terms)) best.offer(chunk, score);
    return best.ids;
  }
}
