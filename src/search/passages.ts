import type { Span } from '../core/document.js';
import { parseFilter, passesFilter } from '../core/filter.js';
import { LIMITS } from '../core/limits.js';
import { checkQuery, checkSize } from '../core/request-checks.js';
import type { Passage, PassagesRequest, PassagesResponse } from '../core/wire.js';
import { decodeContent } from '../index/content.js';
import type { DocumentIndex } from '../index/document-index.js';
import type { PassageFinder } from '../rag/passages.js';
import type { CollectionReader } from './collection-reader.js';

async function passageFinderOf(document: DocumentIndex): Promise<PassageFinder> {
  return document.open(['content', 'chunks', 'bm25'], async (content, chunks, bm25) => {
    const { PassageFinder } = await import('../rag/passages.js');
    return new PassageFinder(decodeContent(content), { chunks, bm25 }, document.manifest.language);
  });
}

/** A document's best passages by their words alone. A search of the collection calls it for each hit. */
export async function passagesIn(document: DocumentIndex, query: string, size: number): Promise<Passage[]> {
  const found = (await passageFinderOf(document)).find(query, size);
  return found.map(({ score: _, ...passage }) => ({ ...passage, title: document.manifest.title }));
}

export async function findPassages(
  reader: CollectionReader,
  id: string,
  { query, filter, size = 10 }: PassagesRequest,
): Promise<PassagesResponse> {
  checkQuery(query);
  checkSize(size, LIMITS.passages);
  const conditions = parseFilter(filter);
  const document = await reader.open(id);
  return {
    passages: passesFilter(document.manifest.metadata, conditions) ? await passagesIn(document, query, size) : [],
  };
}

export async function findMatches(reader: CollectionReader, query: string, document: string): Promise<Span[]> {
  checkQuery(query);
  return (await passageFinderOf(await reader.open(document))).matches(query);
}
