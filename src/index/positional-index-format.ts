import { isUnspaced, UNSPACED } from '../text/scripts.js';
import { wordsOf } from '../text/words.js';
import { BlobFormat, type Columns } from './bytes.js';

const WORDS = { vocabulary: 'u8', stemIds: 'u32', sequence: 'u32' } as const;
const PARAGRAPHS = {
  blockStarts: 'u32',
  levels: 'u8',
  headingEnds: 'u32',
  headingTexts: 'u8',
  titleStemIds: 'u32',
} as const;
const SPELLINGS = { blockSpans: 'u32', acronyms: 'u32' } as const;

export type SpellingColumns = Columns<typeof SPELLINGS>;
export type ParagraphColumns = Columns<typeof PARAGRAPHS>;

/**
 * A document as a sequence of words.
 *
 * - `vocabulary`: a trie of the words; a word's id is its row. Its weight says how readily it ends a phrase.
 * - `stemIds`: for each word, the id of the first word with the same stem.
 * - `sequence`: for each place in the document, word id · 8 + flags.
 * - `blockStarts`, `levels`: for each block that has words, its first place, and its level if it is a heading.
 * - `headingEnds`: for each such block, where its text ends in `headingTexts`. Only short headings have one.
 * - `titleStemIds`: the stems of the title's words.
 * - `blockSpans`: for each such block, its start and its end in the text.
 * - `acronyms`: the places of the stop words that are written in capitals, rising.
 */
export const POSITIONAL_INDEX_FORMAT = new BlobFormat('concordance', 2, { ...WORDS, ...PARAGRAPHS, ...SPELLINGS });
const WORDS_ONLY_FORMAT = new BlobFormat('concordance', 1, WORDS);

/** Version 1 marks no blocks, so it is read as one long paragraph. */
export function decodePositionalIndex(bytes: Uint8Array): Columns<typeof WORDS> & ParagraphColumns & SpellingColumns {
  if (!WORDS_ONLY_FORMAT.isVersionOf(bytes)) return POSITIONAL_INDEX_FORMAT.decode(bytes);
  return {
    ...WORDS_ONLY_FORMAT.decode(bytes),
    blockStarts: Uint32Array.of(0),
    levels: Uint8Array.of(0),
    headingEnds: Uint32Array.of(0),
    headingTexts: new Uint8Array(),
    titleStemIds: new Uint32Array(),
    blockSpans: new Uint32Array(),
    acronyms: new Uint32Array(),
  };
}

export const FLAG_BITS = 3;
export const FLAG = { stopWord: 1, startsClause: 2, startsSentence: 4 } as const;

const UNSPACED_CHARACTER = new RegExp(`[${UNSPACED}]`, 'gu');

/** "join" occurs in `os.path.join`, and "tenant" in "tenant's". */
const PART_BREAK = / |(?<=\w)(?:::|\.)(?=[a-z_])|(?='s$)/;
const SPACE = 0x20;

/** Whether a code unit is a lower-case ASCII letter or a digit. */
const isPlain = (unit: number): boolean => (unit >= 0x61 && unit <= 0x7a) || (unit >= 0x30 && unit <= 0x39);

/** The positional index's words in the key of one token. Where a script has no spaces, each character is a word. */
export function wordsInToken(key: string): string[] {
  return isUnspaced(key) ? [...key] : PART_BREAK.test(key) ? key.split(PART_BREAK) : [key];
}

/** The positional index's words in any normalised text. */
export function wordsInKey(key: string): string[] {
  const words: string[] = [];
  // Most keys are plain, and this scan is several times quicker than the tokeniser.
  for (let at = 0, start = 0; at <= key.length; at++) {
    const unit = at < key.length ? key.charCodeAt(at) : SPACE;
    if (unit === SPACE) {
      if (at > start) words.push(key.slice(start, at));
      start = at + 1;
    } else if (!isPlain(unit))
      return wordsOf(key.replace(UNSPACED_CHARACTER, ' $& ')).flatMap(({ text }) => wordsInToken(text));
  }
  return words;
}
