import { enumerate } from '../../src/core/enumeration.js';
import { hashOf } from '../../src/index/lexicon/hashes.js';
import { LEXICON_FORMAT, Lexicon, traitOf, WORD_TRAITS } from '../../src/index/lexicon/lexicon.js';
import { Analysis, type Phrase } from '../../src/ingest/phrases/analysis.js';
import { minePhrases } from '../../src/ingest/phrases/mining.js';
import { ROLE } from '../../src/ingest/phrases/roles.js';
import { CASE, frequencyTrait } from '../../src/ingest/phrases/vocabulary.js';
import { GAP } from '../../src/text/gaps.js';
import { normalise } from '../../src/text/normalise.js';
import { tokenise } from '../../src/text/tokens.js';
import { wordsOf } from '../../src/text/words.js';
import type { Book, Chapter } from './book.js';

// biome-ignore format: a table
const WORD_COUNTS = [
  'books', 'share', 'uses', 'afterArticle', 'heads', 'closes', 'beforeArticle', 'afterModal', 'afterBe', 'inSentence',
  'capitalised', 'chapters', 'isQuery', 'startsQuery', 'endsQuery', 'announces', 'announcesLater', 'follows',
] as const;
const WORD = enumerate(WORD_COUNTS);
const PHRASE = enumerate(['books', 'chapters', 'isQuery']);

const FEWEST_BOOKS_FOR_WORD = 2;
const FEWEST_BOOKS_FOR_PHRASE = 3;
/** Smoothing: this many chapters in which the word was not a query are added, so one chapter counts for little. */
const PRIOR_CHAPTERS = 3;

/** Smoothing: this many uses are added in which the word is next to a query at the average rate. */
const PRIOR_USES = 200;
const USUAL_CUE = 0.003;
/** Even the best cue stands next to a query less than one time in five. */
const CUE_SCALE = 5;

type Counts = Map<number, number[]>;

/** The counts behind a lexicon, of one book or summed over several. */
export interface Tally {
  books: number;
  words: Counts;
  phrases: Counts;
}

function rowIn(counts: Counts, hash: number, width: number): number[] {
  let row = counts.get(hash);
  if (!row) {
    row = new Array(width).fill(0);
    counts.set(hash, row);
  }
  return row;
}

export function tallyBook(book: Book): Tally {
  const tally: Tally = { books: 1, words: new Map(), phrases: new Map() };
  for (const chapter of book.chapters) tallyChapter(tally, chapter);
  const uses = [...tally.words.values()].reduce((sum, row) => sum + row[WORD.uses], 0);
  for (const row of tally.words.values()) {
    row[WORD.books] = 1;
    row[WORD.share] = row[WORD.uses] / uses;
  }
  return tally;
}

function tallyChapter(tally: Tally, { text, title, queries }: Chapter): void {
  const analysis = new Analysis(tokenise(text), title, Lexicon.EMPTY);
  const rows = Array.from(analysis.vocabulary.hashes, (hash) => rowIn(tally.words, hash, WORD_COUNTS.length));
  tallyUses(analysis, rows);

  const wholes = new Set(queries.map((query) => hashOf(normalise(query))));
  const longer = queries
    .map((query) => wordsOf(query).map((word) => normalise(word.text)))
    .filter((keys) => keys.length > 1);
  const firsts = new Set(longer.map((keys) => keys[0]));
  const lasts = new Set(longer.map((keys) => keys.at(-1)));
  analysis.tokens.keys.forEach((key, term) => {
    rows[term][WORD.chapters]++;
    rows[term][WORD.isQuery] += Number(wholes.has(analysis.vocabulary.hashes[term]));
    rows[term][WORD.startsQuery] += Number(firsts.has(key));
    rows[term][WORD.endsQuery] += Number(lasts.has(key));
  });
  for (const phrase of minePhrases(analysis)) {
    const { length, hash } = phrase;
    if (wholes.has(hash)) tallyNeighbours(analysis, phrase, rows);
    if (length === 1) continue;
    const row = rowIn(tally.phrases, hash, 3);
    row[PHRASE.books] = 1;
    row[PHRASE.chapters]++;
    row[PHRASE.isQuery] += Number(wholes.has(hash));
  }
}

/** Counts the words next to a query. Its occurrences share a total weight of 1. */
function tallyNeighbours(
  { tokens, ngrams }: Analysis,
  { start: first, length, count }: Phrase,
  rows: number[][],
): void {
  const { terms, gaps } = tokens;
  const nexts = ngrams.nextStarts(length);
  for (let start = first, n = 0; n < count; start = nexts[start], n++) {
    if (gaps[start + length] < GAP.sentence) rows[terms[start + length]][WORD.follows] += 1 / count;
    if (gaps[start] >= GAP.sentence) continue;
    rows[terms[start - 1]][WORD.announces] += 1 / count;
    if (gaps[start - 1] < GAP.sentence) rows[terms[start - 2]][WORD.announcesLater] += 1 / count;
  }
}

