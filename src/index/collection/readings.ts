import { LRUCache } from 'lru-cache';
import { type Edge, phraseGraphOf } from '../phrase-graph.js';
import type { Trie } from '../trie.js';
import { WordLookup } from '../word-lookup.js';

/** Each reading is a list of postings to read, and a common word is part of hundreds of names. */
const MOST = { words: 48, phrases: 8 };
const REMEMBERED_TEXTS = 200;

const remembered = new WeakMap<Trie, LRUCache<string, number[][]>>();

/**
 * The runs of a segment's words that spell a text, as rows of its vocabulary: single words that are a form or a spelling
 * of it or hold it, and the phrases that it is when split.
 */
export function readingsIn(vocabulary: Trie, text: string, language: string): number[][] {
  const cache = remembered.get(vocabulary) ?? new LRUCache({ max: REMEMBERED_TEXTS });
  remembered.set(vocabulary, cache);
  const readings = cache.get(`${language} ${text}`) ?? findReadings(vocabulary, text, language);
  cache.set(`${language} ${text}`, readings);
  return readings;
}

function findReadings(vocabulary: Trie, text: string, language: string): number[][] {
  const { edges, length } = phraseGraphOf(text, new WordLookup(vocabulary, language));
  const rowsOf = ({ matches }: Edge): number[] =>
    matches
      .toSorted(
        (a, b) =>
          Math.sign(a.before + a.after) - Math.sign(b.before + b.after) ||
          vocabulary.weightAt(b.row) - vocabulary.weightAt(a.row),
      )
      .map(({ row }) => row);
  const isWhole = ({ from, to }: Edge): boolean => from === 0 && to === length;
  // By letter, the readings of the text up to it, those of fewest words first. A large vocabulary has every letter as a word.
  const upTo = new Map<number, number[][]>([[0, [[]]]]);
  for (const edge of edges.filter((each) => !isWhole(each))) {
    const longer = rowsOf(edge)
      .slice(0, MOST.phrases)
      .flatMap((row) => (upTo.get(edge.from) ?? []).map((rows) => [...rows, row]));
    upTo.set(
      edge.to,
      [...(upTo.get(edge.to) ?? []), ...longer].sort((a, b) => a.length - b.length).slice(0, MOST.phrases),
    );
  }
  const words = edges.filter(isWhole).flatMap(rowsOf).slice(0, MOST.words);
  const phrases = length > 0 ? (upTo.get(length) ?? []) : [];
  return [...words.map((row) => [row]), ...phrases.filter((rows) => rows.length <= Math.max(2, phrases[0].length))];
}
