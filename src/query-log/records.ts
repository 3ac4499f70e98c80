import { createHash, randomUUID } from 'node:crypto';
import { normalise } from '../text/normalise.js';

/**
 * The query log is one ordered set, so that a search and the mark that asks to compile it are written in one step.
 * Each search stands in it three times, its fields in another order each time and joined by NUL:
 *
 *     q  group     age    document  user  count  query      for the global trie
 *     d  document  group  age       user  count  query      for a document's trie, and to forget a document
 *     u  user      group  document  age   count  query      to erase a user
 *     m  document  group  nonce                             not yet compiled
 *
 * `group` is a hash of the normalised query; `age` counts days down, so that the newest searches come first.
 * A withheld search has one more field at the end, `lost`. A search that was imported under a user's name ends in
 * `lost`, which may be empty, and then IMPORTED. Members that start with a capital are those of events.ts.
 */
export { SEARCHES } from '../store/collections.js';
/** How many members are read or written at a time. */
export const PAGE = 1000;

/** The `document` of a search that named none, and the scope of the global trie. */
export const WHOLE_COLLECTION = '';

/** Starts the `user` of counts that an admin imported. They belong to no person, and need no threshold. */
export const IMPORTED = '#';

export interface StoredSearch {
  /** Lower case, with single spaces. */
  query: string;
  group: string;
  document: string;
  /** A keyed hash, or IMPORTED and a name for the import. */
  user: string;
  /** Days since 1970, UTC. */
  day: number;
  count: number;
  /** Parts of the query that edits removed from its document (0: all of it, n: word n). If any, it is withheld. */
  lost?: number[];
  /** Whether an admin imported it under a user's name. It needs the privacy threshold, but no verification. */
  isImported?: boolean;
}

const FIELD_ORDERS = {
  q: ['group', 'day', 'document', 'user', 'count', 'query'],
  d: ['document', 'group', 'day', 'user', 'count', 'query'],
  u: ['user', 'group', 'document', 'day', 'count', 'query'],
} as const;
type Order = keyof typeof FIELD_ORDERS;

const LAST_DAY = 99_999;
export const DAY_MS = 86_400_000;

export const today = (): number => Math.floor(Date.now() / DAY_MS);
export const dateOf = (day: number): string => new Date(day * DAY_MS).toISOString().slice(0, 10);

export function groupOf(query: string): string {
  return createHash('sha256').update(normalise(query)).digest('base64url').slice(0, 12);
}

/** The start of the members whose first fields are these. */
export function rangeOf(order: Order | 'm', ...fields: string[]): string {
  return `${[order, ...fields].join('\0')}\0`;
}

export function membersOf(search: StoredSearch): string[] {
  const fields = { ...search, day: String(LAST_DAY - search.day).padStart(5, '0') };
  const lost = search.lost?.join() ?? '';
  const ending = search.isImported ? [lost, IMPORTED] : lost ? [lost] : [];
  return Object.entries(FIELD_ORDERS).map(([order, names]) =>
    [order, ...names.map((name) => fields[name]), ...ending].join('\0'),
  );
}

export function readSearch(member: string): StoredSearch {
  const [order, ...values] = member.split('\0');
  const names: readonly string[] = FIELD_ORDERS[order as Order];
  const field = (name: keyof StoredSearch): string => values[names.indexOf(name)];
  const [lost, origin] = values.slice(names.length);
  return {
    query: field('query'),
    group: field('group'),
    document: field('document'),
    user: field('user'),
    day: LAST_DAY - Number(field('day')),
    count: Number(field('count')),
    lost: lost ? lost.split(',').map(Number) : undefined,
    isImported: origin === IMPORTED,
  };
}

/** The nonce keeps a compilation from clearing the mark of a search that arrived after it read the log. */
export function markOf({ document, group }: StoredSearch): string {
  return rangeOf('m', document, group) + randomUUID().slice(0, 8);
}

export function readMark(member: string): { document: string; group: string } {
  const [, document, group] = member.split('\0');
  return { document, group };
}
