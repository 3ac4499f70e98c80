import { sum } from './statistics.js';

/** Every metric judges the first ten suggestions. Queries and suggestions come lower-cased. */
export const LIST_SIZE = 10;

const RANKS = Array.from({ length: LIST_SIZE }, (_, place) => place + 1);
const NUGGET_DECAY = 0.5;
const BLEU_ORDER = 4;
const BLEU_SMOOTHING = 5;

const discounted = (gains: readonly number[]): number => sum(gains.map((gain, place) => gain / Math.log2(place + 2)));

/** From one character to all but the last. */
export function prefixesOf(query: string): string[] {
  const characters = [...query];
  return characters.slice(1).map((_, n) => characters.slice(0, n + 1).join(''));
}

export function reciprocalRank(list: readonly string[], isMatch: (suggestion: string) => boolean): number {
  const place = list.findIndex(isMatch);
  return place < 0 ? 0 : 1 / (place + 1);
}

/** PMRR's term: the query's first words count as a match. */
export function partialReciprocalRank(query: string, list: readonly string[]): number {
  return reciprocalRank(list, (suggestion) => suggestion === query || query.startsWith(`${suggestion} `));
}

/** TES: the share of the query that need not be typed. `offered[n]` is for the prefix of n + 1 characters. */
export function typingEffortSaved(offered: readonly boolean[]): number {
  const first = offered.indexOf(true);
  return first < 0 ? 0 : 1 - (first + 1) / (offered.length + 1);
}

/** MRL's term: how many final characters can be deleted, one by one, with the query still offered. */
export function recoverableLength(offered: readonly boolean[]): number {
  return offered.length - 1 - offered.lastIndexOf(false);
}

function commonPrefixLength(a: readonly string[], b: readonly string[]): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** nDCG whose gain is the common prefix as a share of the suggestion (PPN) or of the query (PRN). */
export function prefixNdcg(query: string, list: readonly string[], shareOf: 'suggestion' | 'query'): number {
  const wanted = [...query];
  const gains = list.map((text) => {
    const suggestion = [...text];
    return commonPrefixLength(wanted, suggestion) / (shareOf === 'query' ? wanted : suggestion).length;
  });
  return discounted(gains) / discounted(RANKS.map(() => 1));
}

/** The query's words are the nuggets, and each is worth half as much every time that it is seen again. */
export function alphaNdcg(query: string, list: readonly string[]): number {
  const dcgOf = (suggestions: readonly string[]): number => {
    const worth = new Map(query.split(' ').map((word) => [word, 1]));
    const gains = suggestions.map((suggestion) => {
      let gain = 0;
      for (const word of new Set(suggestion.split(' '))) {
        gain += worth.get(word) ?? 0;
        worth.set(word, (worth.get(word) ?? 0) * NUGGET_DECAY);
      }
      return gain;
    });
    return discounted(gains);
  };
  return dcgOf(list) / dcgOf(RANKS.map(() => query));
}

function ngramsOf(words: readonly string[], n: number): string[] {
  return words.slice(n - 1).map((_, start) => words.slice(start, start + n).join(' '));
}

function clippedMatches(reference: string[], candidate: readonly string[]): number {
  return candidate.filter((ngram) => {
    const at = reference.indexOf(ngram);
    if (at >= 0) reference.splice(at, 1);
    return at >= 0;
  }).length;
}

/** Word BLEU-4 with Chen and Cherry's fourth smoothing, over the orders that the suggestion is long enough to have. */
export function bleu(query: string, suggestion: string): number {
  const [reference, candidate] = [query.split(' '), suggestion.split(' ')];
  const orders = Math.min(BLEU_ORDER, candidate.length);
  let smoothed = 1;
  let product = 1;
  for (let n = 1; n <= orders; n++) {
    const ngrams = ngramsOf(candidate, n);
    const matches = clippedMatches(ngramsOf(reference, n), ngrams);
    if (matches === 0 && n === 1) return 0;
    if (matches === 0) smoothed *= Math.log(candidate.length) / BLEU_SMOOTHING;
    product *= (matches || smoothed) / ngrams.length;
  }
  return Math.min(1, Math.exp(1 - reference.length / candidate.length)) * product ** (1 / orders);
}

export function bleuRr(query: string, list: readonly string[]): number {
  return (
    sum(list.map((suggestion, place) => bleu(query, suggestion) / (place + 1))) / sum(RANKS.map((rank) => 1 / rank))
  );
}
