import {
  attemptsAt,
  rankReplacements,
  replaceWord,
  type UnknownWord,
  unknownWords,
  WORDS_PER_PREFIX,
} from '../index/correction.js';
import type { PhraseFinder } from '../index/phrase-finder.js';
import type { TrieEntry } from '../index/trie.js';
import { normalise } from '../text/normalise.js';
import { isStopWord } from '../text/stop-words.js';
import { type Word, wordsOf } from '../text/words.js';

/** How many replacements are tried in the query's context. */
const TRIED_IN_CONTEXT = 5;

/** A replacement in the reader's lower case, unless the word's capitals are its own. */
const shown = ({ text }: TrieEntry): string => (/^.\P{Lu}*$/u.test(text) ? text.toLowerCase() : text);

/** The query with its typos corrected and its last word finished, from one document's words. Undefined if none is. */
export function correctInDocument(
  query: string,
  phrases: PhraseFinder,
  isMeant: (word: Word) => boolean = () => false,
): string | undefined {
  const { vocabulary, language } = phrases.lookup;
  const isPhrase = wordsOf(query).filter(({ text }) => !isStopWord(normalise(text), language)).length > 1;
  // Where no dictionary can tell, a word that shares its stem with one in the text is taken as spelt right.
  const sharesStem = (key: string): boolean =>
    language !== 'en' && !vocabulary.hasPrefix(key) && phrases.positions.findStemId(key, language) >= 0;
  const isAbsent = ({ text }: { text: string }): boolean => phrases.count(text) === 0 && !sharesStem(normalise(text));

  const replacementFor = (word: UnknownWord, current: string): TrieEntry | undefined => {
    if (word.isRealWord && !isPhrase) return undefined;
    for (const attempt of attemptsAt(word, [vocabulary], language)) {
      const entries = attempt.prefixes.flatMap((prefix) =>
        [vocabulary.get(prefix) ?? [], vocabulary.top(prefix, WORDS_PER_PREFIX)].flat(),
      );
      const ranked = rankReplacements(word.key, attempt, entries);
      const inContext = ranked
        .slice(0, TRIED_IN_CONTEXT)
        .find(({ text }) => phrases.count(replaceWord(current, word, text)) > 0);
      // A real word is replaced only where that makes a phrase of the text: "trail period".
      const best = inContext ?? (word.isRealWord ? undefined : ranked[0]);
      if (best) return best;
    }
    return undefined;
  };

  let corrected = query;
  for (const word of unknownWords(query, language, (each) => !isMeant(each) && isAbsent(each))) {
    const replacement = replacementFor(word, corrected);
    if (replacement) corrected = replaceWord(corrected, word, shown(replacement));
  }
  return corrected === query ? undefined : corrected;
}
