import { noSuchCollection } from '../core/document.js';
import type { DocumentRecord } from '../core/document-store.js';
import { pagesOf } from '../core/paging.js';
import type { CollectionStore } from '../core/store.js';
import { logRevisionKey, logTrieKey } from '../query-log/log-trie.js';
import { PAGE, rangeOf, readSearch, SEARCHES, WHOLE_COLLECTION } from '../query-log/records.js';
import { USER_KEYS } from '../query-log/user-keys.js';
import { BLOCKLIST } from '../store/blocked-terms.js';
import { changeCatalog, retire } from '../store/catalog.js';
import { hasCollection, markDropped } from '../store/collections.js';
import { replaceQueryModels } from '../store/query-models.js';
import { RULES } from '../store/rules.js';
import { collectGarbage } from '../store/segments.js';
import { writeSiteRanker } from '../store/site-ranker.js';
import { closeSource, forgetRecentSource, readSource } from '../store/sync-source.js';
import { SYNC_STATE } from '../store/sync-state.js';
import { commitDocuments } from './collection-index/commit-documents.js';
import type { IngestContext } from './context.js';
import { REFUSED_INPUTS } from './files/refused-inputs.js';
import { MISSING_DOCUMENTS, SKIPPED_ROWS } from './sync/plan.js';

async function clearSet(
  collection: CollectionStore,
  name: string,
  before?: (page: string[]) => Promise<void>,
): Promise<void> {
  const set = collection.orderedSet(name);
  for await (const page of pagesOf((range) => set.scan(range), PAGE)) {
    await before?.(page);
    await set.update({ remove: page });
  }
}

async function deleteLog(collection: CollectionStore): Promise<void> {
  const deleteTries = async (scopes: Iterable<string>): Promise<void> => {
    const keys = [...scopes].flatMap((scope) => [logTrieKey(scope), logRevisionKey(scope)]);
    await Promise.all(keys.map((key) => collection.values.delete(key)));
  };
  // Only the searches say which documents have a trie, so each trie goes before its searches.
  await clearSet(collection, SEARCHES, (page) =>
    deleteTries(
      new Set(page.flatMap((member) => (member.startsWith(rangeOf('d')) ? readSearch(member).document : []))),
    ),
  );
  await deleteTries([WHOLE_COLLECTION]);
}

/** These are ordinary deletes, so a job that is under way finds its document gone, and publishes nothing. */
async function deleteDocuments(collection: CollectionStore): Promise<number> {
  const { documents } = collection;
  const commit = async (records: Promise<DocumentRecord | undefined>[]): Promise<number> => {
    const remains = (await Promise.all(records)).filter((record) => record?.state === 'deleted') as DocumentRecord[];
    if (remains.length > 0) await commitDocuments(collection, remains);
    return remains.length;
  };
  let deleted = 0;
  for await (const ids of documents.marked('stored')) deleted += await commit(ids.map((id) => documents.remove(id)));
  for await (const ids of documents.marked('untidy')) await commit(ids.map((id) => documents.record(id)));
  return deleted;
}

async function deleteSegments(collection: CollectionStore): Promise<void> {
  await changeCatalog(collection, (catalog) => {
    const emptied = catalog.segments.filter(({ deleted, documents }) => deleted.length === documents);
    retire(
      catalog,
      emptied.map(({ id }) => id),
    );
  });
  await collectGarbage(collection);
}

/** Deletes all that a collection holds, and returns how many documents that was. If it is cut short, run it again. */
export async function dropCollection(context: IngestContext, collection: CollectionStore): Promise<number> {
  const { name, values } = collection;
  if (!(await hasCollection(context.store, collection))) throw noSuchCollection(name);
  await markDropped(collection);
  if (await readSource(collection)) {
    await (await import('./sync/sync-index.js')).unwatch(context, name);
    await closeSource(collection);
  }
  await deleteLog(collection);
  const deleted = await deleteDocuments(collection);
  await deleteSegments(collection);
  // Readers may have logged searches while the documents were being deleted.
  await deleteLog(collection);
  for (const set of [SKIPPED_ROWS, MISSING_DOCUMENTS]) await clearSet(collection, set);
  await replaceQueryModels(collection, new Map());
  await writeSiteRanker(collection, undefined);
  // The blocklist and the closed state of a synced collection hold until nothing is left to hide.
  for (const key of [REFUSED_INPUTS, USER_KEYS, RULES, BLOCKLIST, SYNC_STATE]) await values.delete(key);
  forgetRecentSource(collection);
  await collection.collectBlobs();
  await collection.purge();
  return deleted;
}
