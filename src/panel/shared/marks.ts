import type { Span } from '../../core/document.js';
import { create } from './dom.js';

/** The index of the first item that passes, in a list where none that passes comes before one that fails. */
export function firstIndex<Item>(items: readonly Item[], passes: (item: Item) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * A part of a document's text that starts at `offset`, with its share of the matches in `<mark>` elements.
 * The matches are in reading order, and each mark carries the index of its match.
 */
export function markedText(part: string, offset: number, matches: readonly Span[]): DocumentFragment {
  const fragment = new DocumentFragment();
  let done = 0;
  for (let n = firstIndex(matches, ([, end]) => end > offset); matches[n]?.[0] < offset + part.length; n++) {
    const start = Math.max(done, matches[n][0] - offset);
    const end = Math.max(start, matches[n][1] - offset);
    fragment.append(part.slice(done, start), create('mark', { 'data-match': n }, part.slice(start, end)));
    done = end;
  }
  fragment.append(part.slice(done));
  return fragment;
}
