import type { Document, Span } from '../core/document.js';
import type { Passage } from '../core/wire.js';
import { lastAtMost, type Spans } from '../index/chunks.js';
import { linkInto } from './links.js';
import type { QueryWord } from './query-analysis.js';

const HEADING_LENGTH = 200;

export interface Hit extends WordsFound {
  span: Span;
  match: Passage['match'];
  /** Where `matches` are occurrences of the whole query, the one to link to. */
  best?: Span;
}

/** Those of the spans, which are in reading order, that reach into a passage. */
export function spansIn(spans: readonly Span[], [start, end]: Span): Span[] {
  const countUpTo = (side: 0 | 1, offset: number): number =>
    1 + lastAtMost(spans.length, (n) => spans[n][side], offset);
  return spans.slice(countUpTo(1, start), countUpTo(0, end - 1));
}

/** Which of a query's topic words a passage has. */
export interface WordsFound {
  /** Where it has any, in reading order. */
  matches: Span[];
  missing: string[];
}

export function findWords(words: readonly QueryWord[], passage: Span): WordsFound {
  const [matches, missing]: [Span[], string[]] = [[], []];
  for (const word of words) {
    const spans = word.spansIn(passage);
    if (spans.length === 0) missing.push(word.text);
    for (const span of spans) matches.push(span);
  }
  return { matches: merged(matches), missing };
}

export function headingAbove(text: string, headings: Spans, offset: number): string | undefined {
  const place = headings.lastFrom(offset);
  return place < 0 ? undefined : text.slice(...headings.at(place)).slice(0, HEADING_LENGTH);
}

/** In reading order, with those that overlap joined. */
function merged(spans: readonly Span[]): Span[] {
  const joined: Span[] = [];
  for (const [start, end] of [...spans].sort((a, b) => a[0] - b[0])) {
    const last = joined.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else joined.push([start, end]);
  }
  return joined;
}

/** A hit as the reader gets it. */
export function passageOf(
  { id, text, pages, pageLabels, ocr, url }: Document,
  headings: Spans,
  { span, match, matches, missing, best }: Hit,
): Passage {
  const start = Math.min(span[0], matches[0]?.[0] ?? span[0]);
  const end = Math.max(span[1], matches.at(-1)?.[1] ?? span[1]);
  const place = best ?? matches.at(0);
  const offset = place?.[0] ?? start;
  const page = pages && 1 + lastAtMost(pages.length, (n) => pages[n], offset);
  const pageLabel = page && pageLabels?.[page - 1];
  // A passage may open with several headings, of which the last is its own.
  const heading = headingAbove(text, headings, best ? offset : span[1] - 1);
  const link = url && linkInto(url, text, place ?? (match === 'meaning' ? openingOf(text, span) : undefined), page);
  return {
    document: id,
    snippet: text.slice(start, end),
    start,
    end,
    matches,
    match,
    missing,
    ...(page && { page }),
    ...(pageLabel && pageLabel !== String(page) && { pageLabel }),
    ...(heading && { heading }),
    ...(ocr?.some((span) => span[0] < end && span[1] > start) && { ocr: true }),
    ...(link && { url: link }),
  };
}

/** The first plain words of a passage, which a link can quote where none of the query's stands in it. */
function openingOf(text: string, span: Span): Span | undefined {
  const found = /\p{L}+(?: \p{L}+){1,4}/u.exec(text.slice(...span));
  return found ? [span[0] + found.index, span[0] + found.index + found[0].length] : undefined;
}
