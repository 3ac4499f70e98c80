import { hasTopicWords, isSupported, PICTOGRAPH, UNVERIFIED } from '../../index/query-support.js';
import type { Trie } from '../../index/trie.js';
import type { Tries } from '../candidate.js';
import type { Phrase, WeightedTrie } from './candidate-set.js';

/** The document's text weighs as much as this many searches made in it. */
const TEXT_IN_SEARCHES = 4;
/** The global log's greatest weight relative to the text, and the number of searches at which it has half of that. */
const GLOBAL_SHARE = 0.5;
const GLOBAL_HALF_TRUST = 20;
/** For a query whose words the document has, though never together. */
const SCATTERED_FIT = 0.2;

export const isUnverified = (log: Trie, key: string): boolean => log.get(key)?.count === UNVERIFIED;

export function weighLogs(tries: Tries): WeightedTrie[] {
  const { documentLog, globalLog } = tries;
  const logs: WeightedTrie[] = [];
  if (documentLog?.size) {
    const weigh = ({ key, weight }: Phrase): number =>
      isUnverified(documentLog, key) && !isSupported(key, tries) ? 0 : weight / TEXT_IN_SEARCHES;
    logs.push({ trie: documentLog, source: 'document-log', weigh });
  }
  if (globalLog?.size) {
    const suits = (key: string): number =>
      PICTOGRAPH.test(key) && isUnverified(globalLog, key) ? 0 : documentFit(key, tries);
    logs.push(weighGlobalLog(globalLog, tries.isProtected, suits));
  }
  return logs;
}

export function weighGlobalLog(trie: Trie, hasSecrets: boolean, suits: (key: string) => number): WeightedTrie {
  const scale = GLOBAL_SHARE / (trie.totalWeight + GLOBAL_HALF_TRUST);
  return { trie, source: 'global-log', hasSecrets, weigh: ({ key, weight }) => weight * scale * suits(key) };
}

/** How well a query from elsewhere suits a document, from 0 to 1. */
export function documentFit(key: string, tries: Tries): number {
  const { positions, isProtected } = tries;
  if ((isProtected && !positions.has(key)) || !hasTopicWords(key, tries)) return 0;
  return positions.count(key) > 0 ? 1 : SCATTERED_FIT;
}
