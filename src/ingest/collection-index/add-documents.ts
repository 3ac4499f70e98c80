import type { DocumentRecord } from '../../core/document-store.js';
import { ignoreUnreadable } from '../../core/errors.js';
import { pagesOf } from '../../core/paging.js';
import type { CollectionStore } from '../../core/store.js';
import { changeCatalog, readCatalog } from '../../store/catalog.js';
import { writeSegment } from '../../store/segments.js';
import { fetchBlob } from '../../store/stored-blob.js';
import { commitDocuments, locate } from './commit-documents.js';
import type { SegmentTasks, StoredInput } from './segment-tasks.js';

/** A new segment takes at most this much: about a second of work. A longer document has one of its own. */
const BATCH = { documents: 2000, words: 1_000_000 };

async function inputOf({ documents }: CollectionStore, record: DocumentRecord): Promise<StoredInput[]> {
  if (!record.manifest) return [];
  const { generation, title, language, metadata } = record.manifest;
  const [trie, positions] = await Promise.all([
    fetchBlob(documents, record, 'trie'),
    fetchBlob(documents, record, 'concordance'),
  ]);
  return [{ id: record.id, generation, title, language, metadata, trie, positions }];
}

/** Returns whether every record was still current. */
async function addBatch(collection: CollectionStore, records: DocumentRecord[], tasks: SegmentTasks): Promise<boolean> {
  const inputs = (await Promise.all(records.map((record) => inputOf(collection, record)))).flat();
  const { parts, ids } = await tasks.build(inputs);
  const segment = ids.length > 0 ? await writeSegment(collection, { parts, documents: ids.length }) : undefined;
  const committed = await commitDocuments(collection, records, segment && { segment, ids });
  const built = new Set(ids);
  const damaged = committed.filter(({ id, manifest }) => manifest && !built.has(id));
  await Promise.all(damaged.map(({ id }) => collection.documents.requestRebuild(id)));
  return committed.length === records.length;
}

async function addAll(collection: CollectionStore, ids: readonly string[], tasks: SegmentTasks): Promise<boolean> {
  const records = await Promise.all(ids.map((id) => collection.documents.record(id).catch(ignoreUnreadable)));
  let [batch, words, isWhole] = [[] as DocumentRecord[], 0, true];
  for (const [n, record] of records.entries()) {
    if (record?.manifest || record?.leftovers) batch.push(record);
    words += record?.manifest?.words ?? 0;
    if (batch.length === 0 || (words < BATCH.words && n < records.length - 1)) continue;
    isWhole = (await addBatch(collection, batch, tasks)) && isWhole;
    [batch, words] = [[], 0];
  }
  return isWhole;
}

/** Brings the index up to date with every document that was published or deleted before the call. */
export async function addMarked(collection: CollectionStore, tasks: SegmentTasks): Promise<void> {
  const ids: string[] = [];
  for await (const page of collection.documents.marked('untidy')) {
    if (ids.push(...page) >= BATCH.documents) await addAll(collection, ids.splice(0), tasks);
  }
  await addAll(collection, ids, tasks);
}

/**
 * Indexes the next page of the stored documents that the index lacks, as it does in data of format 1 and after a
 * segment was lost. Returns how many documents it looked at, or undefined once the index is whole.
 */
export async function backfillPage(collection: CollectionStore, tasks: SegmentTasks): Promise<number | undefined> {
  const before = await readCatalog(collection);
  if (!before.backfill) return undefined;
  const { after } = before.backfill;
  const { ids, next } = await collection.documents.ids({ after, limit: BATCH.documents });
  const present = await locate(collection, before, ids);
  const isWhole = await addAll(
    collection,
    ids.filter((id) => !present.has(id)),
    tasks,
  );
  if (next === undefined) await dropTopicRows(collection);
  await changeCatalog(collection, async (catalog) => {
    // A segment that was discarded meanwhile may have held documents of this page.
    const still = await locate(collection, catalog, [...present.keys()]);
    if (!isWhole || still.size < present.size || !catalog.backfill || catalog.backfill.after !== after) return;
    catalog.backfill = next === undefined ? undefined : { after: next };
  });
  return ids.length;
}

/** Format 1 kept each document's topics in one ordered set, which holds words of the documents. */
async function dropTopicRows(collection: CollectionStore): Promise<void> {
  const rows = collection.orderedSet('rows');
  for await (const remove of pagesOf((range) => rows.scan(range), 5000)) await rows.update({ remove });
}
