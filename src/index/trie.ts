import { bufferOf } from './bytes.js';
import { expandTrie } from './compact-trie.js';
import { TopK } from './top-k.js';
import { sortedWordStarts, summariseBlocks } from './trie-builder.js';
import { BLOCK, OFFSET_BITS, TRIE_FORMAT, type TrieEntry, type TrieTable } from './trie-format.js';
import { SortedKeys, type TrieNode } from './trie-keys.js';
import { type Correction, correctionsOf, type Slips } from './trie-typos.js';

export { buildDocumentTrie, buildTrie, buildTrieWithRows } from './trie-builder.js';
export type { Correction, TrieEntry };

export type Reweigh = (row: number) => number;

type Columns = TrieTable & ReturnType<typeof summariseBlocks> & { wordStarts?: Uint32Array };

/** About what a row of a compact trie takes once it is expanded, besides its text. */
const EXPANDED_ROW_BYTES = 14;

function columnsOf(bytes: Uint8Array): Columns {
  if (TRIE_FORMAT.isVersionOf(bytes)) return TRIE_FORMAT.decode(bytes);
  const { rows, offsets, weights, counts } = expandTrie(bytes);
  const { blockMaxima, blockSums } = summariseBlocks(weights);
  return { rows, offsets, weights, counts, blockMaxima, blockSums };
}

/** A weighted set of phrases, read from the bytes that `buildTrie` or `buildDocumentTrie` made. Every prefix is a normalised one. */
export class Trie {
  readonly size: number;
  readonly totalWeight: number;
  /** The memory that it holds besides `bytes`. */
  readonly expandedBytes: number;
  readonly #columns: Columns;
  readonly #keys: SortedKeys;
  #laterWords?: { keys: SortedKeys; wordStarts: Uint32Array };

  constructor(readonly bytes: Uint8Array) {
    this.#columns = columnsOf(bytes);
    const { rows, offsets, wordStarts } = this.#columns;
    this.#keys = new SortedKeys(bufferOf(rows), offsets);
    this.size = offsets.length - 1;
    this.expandedBytes = wordStarts ? 0 : rows.length + EXPANDED_ROW_BYTES * this.size;
    this.totalWeight = this.#massOf(this.#keys.root);
  }

  /** The rows' bytes, and where each starts. See `TRIE_FORMAT`. */
  get table(): { rows: Buffer; offsets: Uint32Array } {
    return { rows: this.#keys.bytes, offsets: this.#columns.offsets };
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

  /** The keys that `text` starts with, shortest first, each by its row and its length in the text. */
  keysAlong(text: string): { row: number; length: number }[] {
    const found: { row: number; length: number }[] = [];
    let node: TrieNode | undefined = this.#keys.root;
    let length = 0;
    for (const character of text) {
      node = this.#keys.find(character, node);
      if (!node) break;
      length += character.length;
      if (this.#keys.isKey(node)) found.push({ row: node.first, length });
    }
    return found;
  }

  /** The prefixes that are made by choosing one text from each step. */
  prefixesFrom(steps: Iterable<readonly string[]>): string[] {
    let nodes = [this.#keys.root];
    for (const texts of steps) {
      const reached: TrieNode[] = [];
      for (const node of nodes) {
        for (const text of texts) {
          const next = this.#keys.find(text, node);
          if (next) reached.push(next);
        }
      }
      if (reached.length === 0) return [];
      nodes = reached;
    }
    return nodes.map((node) => this.#keys.pathOf(node));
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
    const { keys, wordStarts } = this.#byLaterWord();
    const node = keys.find(prefix);
    if (!node) return [];
    const { weights } = this.#columns;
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
    return this.#byLaterWord().keys.indexOf(words) >= 0;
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

  #byLaterWord(): { keys: SortedKeys; wordStarts: Uint32Array } {
    if (!this.#laterWords) {
      const { offsets, wordStarts = sortedWordStarts(this.#columns) } = this.#columns;
      this.#laterWords = { keys: new SortedKeys(this.#keys.bytes, offsets, wordStarts), wordStarts };
    }
    return this.#laterWords;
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
