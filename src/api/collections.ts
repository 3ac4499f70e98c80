import type { CollectionSummary } from '../core/collections-wire.js';
import type { Store } from '../core/store.js';
import { collectionNames } from '../store/collections.js';
import { isProtected, readSource } from '../store/sync-source.js';

export async function listCollections(store: Store): Promise<CollectionSummary[]> {
  const summaries = (await collectionNames(store)).map(async (name) => {
    const collection = store.collection(name);
    const index = (await readSource(collection))?.index;
    const documents = await collection.documents.counts();
    return { name, documents, ...(index && { index }), isProtected: await isProtected(collection) };
  });
  return Promise.all(summaries);
}
