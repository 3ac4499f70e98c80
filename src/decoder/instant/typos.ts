import type { Correction, Trie } from '../../index/trie.js';
import { isStopWord } from '../../text/stop-words.js';
import type { Tries } from '../candidate.js';
import { SEARCH_WORDS } from './search-words.js';

/** A prefix that the reader may have meant, and P(what they typed | that). */
export interface Reading {
  prefix: string;
  likelihood: number;
}

const LIKELIHOOD = { edit: 0.01, swap: 0.05, firstLetter: 0.1 };
const SHORTEST = { oneEdit: 3, twoEdits: 7, finishedWord: 4 };
/** No phrase is worth a walk this deep. */
const LONGEST = 60;
const READINGS = 6;
/** A number or a name with signs is typed with care, and its neighbours mean something else. */
const CORRECTABLE = /^[^!-&(-@[-`{-~]*$/;

const lettersOf = (text: string): string => [...text].sort().join('');

function likelihoodOf(typed: string, { prefix, edits }: Correction): number {
  if (edits === 1 && prefix.length === typed.length && lettersOf(prefix) === lettersOf(typed)) return LIKELIHOOD.swap;
  return LIKELIHOOD.edit ** edits * (prefix[0] === typed[0] ? 1 : LIKELIHOOD.firstLetter);
}

/** Two edits are a much longer walk, so they are tried only where one finds nothing. */
function correctionsOf(typed: string, trie: Trie): Correction[] {
  if (typed.length < SHORTEST.oneEdit || typed.length > LONGEST) return [];
  const close = trie.corrections(typed, 1);
  return close.length > 0 || typed.length < SHORTEST.twoEdits ? close : trie.corrections(typed, 2);
}

/** The likeliest other prefixes of a trie that `typed` may be a slip for. */
export function readingsOf(typed: string, trie: Trie, maxEdits: 1 | 2): Reading[] {
  const lastWord = typed.slice(typed.lastIndexOf(' ') + 1);
  // A letter or two, or a trailing space, is no evidence of a slip.
  const fixedEnd = lastWord.length < SHORTEST.oneEdit || !CORRECTABLE.test(lastWord) ? lastWord : undefined;
  if (fixedEnd === typed || typed.length > LONGEST) return [];
  return (maxEdits === 1 ? trie.corrections(typed, 1) : correctionsOf(typed, trie))
    .filter(({ prefix, edits }) => edits > 0 && (fixedEnd === undefined || prefix.endsWith(` ${fixedEnd}`)))
    .filter(({ prefix }) => digitsOf(prefix) === digitsOf(typed))
    .map((correction) => {
      const likelihood = likelihoodOf(typed, correction);
      return { prefix: correction.prefix, likelihood, promise: likelihood * trie.mass(correction.prefix) };
    })
    .sort((a, b) => b.promise - a.promise)
    .slice(0, READINGS);
}

const digitsOf = (text: string): string => text.replace(/\D+/g, '');

/** The prefix with each finished word that the document lacks replaced by a close one that it has, if any is. */
export function respellHead(key: string, tries: Tries): string | undefined {
  const words = key.split(' ');
  const respelt = words.map(
    (word, n) => (n < words.length - 1 && isUnknown(word, tries) && closestWord(word, tries)) || word,
  );
  return respelt.some((word, n) => word !== words[n]) ? respelt.join(' ') : undefined;
}

function isUnknown(word: string, { concordance, language }: Tries): boolean {
  if (word.length < SHORTEST.finishedWord || isStopWord(word, language) || SEARCH_WORDS.has(word)) return false;
  return concordance.familyOf(word, language) < 0 && CORRECTABLE.test(word) && !concordance.has(word);
}

function closestWord(typed: string, { concordance: { vocabulary } }: Tries): string | undefined {
  let best: { key: string; promise: number } | undefined;
  for (const correction of correctionsOf(typed, vocabulary)) {
    const exact = vocabulary.get(correction.prefix);
    for (const { key, count } of [...(exact ? [exact] : []), ...vocabulary.top(correction.prefix, READINGS)]) {
      // The walk matches prefixes, so a word may run one letter past the correction only in place of an edit.
      const overrun = key.length - correction.prefix.length;
      if (overrun > (correction.edits === 0 || correction.prefix.length < typed.length ? 1 : 0)) continue;
      const promise = count * likelihoodOf(typed, { prefix: key, edits: Math.max(1, correction.edits) });
      if (!best || promise > best.promise) best = { key, promise };
    }
  }
  return best?.key;
}
