import { TopK } from '../../index/top-k.js';
import { GAP } from '../../text/gaps.js';
import { isUnspaced } from '../../text/scripts.js';
import { stemOf } from '../../text/stems.js';
import type { Tokens } from '../../text/tokens.js';

// YAKE (Campos et al., Information Sciences 509, 2020), with a window of one word. A lower score is better throughout.

const KEYPHRASES = 50;
const LONGEST_PHRASE = 3;
/** How many candidates are kept before those that repeat a better one are dropped. */
const SHORTLIST = 3 * KEYPHRASES;

/** A run of up to three terms, with how often it occurs inside a clause. */
type VisitPhrase = (word: number, length: number, count: number) => void;

/** The words, ordered by the terms that start at each, so that equal phrases are neighbours. A radix sort. */
class PhraseOrder {
  /** `columns[n][word]` is 1 + the term n words on, or 0 where the clause has ended. */
  readonly #columns: Uint32Array[] = [];
  #words: Uint32Array;

  constructor({ terms, gaps, keys, length }: Tokens) {
    for (let offset = 0; offset < LONGEST_PHRASE; offset++) {
      const column = new Uint32Array(length);
      const previous = this.#columns.at(-1);
      for (let word = 0; word < length; word++) {
        const goesOn = !previous || (previous[word] > 0 && gaps[word + offset] === GAP.space);
        if (goesOn) column[word] = 1 + terms[word + offset];
      }
      this.#columns.push(column);
    }
    this.#words = new Uint32Array(length);
    for (let word = 0; word < length; word++) this.#words[word] = word;
    for (const column of this.#columns.toReversed()) this.#sortBy(column, keys.length + 1);
  }

  /** Visits each distinct phrase once, at its first place in the order, and before the phrases that extend it. */
  forEach(longest: number, visit: VisitPhrase, from = 0, to = this.#words.length, length = 1): void {
    const words = this.#words;
    const column = this.#columns[length - 1];
    for (let start = from, end = from; start < to; start = end) {
      while (end < to && column[words[end]] === column[words[start]]) end++;
      if (column[words[start]] === 0) continue;
      visit(words[start], length, end - start);
      if (length < longest) this.forEach(longest, visit, start, end, length + 1);
    }
  }

  #sortBy(column: Uint32Array, values: number): void {
    const places = new Uint32Array(values + 1);
    const words = this.#words;
    for (let n = 0; n < words.length; n++) places[column[n] + 1]++;
    for (let value = 1; value <= values; value++) places[value] += places[value - 1];
    this.#words = new Uint32Array(words.length);
    for (let n = 0; n < words.length; n++) this.#words[places[column[words[n]]]++] = words[n];
  }
}

type TermCounts = Record<'all' | 'capitalised' | 'acronyms' | 'sentences' | 'medianSentence', Uint32Array>;

function countTerms({ terms, gaps, keys, spellings, spellingIds, length }: Tokens): TermCounts & { total: number } {
  const column = (): Uint32Array => new Uint32Array(keys.length);
  const [all, seen, lastSentence] = [column(), column(), column()];
  const counts = { all, capitalised: column(), acronyms: column(), sentences: column(), medianSentence: column() };
  const hasCapital = spellings.map((spelling) => spelling[0] !== spelling[0].toLowerCase());
  const isAcronym = spellings.map((spelling, n) => hasCapital[n] && spelling === spelling.toUpperCase());
  for (let word = 0; word < length; word++) all[terms[word]]++;
  let sentence = 0;
  for (let word = 0; word < length; word++) {
    const term = terms[word];
    const startsSentence = gaps[word] >= GAP.sentence;
    if (startsSentence) sentence++;
    if (isAcronym[spellingIds[word]]) counts.acronyms[term]++;
    else if (hasCapital[spellingIds[word]] && !startsSentence) counts.capitalised[term]++;
    if (lastSentence[term] !== sentence) counts.sentences[term]++;
    lastSentence[term] = sentence;
    if (seen[term]++ === all[term] >> 1) counts.medianSentence[term] = sentence - 1;
  }
  return { ...counts, total: sentence };
}

