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
const RESPELT_WORDS = 3;
/** A number or a name with signs is typed with care, and its neighbours mean something else. */
const CORRECTABLE = /^[^!-&(-@[-`{-~]*$/;

/** An input method shows a loan word in hiragana until the reader converts it. */
const HIRAGANA = /^[ぁ-ゖー]+$/;
const asKatakana = (text: string): string =>
  text.replace(/[ぁ-ゖ]/g, (kana) => String.fromCharCode(kana.charCodeAt(0) + 0x60));

const lettersOf = (text: string): string => [...text].sort().join('');

function likelihoodOf(typed: string, { prefix, edits }: Correction): number {
  if (edits === 1 && prefix.length === typed.length && lettersOf(prefix) === lettersOf(typed)) return LIKELIHOOD.swap;
  return LIKELIHOOD.edit ** edits * (prefix[0] === typed[0] ? 1 : LIKELIHOOD.firstLetter);
}

/** Two edits are a much longer walk, so they are tried only where one finds nothing. */
function widestCorrections(typed: string, trie: Trie): Correction[] {
  const close = trie.corrections(typed, { maxEdits: 1, inFirstLetter: typed.length >= SHORTEST.finishedWord });
  if (close.length > 0 || typed.length < SHORTEST.twoEdits) return close;
  return trie.corrections(typed, { maxEdits: 2, inFirstLetter: false });
}

/** The likeliest other prefixes of a trie that `typed` may be a slip for. It looks harder when nothing else matched. */
export function readingsOf(typed: string, trie: Trie, isLost: boolean): Reading[] {
  if (HIRAGANA.test(typed)) return [{ prefix: asKatakana(typed), likelihood: LIKELIHOOD.swap }];
  const lastWord = typed.slice(typed.lastIndexOf(' ') + 1);
  // A letter or two, or a trailing space, is no evidence of a slip.
  const fixedEnd = lastWord.length < SHORTEST.oneEdit || !CORRECTABLE.test(lastWord) ? lastWord : undefined;
  if (fixedEnd === typed || typed.length > LONGEST) return [];
  return (isLost ? widestCorrections(typed, trie) : trie.corrections(typed, { maxEdits: 1, inFirstLetter: false }))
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
  const suspects = words.slice(0, -1).flatMap((word, n) => (isSuspect(word, tries) ? [n] : []));
  for (const n of suspects.slice(0, RESPELT_WORDS)) {
    const closest = closestWord(words[n], tries);
    if (!closest) continue;
    // Another form of a word in the text may be meant as it stands, unless the correction makes a phrase.
    const isWord = tries.concordance.familyOf(words[n], tries.language) >= 0;
    if (!isWord || tries.content.mass(words.with(n, closest).join(' ')) > 0) words[n] = closest;
  }
  const respelt = words.join(' ');
  return respelt === key || tries.content.mass(key) > 0 ? undefined : respelt;
}

function isSuspect(word: string, { concordance, language }: Tries): boolean {
  if (word.length < SHORTEST.finishedWord || word.length > LONGEST || concordance.has(word)) return false;
  return CORRECTABLE.test(word) && !isStopWord(word, language) && !SEARCH_WORDS.has(word);
}

function closestWord(typed: string, { concordance: { vocabulary }, language }: Tries): string | undefined {
  let best: { key: string; promise: number } | undefined;
  for (const { prefix, edits } of widestCorrections(typed, vocabulary)) {
    // The walk matches prefixes, so a word may run one letter past the correction only in place of an edit.
    const longest = prefix.length + Number(edits === 0 || prefix.length < typed.length);
    for (const entry of [vocabulary.get(prefix), ...vocabulary.top(prefix, READINGS)]) {
      if (!entry || entry.key.length > longest) continue;
      const likelihood = likelihoodOf(typed, { prefix: entry.key, edits: Math.max(1, edits) });
      // Stop words are short and common, so one lies an edit away from many a real word: "hash" is no slip for "has".
      if (likelihood !== LIKELIHOOD.swap && isStopWord(entry.key, language)) continue;
      if (!best || entry.count * likelihood > best.promise)
        best = { key: entry.key, promise: entry.count * likelihood };
    }
  }
  return best?.key;
}
