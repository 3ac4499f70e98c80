import { randomUUID } from 'node:crypto';
import { checkDocumentId } from '../core/document.js';
import { DocqacError } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';
import { pagesOf } from '../core/paging.js';
import { checkText } from '../core/request-checks.js';
import type { CollectionStore } from '../core/store.js';
import type { Outcome } from '../core/wire.js';
import { normalise } from '../text/normalise.js';
import { checkOutcome, membersOfEvent, removeEvents, type SearchEvent } from './events.js';
import {
  groupOf,
  markOf,
  membersOf,
  PAGE,
  rangeOf,
  readSearch,
  SEARCHES,
  type StoredSearch,
  today,
  WHOLE_COLLECTION,
} from './records.js';
import { looksSensitive } from './sensitive.js';
import { UserKeys } from './user-keys.js';

/** The query and document as the log keeps them, or undefined for a query that must never be learned. */
export function admit(
  typed: string,
  document?: string,
): Pick<StoredSearch, 'query' | 'group' | 'document'> | undefined {
  checkText('query', typed, LIMITS.queryLength);
  const spaced = typed.replace(/[\s\p{Cc}\p{Cs}]+/gu, ' ').trim();
  if (normalise(spaced) === '') throw new DocqacError('invalid_input', 'The query is empty. Give its text.');
  // A pasted text is searched for, but is too long to be suggested.
  if (typed.length > LIMITS.prefixLength || looksSensitive(spaced.normalize('NFKC'))) return undefined;
  const query = spaced.toLowerCase();
  return { query, group: groupOf(query), document: document ? checkDocumentId(document) : WHOLE_COLLECTION };
}

export function addSearches(
  collection: CollectionStore,
  searches: readonly StoredSearch[],
  events: readonly SearchEvent[] = [],
): Promise<void> {
  return collection.orderedSet(SEARCHES).update({
    add: [...searches.flatMap((each) => [...membersOf(each), markOf(each)]), ...events.flatMap(membersOfEvent)],
  });
}

/** Prefers a hash under which the user has imported searches, so that one person never counts twice. */
export async function hashUser(collection: CollectionStore, keys: UserKeys, user: string): Promise<string> {
  const [own, ...imported] = keys.hashesOf(user);
  for (const hash of imported) {
    const searches = await collection.orderedSet(SEARCHES).scan({ prefix: rangeOf('u', hash), limit: 1 });
    if (searches.length > 0) return hash;
  }
  return own;
}

/** Stores a search that a user made, and says whether it did. For suggestions, one user's repeats on a day count once. */
export async function recordSearch(
  collection: CollectionStore,
  search: { query: string; document?: string; user: string } & Outcome,
): Promise<boolean> {
  const outcome = checkOutcome(search);
  const admitted = admit(search.query, search.document);
  if (!admitted) return false;
  const user = await hashUser(collection, await UserKeys.ensure(collection), search.user);
  const made = { ...admitted, user, day: today() };
  await addSearches(collection, [{ ...made, count: 1 }], [{ ...made, id: randomUUID().slice(0, 8), outcome }]);
  return true;
}

export async function* searchesIn(collection: CollectionStore, prefix: string): AsyncGenerator<StoredSearch[]> {
  const pages = pagesOf((range) => collection.orderedSet(SEARCHES).scan({ prefix, ...range }), PAGE);
  for await (const members of pages) yield members.map(readSearch);
}

/** Returns how many were removed. They leave the tries at the next compilation. */
export async function removeSearches(collection: CollectionStore, prefix: string): Promise<number> {
  let removed = 0;
  for await (const page of searchesIn(collection, prefix)) {
    await collection.orderedSet(SEARCHES).update({ remove: page.flatMap(membersOf), add: page.map(markOf) });
    removed += page.length;
  }
  return removed;
}

export async function removeUserSearches(collection: CollectionStore, user: string): Promise<number> {
  let removed = 0;
  for (const hash of (await UserKeys.read(collection)).hashesOf(user)) {
    removed += await removeSearches(collection, rangeOf('u', hash));
    await removeEvents(collection, 'user', hash);
  }
  return removed;
}
