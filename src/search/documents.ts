import type { Caller } from '../core/caller.js';
import type { DocumentPage } from '../core/document-store.js';
import { DocqacError } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';
import type { DocumentEntry } from '../core/manifest.js';
import { checkSize } from '../core/request-checks.js';
import type { DocumentListResponse, DocumentResponse, DocumentSummary, ListRequest } from '../core/wire.js';
import { decodeContent } from '../index/content.js';
import { retried } from '../store/transitions.js';
import type { CollectionReader } from './collection-reader.js';
import { countDocuments, listFiltered, narrowingOf } from './filtered-list.js';

/** A failure's message can quote the file or name a path, so only an admin gets it. */
export function summaryOf(entry: DocumentEntry, { isAdmin }: Caller): DocumentSummary {
  const { id, state, failure, manifest } = entry;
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
    ...(isAdmin && retried(entry) && { canRetry: true }),
  };
}

export async function getDocument(
  reader: CollectionReader,
  id: string,
  caller: Caller,
  withText = true,
): Promise<DocumentResponse> {
  const entry = await reader.entry(id);
  if (withText) reader.noteOpened(entry);
  if (!entry.manifest || !withText) return summaryOf(entry, caller);
  const content = await reader.indexOf(id, entry.manifest).blob('content');
  const { text, summary, pages, pageLabels, ocr } = decodeContent(content);
  return {
    ...summaryOf(entry, caller),
    text,
    summary,
    pages,
    pageLabels,
    ocrSpans: ocr,
    fileVersion: entry.manifest.blobs.original,
  };
}

/** With a `version`, a reader who fetches the file in parts never gets parts of two files. */
export async function getFile(reader: CollectionReader, id: string, version?: string): Promise<Uint8Array> {
  const document = await reader.open(id);
  const { original } = document.manifest.blobs;
  if (version !== undefined && version !== original) {
    throw new DocqacError('conflict', `"${id}" has changed since it was opened. Open it again.`);
  }
  if (original) return document.original();
  throw new DocqacError('not_found', `No file is kept for "${id}". Only PDFs are, where blobs are not in Redis.`);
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
  request: ListRequest,
  caller: Caller,
): Promise<DocumentListResponse> {
  const page = { after: request.after, limit: checkSize(request.size ?? 50, LIMITS.listPage) };
  const narrowing = await narrowingOf(reader, request);
  const { entries, next } = await (narrowing ? listFiltered(reader, narrowing, page) : listAll(reader, page));
  const documents = entries.map((entry) => summaryOf(entry, caller));
  return { documents, next, ...(request.total && (await countDocuments(reader, narrowing))) };
}
