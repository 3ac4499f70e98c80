import type { Span } from '../core/document.js';
import { DocqacError } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';
import { checkSize, checkText } from '../core/request-checks.js';
import type { Passage, PassagesRequest } from '../core/wire.js';
import { decodeContent } from '../index/content.js';
import type { DocumentIndex } from '../index/document-index.js';
import type { Trie } from '../index/trie.js';
import type { PassageFinder } from '../rag/passages.js';
import { normalise } from '../text/normalise.js';
import { documentsFor } from './choose-documents.js';
import type { CollectionReader } from './collection-reader.js';

/** Opening a document's text costs far more than its trie, so the tries choose which ones to search. */
const DOCUMENTS_SEARCHED = 8;

function checkQuery(query: string): void {
  if (checkText('query', query, LIMITS.queryLength).trim() !== '') return;
  throw new DocqacError('invalid_input', 'The query is empty. Give the text to look for.');
}

async function passageFinderOf(document: DocumentIndex): Promise<PassageFinder> {
  return document.open(['content', 'chunks', 'bm25'], async (content, chunks, bm25) => {
    const { PassageFinder } = await import('../rag/passages.js');
    return new PassageFinder(decodeContent(content), { chunks, bm25 }, document.manifest.language);
  });
}

export async function findPassages(
  reader: CollectionReader,
  { query, document, size = 10 }: PassagesRequest,
): Promise<Passage[]> {
  checkQuery(query);
  checkSize(size, LIMITS.passages);
  const documents = document === undefined ? await likeliestDocuments(reader, query) : [await reader.open(document)];
  const found = await Promise.all(
    documents.map(async (each) => {
      const passages = (await passageFinderOf(each)).find(query, size);
      return passages.map((passage) => ({ ...passage, title: each.manifest.title }));
    }),
  );
  return found
    .flat()
    .sort((a, b) => b.score - a.score)
    .slice(0, size)
    .map(({ score: _, ...passage }) => passage);
}

export async function findMatches(reader: CollectionReader, query: string, document: string): Promise<Span[]> {
  checkQuery(query);
  return (await passageFinderOf(await reader.open(document))).matches(query);
}

async function likeliestDocuments(reader: CollectionReader, query: string): Promise<DocumentIndex[]> {
  const documents = await documentsFor(reader, query);
  if (documents.length === 0) await reader.checkExists();
  const key = normalise(query);
  const fits = await Promise.all(
    documents.map(async (document) => ({ document, fit: fitOf((await document.phrases()).content, key) })),
  );
  return fits
    .sort((a, b) => b.fit - a.fit)
    .slice(0, DOCUMENTS_SEARCHED)
    .map(({ document }) => document);
}

/** Counts the query and each of its words that start a phrase in the trie. The first one's weight breaks ties. */
function fitOf(trie: Trie, key: string): number {
  const masses = [key, ...key.split(' ')].map((part) => trie.mass(part)).filter((mass) => mass > 0);
  return masses.length + (masses[0] ?? 0) / (1 + (masses[0] ?? 0));
}