/** For each term, its distinct neighbours as a share of its neighbours, on the left plus on the right. */
function dispersions({ terms, keys }: Tokens, order: PhraseOrder): Float64Array {
  // Cell 2t is the left side of term t, and 2t + 1 its right.
  const distinct = new Uint32Array(2 * keys.length);
  const all = new Uint32Array(2 * keys.length);
  const add = (side: number, count: number): void => {
    distinct[side]++;
    all[side] += count;
  };
  order.forEach(2, (word, length, count) => {
    if (length === 1) return;
    add(2 * terms[word] + 1, count);
    add(2 * terms[word + 1], count);
  });
  const share = (side: number): number => distinct[side] / (all[side] || 1);
  return Float64Array.from(keys, (_, term) => share(2 * term) + share(2 * term + 1));
}

function termScores(tokens: Tokens, order: PhraseOrder, counts: ReturnType<typeof countTerms>): Float64Array {
  const contentCounts = counts.all.filter((_, term) => !tokens.isStop[term]);
  const mean = contentCounts.reduce((sum, count) => sum + count, 0) / contentCounts.length;
  const variance = contentCounts.reduce((sum, count) => sum + (count - mean) ** 2, 0) / contentCounts.length;
  const commonest = counts.all.reduce((most, count) => Math.max(most, count), 0);
  return dispersions(tokens, order).map((dispersion, term) => {
    const count = counts.all[term];
    const casing = Math.max(counts.capitalised[term], counts.acronyms[term]) / (1 + Math.log(count));
    const position = Math.log(Math.log(3 + counts.medianSentence[term]));
    const frequency = count / (mean + Math.sqrt(variance));
    const relatedness = 1 + (dispersion * count) / commonest;
    const spread = counts.sentences[term] / counts.total;
    return (relatedness * position) / (casing + (frequency + spread) / relatedness);
  });
}

/** The paper counts numbers and very short words among the stop words. */
function isContent(key: string): boolean {
  return key.length >= (isUnspaced(key) ? 2 : 3) && !/^[\d., ]+$/.test(key);
}

/** The best phrases, each as `word · 4 + length`. */
function shortlistOf(tokens: Tokens): number[] {
  const { terms, keys, isStop } = tokens;
  const order = new PhraseOrder(tokens);
  const counts = countTerms(tokens);
  const scores = termScores(tokens, order, counts);
  const mayBound = keys.map((key, term) => !isStop[term] && isContent(key));

  const afterStop = new Map<number, number>();
  order.forEach(2, (word, length, count) => {
    if (length === 2 && !mayBound[terms[word]]) afterStop.set(terms[word] * keys.length + terms[word + 1], count);
  });

  const best = new TopK(SHORTLIST);
  let pairCount = 0;
  order.forEach(LONGEST_PHRASE, (word, length, count) => {
    if (length === 2) pairCount = count;
    const [first, last] = [terms[word], terms[word + length - 1]];
    if (!mayBound[first] || !mayBound[last]) return;
    let product = length === 1 ? scores[first] : scores[first] * scores[last];
    let sum = length === 1 ? scores[first] : scores[first] + scores[last];
    const middle = terms[word + 1];
    if (length === 3 && mayBound[middle]) {
      product *= scores[middle];
      sum += scores[middle];
    } else if (length === 3) {
      // An inner stop word costs less the more often it occurs with these two neighbours.
      const onward = afterStop.get(middle * keys.length + last) ?? 0;
      const looseness = 1 - (pairCount / counts.all[first]) * (onward / counts.all[last]);
      product *= 1 + looseness;
      sum -= looseness;
    }
    best.offer(word * 4 + length, -product / (count * (1 + sum)));
  });
  return best.ids;
}

/** Up to fifty normalised keyphrases, best first. One with the stems of a better one is dropped. */
export function extractKeyphrases(tokens: Tokens): string[] {
  const byStems = new Map<string, string>();
  for (const row of shortlistOf(tokens)) {
    const word = Math.floor(row / 4);
    const words = Array.from(tokens.terms.subarray(word, word + (row % 4)), (term) => tokens.keys[term]);
    const phrase = words.join(words.every(isUnspaced) ? '' : ' ');
    const stems = stemOf(phrase, tokens.language);
    if (!byStems.has(stems)) byStems.set(stems, phrase);
    if (byStems.size === KEYPHRASES) break;
  }
  return [...byStems.values()];
}
