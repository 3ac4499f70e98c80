import type { Document, Span } from '../core/document.js';
import type { Passage } from '../core/wire.js';
import { lastAtMost, type Spans } from '../index/chunks.js';
import { termsOf, wordsWithTerms } from '../text/search-terms.js';
import { linkInto } from './links.js';
import type { QueryWord } from './query-analysis.js';

const HEADING_LENGTH = 200;

export interface Hit {
  span: Span;
  match: Passage['match'];
  /** Where the whole query stands, and the occurrence to link to. Absent where the passage has at most its words. */
  phrase?: { matches: Span[]; best: Span };
}

/** Those of the spans, which are in reading order, that reach into a passage. */
export function spansIn(spans: readonly Span[], [start, end]: Span): Span[] {
  const countUpTo = (side: 0 | 1, offset: number): number =>
    1 + lastAtMost(spans.length, (n) => spans[n][side], offset);
  return spans.slice(countUpTo(1, start), countUpTo(0, end - 1));
}

/** A query's topic words, and where a passage has them. */
export class TopicWords {
  constructor(
    private readonly words: readonly QueryWord[],
    private readonly text: string,
    private readonly language: string,
  ) {}

  /** Where the passage has any of them, in reading order. */
  placesIn(span: Span): Span[] {
    return merged(this.words.flatMap((word) => this.#placesOf(word, span)));
  }

  missingFrom(span: Span): string[] {
    return this.words.filter((word) => this.#placesOf(word, span).length === 0).map(({ text }) => text);
  }

  /** Its forms and spellings; or else the words with its stem, which BM25 counts too: "renewing" for "renewal". */
  #placesOf(word: QueryWord, span: Span): Span[] {
    const forms = spansIn(word.spans(span), span);
    // In other languages a word's forms already include all those with its stem.
    if (forms.length > 0 || this.language !== 'en') return forms;
    const stems = termsOf(word.text, this.language);
    const snippet = this.text.slice(...span);
    // A stem may end in a letter that the word lacks. Most passages fail this test, and are not split into words.
    if (stems.length !== 1 || !snippet.toLowerCase().includes(stems[0].slice(0, -1))) return [];
    return wordsWithTerms(snippet, new Set(stems), this.language).map(([start, end]) => [
      span[0] + start,
      span[0] + end,
    ]);
  }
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
  { span, match, phrase }: Hit,
  words: TopicWords,
): Passage {
  const matches = phrase?.matches ?? words.placesIn(span);
  const start = Math.min(span[0], matches[0]?.[0] ?? span[0]);
  const end = Math.max(span[1], matches.at(-1)?.[1] ?? span[1]);
  const place = phrase?.best ?? matches.at(0);
  const offset = place?.[0] ?? start;
  const page = pages && 1 + lastAtMost(pages.length, (n) => pages[n], offset);
  const pageLabel = page && pageLabels?.[page - 1];
  // A passage may open with several headings, of which the last is its own.
  const heading = headingAbove(text, headings, phrase ? offset : span[1] - 1);
  const link = url && linkInto(url, text, place ?? (match === 'meaning' ? openingOf(text, span) : undefined), page);
  return {
    document: id,
    snippet: text.slice(start, end),
    start,
    end,
    matches,
    match,
    missing: phrase ? [] : words.missingFrom(span),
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
