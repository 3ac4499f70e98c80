import { normalise } from './normalise.js';
import { partsOfQuery } from './query.js';
import { isStopWord } from './stop-words.js';
import { wordsOf } from './words.js';

const MOST_KEYWORDS = 3;
/** The function words that a term may hold: "right of entry". */
const IN_TERMS = new Set(['a', 'an', 'and', 'at', 'by', 'for', 'in', 'of', 'on', 'or', 'the', 'to']);

/** Whether an English query reads as a question or a sentence, and not as a term or a few keywords. */
export function isQuestion(query: string): boolean {
  if (partsOfQuery(query).some(({ isQuoted }) => isQuoted)) return false;
  const keys = wordsOf(query)
    .map(({ text }) => normalise(text))
    .filter((key) => !IN_TERMS.has(key));
  return keys.length > MOST_KEYWORDS || (keys.length > 1 && keys.some((key) => isStopWord(key, 'en')));
}
