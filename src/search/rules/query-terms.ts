import { unitsOf } from '../../store/blocked-terms.js';
import { normalise } from '../../text/normalise.js';
import { isUnspaced } from '../../text/scripts.js';
import { familyOf } from '../../text/word-forms.js';
import type { Word } from '../../text/words.js';
import type { FindTerms } from './term-table.js';

/** The rules whose term stands between two offsets of a query. */
export interface QueryTerm<Value> {
  start: number;
  end: number;
  values: Value[];
}

/** The terms among a query's words, in order. Where two overlap, the first and then the longest counts, as in Solr. */
export function termsAmong<Value>(words: readonly Word[], find: FindTerms<Value>): QueryTerm<Value>[] {
  const placed = words.flatMap((word) => unitsOf(normalise(word.text)).map((unit) => ({ unit, word })));
  const units = placed.map(({ unit }) => unit);
  // "c" is no term of "C++". A script without spaces has no word ends to go by.
  const isBoundary = (at: number): boolean => placed[at - 1]?.word !== placed[at]?.word || isUnspaced(units[at]);
  const matches = find(units)
    .filter(({ start, end }) => isBoundary(start) && isBoundary(end))
    // "us" has the stem of "use", but is no form of it.
    .filter(({ start, end, units: [first, second] }) => {
      const isShort = end - start === 1 && second === undefined && Math.min(first.length, units[start].length) <= 2;
      return !isShort || familyOf(first, 'en').includes(units[start]);
    })
    .sort((a, b) => a.start - b.start || b.end - a.end);
  const terms: QueryTerm<Value>[] = [];
  let taken = 0;
  for (const { start, end } of matches) {
    if (start < taken) continue;
    taken = end;
    const values = matches.flatMap((other) => (other.start === start && other.end === end ? [other.value] : []));
    terms.push({ start: placed[start].word.start, end: placed[end - 1].word.end, values: [...new Set(values)] });
  }
  return terms;
}
