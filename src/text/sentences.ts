import type { Span } from '../core/document.js';
import { GAP } from './gaps.js';
import { type Tokens, tokenise } from './tokens.js';

/** The sentences of a text, with their punctuation. A heading, a list item and a line of code each count as one. */
export function sentencesOf(source: string | Tokens): Span[] {
  const { text, starts, ends, gaps, blocks } = typeof source === 'string' ? tokenise(source) : source;
  const sentences: Span[] = [];
  for (const block of blocks) {
    let start = block.start;
    for (let word = block.firstWord + 1; word < block.endWord; word++) {
      if (gaps[word] < GAP.sentence) continue;
      const between = text.slice(ends[word - 1], starts[word]);
      const closing = between.search(/\s|$/);
      sentences.push([start, ends[word - 1] + closing]);
      start = starts[word] - between.slice(closing).trimStart().length;
    }
    if (block.endWord > block.firstWord) sentences.push([start, block.end]);
  }
  return sentences;
}
