import { wordsInKey } from '../../index/concordance.js';
import { normalise } from '../../text/normalise.js';
import { isStopWord } from '../../text/stop-words.js';
import { type Candidate, TIER, type Tries } from '../candidate.js';

/** Words of letters and digits. The model's guesses at punctuation are seldom what a reader would type. */
const PLAIN_WORDS = /^[\p{L}\p{N}]+(?: [\p{L}\p{N}]+)*$/u;

/**
 * A query that the model wrote, in the document's spelling. Undefined unless it is whole and leads to a passage: it
 * repeats no word, does not end in a stop word, and the document has all its content words in some form.
 */
export function groundedCandidate(key: string, tries: Tries): Candidate | undefined {
  const { content, concordance, language } = tries;
  const generated = { key, score: -Infinity, tier: TIER.exact };
  const phrase = content.get(key);
  if (phrase) return { ...generated, text: phrase.text, count: phrase.count, source: 'document' };

  if (!PLAIN_WORDS.test(key) || normalise(key) !== key) return undefined;
  const words = wordsInKey(key);
  const contentWords = words.filter((word) => !isStopWord(word, language));
  const families = new Set(contentWords.map((word) => concordance.familyOf(word, language)));
  if (families.has(-1) || families.size < contentWords.length || contentWords.at(-1) !== words.at(-1)) return undefined;
  const text = key.replace(/\S+/g, (word) => concordance.vocabulary.get(word)?.text ?? word);
  return { ...generated, text, count: concordance.count(key), source: 'model' };
}
