import { hasCode } from '../core/errors.js';
import type { CollectionStore } from '../core/store.js';
import { StructureCache } from '../core/structure-cache.js';
import { bearsOut } from '../decoder/instant/logs.js';
import { PositionalIndex } from '../index/positional-index.js';
import { normalise } from '../text/normalise.js';
import type { WeightedQuery } from './log-trie.js';
import { type StoredSearch, today, WHOLE_COLLECTION } from './records.js';
import { weigh, withoutWithheld } from './weights.js';

/** Bounds the reads for a query that was made in many documents. */
const DOCUMENTS_TRIED = 4;
const CACHE_BYTES = 32 * 2 ** 20;

/** Checks posted searches against the documents that they were made in. It keeps the texts, so it serves one pass. */
export class Verifier {
  readonly #positionalIndexes = new StructureCache(CACHE_BYTES);

  constructor(private readonly collection: CollectionStore) {}

  /** As `weigh`, but a query is verified if a document that it was made in has its topic words. */
  async weigh(group: readonly StoredSearch[]): Promise<WeightedQuery | undefined> {
    const weighed = weigh(group, today());
    if (!weighed?.isUnverified) return weighed;
    const ids = new Set(withoutWithheld(group).map(({ document }) => document));
    ids.delete(WHOLE_COLLECTION);
    for (const id of [...ids].slice(0, DOCUMENTS_TRIED)) {
      if (await this.#isBorneOutBy(id, normalise(weighed.query))) return { ...weighed, isUnverified: false };
    }
    return weighed;
  }

  async #isBorneOutBy(id: string, key: string): Promise<boolean> {
    const { documents } = this.collection;
    const manifest = (await documents.entry(id))?.manifest;
    if (!manifest) return false;
    const positions = await this.#positionalIndexes.get(`${id}/${manifest.blobs.concordance}`, async () => {
      const bytes = await documents.blob(id, manifest, 'concordance').catch((error) => {
        if (!hasCode(error, 'damaged_data')) throw error;
      });
      return bytes ? new PositionalIndex(bytes) : undefined;
    });
    return positions !== undefined && bearsOut(key, { positions, language: manifest.language });
  }
}
