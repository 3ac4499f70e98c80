import type { CollectionStore, Store } from '../core/store.js';
import { readCatalog } from '../store/catalog.js';
import { collectGarbage } from '../store/segments.js';
import { addMarked } from './collection-index/add-documents.js';
import { DELETION_KEY } from './collection-index/commit-documents.js';
import { merge } from './collection-index/merge.js';
import type { SegmentTasks } from './collection-index/segment-tasks.js';

/** Rewrites a data folder, and takes note that the deletions which came before have left it. */
async function rewrite(collection: CollectionStore, deletion: Uint8Array | undefined): Promise<void> {
  await collection.collectBlobs();
  await collection.purge();
  if (deletion?.length) await collection.values.replace(DELETION_KEY, deletion, new Uint8Array());
}

/** Removes now what is left of deleted and replaced text: in the collection index, among the blobs and in a data folder. */
export async function purgeNow(collection: CollectionStore, tasks: SegmentTasks): Promise<void> {
  await addMarked(collection, tasks);
  const deletion = await collection.values.get(DELETION_KEY);
  const startedMs = Date.now();
  for (;;) {
    const { segments } = await readCatalog(collection);
    const segment = segments.find(({ firstDeletedMs = Infinity }) => firstDeletedMs <= startedMs);
    if (!segment) break;
    await merge(collection, [segment], tasks);
  }
  await collectGarbage(collection);
  await rewrite(collection, deletion);
}

/** Rewrites a data folder in which documents were deleted, once merges have dropped their words and no input waits. */
export async function purgeWhenDue(store: Store): Promise<void> {
  for (const name of await store.collections()) {
    const collection = store.collection(name);
    const deletion = await collection.values.get(DELETION_KEY);
    if (!deletion?.length) continue;
    const [{ segments, unlisted }, { lexical }] = await Promise.all([
      readCatalog(collection),
      collection.documents.tally(),
    ]);
    const isMerged = unlisted.length === 0 && segments.every(({ deleted }) => deleted.length === 0);
    if (isMerged && lexical === 0) await rewrite(collection, deletion);
  }
}