function tallyUses({ tokens, vocabulary }: Analysis, rows: number[][]): void {
  const { terms, gaps, isStop, spellingIds, blocks } = tokens;
  const isArticle = (role: number): boolean => role === ROLE.the || role === ROLE.a || role === ROLE.determiner;
  for (const { kind, firstWord, endWord } of blocks) {
    for (let word = firstWord; kind === 'paragraph' && word < endWord; word++) {
      const row = rows[terms[word]];
      const before = gaps[word] < GAP.clause ? vocabulary.roles[terms[word - 1]] : -1;
      const after = gaps[word + 1] < GAP.clause ? vocabulary.roles[terms[word + 1]] : -1;
      const closes = after < 0 || isStop[terms[word + 1]] === 1;
      row[WORD.uses]++;
      row[WORD.afterArticle] += Number(isArticle(before));
      row[WORD.heads] += Number(isArticle(before) && closes);
      row[WORD.closes] += Number(closes);
      row[WORD.beforeArticle] += Number(isArticle(after));
      row[WORD.afterModal] += Number(before === ROLE.modal);
      row[WORD.afterBe] += Number(before === ROLE.be);
      row[WORD.inSentence] += Number(before >= 0);
      row[WORD.capitalised] += Number(before >= 0 && vocabulary.cases[spellingIds[word]] !== CASE.lower);
    }
  }
}

/** Sums the books' tallies, and drops entries that occur in too few books to enter a lexicon. */
export function sumTallies(tallies: Tally[]): Tally {
  const sum = (table: 'words' | 'phrases', fewestBooks: number): Counts => {
    const total: Counts = new Map();
    for (const [hash, row] of tallies.flatMap((tally) => [...tally[table]])) {
      const sums = rowIn(total, hash, row.length);
      for (let n = 0; n < row.length; n++) sums[n] += row[n];
    }
    return new Map([...total].filter(([, [books]]) => books >= fewestBooks));
  };
  return {
    books: tallies.length,
    words: sum('words', FEWEST_BOOKS_FOR_WORD),
    phrases: sum('phrases', FEWEST_BOOKS_FOR_PHRASE),
  };
}

/** A book's training rows need a lexicon made `without` it, or the trees would learn to trust its own index. */
export function encodeLexicon(total: Tally, without?: Tally): Uint8Array {
  const books = total.books - (without?.books ?? 0);
  const remaining = (table: 'words' | 'phrases', fewestBooks: number): [number, number[]][] =>
    [...total[table]]
      .map(([hash, row]): [number, number[]] => {
        const own = without?.[table].get(hash);
        return [hash, own ? row.map((count, n) => count - own[n]) : row];
      })
      .filter(([, [count]]) => count >= fewestBooks);
  const words = remaining('words', FEWEST_BOOKS_FOR_WORD);
  const phrases = remaining('phrases', FEWEST_BOOKS_FOR_PHRASE);
  return LEXICON_FORMAT.encode({
    wordHashes: new Uint32Array(words.map(([hash]) => hash)),
    wordTraits: new Uint8Array(words.flatMap(([, row]) => wordTraits(row, books))),
    phraseHashes: new Uint32Array(phrases.map(([hash]) => hash)),
    phraseTraits: new Uint8Array(
      phrases.flatMap(([, row]) => [
        traitOf(row[PHRASE.books] / books),
        traitOf(row[PHRASE.isQuery] / (row[PHRASE.chapters] + PRIOR_CHAPTERS)),
      ]),
    ),
  });
}

function wordTraits(row: number[], books: number): number[] {
  const share = (part: keyof typeof WORD, whole: keyof typeof WORD, prior: number): number =>
    row[WORD[whole]] > 0 ? traitOf(row[WORD[part]] / (row[WORD[whole]] + prior)) : 0;
  const cue = (part: keyof typeof WORD): number =>
    traitOf((CUE_SCALE * (row[WORD[part]] + PRIOR_USES * USUAL_CUE)) / (row[WORD.uses] + PRIOR_USES));
  const traits: Record<(typeof WORD_TRAITS)[number], number> = {
    spread: traitOf(row[WORD.books] / books),
    frequency: frequencyTrait(row[WORD.share] / books),
    afterArticle: share('afterArticle', 'uses', 1),
    heads: share('heads', 'afterArticle', 0),
    closes: share('closes', 'uses', 0),
    beforeArticle: share('beforeArticle', 'uses', 1),
    afterModal: share('afterModal', 'uses', 1),
    afterBe: share('afterBe', 'uses', 1),
    capitalised: share('capitalised', 'inSentence', 0),
    isQuery: share('isQuery', 'chapters', PRIOR_CHAPTERS),
    startsQuery: share('startsQuery', 'chapters', PRIOR_CHAPTERS),
    endsQuery: share('endsQuery', 'chapters', PRIOR_CHAPTERS),
    announces: cue('announces'),
    announcesLater: cue('announcesLater'),
    follows: cue('follows'),
  };
  return WORD_TRAITS.map((name) => traits[name]);
}
