import { createHash } from 'node:crypto';
import { refuseNewerFormat } from '../core/errors.js';
import { UNVERIFIED } from '../index/query-support.js';
import { buildTrie, Trie } from '../index/trie.js';
import { normalise } from '../text/normalise.js';
import { groupOf } from './records.js';

const HALF_LIFE_DAYS = 90;
const VERSION = 2;
const HEADER_BYTES = 8;

/** The share of its weight that a search keeps after this many days. */
export const decay = (days: number): number => 2 ** (-Math.max(0, days) / HALF_LIFE_DAYS);

/** Where a scope's compiled log is kept, and a small value that changes whenever it does. */
export const logTrieKey = (scope: string): string => `log/${scope}`;
export const logRevisionKey = (scope: string): string => `log-revision/${scope}`;
export const revisionOf = (bytes: Uint8Array): string => createHash('sha256').update(bytes).digest('base64url');

export interface WeightedQuery {
  query: string;
  weight: number;
  /** Whether it may be offered only beside a text that has its topic words. */
  isUnverified: boolean;
}

/**
 * Layout, little-endian: u32 version | u32 the day that the weights are decayed to | trie. Version 1 did not mark the
 * unverified queries, so all of its own count as such until it is compiled again.
 */
export function openLogTrie(bytes: Uint8Array): { day: number; trie: Trie; isOutdated: boolean } {
  const header = new DataView(bytes.buffer, bytes.byteOffset, HEADER_BYTES);
  const [version, day] = [header.getUint32(0, true), header.getUint32(4, true)];
  refuseNewerFormat("The query log's trie", version, VERSION);
  const trie = new Trie(bytes.subarray(HEADER_BYTES));
  if (version === VERSION) return { day, trie, isOutdated: false };
  const entries = [...trie.entries()].map((entry) => ({ ...entry, count: UNVERIFIED }));
  return { day, trie: new Trie(buildTrie(entries)), isOutdated: true };
}

/** Ages a compiled log to `day`, replaces the changed groups (undefined removes one) and keeps the heaviest `most`. */
export function mergeLogTrie(
  stored: Uint8Array | undefined,
  changes: ReadonlyMap<string, WeightedQuery | undefined>,
  { day, most }: { day: number; most: number },
): Uint8Array {
  const queries = [...changes.values()].filter((query) => query !== undefined);
  if (stored) {
    const old = openLogTrie(stored);
    for (const { text, weight, count } of old.trie.entries()) {
      if (changes.has(groupOf(text))) continue;
      queries.push({ query: text, weight: weight * decay(day - old.day), isUnverified: count === UNVERIFIED });
    }
  }
  const heaviest = queries.sort((a, b) => b.weight - a.weight).slice(0, most);
  const trie = buildTrie(
    heaviest.map(({ query, weight, isUnverified }) => ({
      key: normalise(query),
      text: query,
      weight,
      count: isUnverified ? UNVERIFIED : 0,
    })),
  );
  const bytes = new Uint8Array(HEADER_BYTES + trie.length);
  const header = new DataView(bytes.buffer);
  header.setUint32(0, VERSION, true);
  header.setUint32(4, day, true);
  bytes.set(trie, HEADER_BYTES);
  return bytes;
}
