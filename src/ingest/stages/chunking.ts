import type { Span } from '../../core/document.js';
import { GAP } from '../../text/gaps.js';
import type { Tokens } from '../../text/tokens.js';

/** In characters. With these, chunks average about the 200 of the DocQAC paper. */
const SHORTEST = 140;
const LONGEST = 260;
/** How much of a long run of signs, such as a table's rule, a chunk keeps on each side. */
const MARGIN = 8;

export interface Chunk {
  span: Span;
  firstWord: number;
  endWord: number;
}

/** Where the chunk that starts at a word ends: at a sentence's end if one is in reach, else at the strongest gap. */
function endOfChunk({ starts, ends, gaps }: Tokens, firstWord: number, sectionEnd: number): number {
  let best = firstWord + 1;
  let strongest = 0;
  for (let word = best; word <= sectionEnd && ends[word - 1] - starts[firstWord] <= LONGEST; word++) {
    const isLongEnough = ends[word - 1] - starts[firstWord] >= SHORTEST;
    if (word === sectionEnd || (isLongEnough && gaps[word] >= GAP.sentence)) return word;
    if (gaps[word] >= strongest) best = word;
    if (isLongEnough) strongest = Math.max(strongest, gaps[word]);
  }
  return best;
}

/** The words' span, with the punctuation that clings to the first and the last. */
function spanOf({ text, starts, ends, length }: Tokens, firstWord: number, endWord: number, floor: number): Span {
  const start = starts[firstWord];
  const end = ends[endWord - 1];
  const before = text.slice(Math.max(floor, start - MARGIN), start);
  const after = text.slice(end, Math.min(end + MARGIN, endWord < length ? starts[endWord] : text.length));
  return [start - before.length + before.search(/\p{P}*$/u), end + after.search(/\P{P}|$/u)];
}

/** Cuts a text into runs of whole sentences that hold each word once. A heading starts a new one. */
export function splitIntoChunks(tokens: Tokens): Chunk[] {
  const sectionEnds = tokens.blocks
    .filter(({ kind }, n) => kind === 'heading' && tokens.blocks[n - 1]?.kind !== 'heading')
    .map(({ firstWord }) => firstWord);
  const chunks: Chunk[] = [];
  let firstWord = 0;
  for (const sectionEnd of [...sectionEnds, tokens.length]) {
    while (firstWord < sectionEnd) {
      const endWord = endOfChunk(tokens, firstWord, sectionEnd);
      chunks.push({ span: spanOf(tokens, firstWord, endWord, chunks.at(-1)?.span[1] ?? 0), firstWord, endWord });
      firstWord = endWord;
    }
  }
  return chunks;
}
