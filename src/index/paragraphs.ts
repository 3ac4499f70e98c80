import { bufferOf } from './bytes.js';
import type { ParagraphColumns } from './positional-index-format.js';

/** In words, on either side of the rarest one. It bounds a paragraph in text that has lost its line breaks. */
const REACH = 80;
const OUT_OF_REACH = REACH + 1;
/** This bounds the work when even the rarest word is common. */
const SAMPLED_PLACES = 64;

/** How a text has some words together. The counts are estimates if even the rarest word is common. */
export interface Together {
  /** The blocks that have them all, and those of these that are headings. */
  paragraphs: number;
  headings: number;
  /** In words, at best: how far the furthest is from the rarest. More than the reach if no block has them all. */
  distance: number;
  isInTitle: boolean;
}

/** The first index from `low` on at which a rising list has `target` or more. */
function firstAtLeast(rising: Uint32Array, target: number, low: number): number {
  for (let high = rising.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (rising[middle] < target) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** How far it is from `pivot` to the nearer of the places before and at index `at`, within the half-open range. */
function distanceTo(places: Uint32Array, at: number, pivot: number, from: number, to: number): number {
  const after = at < places.length && places[at] < to ? places[at] - pivot : OUT_OF_REACH;
  return at > 0 && places[at - 1] >= from ? Math.min(after, pivot - places[at - 1]) : after;
}

/** A document's blocks, by the places of the positional index. A block is a paragraph, a heading or a piece of code. */
export class Paragraphs {
  readonly #columns: ParagraphColumns;
  /** By block: the heading that it stands under, or −1. */
  readonly #parents: Int32Array;
  readonly #headingCounts = new Map<number, number>();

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

  together(stemIds: readonly number[]): Together {
    const found = { paragraphs: 0, headings: 0, distance: OUT_OF_REACH, isInTitle: false };
    if (stemIds.includes(-1)) return found;
    found.isInTitle = stemIds.every((stemId) => this.isInTitle(stemId));
    if (stemIds.length === 0) return found;
    const lists = stemIds.map(this.placesOf);
    const pivots = lists.reduce((rarest, places) => (places.length < rarest.length ? places : rarest));
    const stride = Math.ceil(pivots.length / SAMPLED_PLACES);
    // The pivots rise, so each list is searched from where it was left.
    const reached = lists.map(() => 0);
    const furthest = (pivot: number, from: number, to: number): number => {
      let distance = 0;
      for (let word = 0; word < lists.length && distance < OUT_OF_REACH; word++) {
        const places = lists[word];
        if (places === pivots) continue;
        if (places[reached[word]] < pivot) reached[word] = firstAtLeast(places, pivot, reached[word]);
        distance = Math.max(distance, distanceTo(places, reached[word], pivot, from, to));
      }
      return distance;
    };
    for (let n = 0, block = 0, counted = -1; n < pivots.length; n += stride) {
      if (furthest(pivots[n], 0, this.length) >= OUT_OF_REACH) continue;
      block = this.#blockAt(pivots[n], block);
      const distance = furthest(pivots[n], this.#startOf(block), this.#startOf(block + 1));
      if (distance >= OUT_OF_REACH) continue;
      found.distance = Math.min(found.distance, distance);
      if (block === counted) continue;
      counted = block;
      found.paragraphs += stride;
      if (this.#columns.levels[block] > 0) found.headings += stride;
    }
    return found;
  }

  /** How many headings have a stem, as `together` counts them. */
  headingsWith(stemId: number): number {
    let count = this.#headingCounts.get(stemId);
    if (count === undefined) {
      count = this.together([stemId]).headings;
      this.#headingCounts.set(stemId, count);
    }
    return count;
  }

  get titleStemIds(): Uint32Array {
    return this.#columns.titleStemIds;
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

  /** The place must not lie before the block `earliest`. */
  #blockAt(place: number, earliest = 0): number {
    return firstAtLeast(this.#columns.blockStarts, place + 1, earliest) - 1;
  }

  #startOf(block: number): number {
    return this.#columns.blockStarts[block] ?? this.length;
  }
}
