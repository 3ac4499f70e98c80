import { decay, type WeightedQuery } from './log-trie.js';
import { IMPORTED, type StoredSearch } from './records.js';

/** A posted query is private until this many different users have made it. */
const USERS_TO_SHARE = 3;

/** One withheld search stands for all of its group in that document, or importing a log again would bring it back. */
function withoutWithheld(searches: readonly StoredSearch[]): readonly StoredSearch[] {
  const redacted = new Set(searches.flatMap(({ lost, document }) => (lost ? document : [])));
  return redacted.size === 0 ? searches : searches.filter(({ document }) => !redacted.has(document));
}

/** The decayed count and the commonest spelling of one group's searches, or undefined while they are private. */
export function weigh(group: readonly StoredSearch[], day: number): WeightedQuery | undefined {
  const searches = withoutWithheld(group);
  const imported = searches.filter(({ user }) => user.startsWith(IMPORTED));
  const users = new Set(searches.map(({ user }) => user).filter((user) => !user.startsWith(IMPORTED)));
  const shared = users.size >= USERS_TO_SHARE ? searches : imported;
  if (shared.length === 0) return undefined;
  const bySpelling = new Map<string, number>();
  let weight = 0;
  for (const search of shared) {
    const share = search.count * decay(day - search.day);
    bySpelling.set(search.query, (bySpelling.get(search.query) ?? 0) + share);
    weight += share;
  }
  const [query] = [...bySpelling].reduce((best, each) => (each[1] > best[1] ? each : best));
  return { query, weight };
}
