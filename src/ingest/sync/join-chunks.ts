/** Bounds the search, which is quadratic in the worst case. Splitters overlap by a few hundred characters. */
const LONGEST_OVERLAP = 20_000;
/** Two chunks do not share this many characters by chance. */
const CERTAIN_OVERLAP = 20;
/** A shorter value, such as a tag, was not cut off in the middle of a sentence. */
const SHORTEST_CUT_CHUNK = 100;

const FENCE = /^[ \t>]*(?:```|~~~)/gm;
const TABLE_ROW = /^\s*\|/;

/** A short match counts if it is whole lines. Punctuation, such as a closing brace, must be a paragraph as well. */
function isOverlap(before: string, after: string, length: number): boolean {
  if (length >= CERTAIN_OVERLAP) return true;
  if (/^(`+|~+)$/.test(after.slice(0, length))) return false;
  const start = /\p{L}/u.test(after.slice(0, length)) ? /\n[ \t]*$/ : /\n\s*\n[ \t]*$/;
  // The chunk's own start counts as a paragraph's.
  const lead = `\n\n${before.slice(-length - CERTAIN_OVERLAP, -length)}`;
  return start.test(lead) && /^[ \t\r]*(\n|$)/.test(after.slice(length));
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

/** Where text repeats itself a seam can match further than it overlaps, so a length that most seams have wins. */
function overlapsOf(chunks: readonly string[]): number[] {
  const longest = chunks.slice(1).map((chunk, n) => overlapOf(chunks[n], chunk));
  const usual = [...longest].sort((a, b) => a - b)[(longest.length - 1) >> 1];
  if (!usual || 2 * longest.filter((length) => length === usual).length < longest.length) return longest;
  return longest.map((length, n) =>
    length > usual && chunks[n].endsWith(chunks[n + 1].slice(0, usual)) ? usual : length,
  );
}

/** The white space that a splitter most likely dropped between two chunks that do not overlap. */
function separatorOf(before: string, after: string, isInCode: boolean): string {
  if (/\s/.test(`${before.at(-1)}${after[0]}`)) return '';
  const lastLine = before.slice(before.lastIndexOf('\n') + 1);
  if (isInCode || (TABLE_ROW.test(lastLine) && TABLE_ROW.test(after))) return '\n';
  const isInSentence = /[\p{L}\p{N},]/u.test(before.slice(-1)) && /^\p{Ll}/u.test(after) && !lastLine.startsWith('#');
  return isInSentence && before.length >= SHORTEST_CUT_CHUNK ? ' ' : '\n\n';
}

/** The text that was split into these chunks, none of which is blank. */
export function joinChunks(chunks: readonly string[]): string {
  const overlaps = [0, ...overlapsOf(chunks)];
  let fences = 0;
  const pieces = chunks.map((chunk, n) => {
    const overlap = overlaps[n];
    const separator = n > 0 && overlap === 0 ? separatorOf(chunks[n - 1], chunk, fences % 2 === 1) : '';
    for (const fence of chunk.matchAll(FENCE)) if (fence.index + fence[0].length > overlap) fences++;
    return separator + chunk.slice(overlap);
  });
  return pieces.join('');
}
