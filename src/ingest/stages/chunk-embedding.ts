import type { Reporter } from '../../core/progress.js';
import { quantise } from '../../index/vectors.js';
import { EMBEDDING_SIZE, type Embedder } from '../../model/embedder.js';
import type { Shortlist } from '../phrases/shortlist.js';

const CHUNKS_A_REPORT = 64;

export interface EmbeddingJob {
  id: string;
  /** By chunk. */
  texts: readonly string[];
  embedder: Embedder;
  reporter: Reporter;
  /** It collects its mentions' token states from the same pass. */
  shortlist?: Shortlist;
}

/** Gives a quantised row for each chunk; those that are not `wanted` are left at zero. A text that repeats is embedded once. */
export async function embedChunks(
  { id, texts, embedder, reporter, shortlist }: EmbeddingJob,
  wanted: Iterable<number> = texts.keys(),
): Promise<Int8Array> {
  const chunksByText = new Map<string, number[]>();
  for (const chunk of wanted) {
    if (!chunksByText.get(texts[chunk])?.push(chunk)) chunksByText.set(texts[chunk], [chunk]);
  }
  const distinct = [...chunksByText];
  const cells = new Int8Array(texts.length * EMBEDDING_SIZE);
  for (let from = 0; from < distinct.length; from += CHUNKS_A_REPORT) {
    const batch = distinct.slice(from, from + CHUNKS_A_REPORT);
    const rows = await embedder.embed(
      batch.map(([text]) => text),
      (n, states) => {
        for (const chunk of batch[n][1]) shortlist?.read(chunk, states);
      },
    );
    for (const [n, [, chunks]] of batch.entries()) {
      const row = quantise(rows.subarray(n * EMBEDDING_SIZE, (n + 1) * EMBEDDING_SIZE));
      for (const chunk of chunks) cells.set(row, chunk * EMBEDDING_SIZE);
    }
    reporter.progress({ task: `Embedding ${id}`, unit: 'chunks', done: from + batch.length, total: distinct.length });
  }
  return cells;
}
