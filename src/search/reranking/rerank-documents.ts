import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Method } from '../../core/wire.js';
import type { DocumentIndex } from '../../index/document-index.js';
import { MODEL_LANGUAGE, type QuestionModels, RERANKED, reorder } from '../../rag/reranking.js';
import { isQuestion } from '../../text/questions.js';
import type { CollectionReader } from '../collection-reader.js';
import { passagesIn } from '../passages.js';
import type { SuggestOptions } from '../suggest-options.js';

/** What each place down the lexical ranking costs, in the cross-encoder's logits. */
const COST_OF_PLACE = 1;

type Order = Method & { ids: string[] };

/** The order that a first page showed, so that the next page continues it even if the models answered only one in time. */
const shown = new LRUCache<string, Order>({ max: 1000, ttl: 10 * 60_000 });

async function orderByModel(documents: DocumentIndex[], query: string, models: QuestionModels): Promise<string[]> {
  const texts = documents.map(async (document) => {
    const [best] = await passagesIn(document, query, 1);
    return `${document.manifest.title}\n${best?.snippet ?? ''}`;
  });
  const ranked = documents.map(({ id }, place) => ({ id, score: -COST_OF_PLACE * place }));
  return reorder(ranked, await models.score(query, await Promise.all(texts))).map(({ id }) => id);
}

/**
 * For a question, reorders the first ten documents by their titles and best passages. The others keep their places,
 * so a page that starts after them needs no model.
 */
export async function rerankDocuments(
  reader: CollectionReader,
  { query, ids, from }: { query: string; ids: string[]; from: number },
  options: SuggestOptions,
): Promise<Order> {
  const lexical: Order = { ids, mode: 'lexical' };
  if (from >= RERANKED || ids.length < 2 || !isQuestion(query)) return lexical;
  const documents = await reader.openAll(ids.slice(0, RERANKED));
  const isReadable =
    documents.filter(({ manifest }) => manifest.language === MODEL_LANGUAGE).length > documents.length / 2;
  if (!isReadable) return lexical;

  const versions = documents.map(({ id, manifest }) => [id, manifest.blobs.content]);
  const key = createHash('sha256')
    .update(JSON.stringify([reader.collection.name, query, versions]))
    .digest('base64');
  let first = from > 0 ? shown.get(key) : undefined;
  if (!first) {
    const reranker = await reader.context.reranker();
    const { result, fallback } = await reranker.run((models) => orderByModel(documents, query, models), options);
    first = result
      ? { ids: result, mode: 'semantic' }
      : { ids: documents.map(({ id }) => id), mode: 'lexical', fallback };
    shown.set(key, first);
  }
  // A document that could not be opened keeps its place, which holds the later pages still.
  const reordered = [...first.ids];
  const isReordered = new Set(reordered);
  return { ...first, ids: ids.map((id) => (isReordered.has(id) ? (reordered.shift() as string) : id)) };
}
