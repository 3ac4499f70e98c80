import type { Span } from '../core/document.js';
import { blocksOf } from '../text/blocks.js';
import { normalise, normalisePrefix } from '../text/normalise.js';
import { forEachWord } from '../text/words.js';
import { lastAtMost } from './chunks.js';
import type { Place } from './phrase-finder.js';
import type { PositionalIndex } from './positional-index.js';
import { wordsInToken } from './positional-index-format.js';

const PLAIN_WORD = /^[A-Za-z0-9]+$/;

/** Where the positional index's words stand in the text. A block is split into words again when it is first asked for. */
export class WordOffsets {
  /** By block, the start and the end of each of its words in turn. */
  readonly #blocks = new Map<number, number[]>();

  constructor(
    private readonly text: string,
    private readonly positions: PositionalIndex,
  ) {}

  spanOf({ first, last, before, after }: Place): Span {
    return [this.#offsetOf(first, 0) + before, this.#offsetOf(last, 1) - after];
  }

  /** Of places in reading order that share no word, those that reach into a passage. Only its blocks are split into words. */
  spansIn(places: readonly Place[], [start, end]: Span): Span[] {
    const spans: Span[] = [];
    if (places.length === 0) return spans;
    const [from, to] = this.#placesAround(start, end);
    for (let n = 1 + lastAtMost(places.length, (each) => places[each].last, from - 1); places[n]?.first < to; n++) {
      const span = this.spanOf(places[n]);
      if (span[0] >= end) break;
      if (span[1] > start) spans.push(span);
    }
    return spans;
  }

  /** `side` is 0 for the word's start, and 1 for its end. */
  #offsetOf(place: number, side: 0 | 1): number {
    const { blockStarts } = this.positions.spellings;
    const block = lastAtMost(blockStarts.length, (n) => blockStarts[n], place);
    const offsets = this.#blocks.get(block) ?? this.#read(block);
    this.#blocks.set(block, offsets);
    return offsets[2 * (place - blockStarts[block]) + side];
  }

  /** A half-open range of places that includes every word which reaches into a span. */
  #placesAround(start: number, end: number): [first: number, end: number] {
    const { blockStarts, blockSpans } = this.positions.spellings;
    if (blockSpans.length === 0) return [0, Infinity];
    const blockAt = (offset: number): number => lastAtMost(blockStarts.length, (n) => blockSpans[2 * n], offset);
    return [blockStarts[blockAt(start)] ?? 0, blockStarts[blockAt(end) + 1] ?? Infinity];
  }

  #read(block: number): number[] {
    const { blockSpans } = this.positions.spellings;
    // Version 1 of the index takes the whole text as one block.
    const spans =
      blockSpans.length > 0 ? [{ start: blockSpans[2 * block], end: blockSpans[2 * block + 1] }] : blocksOf(this.text);
    const offsets: number[] = [];
    for (const { start, end } of spans) {
      forEachWord(this.text.slice(start, end), (word, offset) => {
        if (PLAIN_WORD.test(word)) offsets.push(start + offset, start + offset + word.length);
        else for (const within of boundsIn(word)) offsets.push(start + offset + within);
      });
    }
    return offsets;
  }
}

/** The start and the end of each of a token's words in turn. */
function boundsIn(token: string): number[] {
  const key = normalise(token);
  const words = key === '' ? [] : wordsInToken(key);
  if (words.length === 1) return [0, token.length];
  const offsetOf = (keyOffset: number): number => {
    if (key.length === token.length && !/[\p{M}\p{Cf}]/u.test(token)) return keyOffset;
    let offset = token.length;
    while (offset > 0 && normalisePrefix(token.slice(0, offset)).length > keyOffset) offset--;
    return offset;
  };
  let end = 0;
  return words.flatMap((word) => {
    const start = key.indexOf(word, end);
    end = start + word.length;
    return [offsetOf(start), offsetOf(end)];
  });
}
