import { BlobFormat } from './bytes.js';
import type { TrieTable } from './trie-format.js';

/**
 * A small trie at rest, in half the room. It holds nothing that can be derived, so it is expanded when it is opened.
 *
 * - `shared`: for each row, how many bytes its key shares with the key before it.
 * - `suffixes`: the rest of each key, and a zero.
 * - `texts`: for each row, one of SPELLING, and what that needs.
 * - `weights`: the upper halves of 32-bit floats, so each is within 0.4% of the weight that was given.
 * - `sizes`: the length of the expanded rows.
 */
const COMPACT_TRIE_FORMAT = new BlobFormat('trie', 2, {
  sizes: 'u32',
  suffixes: 'u8',
  shared: 'u8',
  texts: 'u8',
  weights: 'u16',
  counts: 'u32',
});

/** `changed` is followed by each byte of the text XOR the key's, which is nearly always 0. `other`, by the text and a zero. */
const SPELLING = { asKey: 0, changed: 1, other: 2 } as const;
const MOST_SHARED = 255;

export function compactTrie({ rows, offsets, weights, counts }: TrieTable): Uint8Array {
  const shared = new Uint8Array(weights.length);
  const [suffixes, texts] = [new Uint8Array(rows.length), new Uint8Array(rows.length + weights.length)];
  let [inSuffixes, inTexts] = [0, 0];
  for (let row = 0; row < weights.length; row++) {
    const start = offsets[row];
    let at = start;
    const back = row > 0 ? start - offsets[row - 1] : 0;
    while (back > 0 && at - start < MOST_SHARED && rows[at] !== 0 && rows[at] === rows[at - back]) at++;
    shared[row] = at - start;
    while (rows[at] !== 0) suffixes[inSuffixes++] = rows[at++];
    inSuffixes++;
    const [keyLength, textLength] = [at - start, offsets[row + 1] - at - 1];
    const spelling = textLength === 0 ? SPELLING.asKey : textLength === keyLength ? SPELLING.changed : SPELLING.other;
    texts[inTexts++] = spelling;
    for (let n = 0; n < textLength; n++)
      texts[inTexts++] = rows[at + 1 + n] ^ (spelling === SPELLING.changed ? rows[start + n] : 0);
    if (spelling === SPELLING.other) inTexts++;
  }
  const halves = new Uint16Array(weights.length);
  const bits = new Uint32Array(weights.buffer, weights.byteOffset, weights.length);
  for (let row = 0; row < bits.length; row++) halves[row] = (bits[row] + 0x8000) >>> 16;
  return COMPACT_TRIE_FORMAT.encode({
    sizes: Uint32Array.of(rows.length),
    suffixes: suffixes.subarray(0, inSuffixes),
    shared,
    texts: texts.subarray(0, inTexts),
    weights: halves,
    counts,
  });
}

export function expandTrie(bytes: Uint8Array): TrieTable {
  const { sizes, suffixes, shared, texts, weights: halves, counts } = COMPACT_TRIE_FORMAT.decode(bytes);
  const size = shared.length;
  // One allocation, since a search opens many tries.
  const memory = new ArrayBuffer(8 * size + 4 + sizes[0]);
  const offsets = new Uint32Array(memory, 0, size + 1);
  const bits = new Uint32Array(memory, offsets.byteLength, size);
  const rows = new Uint8Array(memory, 8 * size + 4);
  for (let row = 0, previous = 0, end = 0, inSuffixes = 0, inTexts = 0; row < size; row++) {
    const start = end;
    for (let from = previous, to = previous + shared[row]; from < to; from++) rows[end++] = rows[from];
    previous = start;
    for (let byte = suffixes[inSuffixes++]; byte > 0; byte = suffixes[inSuffixes++]) rows[end++] = byte;
    const keyEnd = end++;
    const spelling = texts[inTexts++];
    if (spelling === SPELLING.changed)
      for (let at = start; at < keyEnd; at++) rows[end++] = rows[at] ^ texts[inTexts++];
    else if (spelling === SPELLING.other)
      for (let byte = texts[inTexts++]; byte > 0; byte = texts[inTexts++]) rows[end++] = byte;
    offsets[row + 1] = end;
    bits[row] = halves[row] << 16;
  }
  return { rows, offsets, weights: new Float32Array(memory, bits.byteOffset, size), counts };
}
