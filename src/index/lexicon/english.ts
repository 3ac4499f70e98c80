import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { hashOf } from './hashes.js';
import { Lexicon, TRAIT, traitOf } from './lexicon.js';

export const LEXICON_FILE = 'ranker-lexicon.bin';

const OFTEN_AFTER_MODAL = traitOf(0.05);
const OFTEN_A_HEAD = traitOf(0.05);
const OFTEN_BEFORE_ARTICLE = traitOf(0.05);

let shipped: Lexicon | undefined;

export function englishLexicon(): Lexicon {
  shipped ??= new Lexicon(readFileSync(createRequire(import.meta.url).resolve(`#weights/${LEXICON_FILE}`)));
  return shipped;
}

/** Whether a normalised word is correctly spelt, whatever a document has. Only English words are known. */
export function isCommonWord(key: string, language: string): boolean {
  return language === 'en' && englishLexicon().words.has(hashOf(key));
}

/** Whether a normalised English word is the base form of a verb. */
export function isBaseVerb(key: string): boolean {
  const [{ words }, hash] = [englishLexicon(), hashOf(key)];
  // A participle follows "to" now and then, and "be" far more often.
  return words.trait(hash, TRAIT.afterModal) >= Math.max(OFTEN_AFTER_MODAL, words.trait(hash, TRAIT.afterBe));
}

/** Whether a normalised English word can end a noun phrase. One that the lexicon lacks is most likely a name. */
export function mayBeNoun(key: string): boolean {
  const [{ words }, hash] = [englishLexicon(), hashOf(key)];
  return key.endsWith('ing') || !words.has(hash) || words.trait(hash, TRAIT.heads) >= OFTEN_A_HEAD;
}

/** Whether a normalised English word is often followed by an article, as a transitive verb is. */
export function takesObject(key: string): boolean {
  return englishLexicon().words.trait(hashOf(key), TRAIT.beforeArticle) >= OFTEN_BEFORE_ARTICLE;
}
