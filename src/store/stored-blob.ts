import type { DocumentRecord, DocumentStore } from '../core/document-store.js';
import { DocqacError } from '../core/errors.js';
import type { BlobName } from '../core/manifest.js';
import { unpack } from './packing.js';
import { blobHashesOf } from './records.js';

/** A blob on its way to a child process, which does the unpacking and checking. */
export interface StoredBlob {
  name: BlobName | 'input';
  hash: string | undefined;
  packed: Uint8Array | undefined;
}

export async function fetchBlob(
  documents: DocumentStore,
  record: DocumentRecord,
  name: StoredBlob['name'],
): Promise<StoredBlob> {
  const hash = name === 'input' ? record.digest : blobHashesOf(record)[name];
  return { name, hash, packed: await documents.packed(record.id, name) };
}

/** A blob that a newer edit has replaced looks damaged too, but the store ignores the failure of an overtaken job. */
export function openBlob({ name, hash, packed }: StoredBlob): Uint8Array {
  const bytes = unpack(packed, hash);
  if (bytes) return bytes;
  throw new DocqacError('damaged_data', `The stored ${name} is damaged. Ingest the document again.`);
}
