import type { Span } from '../../core/document.js';
import type { Suggestion } from '../../core/wire.js';

/** This folding only decides what is shown in bold, so it need not match the server's normaliser. */
function fold(text: string): string {
  return text
    .normalize('NFKD')
    .toUpperCase()
    .replace(/\p{M}/gu, '')
    .replace(/[\s_\p{Pd}]+/gu, ' ');
}

/** The part of a suggestion that the reader has typed: at its start, at a later word, or up to their first typo. */
export function typedSpan(text: string, typed: string): Span {
  const wanted = fold(typed).trimStart();
  let folded = '';
  const origins: Span[] = [];
  for (const { 0: character, index } of text.matchAll(/\P{M}\p{M}*/gu)) {
    folded += fold(character);
    while (origins.length < folded.length) origins.push([index, index + character.length]);
  }
  let start = ` ${folded}`.indexOf(` ${wanted}`);
  if (start < 0) start = Math.max(0, folded.indexOf(wanted));
  let end = start;
  while (end < folded.length && folded[end] === wanted[end - start]) end++;
  return end > start ? [origins[start][0], origins[end - 1][1]] : [0, 0];
}

/** The next list, with the selected row kept in place. Rows of the current list fill any gap above it. */
export function keepingSelected(shown: Suggestion[], selected: number, next: Suggestion[]): Suggestion[] {
  const kept = shown[selected];
  if (!kept) return next;
  const others = new Map([...next, ...shown].map((row) => [row.text, row]));
  others.delete(kept.text);
  return [...others.values()].toSpliced(selected, 0, kept).slice(0, Math.max(next.length, selected + 1));
}
