import { decay, type WeightedQuery } from './log-trie.js';
import { IMPORTED, type StoredSearch } from './records.js';

/** A posted query is private until this many different users have made it. */
export const USERS_TO_SHARE = 3;

export const isCount = ({ user }: StoredSearch): boolean => user.startsWith(IMPORTED);

/** Drops a group's searches in each document where one is withheld, so that a new import cannot bring it back. */
export function withoutWithheld(searches: readonly StoredSearch[]): readonly StoredSearch[] {
  const redacted = new Set(searches.flatMap(({ lost, document }) => (lost ? document : [])));
  return redacted.size === 0 ? searches : searches.filter(({ document }) => !redacted.has(document));
}

/** The searches that have passed the privacy threshold. */
export function sharedOf(searches: readonly StoredSearch[]): readonly StoredSearch[] {
  const users = new Set(searches.filter((search) => !isCount(search)).map(({ user }) => user));
  return users.size >= USERS_TO_SHARE ? searches : searches.filter(isCount);
}

/**
 * The decayed count and the commonest spelling of one group's searches, or undefined while they are private.
 * The query counts as verified only if the searches that an admin imported pass the threshold on their own.
 */
export function weigh(group: readonly StoredSearch[], day: number): WeightedQuery | undefined {
  const shared = sharedOf(withoutWithheld(group));
  if (shared.length === 0) return undefined;
  const bySpelling = new Map<string, number>();
  let weight = 0;
  for (const search of shared) {
    const share = search.count * decay(day - search.day);
    bySpelling.set(search.query, (bySpelling.get(search.query) ?? 0) + share);
    weight += share;
  }
  const [query] = [...bySpelling].reduce((best, each) => (each[1] > best[1] ? each : best));
  const imported = shared.filter((search) => search.isImported || isCount(search));
  return { query, weight, isUnverified: sharedOf(imported).length === 0 };
}
