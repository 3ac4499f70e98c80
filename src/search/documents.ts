import type { Caller } from '../core/caller.js';
import type { DocumentPage } from '../core/document-store.js';
import { parseFilter } from '../core/filter.js';
import { LIMITS } from '../core/limits.js';
import type { DocumentEntry } from '../core/manifest.js';
import { checkSize } from '../core/request-checks.js';
import type { DocumentListResponse, DocumentResponse, DocumentSummary, ListRequest } from '../core/wire.js';
import { decodeContent } from '../index/content.js';
import type { CollectionReader } from './collection-reader.js';
import { listFiltered } from './filtered-list.js';

/** A failure's message can quote the file or name a path, so only an admin gets it. */
export function summaryOf({ id, state, failure, manifest }: DocumentEntry, { isAdmin }: Caller): DocumentSummary {
  return {
    id,
    state,
    ...(manifest && { title: manifest.title, url: manifest.url, language: manifest.language, words: manifest.words }),
    ...(manifest?.metadata && { metadata: manifest.metadata }),
    ...(manifest?.ocr && { ocr: true }),
    ...(manifest?.leftOut && { leftOut: manifest.leftOut }),
    ...(failure && {
      error: isAdmin ? failure : { code: failure.code, message: 'The document could not be ingested.' },
    }),
  };
}

export async function getDocument(reader: CollectionReader, id: string, caller: Caller): Promise<DocumentResponse> {
  const entry = await reader.entry(id);
  if (!entry.manifest) return summaryOf(entry, caller);
  const content = await reader.indexOf(id, entry.manifest).blob('content');
  const { text, summary, pages, pageLabels, ocr } = decodeContent(content);
  return { ...summaryOf(entry, caller), text, summary, pages, pageLabels, ocrSpans: ocr };
}

async function listAll(reader: CollectionReader, page: { after?: string; limit: number }): Promise<DocumentPage> {
  const { documents } = reader.collection;
  const allowed = await reader.restriction?.list(page);
  const { entries, next } = allowed
    ? { entries: await Promise.all(allowed.ids.map((id) => documents.entry(id))), next: allowed.next }
    : await documents.list(page);
  return { entries: await reader.readable(entries), next };
}

export async function listDocuments(
  reader: CollectionReader,
  { after, size = 50, filter: conditions }: ListRequest,
  caller: Caller,
): Promise<DocumentListResponse> {
  const page = { after, limit: checkSize(size, LIMITS.listPage) };
  const filter = parseFilter(conditions);
  const { entries, next } = await (filter ? listFiltered(reader, filter, page) : listAll(reader, page));
  return { documents: entries.map((entry) => summaryOf(entry, caller)), next };
}
