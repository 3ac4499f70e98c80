import type { Document, Span } from '../core/document.js';
import { LIMITS } from '../core/limits.js';
import type { Blobs } from '../core/manifest.js';
import type { Passage } from '../core/wire.js';
import { Bm25 } from '../index/bm25.js';
import { decodeOutline } from '../index/chunks.js';
import { PositionalIndex } from '../index/positional-index.js';
import { termsOf } from '../text/search-terms.js';
import { findWords, type Hit, headingAbove, passageOf, spansIn } from './passage-fields.js';
import { passageSpans } from './passage-spans.js';
import { scorePlace } from './places.js';
import { QueryAnalyser, type QueryAnalysis } from './query-analysis.js';
import { isNear, type QuestionModels, RERANKED, reorder } from './reranking.js';
import { type Meaning, type RankedChunk, Retriever } from './retriever.js';

/** Among occurrences, BM25 only orders places with the same place score. It adds up to `most`, and half of it at `half`. */
const BM25_AMONG_OCCURRENCES = { most: 0.04, half: 10 };
/** What another form or spelling takes from the place score. A heading with one still leads a mention as typed. */
const OTHER_FORM = 0.25;
/** Of a very common word's later occurrences, only those in headings are considered. */
const WEIGHED_OCCURRENCES = 1000;
/** Chunks are ranked for each passage that is wanted, since a passage often shows its neighbours. */
const CHUNKS_PER_PASSAGE = 3;

type PhraseHit = Required<Hit> & { chunk: number; score: number };

const hitAt = (span: Span, { words }: QueryAnalysis): Hit => ({ span, match: 'words', ...findWords(words, span) });

/** Finds where a query leads in one document. */
export class PassageFinder {
  /** An estimate of the memory that it holds. */
  readonly byteLength: number;
  readonly analyser: QueryAnalyser;
  readonly #document: Document;
  readonly #language: string;
  readonly #outline: ReturnType<typeof decodeOutline>;
  readonly #bm25: Bm25;
  readonly #retriever: Retriever;

  constructor(document: Document, blobs: Required<Pick<Blobs, 'chunks' | 'bm25' | 'concordance'>>, language: string) {
    const positions = new PositionalIndex(blobs.concordance);
    this.analyser = new QueryAnalyser(document.text, positions, language);
    this.#document = document;
    this.#language = language;
    this.#outline = decodeOutline(blobs.chunks);
    this.#bm25 = new Bm25(blobs.bm25);
    this.#retriever = new Retriever(this.#outline, this.#bm25);
    this.byteLength = 4 * document.text.length + positions.byteLength + 2 * (blobs.chunks.length + blobs.bm25.length);
  }

