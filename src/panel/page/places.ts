import type { Span } from '../../core/document.js';
import type { Passage } from '../../core/wire.js';
import { firstIndex } from '../shared/marks.js';
import type { Address } from './address.js';

/** What the server found for a query in one document. */
export interface Found {
  matches: Span[];
  passages: Passage[];
  corrected?: string;
}

/** An offset in the text, and the index of the mark that starts there if the place is one. */
export interface Place {
  offset: number;
  index?: number;
}

const hasOneIn = (marks: Span[], [from, to]: Span): boolean => marks.some(([start, end]) => start < to && end > from);
const inOrder = (marks: Span[]): Span[] => marks.sort((a, b) => a[0] - b[0]);
const marksIn = ({ start, end, match, matches }: Passage): Span[] => (match === 'meaning' ? [[start, end]] : matches);

/**
 * The query's matches; or, if the best passage has none of them, the places in the passages. A chosen passage always
 * gets a mark, so that it is never passed over for a match elsewhere.
 */
export function marksOf({ matches, passages }: Found, chosen?: Span): Span[] {
  const [best] = passages;
  const marks = !best || hasOneIn(matches, [best.start, best.end]) ? matches : inOrder(passages.flatMap(marksIn));
  if (!chosen || hasOneIn(marks, chosen)) return marks;
  const own = passages.filter(({ start }) => start === chosen[0]).flatMap(marksIn);
  return inOrder([...marks, ...(own.length > 0 ? own : [chosen])]);
}

/** Where an address leads: to its offset, its match, its passage or the best passage, whichever comes first. */
export function placeOf({ at, match, passage }: Address, marks: Span[], best?: Passage): Place | undefined {
  const markAt = (index: number): Place => ({ offset: marks[index][0], index });
  if (at !== undefined) return { offset: at };
  if (match !== undefined && match <= marks.length) return markAt(match - 1);
  const span = passage ?? (best && [best.start, best.end]);
  if (!span) return undefined;
  const index = firstIndex(marks, ([, end]) => end > span[0]);
  return marks[index]?.[0] < span[1] ? markAt(index) : { offset: span[0] };
}

/** The index of the mark after or before a place. It wraps round at both ends. */
export function stepFrom({ offset, index }: Place, marks: Span[], by: 1 | -1): number {
  const next = index === undefined ? firstIndex(marks, ([start]) => start >= offset) - (by < 0 ? 1 : 0) : index + by;
  return (next + marks.length) % marks.length;
}
