import { bufferOf } from './bytes.js';
import { TopK } from './top-k.js';
import { BLOCK, OFFSET_BITS, TRIE_FORMAT, type TrieEntry } from './trie-format.js';
import { SortedKeys, type TrieNode } from './trie-keys.js';
import { type Correction, correctionsOf, type Slips } from './trie-typos.js';

export { buildTrie, buildTrieWithRows } from './trie-builder.js';
export type { Correction, TrieEntry };

export type Reweigh = (row: number) => number;

/** A weighted set of phrases, read in place from the bytes that `buildTrie` made. Every prefix is a normalised one. */
export class Trie {
  readonly size: number;
  readonly totalWeight: number;
  readonly #columns: ReturnType<typeof TRIE_FORMAT.decode>;
  readonly #keys: SortedKeys;
  readonly #laterWords: SortedKeys;

  constructor(readonly bytes: Uint8Array) {
    this.#columns = TRIE_FORMAT.decode(bytes);
    const { rows, offsets, wordStarts } = this.#columns;
    this.#keys = new SortedKeys(bufferOf(rows), offsets);
    this.#laterWords = new SortedKeys(bufferOf(rows), offsets, wordStarts);
    this.size = offsets.length - 1;
    this.totalWeight = this.#massOf(this.#keys.root);
  }

  get(key: string): TrieEntry | undefined {
    const row = this.rowOf(key);
    return row < 0 ? undefined : this.entryAt(row);
  }

  /** An entry's place in key order, or −1. */
  rowOf(key: string): number {
    return this.#keys.indexOf(key);
  }

  hasPrefix(prefix: string): boolean {
    return this.#keys.find(prefix) !== undefined;
  }

  /** The half-open range of the rows that start with `prefix`. */
  rowsOf(prefix: string): { first: number; end: number } {
    return this.#keys.find(prefix) ?? { first: 0, end: 0 };
  }

  /** The `k` heaviest entries that start with `prefix`, heaviest first and then in key order. */
  top(prefix: string, k: number): TrieEntry[] {
    return this.topRows(prefix, k).map((row) => this.entryAt(row));
  }

  /** The rows of `top`. `reweigh` may lower a row's weight, never raise it; a row that it gives 0 is left out. */
  topRows(prefix: string, k: number, reweigh?: Reweigh): number[] {
    const node = this.#keys.find(prefix);
    if (!node) return [];
    const { weights, blockMaxima } = this.#columns;
    const best = new TopK(k, reweigh && 0);
    for (let block = Math.floor(node.first / BLOCK); block * BLOCK < node.end; block++) {
      if (blockMaxima[block] <= best.threshold) continue;
      const end = Math.min(node.end, (block + 1) * BLOCK);
      for (let row = Math.max(node.first, block * BLOCK); row < end; row++) {
        if (weights[row] > best.threshold) best.offer(row, reweigh ? reweigh(row) : weights[row]);
      }
    }
    return best.ids;
  }

  /** The `k` heaviest entries in which `prefix` starts at a later word: `renew` finds "lease renewal". */
  topByLaterWord(prefix: string, k: number): TrieEntry[] {
    return this.topRowsByLaterWord(prefix, k).map((row) => this.entryAt(row));
  }

  topRowsByLaterWord(prefix: string, k: number, reweigh?: Reweigh): number[] {
    const node = this.#laterWords.find(prefix);
    if (!node) return [];
    const { weights, wordStarts } = this.#columns;
    const best = new TopK(k, reweigh && 0);
    for (let n = node.first; n < node.end; n++) {
      const row = wordStarts[n] >>> OFFSET_BITS;
      if (weights[row] > best.threshold && !best.ids.includes(row))
        best.offer(row, reweigh ? reweigh(row) : weights[row]);
    }
    return best.ids;
  }

  /** Whether some key of several words ends with just these words. */
  hasEnding(words: string): boolean {
    return this.#laterWords.indexOf(words) >= 0;
  }

  /** The summed weight of the entries that start with `prefix`. */
  mass(prefix: string): number {
    const node = this.#keys.find(prefix);
    return node ? this.#massOf(node) : 0;
  }

  /** The prefixes that `typed` may be a mistyping of, itself among them if it is one. */
  corrections(typed: string, slips: Slips): Correction[] {
    return correctionsOf(this.#keys, typed, slips);
  }

  /** In key order. */
  *entries(): Generator<TrieEntry> {
    for (let row = 0; row < this.size; row++) yield this.entryAt(row);
  }

  entryAt(row: number): TrieEntry {
    const { offsets, weights, counts } = this.#columns;
    const both = this.#keys.bytes.toString('utf8', offsets[row], offsets[row + 1]);
    const keyEnd = both.indexOf('\0');
    const key = both.slice(0, keyEnd);
    return { key, text: both.slice(keyEnd + 1) || key, weight: weights[row], count: counts[row] };
  }

  weightAt(row: number): number {
    return this.#columns.weights[row];
  }

  countAt(row: number): number {
    return this.#columns.counts[row];
  }

  #massOf({ first, end }: TrieNode): number {
    const { weights, blockSums } = this.#columns;
    let mass = 0;
    for (let row = first; row < end; ) {
      const isWholeBlock = row % BLOCK === 0 && row + BLOCK <= end;
      mass += isWholeBlock ? blockSums[row / BLOCK] : weights[row];
      row += isWholeBlock ? BLOCK : 1;
    }
    return mass;
  }
}
