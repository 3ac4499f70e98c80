import { blocksOf } from '../text/blocks.js';
import { normalise } from '../text/normalise.js';
import { forEachWord } from '../text/words.js';
import { wordsInToken } from './positional-index-format.js';

/** By place in the positional index, the word's offsets in the text. */
export interface WordOffsets {
  starts: Uint32Array;
  ends: Uint32Array;
}

const PLAIN_WORD = /^[A-Za-z0-9]+$/;

/** Reads a text's words as the positional index did. That takes less time than reading stored offsets would save. */
export function wordOffsetsOf(text: string): WordOffsets {
  const starts: number[] = [];
  const ends: number[] = [];
  const spansByWord = new Map<string, number[]>();
  for (const block of blocksOf(text)) {
    forEachWord(text.slice(block.start, block.end), (word, offset) => {
      const start = block.start + offset;
      if (PLAIN_WORD.test(word)) {
        starts.push(start);
        ends.push(start + word.length);
        return;
      }
      const spans = spansByWord.get(word) ?? spansIn(word);
      spansByWord.set(word, spans);
      for (let n = 0; n < spans.length; n += 2) {
        starts.push(start + spans[n]);
        ends.push(start + spans[n + 1]);
      }
    });
  }
  return { starts: new Uint32Array(starts), ends: new Uint32Array(ends) };
}

/** The start and the end of each of a token's words in turn. */
function spansIn(token: string): number[] {
  const key = normalise(token);
  const words = key === '' ? [] : wordsInToken(key);
  if (words.length === 1) return [0, token.length];
  const offsetOf = (keyOffset: number): number => {
    if (key.length === token.length) return keyOffset;
    let offset = token.length;
    while (offset > 0 && normalise(token.slice(0, offset)).length > keyOffset) offset--;
    return offset;
  };
  let end = 0;
  return words.flatMap((word) => {
    const start = key.indexOf(word, end);
    end = start + word.length;
    return [offsetOf(start), offsetOf(end)];
  });
}
