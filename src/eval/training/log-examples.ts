import type { DocumentIndex } from '../../index/document-index.js';
import type { Embedder } from '../../model/embedder.js';
import type { SharedQuery } from '../../query-log/shared-queries.js';
import type { CollectionReader } from '../../search/collection-reader.js';
import { relatedTo } from '../../search/related-documents.js';
import { normalise } from '../../text/normalise.js';
import { type Counted, LogEnlarger } from './enlarge.js';
import type { TrainingExample } from './export.js';

/** A log with fewer queries than this is enlarged. */
const THIN_LOG = 2000;
/** Queries that are borrowed from other documents may not apply, so they count for less. */
const BORROWED_WEIGHT = 0.5;

/** The log's tries already rank by popularity, so the model should not spend itself on the few commonest queries. */
export const weightOfCount = (count: number): number => Math.log2(1 + count);

const weighed = (queries: readonly Counted[], share = 1): TrainingExample['queries'] =>
  queries.map(({ key, count }) => ({ key, weight: share * weightOfCount(count) }));

async function borrowedBy(
  document: DocumentIndex,
  queries: readonly Counted[],
  enlarger: LogEnlarger,
): Promise<Counted[]> {
  const { positions } = await document.phrases();
  const vectors = document.manifest.blobs.vectors && (await document.vectors());
  // Without vectors, the relevance of a borrowed query cannot be judged.
  if (!vectors) return [];
  return enlarger.borrowedBy({
    queries,
    holds: (key) => positions.count(key) > 0,
    relevanceOf: (embedding) => vectors.cosine(vectors.nearest(embedding, 1)[0], embedding),
  });
}

/** The training examples from a log, with the documents and related documents that serving would use. */
export async function logExamples(
  log: readonly SharedQuery[],
  reader: CollectionReader,
  embedder: Embedder,
): Promise<{ examples: TrainingExample[]; borrowed: number }> {
  const byDocument = new Map<string | undefined, Counted[]>();
  for (const { document, query, count } of log) {
    if (!byDocument.has(document)) byDocument.set(document, []);
    byDocument.get(document)?.push({ key: normalise(query), count });
  }
  const enlarger =
    log.length < THIN_LOG &&
    (await LogEnlarger.of(
      log.map(({ query }) => normalise(query)),
      embedder,
    ));
  const examples: TrainingExample[] = [];
  let borrowed = 0;
  for (const [id, queries] of byDocument) {
    const document = id === undefined ? undefined : await reader.open(id);
    const more = document && enlarger ? await borrowedBy(document, queries, enlarger) : [];
    const related = document ? await relatedTo(reader, document) : [];
    examples.push({ document, related, queries: [...weighed(queries), ...weighed(more, BORROWED_WEIGHT)] });
    borrowed += more.length;
  }
  return { examples, borrowed };
}
