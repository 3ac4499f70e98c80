import type { CollectionStore } from '../core/store.js';
import { searchesIn } from './log.js';
import { rangeOf, type StoredSearch } from './records.js';
import { isCount, sharedOf } from './weights.js';

/** Bounds the work of a status check. The log is ordered by a hash of the query, so its start is a fair sample. */
const MOST_READ = 50_000;

export interface HeldBack {
  /** Different queries that too few users have made to be suggested. */
  queries: number;
  /** Different users in the log. */
  users: number;
  /** Set where the log is too long to read whole, so that both figures are lower bounds. */
  isPartial?: true;
}

/** Undefined where the privacy threshold holds no query back. */
export async function countHeldBack(collection: CollectionStore): Promise<HeldBack | undefined> {
  const groups = new Map<string, StoredSearch[]>();
  const users = new Set<string>();
  let read = 0;
  for await (const page of searchesIn(collection, rangeOf('q'))) {
    for (const search of page) {
      if (!groups.get(search.group)?.push(search)) groups.set(search.group, [search]);
      if (!isCount(search)) users.add(search.user);
    }
    read += page.length;
    if (read > MOST_READ) break;
  }
  const queries = [...groups.values()].filter((group) => sharedOf(group).length === 0).length;
  return queries > 0 ? { queries, users: users.size, ...(read > MOST_READ && { isPartial: true }) } : undefined;
}
