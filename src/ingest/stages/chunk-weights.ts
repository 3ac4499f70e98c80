import { createRequire } from 'node:module';
import type { Postings } from '../../index/bm25.js';

/** The part of wink-bm25-text-search that we use; it ships no types. With no prep task, a field is a list of terms. */
interface WinkEngine {
  defineConfig(config: { fldWeights: Record<string, number> }): void;
  addDoc(fields: Record<string, readonly string[]>, id: number): void;
  consolidate(): void;
  getTokens(): Record<string, number>;
  /** After `consolidate`, `freq` holds each term's BM25 weight, by the term's number. */
  getDocs(): Record<number, { freq: Record<number, number> }>;
}

/** wink refuses fewer documents than this, so a short text is padded with empty chunks. */
const FEWEST_CHUNKS = 3;

/** The BM25 weight of each term in each chunk, as wink-bm25-text-search computes it. */
export function weighTerms(chunks: readonly (readonly string[])[]): Postings[] {
  const engine: WinkEngine = createRequire(import.meta.url)('wink-bm25-text-search')();
  engine.defineConfig({ fldWeights: { terms: 1 } });
  for (let chunk = 0; chunk < Math.max(chunks.length, FEWEST_CHUNKS); chunk++) {
    engine.addDoc({ terms: chunks[chunk] ?? [] }, chunk);
  }
  engine.consolidate();

  const numbers = engine.getTokens();
  const weighed = engine.getDocs();
  const postings: Postings[] = [];
  chunks.forEach((terms, chunk) => {
    const { freq } = weighed[chunk];
    for (const term of terms) {
      const number = numbers[term];
      postings[number] ??= { term, chunks: [], weights: [] };
      if (postings[number].chunks.at(-1) === chunk) continue;
      postings[number].chunks.push(chunk);
      postings[number].weights.push(freq[number]);
    }
  });
  return postings;
}
