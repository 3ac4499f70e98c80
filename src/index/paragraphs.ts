import { enumerate } from '../core/enumeration.js';
import { bufferOf } from './bytes.js';
import { lastAtMost } from './chunks.js';
import type { ParagraphColumns } from './positional-index-format.js';

/** How close together a document has some words, loosest first. */
export const SUPPORT = enumerate([
  'none',
  /** Some are in a paragraph, and the rest in the headings above it or in the title. */
  'section',
  'paragraph',
  /** In one paragraph, and within a few words. */
  'close',
]);

/** In words, on either side of the rarest one. The first bounds a paragraph in text that has lost its line breaks. */
const REACH = { paragraph: 80, close: 6 };
/** These bound the work when even the rarest word is common, and when there are many words. */
const SAMPLED_PLACES = 64;
const PIVOTS = 3;

/** Whether a rising list of places has one in the half-open range. */
function hasPlaceIn(places: Uint32Array, from: number, to: number): boolean {
  const last = lastAtMost(places.length, (n) => places[n], to - 1);
  return last >= 0 && places[last] >= from;
}

/** A document's blocks, by the places of the positional index. A block is a paragraph, a heading or a piece of code. */
export class Paragraphs {
  readonly #columns: ParagraphColumns;
  /** By block: the heading that it stands under, or −1. */
  readonly #parents: Int32Array;

  constructor(
    columns: ParagraphColumns,
    private readonly length: number,
    private readonly placesOf: (stemId: number) => Uint32Array,
  ) {
    this.#columns = columns;
    const { levels } = columns;
    this.#parents = new Int32Array(levels.length);
    for (let block = 0, heading = -1; block < levels.length; block++) {
      while (levels[block] > 0 && heading >= 0 && levels[heading] >= levels[block]) heading = this.#parents[heading];
      this.#parents[block] = heading;
      if (levels[block] > 0) heading = block;
    }
  }

  /** The best `SUPPORT` that any place gives these stems. */
  supportOf(stemIds: readonly number[]): number {
    if (stemIds.includes(-1)) return SUPPORT.none;
    if (stemIds.length < 2) return SUPPORT.close;
    const words = stemIds
      .map((stemId) => ({ places: this.placesOf(stemId), isInTitle: this.isInTitle(stemId) }))
      .sort((a, b) => a.places.length - b.places.length);
    const untitled = words.filter(({ isInTitle }) => !isInTitle);
    if (untitled.length === 0) return SUPPORT.close;
    let best: number = untitled.length === 1 ? SUPPORT.section : SUPPORT.none;
    // The rarest word may be the one in the heading, so the others are tried too.
    for (const { places: pivots } of words.slice(0, PIVOTS)) {
      const stride = Math.ceil(pivots.length / SAMPLED_PLACES);
      for (let n = 0; n < pivots.length && best < SUPPORT.close; n += stride) {
        const block = this.#blockAt(pivots[n]);
        let weakest: number = SUPPORT.close;
        for (let word = 0; word < words.length && weakest > best; word++) {
          const own = this.#supportAt(pivots[n], block, words[word].places);
          weakest = Math.min(weakest, own === SUPPORT.none && words[word].isInTitle ? SUPPORT.section : own);
        }
        best = Math.max(best, weakest);
      }
      if (best > SUPPORT.none) break;
    }
    return best;
  }

  /** By block that holds a stem: the heading that it is or stands under. Blocks before any heading are left out. */
  headingsOver(stemId: number): Map<number, number> {
    const headings = new Map<number, number>();
    for (const place of this.placesOf(stemId)) {
      const block = this.#blockAt(place);
      const heading = this.#columns.levels[block] > 0 ? block : this.#parents[block];
      if (heading >= 0) headings.set(block, heading);
    }
    return headings;
  }

  isInTitle(stemId: number): boolean {
    return this.#columns.titleStemIds.includes(stemId);
  }

  /** A heading as it may be offered; empty if it is too long for that. */
  textOf(heading: number): string {
    const { headingTexts, headingEnds } = this.#columns;
    return bufferOf(headingTexts).toString('utf8', headingEnds[heading - 1] ?? 0, headingEnds[heading]);
  }

  get size(): number {
    return this.#parents.length;
  }

  #supportAt(pivot: number, block: number, places: Uint32Array): number {
    const [start, end] = [this.#startOf(block), this.#startOf(block + 1)];
    const isWithin = (reach: number): boolean =>
      hasPlaceIn(places, Math.max(start, pivot - reach), Math.min(end, pivot + reach + 1));
    if (isWithin(REACH.paragraph)) return isWithin(REACH.close) ? SUPPORT.close : SUPPORT.paragraph;
    for (let heading = this.#parents[block]; heading >= 0; heading = this.#parents[heading]) {
      if (hasPlaceIn(places, this.#startOf(heading), this.#startOf(heading + 1))) return SUPPORT.section;
    }
    return SUPPORT.none;
  }

  #blockAt(place: number): number {
    const { blockStarts } = this.#columns;
    return lastAtMost(blockStarts.length, (block) => blockStarts[block], place);
  }

  #startOf(block: number): number {
    return this.#columns.blockStarts[block] ?? this.length;
  }
}
