import { isUnspaced, UNSPACED } from '../text/scripts.js';
import { wordsOf } from '../text/words.js';
import { BlobFormat } from './bytes.js';

/**
 * A document as a sequence of words.
 *
 * - `vocabulary`: a trie of the words; a word's id is its row. Its weight says how readily it ends a phrase.
 * - `families`: for each word, the id of the first word with the same stem.
 * - `sequence`: for each place in the document, word id · 8 + flags.
 */
export const CONCORDANCE_FORMAT = new BlobFormat('concordance', 1, {
  vocabulary: 'u8',
  families: 'u32',
  sequence: 'u32',
});

export const FLAG_BITS = 3;
export const FLAG = { stopWord: 1, startsClause: 2, startsSentence: 4 } as const;

const PLAIN = /^[a-z0-9 ]*$/;
const UNSPACED_CHARACTER = new RegExp(`[${UNSPACED}]`, 'gu');

/** The concordance's words in the key of one token. Where a script has no spaces, each character is a word. */
export function wordsInToken(key: string): string[] {
  return isUnspaced(key) ? [...key] : key.split(' ');
}

/** The concordance's words in any normalised text. */
export function wordsInKey(key: string): string[] {
  if (PLAIN.test(key)) return key.split(' ').filter((word) => word !== '');
  return wordsOf(key.replace(UNSPACED_CHARACTER, ' $& ')).map(({ text }) => text);
}
