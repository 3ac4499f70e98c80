import { LRUCache } from 'lru-cache';
import { termsOfWord } from '../../text/search-terms.js';
import type { Spelling } from '../../text/spellings.js';
import { type Edge, phraseGraphOf } from '../phrase-graph.js';
import { WordLookup, type WordMatch } from '../word-lookup.js';
import type { WordTable } from './word-table.js';

/** Each reading is a list of postings to read, and a common word is part of hundreds of names. */
const MOST = { words: 48, phrases: 8 };
const REMEMBERED_TEXTS = 2000;

const caches = new WeakMap<WordTable, LRUCache<string, number[][]>>();

function remembered(words: WordTable, key: string, find: () => number[][]): number[][] {
  const cache = caches.get(words) ?? new LRUCache({ max: REMEMBERED_TEXTS });
  caches.set(words, cache);
  const rows = cache.get(key) ?? find();
  cache.set(key, rows);
  return rows;
}

/** `terms` asks the table of search terms. `scan` reads the whole vocabulary, and also finds a word inside longer ones. */
export type Depth = 'terms' | 'scan';

/** The rows that have all of a word's search terms in a language. */
function formsOf(words: WordTable, word: string, language: string): number[] {
  const [rows = [], ...others] = termsOfWord(word, language).map((term) => words.rowsWithTerm(language, term));
  return rows.filter((row) => others.every((other) => other.includes(row)));
}

/** The same for each of a segment's languages in turn. */
export function formsByLanguage(words: WordTable, word: string, languages: readonly string[]): number[][] {
  return remembered(words, `forms ${word}`, () => languages.map((language) => formsOf(words, word, language)));
}

/** Finds whole words only, each in constant time. */
class TermLookup extends WordLookup {
  constructor(
    private readonly words: WordTable,
    language: string,
  ) {
    super(words.trie, language);
  }

  override find({ key }: Spelling): WordMatch[] {
    const rows = new Set([this.vocabulary.rowOf(key), ...formsOf(this.words, key, this.language)]);
    return [...rows].filter((row) => row >= 0).map((row) => ({ row, before: 0, after: 0 }));
  }

  override mayHold(letters: string): boolean {
    return super.mayHold(letters, false);
  }
}

/**
 * The runs of a segment's words that spell a text, as rows of its vocabulary: single words that are a form or a spelling
 * of it or hold it, and the phrases that it is when split.
 */
export function readingsIn(words: WordTable, text: string, language: string, depth: Depth): number[][] {
  return remembered(words, `${depth} ${language} ${text}`, () =>
    findReadings(text, depth === 'scan' ? new WordLookup(words.trie, language) : new TermLookup(words, language)),
  );
}

function findReadings(text: string, lookup: WordLookup): number[][] {
  const { vocabulary } = lookup;
  const { edges, length } = phraseGraphOf(text, lookup);
  const rowsOf = ({ matches }: Edge): number[] =>
    matches
      .toSorted(
        (a, b) =>
          Math.sign(a.before + a.after) - Math.sign(b.before + b.after) ||
          vocabulary.weightAt(b.row) - vocabulary.weightAt(a.row),
      )
      .map(({ row }) => row);
  const isWhole = ({ from, to }: Edge): boolean => from === 0 && to === length;
  // By letter, the readings of the text up to it, those of fewest words first. A large vocabulary has every letter as a word.
  const upTo = new Map<number, number[][]>([[0, [[]]]]);
  for (const edge of edges.filter((each) => !isWhole(each))) {
    const longer = rowsOf(edge)
      .slice(0, MOST.phrases)
      .flatMap((row) => (upTo.get(edge.from) ?? []).map((rows) => [...rows, row]));
    upTo.set(
      edge.to,
      [...(upTo.get(edge.to) ?? []), ...longer].sort((a, b) => a.length - b.length).slice(0, MOST.phrases),
    );
  }
  const words = edges.filter(isWhole).flatMap(rowsOf).slice(0, MOST.words);
  const phrases = length > 0 ? (upTo.get(length) ?? []) : [];
  return [...words.map((row) => [row]), ...phrases.filter((rows) => rows.length <= Math.max(2, phrases[0].length))];
}
