import type { Trie } from '../../index/trie.js';
import { isUnspaced } from '../../text/scripts.js';
import { isQuestion } from '../../text/search-words.js';
import { isStopWord } from '../../text/stop-words.js';
import { TIER, type Tier } from '../candidate.js';
import type { CandidateSet, Phrase, WeightedTrie } from './candidate-set.js';
import { rankCorrections } from './typos.js';

/** P(typed text | intended phrase) for each kind of match, relative to 1 for an exact match. */
const LIKELIHOOD = { laterWord: 0.1, reordered: 0.5 };
/** Below this many letters, a match inside a phrase is chance. */
const SHORTEST_LATER_WORD = 3;
export const LATER_WORD_MATCHES = 6;
/** How many phrases that contain the first typed word are checked for the other words. */
const REORDERING_SCAN = 16;
const REORDERINGS = 4;

/** Whether typed words say enough to be looked for inside phrases. */
export function mayBeLaterWord(words: string, language: string): boolean {
  return (words.length >= SHORTEST_LATER_WORD || isUnspaced(words)) && !isStopWord(words, language);
}

/** Finds the phrases that match a normalised prefix in some other way than by starting with it. */
export class InexactMatcher {
  constructor(
    private readonly set: CandidateSet,
    private readonly weightedTries: readonly WeightedTrie[],
    private readonly language: string,
  ) {}

  /** `renew` finds "lease renewal", and `pruning part` finds "partition pruning". */
  addLaterWords(key: string, likelihood = 1, tier: Tier = TIER.laterWord): void {
    const words = key.trimEnd();
    if (!mayBeLaterWord(words, this.language)) return;
    const endsWord = (phrase: Phrase): boolean => words === key || `${phrase.key} `.includes(key);
    const laterWords = (trie: Trie): Phrase[] => trie.topByLaterWord(words, LATER_WORD_MATCHES).filter(endsWord);
    this.set.addSelected(this.weightedTries, laterWords, likelihood * LIKELIHOOD.laterWord, tier);
    // A question is offered headings instead.
    if (!words.includes(' ') || isQuestion(key, this.language)) return;
    const reordered = (trie: Trie): Phrase[] => this.#reorderings(key, trie);
    this.set.addSelected(this.weightedTries, reordered, likelihood * LIKELIHOOD.reordered, tier);
  }

  /** Phrases that start with something close to the prefix. */
  addTypos(key: string, limit: number): void {
    const effort = this.set.size === 0 ? 'utmost' : 'quick';
    for (const weighted of this.weightedTries) {
      for (const { prefix, likelihood } of rankCorrections(key, weighted.trie, effort, this.language)) {
        this.set.addSelected([weighted], (trie) => trie.top(prefix, limit), likelihood, TIER.typo);
      }
    }
  }

  #reorderings(key: string, trie: Trie): Phrase[] {
    const starts = key.split(' ').filter((word) => word.length > 1 && !isStopWord(word, this.language));
    if (starts.length < 2) return [];
    const holdsAll = (phrase: Phrase): boolean => starts.every((start) => ` ${phrase.key}`.includes(` ${start}`));
    return trie.topByLaterWord(starts[0], REORDERING_SCAN).filter(holdsAll).slice(0, REORDERINGS);
  }
}
