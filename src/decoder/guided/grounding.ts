import { wordsInKey } from '../../index/positional-index.js';
import { shareParagraph } from '../../index/query-support.js';
import { relatedForms } from '../../text/inflection.js';
import { normalise } from '../../text/normalise.js';
import { isStopWord } from '../../text/stop-words.js';
import { type Candidate, TIER, type Tries } from '../candidate.js';
import type { Split } from '../instant/typed.js';

/** Words of letters. The model's guesses at numbers and punctuation are seldom what a reader would type. */
const PLAIN_WORDS = /^\p{L}+(?: \p{L}+)*$/u;
/** Nothing is generated after a hyphen or an underscore: it would look like a name that the document lacks. */
const INSIDE_NAME = /[_-]$/;

/** Whether a text is whole, repeats no word, and has only content words that one paragraph has in some form. */
function leadsToPassage(key: string, tries: Tries): boolean {
  const { positions, language } = tries;
  const words = wordsInKey(key);
  const contentWords = words.filter((word) => !isStopWord(word, language));
  const stemIds = new Set(contentWords.map((word) => positions.findStemId(word, language)));
  const isWhole = !stemIds.has(-1) && stemIds.size === contentWords.length && contentWords.at(-1) === words.at(-1);
  return isWhole && shareParagraph(words, tries);
}

/** A generated word needs an inflection in the text. A shared stem is not enough: "termination", "terminator". */
function isInDocument(word: string, { positions, language }: Tries): boolean {
  return isStopWord(word, language) || relatedForms(word).some((form) => positions.vocabulary.rowOf(form) >= 0);
}

/** Whether the words that a beam has written are the document's, the last one as far as it goes. */
export function staysInDocument(written: string, tries: Tries): boolean {
  if (!PLAIN_WORDS.test(written)) return false;
  const words = written.split(' ');
  const startsWord = tries.positions.vocabulary.hasPrefix(words[words.length - 1]);
  return words.slice(0, startsWord ? -1 : undefined).every((word) => isInDocument(word, tries));
}

/** Turns generated text into a candidate if the document supports it. Generated words take the document's spelling. */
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
