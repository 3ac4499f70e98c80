import { wordsInKey } from '../../index/concordance.js';
import type { Trie } from '../../index/trie.js';
import { isStopWord } from '../../text/stop-words.js';
import type { Tries } from '../candidate.js';
import type { Phrase, Supplier } from './pool.js';
import { SEARCH_WORDS } from './search-words.js';

/** The document's text weighs as much as this many searches made in it. */
const TEXT_IN_SEARCHES = 4;
/** The most that the searches made elsewhere weigh against the text, and how many of them earn half of that. */
const GLOBAL_SHARE = 0.5;
const GLOBAL_HALF_TRUST = 20;
/** For a query whose words the document has, though never together. */
const SCATTERED_FIT = 0.2;

export function logsOf(tries: Tries): Supplier[] {
  const logs: Supplier[] = [];
  if (tries.documentLog?.size) {
    const weigh = ({ weight }: Phrase): number => weight / TEXT_IN_SEARCHES;
    logs.push({ trie: tries.documentLog, source: 'document-log', weigh });
  }
  if (tries.globalLog?.size) logs.push(globalLogOf(tries.globalLog, tries.isProtected, (key) => fitOf(key, tries)));
  return logs;
}

export function globalLogOf(trie: Trie, hasSecrets: boolean, suits: (key: string) => number): Supplier {
  const scale = GLOBAL_SHARE / (trie.totalWeight + GLOBAL_HALF_TRUST);
  return {
    trie,
    source: 'global-log',
    hasSecrets,

    weigh: ({ key, weight }) => weight * scale * suits(key),
  };
}

/** How well a query from elsewhere suits a document, from 0 to 1. */
export function fitOf(key: string, { concordance, language, isProtected }: Tries): number {
  if (isProtected && !concordance.has(key)) return 0;
  const words = wordsInKey(key).filter((word) => !isStopWord(word, language));
  const topics = words.filter((word) => !SEARCH_WORDS.has(word));
  const needed = topics.length > 0 ? topics : words;
  if (needed.length === 0 || needed.some((word) => concordance.familyOf(word, language) < 0)) return 0;
  return concordance.count(key) > 0 ? 1 : SCATTERED_FIT;
}