  /**
   * Best first, with no model: the query as a phrase, the defining place before others; then its words.
   * With `orStart`, a query that leads nowhere leads to the document's start.
   */
  byWords(query: QueryAnalysis, size: number, orStart = false): Passage[] {
    if (this.#outline.chunks.size === 0) return [];
    const phrases = this.#phraseHits(query);
    const hits: Hit[] = phrases.slice(0, size);
    // A single word stands nowhere but in its occurrences.
    if (hits.length < size && (hits.length === 0 || query.words.length > 1))
      hits.push(...this.#wordHits(query, phrases, size));
    if (hits.length === 0 && (orStart || this.#namesTitle(query))) hits.push(hitAt(this.#outline.chunks.at(0), query));
    return hits.slice(0, size).map((hit) => this.#passageOf(hit));
  }

  /** Best first, by words and embedding together and then by the cross-encoder. Only those that are near the question. */
  async byMeaning(
    query: QueryAnalysis,
    meaning: Meaning,
    models: Pick<QuestionModels, 'score'>,
    size: number,
  ): Promise<Passage[]> {
    const candidates = this.#candidates(query, Math.max(size, RERANKED), { meaning });
    const texts = candidates.slice(0, RERANKED).map(({ span }) => this.#withHeading(span));
    const hits = reorder(candidates, await models.score(query.text, texts)).flatMap(
      ({ span, cosine, logit }): Hit[] => {
        const hit = hitAt(span, query);
        if (hit.missing.length > 0 && !isNear(cosine, logit)) return [];
        return [hit.missing.length <= query.words.length / 2 ? hit : { ...hit, match: 'meaning' }];
      },
    );
    return hits.slice(0, size).map((hit) => this.#passageOf(hit));
  }

  /** Every occurrence of the query, or else its words in the passages that hold most of them. In reading order. */
  matches(query: QueryAnalysis): Span[] {
    if (query.occurrences.length > 0) return query.occurrences.slice(0, LIMITS.matches).map(({ span }) => span);
    const passages = this.byWords(query, LIMITS.passages);
    const fewest = Math.min(...passages.map(({ missing }) => missing.length));
    return passages
      .flatMap(({ matches, missing }) => (missing.length === fewest ? matches : []))
      .sort((a, b) => a[0] - b[0]);
  }

  #phraseHits({ occurrences, words }: QueryAnalysis): PhraseHit[] {
    if (occurrences.length === 0) return [];
    const { chunks, headings } = this.#outline;
    const scores = this.#bm25.scores(words.flatMap(({ terms }) => terms));
    const hits = new Map<number, PhraseHit>();
    for (const [n, { span, isAsTyped }] of occurrences.entries()) {
      if (n >= WEIGHED_OCCURRENCES && !headings.around(span[0])) continue;
      const chunk = this.#chunkAt(span);
      const bm25 = scores.get(chunk) ?? 0;
      const score =
        scorePlace(this.#document.text, this.#outline, span) -
        (isAsTyped ? 0 : OTHER_FORM) +
        (BM25_AMONG_OCCURRENCES.most * bm25) / (bm25 + BM25_AMONG_OCCURRENCES.half);
      const hit = hits.get(chunk) ?? {
        chunk,
        score,
        span: chunks.at(chunk),
        match: 'words',
        matches: [],
        missing: [],
        best: span,
      };
      hits.set(chunk, hit);
      hit.matches.push(span);
      if (isAsTyped) hit.match = 'exact';
      if (score > hit.score) [hit.score, hit.best] = [score, span];
    }
    return [...hits.values()].sort((a, b) => b.score - a.score || a.chunk - b.chunk);
  }

  /** Each holds every quoted phrase. Beside hits for the whole phrase, each also holds every word. */
  #wordHits(query: QueryAnalysis, shown: readonly PhraseHit[], size: number): Hit[] {
    const { quoted, words } = query;
    const [rarest] = [...quoted].sort((a, b) => a.length - b.length);
    let candidates = this.#candidates(query, rarest?.length ?? size, { among: rarest, shown });
    // BM25 has no term for some words, such as an acronym that is spelled like a stop word.
    if (candidates.length === 0 && !rarest && shown.length === 0) {
      candidates = this.#candidates(query, size, { among: words.flatMap((word) => word.spans().slice(0, size)) });
    }
    const mostMissing = shown.length > 0 ? 0 : words.length - 1;
    return candidates
      .filter(({ span }) => quoted.every((spans) => spansIn(spans, span).length > 0))
      .map(({ span }) => hitAt(span, query))
      .filter(({ missing }) => rarest || missing.length <= mostMissing);
  }

  #candidates(
    { words }: QueryAnalysis,
    count: number,
    { meaning, among, shown = [] }: { meaning?: Meaning; among?: Span[]; shown?: readonly Hit[] },
  ): (RankedChunk & { span: Span })[] {
    const most = Math.min(count, WEIGHED_OCCURRENCES);
    const query = { words: words.map(({ terms }) => terms), meaning, among: among?.map((span) => this.#chunkAt(span)) };
    const ranked = this.#retriever.rank(query, CHUNKS_PER_PASSAGE * most + shown.length);
    return passageSpans(
      this.#document.text,
      this.#outline,
      ranked,
      most,
      shown.map(({ span }) => span),
    );
  }

  #chunkAt([start]: Span): number {
    return Math.max(0, this.#outline.chunks.lastFrom(start));
  }

  #withHeading(span: Span): string {
    const { text } = this.#document;
    const { headings } = this.#outline;
    const heading = headings.around(span[0]) ? undefined : headingAbove(text, headings, span[0]);
    return `${heading ?? ''}\n${text.slice(...span)}`;
  }

  /** A title's words are suggested even if the text lacks them; they lead to its start. */
  #namesTitle({ words, quoted }: QueryAnalysis): boolean {
    const inTitle = new Set(termsOf(this.#document.title ?? '', this.#language));
    const named = words.filter(({ terms }) => terms.some((term) => inTitle.has(term)));
    return named.length > 0 && (quoted.length === 0 || named.length === words.length);
  }

  #passageOf(hit: Hit): Passage {
    return passageOf(this.#document, this.#outline.headings, hit);
  }
}
