import type { Span } from '../core/document.js';
import { PhraseFinder, type Place } from '../index/phrase-finder.js';
import { type PhraseGraph, phraseGraphOf } from '../index/phrase-graph.js';
import type { PositionalIndex } from '../index/positional-index.js';
import { termsOf, termsOfWord } from '../index/search-terms.js';
import { type WordOffsets, wordOffsetsOf } from '../index/word-offsets.js';
import { normalise } from '../text/normalise.js';
import { isAcronym, partsOfQuery } from '../text/query.js';
import { isStopWord } from '../text/stop-words.js';
import { wordsOf } from '../text/words.js';
import { correctInDocument } from './correction.js';

export interface Occurrence {
  span: Span;
  /** False for another form or spelling, or a part of a longer word. */
  isAsTyped: boolean;
}

/** A topic word of a query. */
export interface QueryWord {
  text: string;
  /** Its own BM25 terms, and those of the document's words that it matches: `backoff` has that of `maxRetryBackoff`. */
  terms: string[];
  /** Where the document has it, in any form or spelling. In reading order, and found on first use. */
  spans(): Span[];
}

export interface QueryAnalysis {
  /** What is searched for: the query after correction, without its quotes or a final question mark. */
  text: string;
  /** Set if a typo was corrected or the last word finished. It keeps the query's quotes. */
  corrected?: string;
  /** Where the whole query stands as a phrase, in reading order. A suggestion's count is their number. */
  occurrences: Occurrence[];
  /** Without stop words, except those typed as acronyms. */
  words: QueryWord[];
  /** For each phrase in quotes, where it stands. A passage must hold every one. */
  quoted: Span[][];
}

/** Analyses queries against one document. Creating it reads nothing. */
export class QueryAnalyser {
  readonly #phrases: PhraseFinder;
  #offsets?: WordOffsets;

  constructor(
    private readonly text: string,
    positions: PositionalIndex,
    private readonly language: string,
  ) {
    this.#phrases = PhraseFinder.of(positions, language);
  }

  /** Turn `correct` off for a query that has been corrected against the whole collection. */
  analyse(typed: string, { correct = true }: { correct?: boolean } = {}): QueryAnalysis {
    const corrected = correct && this.#phrases.count(typed) === 0 ? correctInDocument(typed, this.#phrases) : undefined;
    const query = corrected ?? typed;
    const parts = partsOfQuery(query);
    const text = parts.map((part) => part.text.trim()).join(' ');
    const { lookup } = this.#phrases;
    return {
      text,
      ...(corrected && { corrected }),
      occurrences: this.#occurrences(text, this.#phrases.graphOf(query)),
      words: this.#topicWords(text),
      quoted: parts
        .filter(({ isQuoted }) => isQuoted)
        .map((part) => this.#spans(phraseGraphOf(part.text, lookup, true))),
    };
  }

  #topicWords(text: string): QueryWord[] {
    const { language } = this;
    const { lookup } = this.#phrases;
    const words = new Map(wordsOf(text).map((word) => [normalise(word.text), word.text]));
    return [...words]
      .filter(([key, word]) => key !== '' && (!isStopWord(key, language) || isAcronym(word)))
      .map(([, word]) => {
        const graph = phraseGraphOf(word, lookup);
        const keys = graph.edges.flatMap(({ matches }) => matches.map(({ row }) => lookup.vocabulary.entryAt(row).key));
        const terms = [...termsOf(word, language), ...keys.flatMap((key) => termsOfWord(key, language))];
        let spans: Span[] | undefined;
        return { text: word, terms: [...new Set(terms)], spans: () => (spans ??= this.#spans(graph)) };
      });
  }

  #occurrences(text: string, graph: PhraseGraph): Occurrence[] {
    const acronyms = graph.edges.some((edge) => edge.isAcronym)
      ? wordsOf(text).filter((word) => isAcronym(word.text))
      : [];
    return this.#phrases.find(graph).map((place) => {
      const span = this.#spanOf(place);
      return {
        span,
        isAsTyped: place.isAsTyped && acronyms.every((word) => this.text.slice(...span).includes(word.text)),
      };
    });
  }

  #spans(graph: PhraseGraph): Span[] {
    return this.#phrases.find(graph).map((place) => this.#spanOf(place));
  }

  #spanOf({ first, last, before, after }: Place): Span {
    this.#offsets ??= wordOffsetsOf(this.text);
    const { starts, ends } = this.#offsets;
    return [starts[first] + before, ends[last] - after];
  }
}
