import { MOST_TOKENS } from './embedding.js';
import type { WordEncoder } from './word-encoder.js';

/** Of a run without a space. Few names have more; an address, a key or a hash has dozens that mean little. */
const MOST_IN_A_WORD = 12;
/** BERT splits at every ASCII sign anyway. Doing so first lets the parts of "pump," and "pump.start" be found in the cache. */
const PART = /(?<=\]\()([^\s)]+)|[^\s!-/:-@[-`{-~]{1,200}|\S/gu;
const LAST_ASCII = 0x7f;

export interface ChunkTokens {
  /** With the opening and the closing mark. */
  tokens: number[];
  /** By token, without those marks: its offset in the text. */
  starts: number[];
}

/**
 * Tokenises chunks for the encoder. It leaves out what costs time in code and tables: all but the first of a run of
 * signs, the target of a Markdown link, and the end of a very long word.
 */
export function chunkTokeniser(words: WordEncoder): (text: string) => ChunkTokens {
  const [opening, closing] = [words.specialToken('[CLS]'), words.specialToken('[SEP]')];
  const isSign = words.vocabulary.map((token) => !/[\p{L}\p{N}]/u.test(token));
  const lengths = words.vocabulary.map((token) => (words.special.has(token) ? 1 : token.replace(/^##/, '').length));
  return (text) => {
    const [tokens, starts]: number[][] = [[opening], []];
    let [inWord, end, followsSign] = [0, 0, false];
    for (const { 0: part, 1: linkTarget, index } of text.matchAll(PART)) {
      if (linkTarget) continue;
      if (index > end) inWord = 0;
      end = index + part.length;
      let at = index;
      for (const token of words.word(part)) {
        // Chinese has no spaces, and each of its characters is a word.
        if (text.charCodeAt(at) > LAST_ASCII) inWord = 0;
        if (!(isSign[token] && followsSign) && ++inWord <= MOST_IN_A_WORD && starts.length < MOST_TOKENS) {
          tokens.push(token);
          // Normalising may have changed the part's length.
          starts.push(Math.min(at, end - 1));
        }
        followsSign = isSign[token];
        at += lengths[token];
      }
    }
    tokens.push(closing);
    return { tokens, starts };
  };
}
