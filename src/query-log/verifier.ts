import { hasCode } from '../core/errors.js';
import type { CollectionStore } from '../core/store.js';
import { DocumentIndex, DocumentReplaced } from '../index/document-index.js';
import { isSupported } from '../index/query-support.js';
import { normalise } from '../text/normalise.js';
import type { WeightedQuery } from './log-trie.js';
import { type StoredSearch, today, WHOLE_COLLECTION } from './records.js';
import { weigh, withoutWithheld } from './weights.js';

/** Bounds the reads for a query that was made in many documents. */
const DOCUMENTS_TRIED = 4;

/** As `weigh`, but a query counts as verified if a document that it was made in has its topic words. */
export async function weighVerified(
  collection: CollectionStore,
  group: readonly StoredSearch[],
): Promise<WeightedQuery | undefined> {
  const weighed = weigh(group, today());
  if (!weighed?.isUnverified) return weighed;
  const ids = new Set(withoutWithheld(group).map(({ document }) => document));
  ids.delete(WHOLE_COLLECTION);
  for (const id of [...ids].slice(0, DOCUMENTS_TRIED)) {
    if (await isSupportedBy(collection, id, normalise(weighed.query))) return { ...weighed, isUnverified: false };
  }
  return weighed;
}

async function isSupportedBy(collection: CollectionStore, id: string, key: string): Promise<boolean> {
  const manifest = (await collection.documents.entry(id))?.manifest;
  if (!manifest) return false;
  try {
    const { positions } = await DocumentIndex.stored(collection, id, manifest).phrases();
    return isSupported(key, { positions, language: manifest.language });
  } catch (error) {
    if (error instanceof DocumentReplaced || hasCode(error, 'damaged_data')) return false;
    throw error;
  }
}
