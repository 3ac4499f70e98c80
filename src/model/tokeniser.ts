import type { Reporter } from '../core/progress.js';
import { fetchModel, loading, type ModelCache } from './files.js';
import { WordEncoder } from './word-encoder.js';

const SEGMENT_TOKENS = 510;

/** Byte-level vocabularies write the 68 bytes that are not printable as U+0100 and up, in order. */
const SHIFTED_BYTES = Array.from({ length: 256 }, (_, byte) => byte).filter(
  (byte) => byte <= 32 || (byte >= 127 && byte <= 160) || byte === 173,
);

function textOfBytes(token: string): string {
  const bytes = Array.from(token, (character) => character.charCodeAt(0));
  return Buffer.from(bytes.map((code) => SHIFTED_BYTES[code - 256] ?? code)).toString();
}

/** The decoder's vocabulary: T5's unigram pieces or BART's byte pairs. */
export class Tokeniser {
  /** The text of each token, with a leading space where it starts a word. Empty for special tokens. */
  readonly pieces: readonly string[];
  /** All that the decoder predicts: the end, and the tokens that a normalised query can hold, in the order of their pieces. */
  readonly keyTokens: readonly number[];
  /** Each token's place in `keyTokens`, or -1. */
  readonly columnOf: Int32Array;
  /** The decoder's first input. */
  readonly start: number;
  readonly end: number;
  readonly #words: WordEncoder;
  readonly #opening: number[];

  constructor(words: WordEncoder) {
    const opening = words.special.get('<s>');
    const isByteLevel = opening !== undefined;
    this.#words = words;
    this.#opening = isByteLevel ? [opening] : [];
    this.end = words.specialToken('</s>');
    this.start = isByteLevel ? this.end : words.specialToken('<pad>');
    this.pieces = words.vocabulary.map((token) => {
      if (words.special.has(token)) return '';
      return isByteLevel ? textOfBytes(token) : token.replaceAll('▁', ' ');
    });
    this.keyTokens = [...this.pieces.keys()]
      .filter((token) => token === this.end || canBeInKey(this.pieces[token]))
      .sort((a, b) => Number(this.pieces[a] > this.pieces[b]) - Number(this.pieces[a] < this.pieces[b]));
    this.columnOf = new Int32Array(this.pieces.length).fill(-1);
    for (const [column, token] of this.keyTokens.entries()) this.columnOf[token] = column;
  }

  encode(text: string, limit?: number): number[] {
    return this.#words.encode(text, limit);
  }

  /** The longest run of whole words, from the start, that fits in `limit` tokens. */
  truncate(text: string, limit: number): string {
    return this.#words.truncate(text, limit);
  }

  /** What the encoder is given for one text of the context: at most `budget` of its tokens, then the end. */
  segment(text: string, budget = SEGMENT_TOKENS): number[] {
    return [...this.#opening, ...this.encode(text, budget), this.end];
  }

  /** The tokens of a normalised query, without start and end. Undefined if the vocabulary cannot spell it. */
  query(key: string): number[] | undefined {
    const tokens = this.encode(key);
    return tokens.every((token) => this.columnOf[token] >= 0) ? tokens : undefined;
  }
}

/** Keys are in lower case, and their Latin letters have no accents. */
function canBeInKey(piece: string): boolean {
  return piece !== '' && !/[\p{Lu}\u00c0-\u024f]/u.test(piece);
}

export async function loadTokeniser(name: string, cache: ModelCache, reporter: Reporter): Promise<Tokeniser> {
  const folder = await fetchModel(name, ['tokenizer.json'], cache, reporter);
  return loading(name, async () => new Tokeniser(await WordEncoder.load(folder)));
}
