import { compactTrie } from './compact-trie.js';
import { BLOCK, OFFSET_BITS, OFFSET_MASK, TRIE_FORMAT, type TrieEntry, type TrieTable } from './trie-format.js';

/** Expanding this many takes under a millisecond. A larger trie is read in place, so that no first keystroke waits. */
const MOST_COMPACT_ENTRIES = 4096;

/** Entries that share a key become one, with their weights and counts summed and the heaviest one's text. */
export function buildTrie(entries: readonly TrieEntry[]): Uint8Array {
  return buildTrieWithRows(entries).bytes;
}

/** As `buildTrie`, for a trie of one document. A small one is stored compactly, with its weights rounded. */
export function buildDocumentTrie(entries: readonly TrieEntry[]): Uint8Array {
  return entries.length > MOST_COMPACT_ENTRIES ? buildTrie(entries) : compactTrie(tableOf(entries).table);
}

/** Also gives the number of rows, and the row that each entry went to. */
export function buildTrieWithRows(entries: readonly TrieEntry[]): {
  bytes: Uint8Array;
  size: number;
  rows: Uint32Array;
} {
  const { table, rowByEntry } = tableOf(entries);
  const bytes = TRIE_FORMAT.encode({
    ...table,
    ...summariseBlocks(table.weights),
    wordStarts: sortedWordStarts(table),
  });
  return { bytes, size: table.weights.length, rows: rowByEntry };
}

function tableOf(entries: readonly TrieEntry[]): { table: TrieTable; rowByEntry: Uint32Array } {
  const rowByEntry = new Uint32Array(entries.length);
  const source = Buffer.from(entries.map(({ key, text }) => `${key}\0${text === key ? '' : text}\0`).join(''));
  const starts = rowStarts(source, entries);
  const order = Uint32Array.from(entries.keys());
  sortByKey(source, starts.slice(0, -1), order);

  const rows = new Uint8Array(source.length);
  const offsets = new Uint32Array(entries.length + 1);
  const weights = new Float32Array(entries.length);
  const counts = new Uint32Array(entries.length);
  let size = 0;
  for (let n = 0; n < order.length; size++) {
    let heaviest = order[n];
    let weight = 0;
    for (const { key } = entries[heaviest]; n < order.length && entries[order[n]].key === key; n++) {
      const entry = entries[order[n]];
      if (entry.weight > entries[heaviest].weight) heaviest = order[n];
      weight += entry.weight;
      rowByEntry[order[n]] = size;
      counts[size] += entry.count;
    }
    weights[size] = weight;
    let end = offsets[size];
    for (let at = starts[heaviest]; at < starts[heaviest + 1] - 1; at++) rows[end++] = source[at];
    offsets[size + 1] = end;
  }
  const table = {
    rows: rows.subarray(0, offsets[size]),
    offsets: offsets.subarray(0, size + 1),
    weights: weights.subarray(0, size),
    counts: counts.subarray(0, size),
  };
  return { table, rowByEntry };
}

function rowStarts(source: Uint8Array, entries: readonly TrieEntry[]): Uint32Array {
  const starts = new Uint32Array(entries.length + 1);
  let zeros = 0;
  for (let at = 0; at < source.length; at++) {
    if (source[at] === 0 && ++zeros % 2 === 0) starts[zeros / 2] = at + 1;
  }
  if (zeros === 2 * entries.length) return starts;
  throw new RangeError('A trie cannot hold the character U+0000. Normalise keys and texts first.');
}

export function summariseBlocks(weights: Float32Array): { blockMaxima: Float32Array; blockSums: Float64Array } {
  const blockMaxima = new Float32Array(Math.ceil(weights.length / BLOCK));
  const blockSums = new Float64Array(blockMaxima.length);
  for (let block = 0, row = 0; block < blockSums.length; block++) {
    let most = 0;
    let sum = 0;
    for (const end = Math.min(weights.length, row + BLOCK); row < end; row++) {
      if (weights[row] > most) most = weights[row];
      sum += weights[row];
    }
    blockMaxima[block] = most;
    blockSums[block] = sum;
  }
  return { blockMaxima, blockSums };
}

const IS_SEPARATOR = Uint8Array.from({ length: 256 }, (_, byte) => +/[ ./:\\@]/.test(String.fromCharCode(byte)));

/** Chinese and Japanese mark no word starts, so each of their characters may be one. These are their UTF-8 lead bytes. */
const mayStartUnspacedWord = (byte: number): boolean => byte >= 0xe3 && byte <= 0xe9;

export function sortedWordStarts({ rows, offsets }: TrieTable): Uint32Array {
  const positions: number[] = [];
  const labels: number[] = [];
  for (let row = 0; row < offsets.length - 1; row++) {
    const start = offsets[row];
    for (let at = start + 1; at - start <= OFFSET_MASK && rows[at - 1] !== 0 && rows[at] !== 0; at++) {
      if (IS_SEPARATOR[rows[at - 1]] ? rows[at] !== 0x20 : mayStartUnspacedWord(rows[at])) {
        positions.push(at);
        labels.push(((row << OFFSET_BITS) | (at - start)) >>> 0);
      }
    }
  }
  const wordStarts = new Uint32Array(labels);
  sortByKey(rows, new Uint32Array(positions), wordStarts);
  return wordStarts;
}

/** Sorts the zero-ended strings that start at `positions`, and `labels` with them: a three-way radix quicksort. */
function sortByKey(bytes: Uint8Array, positions: Uint32Array, labels: Uint32Array): void {
  const swap = (a: number, b: number): void => {
    const position = positions[a];
    positions[a] = positions[b];
    positions[b] = position;
    const label = labels[a];
    labels[a] = labels[b];
    labels[b] = label;
  };
  const sort = (from: number, to: number, fromDepth: number): void => {
    for (let first = from, end = to, depth = fromDepth; end - first > 1; depth++) {
      const pivot = bytes[positions[(first + end) >>> 1] + depth];
      let below = first;
      let above = end;
      for (let n = first; n < above; ) {
        const byte = bytes[positions[n] + depth];
        if (byte < pivot) swap(below++, n++);
        else if (byte > pivot) swap(n, --above);
        else n++;
      }
      if (below - first > 1) sort(first, below, depth);
      if (end - above > 1) sort(above, end, depth);
      if (pivot === 0) return;
      first = below;
      end = above;
    }
  };
  sort(0, positions.length, 0);
}
