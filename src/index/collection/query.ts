import { type Expansion, textsAt } from '../../text/expansions.js';
import { normalise } from '../../text/normalise.js';
import { isAcronym, partsOfQuery, type QueryPart } from '../../text/query.js';
import { isUnspaced } from '../../text/scripts.js';
import { isStopWord } from '../../text/stop-words.js';
import { wordsOf } from '../../text/words.js';
import { wordsInToken } from '../positional-index-format.js';
import { indexedWords } from './build-segment.js';

/** One part of a query. `word` matches any form of it, `prefix` any word that starts with it, `phrase` the very words. */
export interface Clause {
  kind: 'word' | 'prefix' | 'phrase';
  words: string[];
  /** Texts whose other forms and spellings match too: the word as typed, then the word joined to its neighbours. */
  spellings?: string[];
  /** Texts that match in place of the word, or of the term that it is part of. */
  synonyms?: string[];
  /** A prefix stands for stop words too. They tell few documents apart, and have the longest postings. */
  withStopWords?: boolean;
  /** It was quoted, so every hit must have it. */
  isRequired?: boolean;
}

/** Bounds the work for a pasted text. */
const MOST_CLAUSES = 48;
/** Words are joined only in a query of up to this many: a longer one is a sentence, and has other words to go by. */
const MOST_JOINED = 4;

const phraseClause = (text: string): Clause => ({
  kind: 'phrase',
  words: indexedWords(text).map(({ key }) => key),
  isRequired: true,
});

function looseClauses(
  { text, start: offset }: QueryPart,
  language: string,
  expansions: readonly Expansion[],
): Clause[] {
  const words = wordsOf(text).flatMap(({ text: spelling, start }) => {
    const key = normalise(spelling);
    const synonyms = textsAt(expansions, offset + start);
    const keys = isUnspaced(key) ? [key] : wordsInToken(key).filter((word) => word !== '' && word !== "'s");
    return keys.map((each) => ({
      key: each,
      text: keys.length === 1 ? spelling : each,
      ...(synonyms.length > 0 && { synonyms }),
    }));
  });
  /** The runs of words around word `n`, which "dishwasher" may spell for "dish washer". */
  const runsAround = (n: number): string[] =>
    words.flatMap((_, first) =>
      words.flatMap((__, last) =>
        first <= n && n <= last && first < last
          ? words
              .slice(first, last + 1)
              .map((word) => word.text)
              .join(' ')
          : [],
      ),
    );
  return words.flatMap(({ key, text: spelling, ...others }, n): Clause[] => {
    if (isStopWord(key, language) && !(others.synonyms && isAcronym(spelling))) return [];
    // The index has single characters of a script without spaces.
    if (isUnspaced(key)) return [{ kind: 'phrase', words: wordsInToken(key), spellings: [spelling], ...others }];
    return [
      {
        kind: 'word',
        words: [key],
        spellings: [spelling, ...(words.length <= MOST_JOINED ? runsAround(n) : [])],
        ...others,
      },
    ];
  });
}

/** The clauses in the order typed. Stop words count only in quotes, or where the query has nothing else. */
export function parseQuery(query: string, language: string, expansions: readonly Expansion[] = []): Clause[] {
  const clauses = partsOfQuery(query).flatMap((part) =>
    part.isQuoted ? phraseClause(part.text) : looseClauses(part, language, expansions),
  );
  const distinct = new Map(clauses.map((clause) => [JSON.stringify({ ...clause, spellings: undefined }), clause]));
  return (
    distinct.size > 0
      ? [...distinct.values()]
      : [{ ...phraseClause(query), spellings: [query], synonyms: textsAt(expansions, 0) }]
  )
    .filter(({ words }) => words.length > 0)
    .filter(({ isRequired }, n) => isRequired || n < MOST_CLAUSES);
}
