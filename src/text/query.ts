import { normalise } from './normalise.js';
import { isStopWord } from './stop-words.js';
import { type Word, wordsOf } from './words.js';

/** A stretch of a query. One in quotes means just those words, in that order. */
export interface QueryPart {
  text: string;
  /** Its offset in the query. */
  start: number;
  isQuoted: boolean;
}

/** A quote that is never closed runs to the end. One after a digit is an inch sign. */
const QUOTED = /(?:(?<![\p{L}\d])"|[“„«「『])([^"“”„«»「」『』]*)(?:["”“»」』]|$)/gu;
const QUOTE_OR_QUESTION_MARK = /["“„«「『?？؟]|\s$/;
const FINAL_QUESTION_MARKS = /(?<=[^\s?？؟])[\s?？؟]{1,8}$/;

/** The quoted and unquoted stretches of a query, without the quotes and without a final question mark. */
export function partsOfQuery(query: string): QueryPart[] {
  if (!QUOTE_OR_QUESTION_MARK.test(query)) return query === '' ? [] : [{ text: query, start: 0, isQuoted: false }];
  const text = query.replace(FINAL_QUESTION_MARKS, '');
  const parts: QueryPart[] = [];
  let start = 0;
  for (const { 0: whole, 1: inside, index } of text.matchAll(QUOTED)) {
    parts.push(
      { text: text.slice(start, index), start, isQuoted: false },
      { text: inside, start: index + 1, isQuoted: true },
    );
    start = index + whole.length;
  }
  parts.push({ text: text.slice(start), start, isQuoted: false });
  return parts.filter((part) => part.text.trim() !== '');
}

/** The words that are not in quotes, with their offsets in the query. One list for each stretch. */
export function unquotedWords(query: string): Word[][] {
  return partsOfQuery(query)
    .filter(({ isQuoted }) => !isQuoted)
    .map(({ text, start }) =>
      wordsOf(text).map((word) => ({ text: word.text, start: start + word.start, end: start + word.end })),
    );
}

export const isAcronym = (text: string): boolean => /^\p{Lu}{2,4}$/u.test(text);

/** Whether a word as written is an acronym that in lower case would be a function word. The stop list lacks "us". */
export function isStopWordAcronym(text: string, language: string): boolean {
  return isAcronym(text) && (text === 'US' || isStopWord(normalise(text), language));
}
