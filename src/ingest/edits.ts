import { checkDocument, checkDocumentId, type Document, noSuchDocument } from '../core/document.js';
import { DocqacError } from '../core/errors.js';
import type { DocumentEntry } from '../core/manifest.js';
import { checkMetadata, type Metadata } from '../core/metadata.js';
import type { CollectionStore } from '../core/store.js';
import type { IngestContext } from './context.js';
import { fileMetadata } from './file-metadata.js';
import { readerVersionOf } from './readers/version.js';
import { remove, retry, type Submission, settled, submit } from './submit.js';

/** A file's format comes from the id's extension, or else from its media type. */
export interface DocumentFile {
  id: string;
  bytes: Uint8Array;
  mediaType?: string;
  /** Added to the `folder` and `type` that the id gives, or put in their place. */
  metadata?: Metadata;
}

export interface PutOptions {
  /** False returns once the input is stored. By default the call returns when the document is indexed. */
  wait?: boolean;
  /** Skips embedding. */
  lexicalOnly?: boolean;
  /** Ends the waiting, not the indexing. */
  signal?: AbortSignal;
}

function submissionOf(input: Document | DocumentFile): Submission {
  if (!((input as Partial<DocumentFile> | null)?.bytes instanceof Uint8Array)) {
    const document = checkDocument(input);
    return { id: document.id, document };
  }
  const { id, bytes, mediaType, metadata: given } = input as DocumentFile;
  const metadata = checkMetadata({ ...fileMetadata(checkDocumentId(id), mediaType), ...checkMetadata(given, id) }, id);
  return { id, file: { name: id, bytes, mediaType, metadata, reader: readerVersionOf(id, mediaType) } };
}

export async function putDocument(
  context: IngestContext,
  collection: CollectionStore,
  input: Document | DocumentFile,
  { wait = true, lexicalOnly, signal }: PutOptions,
): Promise<DocumentEntry> {
  const submission = submissionOf(input);
  const accepted = await submit(await context.writer(), collection.name, submission, { lexicalOnly, signal });
  if (!wait) return accepted.entry;
  const entry = await settled(collection, submission.id, { signal });
  if (!entry) throw new DocqacError('conflict', `"${submission.id}" was deleted while it was being indexed.`);
  if (entry.state === 'failed' && entry.failure) throw new DocqacError(entry.failure.code, entry.failure.message);
  return entry;
}

export async function deleteDocument(context: IngestContext, collection: CollectionStore, id: string): Promise<void> {
  if (!(await remove(context, collection.name, checkDocumentId(id)))) throw noSuchDocument(collection, id);
}

/** Works from what is stored. Unlike `docqac retry` it reads no file, since a request must not reach the server's disk. */
export async function retryDocument(
  context: IngestContext,
  collection: CollectionStore,
  id: string,
): Promise<DocumentEntry> {
  const isRetried = await retry(await context.writer(), collection.name, checkDocumentId(id));
  const entry = await collection.documents.entry(id);
  if (!entry) throw noSuchDocument(collection, id);
  if (isRetried || !entry.failure) return entry;
  throw new DocqacError('conflict', `The input of "${id}" was not kept, since it cannot be read. Add it again.`);
}
