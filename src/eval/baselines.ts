import type { QueryRecord } from '../core/wire.js';
import { buildTrie, Trie } from '../index/trie.js';
import { GAP } from '../text/gaps.js';
import { tokenise } from '../text/tokens.js';
import { comparable } from './dataset.js';

interface NgramRecipe {
  mostWords?: number;
  stopWordsAtEnds: boolean;
}

/** Keyed by lower case alone, as a stock suggester's entries are. */
export function trieOfWeights(weighted: Iterable<[text: string, weight: number]>): Trie {
  const entries = Array.from(weighted, ([text, weight]) => {
    const key = comparable(text.replaceAll('\0', ' '));
    return { key, text: key, weight, count: Math.round(weight) };
  });
  return new Trie(buildTrie(entries));
}

/** A text's runs of words inside a clause, by count. */
export function ngramTrie(text: string, { mostWords = 3, stopWordsAtEnds }: NgramRecipe): Trie {
  const { length, starts, ends, gaps, terms, isStop } = tokenise(text);
  const counts = new Map<string, number>();
  for (let first = 0; first < length; first++) {
    for (let last = first; last < first + mostWords && (last === first || gaps[last] < GAP.quote); last++) {
      if (!stopWordsAtEnds && (isStop[terms[first]] || isStop[terms[last]])) continue;
      const ngram = text.slice(starts[first], ends[last]);
      counts.set(ngram, (counts.get(ngram) ?? 0) + 1);
    }
  }
  return trieOfWeights(counts);
}

export function queryTrie(log: readonly QueryRecord[]): Trie {
  return trieOfWeights(log.map(({ query, count = 1 }) => [query, count]));
}
