import type { DocumentRecord } from '../core/document-store.js';
import type { CollectionStore } from '../core/store.js';
import { COLLECTION_INDEX, encodePostings } from '../index/collection-index.js';
import { forgetDocument } from '../query-log/compile.js';

/**
 * Updates a document's collection index rows and logged searches, which lie outside its partition, from its record.
 * The record lists the remaining work until it is done, so a crash loses nothing. Calls may run concurrently:
 * one that finds a newer record removes the rows that it added.
 */
export async function updateCollectionIndex(collection: CollectionStore, from: DocumentRecord): Promise<void> {
  const { documents } = collection;
  const { id } = from;
  let added: string[] = [];
  for (let record: DocumentRecord | undefined = from; ; record = await documents.record(id)) {
    const add = encodePostings(id, record?.manifest?.topics ?? []);
    const stale = (record?.leftovers?.topics ?? []).flatMap((topics) => encodePostings(id, topics));
    const wanted = new Set(add);
    const remove = [...added, ...stale].filter((posting) => !wanted.has(posting));
    await collection.orderedSet(COLLECTION_INDEX).update({ add, remove });
    added = add;
    if (record?.leftovers?.searches) await forgetDocument(collection, id);
    if (record ? await documents.clearLeftovers(record) : !(await documents.record(id))) return;
  }
}
