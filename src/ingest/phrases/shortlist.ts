import { enumerate } from '../../core/enumeration.js';
import { lastAtMost, type Spans } from '../../index/chunks.js';
import { EMBEDDING_SIZE, type TokenStates } from '../../model/embedder.js';
import type { Analysis } from './analysis.js';
import { forEachCandidate } from './candidates.js';
import { FEATURE_NAMES } from './features/columns.js';
import type { Scored, Scoring } from './rank-phrases.js';

/** How many candidates the network rescores. The upper bound keeps a huge document's mentions under 110 MB. */
const SIZE = { least: 300, perWord: 1 / 7, most: 12_000 };
/** Only the first mentions are read, since that is where a term is introduced. */
export const MOST_MENTIONS = 6;
/** The states of the token before a mention, of its first and its last, and of the one after it. */
export const MENTION_SIZE = 4 * EMBEDDING_SIZE;
const BLOCK_KIND = enumerate(['paragraph', 'heading', 'code']);

export interface Mention {
  row: number;
  /** The offsets in its chunk of its first and last character. */
  first: number;
  last: number;
}

/** The candidates that the trees score highest, with the network's inputs for them. Training exports these columns. */
export class Shortlist {
  readonly candidates: Scored[];
  /** By candidate: a row of FEATURE_NAMES. */
  readonly features: Float32Array;
  /** By candidate: how many of the mentions are its own. They lie in the candidates' order. */
  readonly mentions: Int32Array;
  /** By mention: the kind of block that it stands in. */
  readonly kinds: Int32Array;
  /** By mention: a row of MENTION_SIZE, which `read` fills. */
  readonly states: Int8Array;
  readonly #byChunk: Mention[][];

  constructor(scoring: Scoring, chunks: Spans) {
    const { analysis, scored } = scoring;
    const size = Math.min(SIZE.most, Math.max(SIZE.least, Math.ceil(SIZE.perWord * analysis.tokens.length)));
    this.candidates = scored.toSorted((a, b) => b.odds - a.odds).slice(0, size);
    this.features = featuresOf(this.candidates, scoring);
    this.mentions = Int32Array.from(this.candidates, ({ phrase }) => Math.min(phrase.count, MOST_MENTIONS));
    this.kinds = new Int32Array(this.mentions.reduce((sum, count) => sum + count, 0));
    this.states = new Int8Array(this.kinds.length * MENTION_SIZE);
    this.#byChunk = Array.from({ length: chunks.size }, () => []);
    this.#locate(analysis, chunks);
  }

  /** The mentions that start in one chunk. */
  mentionsIn(chunk: number): readonly Mention[] {
    return this.#byChunk[chunk];
  }

  /** Takes the states of the mentions that start in one chunk. */
  read(chunk: number, { starts, rows }: TokenStates): void {
    const rowAt = (offset: number): number => 1 + lastAtMost(starts.length, (token) => starts[token], offset);
    for (const mention of this.#byChunk[chunk]) {
      const [first, last] = [rowAt(mention.first), rowAt(mention.last)];
      let to = mention.row * MENTION_SIZE;
      for (const row of [Math.max(0, first - 1), first, last, last + 1]) {
        this.states.set(rows.subarray(row * EMBEDDING_SIZE, (row + 1) * EMBEDDING_SIZE), to);
        to += EMBEDDING_SIZE;
      }
    }
  }

  #locate({ tokens, ngrams, blockIds }: Analysis, chunks: Spans): void {
    let row = 0;
    this.candidates.forEach(({ phrase: { start, length } }, candidate) => {
      const nexts = ngrams.nextStarts(length);
      for (let word = start, n = 0; n < this.mentions[candidate]; word = nexts[word], n++, row++) {
        const chunk = chunks.lastFrom(tokens.starts[word]);
        const [offset] = chunks.at(chunk);
        const last = tokens.ends[word + length - 1] - 1;
        this.#byChunk[chunk].push({ row, first: tokens.starts[word] - offset, last: last - offset });
        this.kinds[row] = BLOCK_KIND[tokens.blocks[blockIds[word]].kind];
      }
    });
  }
}

/** Computes the features again, since keeping them for every candidate would take far more memory. */
function featuresOf(chosen: readonly Scored[], { analysis, scored }: Scoring): Float32Array {
  const places = new Map(chosen.map((candidate, place) => [candidate, place]));
  const features = new Float32Array(chosen.length * FEATURE_NAMES.length);
  let visited = 0;
  forEachCandidate(analysis, (_, row) => {
    const place = places.get(scored[visited++]);
    if (place !== undefined) features.set(row, place * FEATURE_NAMES.length);
  });
  return features;
}
