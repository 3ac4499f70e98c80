import { hash } from 'node:crypto';
import type { ReusableName } from '../../core/manifest.js';
import { BlobFormat, bufferOf } from '../../index/bytes.js';
import { Vectors } from '../../index/vectors.js';
import { EMBEDDING_SIZE } from '../../model/embedder.js';
import { CODE_SIZE, mentionCoder } from '../phrases/mention-codes.js';
import type { Mention } from '../phrases/shortlist.js';
import { type EmbeddingJob, embedChunks } from './chunk-embedding.js';

/** About 15,000 words. A shorter document is embedded again in a second, which is not worth a third more room. */
export const REUSE_FROM_CHUNKS = 500;

/**
 * What the next version of a document needs, beside the vectors, to skip the chunks that did not change.
 *
 * - `recipe`: names the models that made it.
 * - `hashes`: HASH_BYTES of each chunk's text.
 * - `counts`: how many mentions each chunk has. For each, in that order, there is a `first`, a `last` and a code.
 */
const FORMAT = new BlobFormat('mentions', 1, {
  recipe: 'u8',
  hashes: 'u8',
  counts: 'u32',
  firsts: 'u32',
  lasts: 'u32',
  codes: 'i8',
});
const HASH_BYTES = 12;

export type EarlierBlobs = Record<ReusableName, Uint8Array>;

/** What was computed for one text. The codes are by `placeOf` their mention. */
interface Embedded {
  cells: Int8Array;
  codes: Map<string, Int8Array>;
}

const placeOf = ({ first, last }: Omit<Mention, 'row'>): string => `${first} ${last}`;
const codeAt = (codes: Int8Array, row: number): Int8Array => codes.subarray(row * CODE_SIZE, (row + 1) * CODE_SIZE);

/** By the hash of a chunk's text. Empty if other models made the blobs. */
function readEarlier(blobs: EarlierBlobs | undefined, expected: Buffer): Map<string, Embedded> {
  const byHash = new Map<string, Embedded>();
  if (!blobs || !FORMAT.isFormatOf(blobs.mentions)) return byHash;
  const { recipe, hashes, counts, firsts, lasts, codes } = FORMAT.decode(blobs.mentions);
  if (!expected.equals(recipe)) return byHash;
  const vectors = new Vectors(blobs.vectors);
  let row = 0;
  for (const [chunk, count] of counts.entries()) {
    const key = bufferOf(hashes).toString('hex', chunk * HASH_BYTES, (chunk + 1) * HASH_BYTES);
    const embedded = byHash.get(key) ?? { cells: vectors.cellsOf(chunk), codes: new Map() };
    byHash.set(key, embedded);
    for (const end = row + count; row < end; row++)
      embedded.codes.set(placeOf({ first: firsts[row], last: lasts[row] }), codeAt(codes, row));
  }
  return byHash;
}

/**
 * As `embedChunks`, but takes what it can from an earlier version, and also gives the blob for the next one. The
 * shortlist's states always pass through their codes, so the result does not depend on what was reused.
 */
export async function embedWithReuse(
  job: EmbeddingJob,
  earlierBlobs?: EarlierBlobs,
): Promise<{ cells: Int8Array; mentions: Uint8Array }> {
  const { texts, embedder, shortlist } = job;
  const coder = await mentionCoder();
  const recipe = Buffer.from(`${embedder.recipe} ${coder.recipe}`);
  const earlier = readEarlier(earlierBlobs, recipe);
  const keys = texts.map((text) => hash('sha256', text).slice(0, 2 * HASH_BYTES));
  const byChunk = texts.map((_, chunk) => shortlist?.mentionsIn(chunk) ?? []);
  // A chunk that did not change is embedded again if it holds a phrase that has just come onto the shortlist.
  const reused = keys.map((key, chunk) => {
    const found = earlier.get(key);
    return byChunk[chunk].every((mention) => found?.codes.has(placeOf(mention))) ? found : undefined;
  });

  const cells = await embedChunks(
    job,
    [...texts.keys()].filter((chunk) => !reused[chunk]),
  );
  const states = shortlist?.states ?? new Int8Array();
  const codes = await coder.encode(states);
  for (const [chunk, found] of reused.entries()) {
    if (!found) continue;
    cells.set(found.cells, chunk * EMBEDDING_SIZE);
    for (const mention of byChunk[chunk])
      codes.set(found.codes.get(placeOf(mention)) as Int8Array, mention.row * CODE_SIZE);
  }
  await coder.decode(codes, states);

  const all = byChunk.flat();
  const stored = new Int8Array(codes.length);
  for (const [n, { row }] of all.entries()) stored.set(codeAt(codes, row), n * CODE_SIZE);
  const mentions = FORMAT.encode({
    recipe,
    hashes: Buffer.from(keys.join(''), 'hex'),
    counts: Uint32Array.from(byChunk, ({ length }) => length),
    firsts: Uint32Array.from(all, ({ first }) => first),
    lasts: Uint32Array.from(all, ({ last }) => last),
    codes: stored,
  });
  return { cells, mentions };
}
