import { BlobFormat } from './bytes.js';

/**
 * A trie stored as a table of rows sorted by key, so that a node is a range of rows.
 *
 * - `rows`: for each row, its key in UTF-8, a zero, and its text unless that equals the key.
 * - `offsets`: where each row starts in `rows`, and where the last one ends.
 * - `blockMaxima`, `blockSums`: of the weights of each BLOCK rows.
 * - `wordStarts`: row · 256 + byte offset for each later word of each key, sorted by the rest of the key from there.
 */
export const TRIE_FORMAT = new BlobFormat('trie', 1, {
  rows: 'u8',
  offsets: 'u32',
  weights: 'f32',
  counts: 'u32',
  blockMaxima: 'f32',
  blockSums: 'f64',
  wordStarts: 'u32',
});

/** The columns from which the others can be derived. */
export type TrieTable = Pick<ReturnType<typeof TRIE_FORMAT.decode>, 'rows' | 'offsets' | 'weights' | 'counts'>;

export const BLOCK = 32;
export const OFFSET_BITS = 8;
export const OFFSET_MASK = (1 << OFFSET_BITS) - 1;

export interface TrieEntry {
  /** Normalised: not empty, and with no control characters. */
  key: string;
  /** The spelling to show. */
  text: string;
  /** Not negative. It is stored in 32 bits. */
  weight: number;
  count: number;
}
