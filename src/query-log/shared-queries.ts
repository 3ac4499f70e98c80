import type { CollectionStore } from '../core/store.js';
import { searchesIn } from './log.js';
import { rangeOf, type StoredSearch } from './records.js';
import { weighVerified } from './verifier.js';

export interface SharedQuery {
  query: string;
  document?: string;
  /** Searches, with older ones decayed. */
  count: number;
}

/** Each (query, document) pair that has passed the privacy threshold and is verified: all that training may learn from. */
export async function* sharedQueries(collection: CollectionStore): AsyncGenerator<SharedQuery> {
  let pair: StoredSearch[] = [];
  async function* flush(): AsyncGenerator<SharedQuery> {
    const weighed = await weighVerified(collection, pair);
    if (weighed && !weighed.isUnverified)
      yield { query: weighed.query, document: pair[0].document || undefined, count: weighed.weight };
    pair = [];
  }
  for await (const page of searchesIn(collection, rangeOf('d'))) {
    for (const search of page) {
      if (pair.length > 0 && (search.group !== pair[0].group || search.document !== pair[0].document)) yield* flush();
      pair.push(search);
    }
  }
  yield* flush();
}
