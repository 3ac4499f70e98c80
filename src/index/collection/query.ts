import { normalise } from '../../text/normalise.js';
import { isUnspaced } from '../../text/scripts.js';
import { isStopWord } from '../../text/stop-words.js';
import { wordsOf } from '../../text/words.js';
import { wordsInToken } from '../positional-index-format.js';
import { indexedWords } from './build-segment.js';

/** One part of a query. `word` matches any form of it, `prefix` any word that starts with it, `phrase` the very words. */
export interface Clause {
  kind: 'word' | 'prefix' | 'phrase';
  words: string[];
  /** It was quoted, so every hit must have it. */
  isRequired?: boolean;
}

/** Bounds the work for a pasted text. */
const MOST_CLAUSES = 48;
const QUOTED = /["“„«「]([^"“”„«»「」]*)["”“»」]/;

const phraseClause = (text: string): Clause => ({
  kind: 'phrase',
  words: indexedWords(text).map(({ key }) => key),
  isRequired: true,
});

function looseClauses(text: string, language: string): Clause[] {
  return wordsOf(text).flatMap(({ text: spelling }): Clause[] => {
    const key = normalise(spelling);
    if (key === '' || isStopWord(key, language)) return [];
    // The index has single characters of a script without spaces.
    if (isUnspaced(key)) return [{ kind: 'phrase', words: wordsInToken(key) }];
    const words = wordsInToken(key).filter((word) => word !== '' && word !== "'s" && !isStopWord(word, language));
    return words.map((word) => ({ kind: 'word', words: [word] }));
  });
}

/** The clauses in the order typed. Stop words count only in quotes, or where the query has nothing else. */
export function parseQuery(query: string, language: string): Clause[] {
  const clauses = query.split(QUOTED).flatMap((part, n) => (n % 2 ? phraseClause(part) : looseClauses(part, language)));
  const distinct = new Map(clauses.map((clause) => [JSON.stringify(clause), clause]));
  return (distinct.size > 0 ? [...distinct.values()] : [phraseClause(query)])
    .filter(({ words }) => words.length > 0)
    .filter(({ isRequired }, n) => isRequired || n < MOST_CLAUSES);
}
