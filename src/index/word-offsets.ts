import type { Span } from '../core/document.js';
import { blocksOf } from '../text/blocks.js';
import { normalise, normalisePrefix } from '../text/normalise.js';
import { forEachWord } from '../text/words.js';
import { lastAtMost } from './chunks.js';
import type { PositionalIndex } from './positional-index.js';
import { wordsInToken } from './positional-index-format.js';

const PLAIN_WORD = /^[A-Za-z0-9]+$/;

/** Where the positional index's words stand in the text. A block is split into words again when it is first asked for. */
export class WordOffsets {
  /** By block, the start and the end of each of its words in turn. */
  readonly #blocks = new Map<number, Uint32Array>();

  constructor(
    private readonly text: string,
    private readonly positions: PositionalIndex,
  ) {}

  at(place: number): Span {
    const { blockStarts } = this.positions.spellings;
    const block = lastAtMost(blockStarts.length, (n) => blockStarts[n], place);
    const offsets = this.#blocks.get(block) ?? this.#read(block);
    this.#blocks.set(block, offsets);
    const word = place - blockStarts[block];
    return [offsets[2 * word], offsets[2 * word + 1]];
  }

  /** A half-open range of places that includes every word which reaches into the span. It splits no block into words. */
  placesAround([start, end]: Span): [first: number, end: number] {
    const { blockStarts, blockSpans } = this.positions.spellings;
    if (blockSpans.length === 0) return [0, Infinity];
    const blockAt = (offset: number): number => lastAtMost(blockStarts.length, (n) => blockSpans[2 * n], offset);
    return [blockStarts[blockAt(start)] ?? 0, blockStarts[blockAt(end) + 1] ?? Infinity];
  }

  #read(block: number): Uint32Array {
    const { blockSpans } = this.positions.spellings;
    // Version 1 of the index takes the whole text as one block.
    const spans =
      blockSpans.length > 0 ? [{ start: blockSpans[2 * block], end: blockSpans[2 * block + 1] }] : blocksOf(this.text);
    const offsets: number[] = [];
    for (const { start, end } of spans) {
      forEachWord(this.text.slice(start, end), (word, offset) => {
        if (PLAIN_WORD.test(word)) offsets.push(start + offset, start + offset + word.length);
        else for (const within of spansIn(word)) offsets.push(start + offset + within);
      });
    }
    return new Uint32Array(offsets);
  }
}

/** The start and the end of each of a token's words in turn. */
function spansIn(token: string): number[] {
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
