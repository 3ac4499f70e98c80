import { isCommonWord } from '../../index/lexicon/english.js';
import type { Correction, Trie } from '../../index/trie.js';

/** A prefix that the reader may have meant, and P(what they typed | that). */
export interface Reading {
  prefix: string;
  likelihood: number;
}

/** How hard to look: one edit after the first letter, one edit anywhere, or two if one finds nothing. */
type Effort = 'quick' | 'anywhere' | 'utmost';

const LIKELIHOOD = { edit: 0.01, swap: 0.05, firstLetter: 0.1 };
/** How many letters must be typed before each kind of typo is looked for. */
const SHORTEST = { firstLetter: 4, twoEdits: 7, commonWord: 4 };
/** Longer prefixes are not corrected, which bounds the cost of the search. */
const LONGEST = 60;
const READINGS = 6;

/** Only words with three letters in a row are corrected, which leaves out numbers and names such as `c++`. */
const isCorrectable = (word: string): boolean => /[^!-@[-`{-~]{3}/.test(word);

const digitsOf = (text: string): string => text.replace(/\D+/g, '');
const lettersOf = (text: string): string => [...text].sort().join('');

/** Whether the one edit between two texts is a swap of neighbouring letters. */
export function isSwap(typed: string, meant: string): boolean {
  return typed.length === meant.length && lettersOf(typed) === lettersOf(meant);
}

export function typoLikelihood(typed: string, { prefix, edits }: Correction): number {
  if (edits === 1 && isSwap(typed, prefix)) return LIKELIHOOD.swap;
  return LIKELIHOOD.edit ** edits * (prefix[0] === typed[0] ? 1 : LIKELIHOOD.firstLetter);
}

export function findCorrections(typed: string, trie: Trie, effort: Effort): Correction[] {
  if (typed.length > LONGEST) return [];
  const inFirstLetter = effort !== 'quick' && typed.length >= SHORTEST.firstLetter;
  const close = trie.corrections(typed, { maxEdits: 1, inFirstLetter });
  if (close.length > 0 || effort !== 'utmost' || typed.length < SHORTEST.twoEdits) return close;
  return trie.corrections(typed, { maxEdits: 2, inFirstLetter: false });
}

/**
 * Whether a correction leaves alone the words that were typed correctly: "raise" is no slip for "arise". It may still
 * move a space, and the first letters of a word may be a short word by chance.
 */
function keepsCommonWords(typed: string, correction: string, language: string): boolean {
  const corrected = correction.split(' ');
  if (corrected.join('') === typed.replaceAll(' ', '')) return true;
  return typed
    .split(' ')
    .every((word) => word.length < SHORTEST.commonWord || corrected.includes(word) || !isCommonWord(word, language));
}

/** The prefixes in a trie that `typed` is most likely a typo for, best first. */
export function rankCorrections(typed: string, trie: Trie, effort: Effort, language: string): Reading[] {
  const lastWord = typed.slice(typed.lastIndexOf(' ') + 1);
  const fixedEnd = isCorrectable(lastWord) ? '' : ` ${lastWord}`;
  if (fixedEnd.length > typed.length) return [];
  return findCorrections(typed, trie, effort)
    .filter(({ prefix, edits }) => edits > 0 && prefix.endsWith(fixedEnd) && digitsOf(prefix) === digitsOf(typed))
    .filter(({ prefix }) => keepsCommonWords(typed, prefix, language))
    .map((correction) => {
      const likelihood = typoLikelihood(typed, correction);
      return { prefix: correction.prefix, likelihood, score: likelihood * trie.mass(correction.prefix) };
    })
    .sort((a, b) => b.score - a.score)
    .slice(0, READINGS);
}

/** A word of under five letters, or with a digit, is likelier a name. */
export const mayBeSlip = (word: string, language: string): boolean =>
  /^\D{5,}$/.test(word) && !isCommonWord(word, language);
