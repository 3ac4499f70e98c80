import type { DocumentIndex } from '../index/document-index.js';
import { TopK } from '../index/top-k.js';
import { dot } from '../index/vectors.js';
import type { Embedder } from '../model/embedder.js';
import { termsOf, wordsWithTerms } from '../text/search-terms.js';
import { CHUNKS_IN_PROMPT, type PromptSettings } from './prompts.js';
import { isEmbeddedBy, meaningIn, Retriever } from './retriever.js';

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

/** The nearest chunk in the documents that are most like the open one. They are scanned: opening a graph costs more. */
async function nearestRelated({ document, related, embedder }: Retrieval, embedding: Float32Array): Promise<Hit[]> {
  const { centroid } = await document.vectors();
  const sources = related.filter((source) => isEmbeddedBy(source, embedder.name));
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
  const embedding =
    method !== 'sparse' && isEmbeddedBy(document, embedder.name) ? await embedder.embed([query]) : undefined;
  const words = method === 'dense' && embedding ? [] : termsOf(query, document.manifest.language).map((term) => [term]);
  const [outline, bm25, meaning, related] = await Promise.all([
    document.outline(),
    document.bm25(),
    embedding && meaningIn(document, embedding),
    embedding && method === 'rel+dense' ? nearestRelated(retrieval, embedding) : undefined,
  ]);
  const hits = new Retriever(outline, bm25)
    .rank({ words, meaning }, related ? CHUNKS_IN_PROMPT - 1 : CHUNKS_IN_PROMPT)
    .map(({ chunk }) => ({ source: document, chunk }));
  return [...hits.slice(0, 1), ...(related ?? []), ...hits.slice(1)];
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
