import type { DocumentIndex } from '../index/document-index.js';
import { termsOf, wordsWithTerms } from '../index/search-terms.js';
import { TopK } from '../index/top-k.js';
import { dot } from '../index/vectors.js';
import type { Embedder } from '../model/embedder.js';
import { isSameEmbedder } from '../model/embedder-id.js';
import { CHUNKS_IN_PROMPT, type PromptSettings } from './prompts.js';

const RELATED_DOCUMENTS = 10;
/** A chunk is longer than its budget, so it is read from this many characters before the query's last word. */
const LEAD = 36;

interface Hit {
  source: DocumentIndex;
  chunk: number;
}

export interface Retrieval {
  method: PromptSettings['retrieval'];
  query: string;
  document: DocumentIndex;
  /** Candidates, in any order. */
  related: readonly DocumentIndex[];
  embedder: Embedder;
}

/** Whether the document has vectors that compare with this embedder's. */
function isEmbeddedBy({ manifest: { blobs, models } }: DocumentIndex, embedder: Embedder): boolean {
  return blobs.vectors !== undefined && isSameEmbedder(models.embedder ?? '', embedder.name);
}

async function sparse(source: DocumentIndex, query: string): Promise<Hit[]> {
  const chunks = (await source.bm25()).search(termsOf(query, source.manifest.language), CHUNKS_IN_PROMPT);
  return chunks.map((chunk) => ({ source, chunk }));
}

async function dense(source: DocumentIndex, embedding: Float32Array, count: number): Promise<Hit[]> {
  return (await source.neighbours()).nearest(embedding, count).map((chunk) => ({ source, chunk }));
}

/** The nearest chunk in the documents that are most like the open one. They are scanned: opening a graph costs more. */
async function nearestRelated({ document, related, embedder }: Retrieval, embedding: Float32Array): Promise<Hit[]> {
  const { centroid } = await document.vectors();
  const sources = related.filter((source) => isEmbeddedBy(source, embedder));
  const vectors = await Promise.all(sources.map((source) => source.vectors()));
  const similar = new TopK(RELATED_DOCUMENTS);
  for (const [n, other] of vectors.entries()) similar.offer(n, dot(centroid, other.centroid));
  return similar.ids
    .flatMap((n) =>
      vectors[n]
        .nearest(embedding, 1)
        .map((chunk) => ({ source: sources[n], chunk, cosine: vectors[n].cosine(chunk, embedding) })),
    )
    .sort((a, b) => b.cosine - a.cosine)
    .slice(0, 1);
}

async function find(retrieval: Retrieval): Promise<Hit[]> {
  const { method, query, document, embedder } = retrieval;
  if (method === 'none') return [];
  // Until the semantic stage is published, BM25 stands in for the vectors.
  if (method === 'sparse' || !isEmbeddedBy(document, embedder)) return sparse(document, query);
  const embedding = await embedder.embed([query]);
  if (method === 'dense') return dense(document, embedding, CHUNKS_IN_PROMPT);
  const [nearest, related, byWords] = await Promise.all([
    dense(document, embedding, 1),
    nearestRelated(retrieval, embedding),
    sparse(document, query),
  ]);
  return [...nearest, ...related, ...byWords.filter(({ chunk }) => chunk !== nearest[0]?.chunk).slice(0, 1)];
}

/** Cuts the chunk to start shortly before the query's last term in it, since what follows may continue the query. */
function windowOf(text: string, query: string, language: string): string {
  for (const term of termsOf(query, language).reverse()) {
    const [place] = wordsWithTerms(text, new Set([term]), language);
    if (place) return place[0] <= LEAD ? text : text.slice(text.lastIndexOf(' ', place[0] - LEAD) + 1);
  }
  return text;
}

/** Up to three chunks for a query, by BM25, by embedding, or by both and from related documents too. */
export async function retrieve(retrieval: Retrieval): Promise<{ text: string; isRelated: boolean }[]> {
  return Promise.all(
    (await find(retrieval)).map(async ({ source, chunk }) => ({
      text: windowOf(await source.chunk(chunk), retrieval.query, source.manifest.language),
      isRelated: source !== retrieval.document,
    })),
  );
}
