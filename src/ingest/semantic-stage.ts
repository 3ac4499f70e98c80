import type { Document } from '../core/document.js';
import type { Blobs } from '../core/manifest.js';
import type { Reporter } from '../core/progress.js';
import { decodeOutline } from '../index/chunks.js';
import { buildHnsw } from '../index/hnsw.js';
import { SUMMARY } from '../index/texts.js';
import { buildVectors, quantise, Vectors } from '../index/vectors.js';
import { EMBEDDING_SIZE, type Embedder } from '../model/embedder.js';
import { summaryOf } from './summary.js';

const CHUNKS_A_REPORT = 32;

/** The chunks' embeddings, a graph over them if the document is long, and its summary. */
export async function compileSemantic(
  document: Document,
  blobs: { chunks: Uint8Array },
  embedder: Embedder,
  reporter: Reporter,
): Promise<Blobs> {
  const outline = decodeOutline(blobs.chunks);
  const texts = outline.chunks.textsIn(document.text);
  const cells = new Int8Array(texts.length * EMBEDDING_SIZE);
  for (let from = 0; from < texts.length; from += CHUNKS_A_REPORT) {
    const batch = texts.slice(from, from + CHUNKS_A_REPORT);
    cells.set(quantise(await embedder.embed(batch)), from * EMBEDDING_SIZE);
    reporter.progress({
      task: `Embedding ${document.id}`,
      unit: 'chunks',
      done: from + batch.length,
      total: texts.length,
    });
  }
  const bytes = buildVectors(cells, EMBEDDING_SIZE);
  const vectors = new Vectors(bytes);
  const hnsw = await buildHnsw(vectors);
  return { vectors: bytes, ...(hnsw && { hnsw }), summary: SUMMARY.encode(summaryOf(document, outline, vectors)) };
}
