import { enumerate } from '../../core/enumeration.js';
import { BlobFormat } from '../bytes.js';
import { HashIndex } from './hashes.js';

/** Statistics of an English word over the training books. Each trait is one byte: 0 if unknown, else from 1 up. */
export const WORD_TRAITS = [
  /** The share of books that use it. */
  'spread',
  'frequency',
  /** High for nouns and adjectives. */
  'afterArticle',
  /** After an article, how often no other content word follows: high for nouns, low for adjectives. */
  'heads',
  /** How often no content word follows. */
  'closes',
  /** High for transitive verbs. */
  'beforeArticle',
  /** High for the base forms of verbs. */
  'afterModal',
  /** High for participles and adjectives. */
  'afterBe',
  'capitalised',
  /** Of the chapters that use it, the share in which it is a query, starts one, or ends one. */
  'isQuery',
  'startsQuery',
  'endsQuery',
  /** How often a query comes one or two words after it, as after "called", or just before it, as before "option". */
  'announces',
  'announcesLater',
  'follows',
] as const;
export const TRAIT = enumerate(WORD_TRAITS);

export const PHRASE_TRAITS = ['spread', 'isQuery'] as const;

export const LEXICON_FORMAT = new BlobFormat('lexicon', 1, {
  wordHashes: 'u32',
  wordTraits: 'u8',
  phraseHashes: 'u32',
  phraseTraits: 'u8',
});

/** Rows of traits, found by the hash of a key. */
class TraitTable {
  readonly #index: HashIndex;

  constructor(
    hashes: Uint32Array,
    readonly traits: Uint8Array,
    readonly width: number,
  ) {
    this.#index = new HashIndex(hashes.length);
    for (let row = 0; row < hashes.length; row++) this.#index.set(hashes[row] | 0, row);
  }

  has(hash: number): boolean {
    return this.#index.get(hash) >= 0;
  }

  trait(hash: number, trait: number): number {
    const row = this.#index.get(hash);
    return row < 0 ? 0 : this.traits[row * this.width + trait];
  }

  copy(hash: number, target: Float32Array, offset: number): void {
    const row = this.#index.get(hash);
    for (let n = 0; n < this.width; n++) target[offset + n] = row < 0 ? 0 : this.traits[row * this.width + n];
  }
}

/** Background statistics with which a document's words and phrases are compared. It stores hashes, and no text. */
export class Lexicon {
  static readonly EMPTY = new Lexicon(
    LEXICON_FORMAT.encode({
      wordHashes: new Uint32Array(),
      wordTraits: new Uint8Array(),
      phraseHashes: new Uint32Array(),
      phraseTraits: new Uint8Array(),
    }),
  );

  readonly words: TraitTable;
  readonly phrases: TraitTable;

  constructor(bytes: Uint8Array) {
    const { wordHashes, wordTraits, phraseHashes, phraseTraits } = LEXICON_FORMAT.decode(bytes);
    this.words = new TraitTable(wordHashes, wordTraits, WORD_TRAITS.length);
    this.phrases = new TraitTable(phraseHashes, phraseTraits, PHRASE_TRAITS.length);
  }
}

/** Encodes a share as a trait byte. The square root gives more resolution to small shares, where it matters. */
export function traitOf(share: number): number {
  return 1 + Math.round(254 * Math.sqrt(Math.min(1, share)));
}
