import type { Document, Span } from '../core/document.js';
import { LIMITS } from '../core/limits.js';
import type { Blobs } from '../core/manifest.js';
import type { Passage } from '../core/wire.js';
import { Bm25 } from '../index/bm25.js';
import { decodeOutline, lastAtMost } from '../index/chunks.js';
import { termsOf, wordsWithTerms } from '../index/search-terms.js';
import { normalise } from '../text/normalise.js';
import { FoldedText } from './folded-text.js';
import { linkInto } from './links.js';
import { scorePlace } from './places.js';

/** Scores compare across documents: above 2 for an exact match, 1 to 2 for all the query's words, below 1 for some. */
export type ScoredPassage = Passage & { score: number };

interface Hit {
  chunk: number;
  score: number;
  /** The query as typed, and the occurrence to link to. Absent where the chunk only has its words. */
  exact?: { matches: Span[]; best: Span };
}

const FLOOR = { exact: 2, allWords: 1 };
/** The BM25 score that `bounded` maps to 0.5. */
const HALF_BM25 = 10;
/** Among exact occurrences, BM25 only orders places with the same place score. */
const BM25_AMONG_EXACT = 0.04;
/** Of a very common word's later occurrences, only those in headings are considered. */
const WEIGHED_OCCURRENCES = 1000;
const HEADING_LENGTH = 200;

const bounded = (bm25: number): number => bm25 / (bm25 + HALF_BM25);

/** Finds where a query leads in one document. */
export class PassageFinder {
  /** An estimate of the memory that it holds. */
  readonly byteLength: number;
  readonly #document: Document;
  readonly #language: string;
  readonly #outline: ReturnType<typeof decodeOutline>;
  readonly #bm25: Bm25;
  readonly #folded: FoldedText;

  constructor(document: Document, blobs: Required<Pick<Blobs, 'chunks' | 'bm25'>>, language: string) {
    this.#document = document;
    this.#language = language;
    this.#outline = decodeOutline(blobs.chunks);
    this.#bm25 = new Bm25(blobs.bm25);
    this.#folded = new FoldedText(document.text);
    this.byteLength = 5 * document.text.length + 2 * (blobs.chunks.length + blobs.bm25.length);
  }

  /** Best first: the query as typed, the defining place before others; then its words in any form and order. */
  find(query: string, size: number): ScoredPassage[] {
    const terms = new Set(termsOf(query, this.#language));
    const scores = this.#bm25.scores(terms);
    const exact = this.#exactHits(query, scores);
    const byTerms = exact.size < size ? this.#termHits(terms, scores) : [];
    const hits = [
      ...exact.values(),
      ...byTerms.filter(({ chunk, score }) => !exact.has(chunk) && (exact.size === 0 || score > FLOOR.allWords)),
    ];
    if (hits.length === 0 && this.#namesTitle(terms)) hits.push({ chunk: 0, score: 0 });
    return hits
      .sort((a, b) => b.score - a.score || a.chunk - b.chunk)
      .slice(0, size)
      .map((hit) => this.#passageOf(hit, terms));
  }

  /** Every occurrence of the query, or else its words in the chunks that hold most of them. In reading order. */
  matches(query: string): Span[] {
    const exact = this.#occurrences(query);
    if (exact.length > 0) return exact;
    return this.find(query, LIMITS.passages)
      .flatMap(({ matches }) => matches)
      .sort((a, b) => a[0] - b[0]);
  }

  #occurrences(query: string): Span[] {
    const key = normalise(query);
    return key === '' || this.#outline.chunks.size === 0 ? [] : this.#folded.occurrencesOf(key, LIMITS.matches);
  }

  #exactHits(query: string, scores: ReadonlyMap<number, number>): Map<number, Required<Hit>> {
    const hits = new Map<number, Required<Hit>>();
    for (const [n, span] of this.#occurrences(query).entries()) {
      if (n >= WEIGHED_OCCURRENCES && !this.#outline.headings.around(span[0])) continue;
      const chunk = Math.max(0, this.#outline.chunks.lastFrom(span[0]));
      const placeScore = scorePlace(this.#document.text, this.#outline, span);
      const score = FLOOR.exact + placeScore + BM25_AMONG_EXACT * bounded(scores.get(chunk) ?? 0);
      const hit = hits.get(chunk) ?? { chunk, score, exact: { matches: [], best: span } };
      hits.set(chunk, hit);
      hit.exact.matches.push(span);
      if (score > hit.score) [hit.score, hit.exact.best] = [score, span];
    }
    return hits;
  }

  /** The chunks that hold as many of the terms as any does. */
  #termHits(terms: ReadonlySet<string>, scores: ReadonlyMap<number, number>): Hit[] {
    const held = new Map<number, number>();
    let most = 0;
    for (const term of terms) {
      for (const chunk of this.#bm25.weightsOf(term).keys()) {
        const count = (held.get(chunk) ?? 0) + 1;
        held.set(chunk, count);
        most = Math.max(most, count);
      }
    }
    return [...scores]
      .filter(([chunk]) => held.get(chunk) === most)
      .map(([chunk, bm25]) => ({
        chunk,
        score: most === terms.size ? FLOOR.allWords + bounded(bm25) : (most - 1 + bounded(bm25)) / terms.size,
      }));
  }

  /** A title's words are suggested even if the text lacks them; they lead to its start. */
  #namesTitle(terms: ReadonlySet<string>): boolean {
    const { title = '' } = this.#document;
    return this.#outline.chunks.size > 0 && termsOf(title, this.#language).some((term) => terms.has(term));
  }

  #passageOf({ chunk, score, exact }: Hit, terms: ReadonlySet<string>): ScoredPassage {
    const { id, text, pages, url } = this.#document;
    const [from, to] = this.#outline.chunks.at(chunk);
    const matches =
      exact?.matches ??
      wordsWithTerms(text.slice(from, to), terms, this.#language).map(
        ([start, end]): Span => [from + start, from + end],
      );
    const start = Math.min(from, matches[0]?.[0] ?? from);
    const end = Math.max(to, matches.at(-1)?.[1] ?? to);
    const place = exact?.best ?? matches.at(0);
    const offset = place?.[0] ?? start;
    const page = pages && 1 + lastAtMost(pages.length, (n) => pages[n], offset);
    const heading = this.#headingAbove(offset);
    const link = url && linkInto(url, text, place, page);
    return {
      document: id,
      snippet: text.slice(start, end),
      start,
      end,
      matches,
      ...(page && { page }),
      ...(heading && { heading }),
      ...(link && { url: link }),
      score,
    };
  }

  #headingAbove(offset: number): string | undefined {
    const { headings } = this.#outline;
    const place = headings.lastFrom(offset);
    return place < 0 ? undefined : this.#document.text.slice(...headings.at(place)).slice(0, HEADING_LENGTH);
  }
}
