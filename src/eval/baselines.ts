import type { QueryRecord } from '../core/wire.js';
import { buildTrie, Trie } from '../index/trie.js';
import { GAP } from '../text/gaps.js';
import { tokenise } from '../text/tokens.js';
import { comparable } from './dataset.js';

const LONGEST_NGRAM = 3;

/** Keyed by lower case alone, as a stock suggester's entries are. */
function trieOfCounts(counted: Iterable<[text: string, count: number]>): Trie {
  const entries = Array.from(counted, ([text, count]) => {
    const key = comparable(text.replaceAll('\0', ' '));
    return { key, text: key, weight: count, count };
  });
  return new Trie(buildTrie(entries));
}

/** A text's runs of up to three words inside a clause, by count. */
export function ngramTrie(text: string, { stopWordsAtEnds }: { stopWordsAtEnds: boolean }): Trie {
  const { length, starts, ends, gaps, terms, isStop } = tokenise(text);
  const counts = new Map<string, number>();
  for (let first = 0; first < length; first++) {
    for (let last = first; last < first + LONGEST_NGRAM && (last === first || gaps[last] < GAP.quote); last++) {
      if (!stopWordsAtEnds && (isStop[terms[first]] || isStop[terms[last]])) continue;
      const ngram = text.slice(starts[first], ends[last]);
      counts.set(ngram, (counts.get(ngram) ?? 0) + 1);
    }
  }
  return trieOfCounts(counts);
}

export function queryTrie(log: readonly QueryRecord[]): Trie {
  return trieOfCounts(log.map(({ query, count = 1 }) => [query, count]));
}
