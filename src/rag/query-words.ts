import { normalise } from '../text/normalise.js';
import { isAcronym, partsOfQuery, type QueryPart, unquotedWords } from '../text/query.js';
import { termsOf } from '../text/search-terms.js';
import { isStopWord } from '../text/stop-words.js';
import { type Word, wordsOf } from '../text/words.js';

export interface TopicWord {
  text: string;
  /** Its BM25 terms. */
  terms: string[];
  /** Where the query last has it outside quotes, or −1. */
  start: number;
}

/** What a query says, whatever the document. */
export interface SplitQuery {
  query: string;
  language: string;
  parts: QueryPart[];
  /** Without quotes or a final question mark. */
  text: string;
  /** Those of `text`. */
  words: Word[];
  /** Each once. Stop words are left out, except those typed as acronyms. */
  topicWords: TopicWord[];
}

let last: SplitQuery | undefined;

/** The last answer is kept, since a search analyses one query against each of its hits in turn. */
export function splitQuery(query: string, language: string): SplitQuery {
  if (last?.query === query && last.language === language) return last;
  const parts = partsOfQuery(query);
  const text = parts.map((part) => part.text.trim()).join(' ');
  const words = wordsOf(text);
  const starts = new Map(
    unquotedWords(query)
      .flat()
      .map((word) => [normalise(word.text), word.start]),
  );
  const topicWords = [...new Map(words.map((word) => [normalise(word.text), word.text]))]
    .filter(([key, word]) => key !== '' && (!isStopWord(key, language) || isAcronym(word)))
    .map(([key, word]) => ({ text: word, terms: termsOf(word, language), start: starts.get(key) ?? -1 }));
  last = { query, language, parts, text, words, topicWords };
  return last;
}
