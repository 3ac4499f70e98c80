import { wordsInKey } from '../../index/positional-index.js';
import { normalise } from '../../text/normalise.js';
import { isStopWord } from '../../text/stop-words.js';
import { type Candidate, TIER, type Tries } from '../candidate.js';
import type { Split } from '../instant/typed.js';

/** Words of letters. The model's guesses at numbers and punctuation are seldom what a reader would type. */
const PLAIN_WORDS = /^\p{L}+(?: \p{L}+)*$/u;
/** After a hyphen or an underscore, a new pairing would look like a name that the document lacks. */
const INSIDE_NAME = /[_-]$/;
const INFLECTION = /(?:s|ing)$/;

/** Whether a text is whole, repeats no word, and has only content words that the document has in some form. */
function leadsToPassage(key: string, { positions, language }: Tries): boolean {
  const words = wordsInKey(key);
  const contentWords = words.filter((word) => !isStopWord(word, language));
  const families = new Set(contentWords.map((word) => positions.familyOf(word, language)));
  return !families.has(-1) && families.size === contentWords.length && contentWords.at(-1) === words.at(-1);
}

/** A shared stem is not enough for a word of the model's own: "termination" does not vouch for "terminator". */
function isInDocument(word: string, { positions, language }: Tries): boolean {
  const root = word.replace(INFLECTION, '');
  const forms = [word, `${word}s`, root, `${root}e`];
  return isStopWord(word, language) || forms.some((form) => positions.vocabulary.rowOf(form) >= 0);
}

/** Whether the words that a beam has written are the document's, the last one as far as it goes. */
export function staysInDocument(written: string, tries: Tries): boolean {
  if (!PLAIN_WORDS.test(written)) return false;
  const words = written.split(' ');
  const startsWord = tries.positions.vocabulary.hasPrefix(words[words.length - 1]);
  return words.slice(0, startsWord ? -1 : undefined).every((word) => isInDocument(word, tries));
}

/** A query that the model wrote, if it is fit to show: the finished words as typed, the rest as the document spells them. */
export function groundedCandidate(
  key: string,
  tries: Tries,
  typed?: Pick<Split, 'head' | 'headKey'>,
): Candidate | undefined {
  const { content, positions } = tries;
  const generated = { key, score: -Infinity, tier: TIER.exact };
  const phrase = content.get(key);
  if (phrase)
    return { ...generated, text: phrase.text, count: phrase.count || positions.count(key), source: 'document' };

  const { head = '', headKey = '' } = typed ?? {};
  const tail = key.slice(headKey.length);
  if (!PLAIN_WORDS.test(tail) || INSIDE_NAME.test(head) || normalise(key) !== key) return undefined;
  if (!leadsToPassage(key, tries) || !tail.split(' ').every((word) => isInDocument(word, tries))) return undefined;
  const text = head + tail.replace(/\S+/g, (word) => positions.vocabulary.get(word)?.text ?? word);
  return { ...generated, text, count: positions.count(key), source: 'model' };
}
