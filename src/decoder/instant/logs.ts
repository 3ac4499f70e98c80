import { wordsInKey } from '../../index/positional-index.js';
import type { Trie } from '../../index/trie.js';
import { isStopWord } from '../../text/stop-words.js';
import type { Tries } from '../candidate.js';
import type { Phrase, WeightedTrie } from './candidate-set.js';
import { SEARCH_WORDS } from './search-words.js';

/** The document's text weighs as much as this many searches made in it. */
const TEXT_IN_SEARCHES = 4;
/** The most that the searches made elsewhere weigh against the text, and how many of them earn half of that. */
const GLOBAL_SHARE = 0.5;
const GLOBAL_HALF_TRUST = 20;
/** For a query whose words the document has, though never together. */
const SCATTERED_FIT = 0.2;

/**
 * In a log's trie, the count of a posted query that is not known to be about any text. Anyone can post under three
 * names, so it is offered only beside a text that bears it out.
 */
export const UNVERIFIED = 1;
/** Emoji and the like. They are no words, so no positional index can vouch for them. */
const PICTOGRAPH = /(?!°)\p{So}/u;

type Text = Pick<Tries, 'positions' | 'language'>;

export const isUnverified = (log: Trie, key: string): boolean => log.get(key)?.count === UNVERIFIED;

export function logsOf(tries: Tries): WeightedTrie[] {
  const { documentLog, globalLog } = tries;
  const logs: WeightedTrie[] = [];
  if (documentLog?.size) {
    const weigh = ({ key, weight }: Phrase): number =>
      isUnverified(documentLog, key) && !bearsOut(key, tries) ? 0 : weight / TEXT_IN_SEARCHES;
    logs.push({ trie: documentLog, source: 'document-log', weigh });
  }
  if (globalLog?.size) {
    const suits = (key: string): number =>
      PICTOGRAPH.test(key) && isUnverified(globalLog, key) ? 0 : fitOf(key, tries);
    logs.push(globalLogOf(globalLog, tries.isProtected, suits));
  }
  return logs;
}

export function globalLogOf(trie: Trie, hasSecrets: boolean, suits: (key: string) => number): WeightedTrie {
  const scale = GLOBAL_SHARE / (trie.totalWeight + GLOBAL_HALF_TRUST);
  return {
    trie,
    source: 'global-log',
    hasSecrets,

    weigh: ({ key, weight }) => weight * scale * suits(key),
  };
}

function hasTopicWords(key: string, { positions, language }: Text): boolean {
  const words = wordsInKey(key).filter((word) => !isStopWord(word, language));
  const topics = words.filter((word) => !SEARCH_WORDS.has(word));
  const needed = topics.length > 0 ? topics : words;
  return needed.length > 0 && needed.every((word) => positions.familyOf(word, language) >= 0);
}

/** Whether a text has, in some form, all that a posted query names. One of stop words alone must occur as it stands. */
export function bearsOut(key: string, text: Text): boolean {
  return !PICTOGRAPH.test(key) && (hasTopicWords(key, text) || text.positions.count(key) > 0);
}

/** How well a query from elsewhere suits a document, from 0 to 1. */
export function fitOf(key: string, tries: Tries): number {
  const { positions, isProtected } = tries;
  if ((isProtected && !positions.has(key)) || !hasTopicWords(key, tries)) return 0;
  return positions.count(key) > 0 ? 1 : SCATTERED_FIT;
}
