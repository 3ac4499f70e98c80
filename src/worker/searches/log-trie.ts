import { DocqacError } from '../../core/errors.js';
import { buildTrie, Trie } from '../../index/trie.js';
import { normalise } from '../../text/normalise.js';
import { groupOf } from './records.js';

const HALF_LIFE_DAYS = 90;
const VERSION = 1;
const HEADER_BYTES = 8;

/** The share of its weight that a search keeps after this many days. */
export const decay = (days: number): number => 2 ** (-Math.max(0, days) / HALF_LIFE_DAYS);

/** Where a scope's compiled log is kept, and a small value that changes whenever it does. */
export const logTrieKey = (scope: string): string => `log/${scope}`;
export const logRevisionKey = (scope: string): string => `log-revision/${scope}`;

export interface WeightedQuery {
  query: string;
  weight: number;
}

/** Layout, little-endian: u32 version | u32 the day that the weights are decayed to | trie. */
export function openLogTrie(bytes: Uint8Array): { day: number; trie: Trie } {
  const header = new DataView(bytes.buffer, bytes.byteOffset, HEADER_BYTES);
  if (header.getUint32(0, true) !== VERSION) {
    const message = `The query log's trie has format ${header.getUint32(0, true)}; this release reads ${VERSION}. Upgrade docqac.`;
    throw new DocqacError('newer_format', message);
  }
  return { day: header.getUint32(4, true), trie: new Trie(bytes.subarray(HEADER_BYTES)) };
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
    for (const { text, weight } of old.trie.entries()) {
      if (!changes.has(groupOf(text))) queries.push({ query: text, weight: weight * decay(day - old.day) });
    }
  }
  const heaviest = queries.sort((a, b) => b.weight - a.weight).slice(0, most);
  const trie = buildTrie(
    heaviest.map(({ query, weight }) => ({ key: normalise(query), text: query, weight, count: 0 })),
  );
  const bytes = new Uint8Array(HEADER_BYTES + trie.length);
  const header = new DataView(bytes.buffer);
  header.setUint32(0, VERSION, true);
  header.setUint32(4, day, true);
  bytes.set(trie, HEADER_BYTES);
  return bytes;
}
