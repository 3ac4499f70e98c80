import type { Span } from '../../core/document.js';
import { firstIndex } from '../shared/marks.js';

/** How many characters on each side are compared, to tell the places with the same words apart. */
const CONTEXT = 60;
/** A stretch that is not found whole is looked for in halves, down to this length. */
const SHORTEST_PART = 8;

/**
 * A text without what its stored form and its printed form differ in: spaces, hyphens, ligatures, accents, case and
 * the marks of headings and fences.
 */
export class FoldedText {
  readonly folded: string;
  /** For each unit of `folded`, the character that it came from. */
  readonly #origins: Span[] = [];

  /** Spans count from `offset`. */
  constructor(text: string, offset = 0) {
    let folded = '';
    for (const { 0: character, index } of text.matchAll(/./gsu)) {
      folded += character
        .normalize('NFKD')
        .toUpperCase()
        .replace(/[\s\p{M}\p{Pd}\p{Cf}#`]/gu, '');
      while (this.#origins.length < folded.length)
        this.#origins.push([offset + index, offset + index + character.length]);
    }
    this.folded = folded;
  }

  /** Where a span of this text stands in the other, in as many parts as it takes. With its context, each part agrees in `least` characters. */
  findIn(other: FoldedText, [start, end]: Span, least = 0): Span[] {
    const from = firstIndex(this.#origins, (origin) => origin[1] > start);
    const to = firstIndex(this.#origins, (origin) => origin[0] >= end);
    return this.#find(other, from, to, least);
  }

  #find(other: FoldedText, from: number, to: number, least: number): Span[] {
    const length = to - from;
    if (length <= 0) return [];
    const [own, theirs] = [this.folded, other.folded];
    const agreement = (mine: number, at: number, step: number): number => {
      let count = 0;
      while (count < CONTEXT && own[mine + count * step] && own[mine + count * step] === theirs[at + count * step])
        count++;
      return count;
    };
    const wanted = own.slice(from, to);
    let best = { at: -1, score: least - 1 };
    for (let at = theirs.indexOf(wanted); at >= 0; at = theirs.indexOf(wanted, at + 1)) {
      // Of places that agree equally, the nearest wins.
      const distance = Math.abs(at - from) / (own.length + theirs.length);
      const score = length + agreement(from - 1, at - 1, -1) + agreement(to, at + length, 1) - distance;
      if (score > best.score) best = { at, score };
    }
    if (best.at >= 0) return [[other.#origins[best.at][0], other.#origins[best.at + length - 1][1]]];
    if (length < 2 * SHORTEST_PART) return [];
    const middle = from + (length >> 1);
    return [...this.#find(other, from, middle, least), ...this.#find(other, middle, to, least)];
  }
}
