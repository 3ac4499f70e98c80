import { lastAtMost } from '../chunks.js';

/** A 53-bit hash. It is part of the stored format. Among a million keys, a look-up is wrong once in nine billion. */
export function hashKey(key: string): number {
  let high = 0x811c9dc5;
  let low = 0x2545f491;
  for (let at = 0; at < key.length; at++) {
    const unit = key.charCodeAt(at);
    high = Math.imul(high ^ unit, 0x01000193);
    low = Math.imul(((low << 13) | (low >>> 19)) ^ unit, 0x9e3779b1);
  }
  return (high >>> 0) * 2 ** 21 + (low >>> 11);
}

/** A multimap from hashed keys to row numbers, as two columns sorted by hash. */
export interface HashTable {
  hashes: Float64Array;
  rows: Uint32Array;
}

/** A pair that is given twice is stored once. */
export function buildHashTable(hashes: readonly number[], rows: readonly number[]): HashTable {
  const order = Uint32Array.from(hashes.keys())
    .sort((a, b) => hashes[a] - hashes[b] || rows[a] - rows[b])
    .filter((pair, n, all) => n === 0 || hashes[pair] !== hashes[all[n - 1]] || rows[pair] !== rows[all[n - 1]]);
  const table = { hashes: new Float64Array(order.length), rows: new Uint32Array(order.length) };
  order.forEach((pair, n) => {
    table.hashes[n] = hashes[pair];
    table.rows[n] = rows[pair];
  });
  return table;
}

export function lookUp({ hashes, rows }: HashTable, key: string): number[] {
  const hash = hashKey(key);
  const found: number[] = [];
  for (let n = lastAtMost(hashes.length, (place) => hashes[place], hash); hashes[n] === hash; n--) found.push(rows[n]);
  return found;
}
