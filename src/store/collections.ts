import type { CollectionStore, Store } from '../core/store.js';
import { BLOCKLIST } from './blocked-terms.js';
import { RULES } from './rules.js';
import { SYNC_SOURCE } from './sync-source.js';
import { SYNC_STATE } from './sync-state.js';

/**
 * A dropped collection stays in the store's own list, with this mark. Workers therefore still sweep it, and delete
 * whatever a job that was under way has written since.
 */
const DROPPED = 'dropped';
/** The name of the query log's set. */
export const SEARCHES = 'searches';

export function markDropped({ values }: CollectionStore): Promise<void> {
  return values.set(DROPPED, Uint8Array.of(1));
}

/** A drop that was cut short, or a new write of users' data, makes a marked collection exist again. */
async function isDropped(collection: CollectionStore): Promise<boolean> {
  const { values, documents } = collection;
  if (!(await values.get(DROPPED)) || (await documents.tally()).stored > 0) return false;
  for (const key of [SYNC_SOURCE, SYNC_STATE, BLOCKLIST, RULES]) if (await values.get(key)) return false;
  return (await collection.orderedSet(SEARCHES).scan({ limit: 1 })).length === 0;
}

export async function hasCollection(store: Pick<Store, 'collections'>, collection: CollectionStore): Promise<boolean> {
  return (await store.collections()).includes(collection.name) && !(await isDropped(collection));
}

/** In the order of their bytes. */
export async function collectionNames(store: Store): Promise<string[]> {
  const names = await store.collections();
  const dropped = await Promise.all(names.map((name) => isDropped(store.collection(name))));
  return names.filter((_, n) => !dropped[n]);
}
