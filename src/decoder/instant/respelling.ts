import { isCommonWord } from '../../index/lexicon/english.js';
import type { TrieEntry } from '../../index/trie.js';
import { normalise, normalisePrefix } from '../../text/normalise.js';
import { SEARCH_WORDS } from '../../text/search-words.js';
import { isStopWord } from '../../text/stop-words.js';
import type { Tries } from '../candidate.js';
import type { Typed } from './typed.js';
import { findCorrections, isSwap, rankCorrections, typoLikelihood } from './typos.js';

/** Shorter prefixes and words are not corrected: too many others are one edit away from them. */
const SHORTEST = { prefix: 6, word: 4 };
const RESPELT_WORDS = 3;
const WORDS_UNDER_CORRECTION = 6;

/** If a finished word is not in the document, the prefix that the reader more likely meant, if there is one. */
export function respell({ text, key, splits: [last] }: Typed, tries: Tries): string | undefined {
  const { content, positions, language } = tries;
  const isUnknown = (word: string): boolean =>
    !positions.has(word) && !isStopWord(word, language) && !SEARCH_WORDS.has(word) && !isCommonWord(word, language);
  const unknown = last.headKey.split(' ').filter(isUnknown);
  if (unknown.length === 0 || content.mass(key) > 0) return undefined;
  // A whole phrase one edit away is better evidence than a single word, and also corrects a missing or extra space.
  const [reading] = key.length < SHORTEST.prefix ? [] : rankCorrections(key, content, 'anywhere', language);
  if (reading) return reading.prefix;

  let respelt = text;
  for (const word of unknown.slice(0, RESPELT_WORDS)) {
    const closest = word.length >= SHORTEST.word && !/\d/.test(word) && closestWord(word, tries);
    if (!closest) continue;
    const mended = respelt.replace(/[^ _-]+(?=[ _-])/g, (typed) => (normalise(typed) === word ? closest.text : typed));
    // An inflection of a word in the text is left as typed, unless correcting it leads to a known phrase.
    if (positions.findStemId(word, language) < 0 || content.mass(normalisePrefix(mended)) > 0) respelt = mended;
  }
  return respelt === text ? undefined : respelt;
}

function closestWord(typed: string, { positions: { vocabulary }, language }: Tries): TrieEntry | undefined {
  let best: { entry: TrieEntry; score: number } | undefined;
  for (const { prefix, edits } of findCorrections(typed, vocabulary, 'utmost')) {
    for (const entry of [vocabulary.get(prefix), ...vocabulary.top(prefix, WORDS_UNDER_CORRECTION)]) {
      if (!entry || !isWholeMatch(typed, prefix, entry.key)) continue;
      // Many real words are one edit from a stop word, so only swaps count: "hash" is not a typo for "has".
      if (isStopWord(entry.key, language) && !isSwap(typed, entry.key)) continue;
      const score = entry.count * typoLikelihood(typed, { prefix: entry.key, edits: Math.max(1, edits) });
      if (!best || score > best.score) best = { entry, score };
    }
  }
  return best?.entry;
}

/** Whether `word` as a whole is the correction. For a typo at a word's end, the trie gives only the part before it. */
function isWholeMatch(typed: string, correction: string, word: string): boolean {
  if (word === correction) return true;
  if (!typed.startsWith(correction)) return false;
  return word.length <= correction.length + 1 || (word.length <= typed.length + 1 && word.at(-1) === typed.at(-1));
}
