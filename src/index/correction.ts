import { createRequire } from 'node:module';
import { isEnglishWord } from '../text/english-words.js';
import { normalise } from '../text/normalise.js';
import { isAcronym, partsOfQuery } from '../text/query.js';
import { isUnspaced } from '../text/scripts.js';
import { isStopWord } from '../text/stop-words.js';
import { type Word, wordsOf } from '../text/words.js';
import type { Correction, Trie, TrieEntry } from './trie.js';

/** A word of a query that the text lacks in every form and spelling. */
export interface UnknownWord extends Word {
  key: string;
  /** It ends the query, so it may be unfinished. */
  isLast: boolean;
  /** A dictionary has it, so the reader probably meant it: "sued" is no slip for "used". */
  isRealWord: boolean;
}

/** One kind of slip: the prefixes under which to look, and which of the words found there fit. */
export interface Attempt {
  prefixes: string[];
  fits(key: string): boolean;
}

/** The letters that must be typed before each kind of slip is looked for. With no dictionary, more are needed. */
const SHORTEST = { unfinished: 3, oneEdit: 4, twoEdits: 7, unfinishedWithEdit: 6 };
const MORE_WITHOUT_DICTIONARY = 1;
const LONGEST = 40;
/** A pasted text may have many unknown words, and each costs a walk through the vocabulary. */
const MOST_CORRECTED = 4;
/** A number or a code is typed with care, and its neighbour is another thing. */
const LETTERS = /^[\p{L}\p{M}]+$/u;
/** How many of the commonest words to read under each prefix. */
export const WORDS_PER_PREFIX = 8;

let distanceOf: ((a: string, b: string, options: { restricted: true }) => number) | undefined;

function editsBetween(a: string, b: string): number {
  // natural's root module loads database drivers and takes half a second.
  distanceOf ??= createRequire(import.meta.url)(
    'natural/lib/natural/distance/levenshtein_distance.js',
  ).DamerauLevenshteinDistance;
  return distanceOf?.(a, b, { restricted: true }) ?? 0;
}

/** The words that may be corrected, last first, so that replacing one leaves the others' offsets. None is in quotes. */
export function unknownWords(query: string, language: string, isAbsent: (word: Word) => boolean): UnknownWord[] {
  const words = partsOfQuery(query).flatMap(({ text, start, isQuoted }) =>
    wordsOf(text).map((word) => ({ text: word.text, start: start + word.start, end: start + word.end, isQuoted })),
  );
  const unknown: UnknownWord[] = [];
  for (const { isQuoted, ...word } of words) {
    const key = normalise(word.text);
    if (isQuoted || key.length < SHORTEST.unfinished || key.length > LONGEST || !LETTERS.test(key)) continue;
    if (isUnspaced(key) || isAcronym(word.text) || isStopWord(key, language) || !isAbsent(word)) continue;
    const isLast = word.end === words.at(-1)?.end && !/[?？؟]/.test(query.slice(word.end));
    if (unknown.unshift({ ...word, key, isLast, isRealWord: isEnglishWord(key) }) === MOST_CORRECTED) break;
  }
  return unknown;
}

/** The prefixes of words that are one edit from a normalised word, then those that are two, if it is long enough. */
export function* prefixCorrections(
  key: string,
  vocabularies: readonly Trie[],
  length = key.length,
): Generator<Correction[]> {
  if (!LETTERS.test(key) || length < SHORTEST.oneEdit || length > LONGEST) return;
  for (const maxEdits of length < SHORTEST.twoEdits ? [1] : [1, 2]) {
    const found = vocabularies.flatMap((trie) => trie.corrections(key, { maxEdits, inFirstLetter: maxEdits === 1 }));
    yield [...new Map(found.map((correction) => [correction.prefix, correction])).values()];
  }
}

/** The slips to try in turn, likeliest first, until one leads to a word. */
export function* attemptsAt(
  { key, isLast }: UnknownWord,
  vocabularies: readonly Trie[],
  language: string,
): Generator<Attempt> {
  const length = key.length - (language === 'en' ? 0 : MORE_WITHOUT_DICTIONARY);
  if (isLast) yield { prefixes: [key], fits: () => true };
  const rounds: string[][] = [];
  for (const corrections of prefixCorrections(key, vocabularies, length)) {
    const prefixes = corrections.map(({ prefix }) => prefix);
    const edits = rounds.push(prefixes);
    // A correction stops short of a last letter that was mistyped or left out, so each word is checked as a whole.
    yield {
      prefixes,
      fits: (word) =>
        Math.abs(word.length - key.length) <= edits && LETTERS.test(word) && editsBetween(key, word) <= edits,
    };
  }
  if (isLast && length >= SHORTEST.unfinishedWithEdit)
    yield { prefixes: rounds[0].filter((prefix) => prefix.length >= key.length), fits: () => true };
}

/** The entries that fit, best first: by how often they occur, and by how likely the slip is. */
export function rankReplacements(typed: string, { fits }: Attempt, entries: readonly TrieEntry[]): TrieEntry[] {
  const letters = (key: string): string => [...key].sort().join('');
  const scoreOf = ({ key, count }: TrieEntry): number =>
    count * (letters(key) === letters(typed) ? 5 : 1) * (key[0] === typed[0] ? 10 : 1);
  return [...new Map(entries.map((entry) => [entry.key, entry])).values()]
    .filter(({ key }) => key !== typed && fits(key))
    .sort((a, b) => scoreOf(b) - scoreOf(a) || a.key.length - b.key.length);
}

export const replaceWord = (query: string, { start, end }: Word, text: string): string =>
  query.slice(0, start) + text + query.slice(end);
