import { randomUUID } from 'node:crypto';
import type { DocumentRecord } from '../../core/document-store.js';
import type { CollectionStore } from '../../core/store.js';
import { forgetDocument } from '../../query-log/compile.js';
import { type Catalog, changeCatalog, discard, type SegmentEntry } from '../../store/catalog.js';
import { isPublishable, openSegment, publishSegment, SegmentUnreadable } from '../../store/segments.js';
import { indexedVersionOf } from '../../store/transitions.js';

/** Takes a new value with each deletion, and is emptied once a data folder has been rewritten after it. */
export const DELETION_KEY = 'deletion';

/** By id, where the listed segments have these documents. A segment that cannot be read is discarded. */
export async function locate(
  collection: CollectionStore,
  catalog: Catalog,
  ids: readonly string[],
): Promise<Map<string, [segment: SegmentEntry, document: number]>> {
  const places = new Map<string, [SegmentEntry, number]>();
  for (const segment of catalog.segments) {
    try {
      const table = await openSegment(collection, segment.id).documents();
      let deleted: Set<number> | undefined;
      for (const id of ids) {
        const document = table.find(id);
        if (document < 0) continue;
        deleted ??= new Set(segment.deleted);
        if (!deleted.has(document)) places.set(id, [segment, document]);
      }
    } catch (error) {
      // If it was merged away instead, the catalog has changed, and this change will not commit.
      if (!(error instanceof SegmentUnreadable)) throw error;
      discard(catalog, [segment.id]);
    }
  }
  return places;
}

/**
 * Makes the index agree with these records: it deletes their earlier versions, and lists the segment of their new ones.
 * Returns the records that were still current. Any number of processes may race. The records are read again after the
 * catalog, and every commit changes the catalog, so an older version can never be committed after a newer one.
 */
export async function commitDocuments(
  collection: CollectionStore,
  records: readonly DocumentRecord[],
  written?: { segment: SegmentEntry; ids: string[] },
): Promise<DocumentRecord[]> {
  const { documents } = collection;
  const committed = await changeCatalog(collection, async (catalog) => {
    if (written && !isPublishable(catalog, written.segment)) {
      publishSegment(catalog, written.segment);
      return [];
    }
    const now = await Promise.all(records.map(({ id }) => documents.record(id)));
    const current = records.filter((record, n) => indexedVersionOf(record) === indexedVersionOf(now[n]));
    const ids = new Set(current.map(({ id }) => id));
    for (const [segment, document] of (await locate(collection, catalog, [...ids])).values()) {
      segment.deleted.push(document);
      segment.firstDeletedMs ??= Date.now();
    }
    if (written)
      publishSegment(
        catalog,
        written.segment,
        written.ids.flatMap((id, document) => (ids.has(id) ? [] : document)),
      );
    return current;
  });
  // Only a data folder is rewritten, and only Redis has an auditor. A full Redis would refuse this write.
  if (!collection.auditor && committed.some(({ leftovers }) => leftovers?.searches)) {
    await collection.values.set(DELETION_KEY, Buffer.from(randomUUID()));
  }
  const clear = async (record: DocumentRecord): Promise<void> => {
    if (record.leftovers?.searches) await forgetDocument(collection, record.id);
    if (record.leftovers) await documents.clearLeftovers(record);
  };
  await Promise.all(committed.map(clear));
  return committed;
}

const gathering = new WeakMap<CollectionStore, { records: DocumentRecord[]; committed: Promise<unknown> }>();

/** Takes a deleted document out of the index with no worker. Deletes that come together share one commit. */
export async function commitDelete(collection: CollectionStore, remains: DocumentRecord): Promise<void> {
  let batch = gathering.get(collection);
  if (!batch) {
    const records: DocumentRecord[] = [];
    const committed = new Promise(setImmediate).then(() => {
      gathering.delete(collection);
      return commitDocuments(collection, records);
    });
    batch = { records, committed };
    gathering.set(collection, batch);
  }
  batch.records.push(remains);
  await batch.committed;
}
