/** Bounds the search, which is quadratic in the worst case. Splitters overlap by a few hundred characters. */
const LONGEST_OVERLAP = 20_000;
/** Two chunks do not share this many characters by chance. */
const CERTAIN_OVERLAP = 20;
/** A shorter value, such as a tag, was not cut off in the middle of a sentence. */
const SHORTEST_CUT_CHUNK = 100;

const FENCE = /^[ \t>]*(?:```|~~~)/gm;
const TABLE_ROW = /^\s*\|/;
const LIST_ITEM = /^\s*(?:[-*+]|\d+[.)])\s/;

/** A short match counts if it is a whole line or several whole words, which is how splitters cut. */
function isOverlap(before: string, after: string, length: number): boolean {
  const shared = after.slice(0, length);
  if (length >= CERTAIN_OVERLAP) return true;
  if (!/\p{L}/u.test(shared)) return false;
  const edges = (before.at(-length - 1) ?? '\n') + (after[length] ?? '\n');
  return /^[\r\n]+$/.test(edges) || (/^\s+$/.test(edges) && /\S\s+\S/.test(shared));
}

/** The length of the longest end of `before` that `after` repeats. */
function overlapOf(before: string, after: string): number {
  const first = before.length - Math.min(before.length, after.length, LONGEST_OVERLAP);
  for (let at = before.indexOf(after[0], first); at >= 0; at = before.indexOf(after[0], at + 1)) {
    const length = before.length - at;
    if (after.startsWith(before.slice(at)) && isOverlap(before, after, length)) return length;
  }
  return 0;
}

/** The white space that a splitter most likely dropped between two chunks that do not overlap. */
function separatorOf(before: string, after: string, isInCode: boolean): string {
  if (/\s/.test(`${before.at(-1)}${after[0]}`)) return '';
  const lastLine = before.slice(before.lastIndexOf('\n') + 1);
  if (isInCode || [TABLE_ROW, LIST_ITEM].some((kind) => kind.test(lastLine) && kind.test(after))) return '\n';
  const isInSentence = /[\p{L}\p{N},]/u.test(before.slice(-1)) && /^\p{Ll}/u.test(after) && !lastLine.startsWith('#');
  return isInSentence && before.length >= SHORTEST_CUT_CHUNK ? ' ' : '\n\n';
}

/** The text that was split into these chunks, none of which is blank. */
export function joinChunks(chunks: readonly string[]): string {
  let fences = 0;
  const pieces = chunks.map((chunk, n) => {
    const overlap = n > 0 ? overlapOf(chunks[n - 1], chunk) : 0;
    const separator = n > 0 && overlap === 0 ? separatorOf(chunks[n - 1], chunk, fences % 2 === 1) : '';
    for (const fence of chunk.matchAll(FENCE)) if (fence.index + fence[0].length > overlap) fences++;
    return separator + chunk.slice(overlap);
  });
  return pieces.join('');
}
