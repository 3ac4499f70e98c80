import { BlobFormat } from '../bytes.js';
import { buildTrieWithRows, Trie, type TrieEntry } from '../trie.js';

/**
 * The documents' best phrases, summed in one trie. Row n's share in each document that gave it stands from `starts[n]`
 * in `documents`, `weights` and `counts`, the heaviest first.
 */
const FORMAT = new BlobFormat('phrase table', 1, {
  trie: 'u8',
  starts: 'u32',
  documents: 'u32',
  weights: 'f32',
  counts: 'u16',
});
const LARGEST_COUNT = 0xffff;

/** What a phrase or a word is worth among some of a segment's documents. */
export interface Share {
  weight: number;
  /** Occurrences. */
  count: number;
  /** The document that gives most, and how much that is. */
  best: number;
  bestWeight: number;
}

/** Collects each phrase's shares in documents, and encodes them. */
export class PhraseTableWriter {
  readonly #entries: TrieEntry[] = [];
  /** By share. */
  readonly #owners: number[] = [];
  readonly #documents: number[] = [];
  readonly #weights: number[] = [];
  readonly #counts: number[] = [];

  /** Starts a phrase. It may repeat an earlier one. */
  addPhrase(key: string, text: string): void {
    this.#entries.push({ key, text, weight: 0, count: 0 });
  }

  /** Adds to the phrase that was started last. */
  addShare(document: number, weight: number, count: number): void {
    const entry = this.#entries[this.#entries.length - 1];
    entry.weight += Math.fround(weight);
    entry.count += Math.min(count, LARGEST_COUNT);
    this.#owners.push(this.#entries.length - 1);
    this.#documents.push(document);
    this.#weights.push(weight);
    this.#counts.push(Math.min(count, LARGEST_COUNT));
  }

  encode(): Uint8Array {
    const { bytes: trie, size, rows } = buildTrieWithRows(this.#entries);
    const starts = new Uint32Array(size + 1);
    for (const owner of this.#owners) starts[rows[owner] + 1]++;
    for (let row = 0; row < size; row++) starts[row + 1] += starts[row];
    const shares = new Uint32Array(this.#owners.length);
    const free = starts.slice();
    this.#owners.forEach((owner, share) => {
      const [first, place] = [starts[rows[owner]], free[rows[owner]]++];
      shares[place] = share;
      if (this.#weights[share] > this.#weights[shares[first]]) [shares[first], shares[place]] = [share, shares[first]];
    });
    const [weights, counts] = [new Float32Array(shares.length), new Uint16Array(shares.length)];
    shares.forEach((share, place) => {
      weights[place] = this.#weights[share];
      counts[place] = this.#counts[share];
    });
    return FORMAT.encode({ trie, starts, documents: shares.map((share) => this.#documents[share]), weights, counts });
  }
}

export class PhraseTable {
  readonly trie: Trie;
  readonly byteLength: number;
  readonly #columns: ReturnType<typeof FORMAT.decode>;

  constructor(bytes: Uint8Array) {
    this.#columns = FORMAT.decode(bytes);
    this.trie = new Trie(this.#columns.trie);
    this.byteLength = bytes.length;
  }

  /** The row's weight among the documents that `mask` sets. It is never above the trie's own. */
  weightIn(row: number, mask: Uint8Array): number {
    const { starts, documents, weights } = this.#columns;
    let weight = 0;
    for (let n = starts[row]; n < starts[row + 1]; n++) if (mask[documents[n]]) weight += weights[n];
    return Math.fround(weight);
  }

  /** Without a mask, among all the documents. */
  shareIn(row: number, mask: Uint8Array | undefined): Share {
    const { starts, documents, weights, counts } = this.#columns;
    if (!mask) {
      const [weight, count] = [this.trie.weightAt(row), this.trie.countAt(row)];
      return { weight, count, best: documents[starts[row]], bestWeight: weights[starts[row]] };
    }
    const share = { weight: 0, count: 0, best: -1, bestWeight: 0 };
    for (let n = starts[row]; n < starts[row + 1]; n++) {
      if (!mask[documents[n]]) continue;
      share.weight += weights[n];
      share.count += counts[n];
      if (weights[n] > share.bestWeight) [share.best, share.bestWeight] = [documents[n], weights[n]];
    }
    return share;
  }

  forEachShare(row: number, visit: (document: number, weight: number) => void): void {
    const { starts, documents, weights } = this.#columns;
    for (let n = starts[row]; n < starts[row + 1]; n++) visit(documents[n], weights[n]);
  }

  /** Adds the shares of the documents that have a new number, which is −1 for one that is dropped. */
  copyTo(writer: PhraseTableWriter, renumbered: Int32Array): void {
    const { starts, documents, weights, counts } = this.#columns;
    for (let row = 0; row < this.trie.size; row++) {
      let isStarted = false;
      for (let n = starts[row]; n < starts[row + 1]; n++) {
        if (renumbered[documents[n]] < 0) continue;
        if (!isStarted) {
          const { key, text } = this.trie.entryAt(row);
          writer.addPhrase(key, text);
          isStarted = true;
        }
        writer.addShare(renumbered[documents[n]], weights[n], counts[n]);
      }
    }
  }
}
