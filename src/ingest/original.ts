import type { DocumentRecord, PackedBlob } from '../core/document-store.js';
import type { CollectionStore } from '../core/store.js';
import { pack } from '../store/packing.js';
import { fetchBlob, openBlob } from '../store/stored-blob.js';
import { decodeInput } from './input.js';
import { hasSignature } from './readers/formats.js';

/** The queued file as a blob, if it is a PDF, for the reading page to show. Redis's memory is too dear for that. */
export async function originalOf(collection: CollectionStore, record: DocumentRecord): Promise<PackedBlob | undefined> {
  if (record.state !== 'queued' || (await collection.areBlobsInMemory())) return undefined;
  const input = decodeInput(openBlob(await fetchBlob(collection.documents, record, 'input')));
  return 'file' in input && hasSignature(input.file.bytes, 'pdf')
    ? pack(input.file.bytes, { compress: false })
    : undefined;
}
