import type { Span } from '../core/document.js';
import { LIMITS } from '../core/limits.js';
import { PhraseFinder, type Place } from '../index/phrase-finder.js';
import { type PhraseGraph, phraseGraphOf } from '../index/phrase-graph.js';
import type { PositionalIndex } from '../index/positional-index.js';
import { WordOffsets } from '../index/word-offsets.js';
import { type Expand, textsAt, variantsOf } from '../text/expansions.js';
import { normalise } from '../text/normalise.js';
import { isAcronym, partsOfQuery, unquotedWords } from '../text/query.js';
import { termsOf, termsOfWord } from '../text/search-terms.js';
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
  /** Where the document has it, in any form or spelling, in reading order. With a span, at least the places that reach into it. */
  spans(around?: Span): Span[];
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

const FINAL_PUNCTUATION = /^[.,;:!。]+$/;

/** Analyses queries against one document. Creating it reads nothing. */
export class QueryAnalyser {
  readonly #phrases: PhraseFinder;
  readonly #offsets: WordOffsets;

  constructor(
    private readonly text: string,
    positions: PositionalIndex,
    private readonly language: string,
  ) {
    this.#phrases = PhraseFinder.of(positions, language);
    this.#offsets = new WordOffsets(text, positions);
  }

  /** Turn `correct` off for a query that has been corrected against the whole collection. */
  analyse(
    typed: string,
    { correct = true, expand = () => [] }: { correct?: boolean; expand?: Expand } = {},
  ): QueryAnalysis {
    const asTyped = this.#phrases.present(expand(typed));
    const hasSynonym = ({ start }: { start: number }): boolean => textsAt(asTyped, start).length > 0;
    const isFound = (): boolean => this.#phrases.count(typed, variantsOf(typed, asTyped)) > 0;
    const corrected = correct && !isFound() ? correctInDocument(typed, this.#phrases, hasSynonym) : undefined;
    const query = corrected ?? typed;
    const expansions = corrected ? this.#phrases.present(expand(corrected)) : asTyped;
    const synonyms = new Map(
      unquotedWords(query)
        .flat()
        .map(({ text, start }) => [normalise(text), textsAt(expansions, start)]),
    );
    const parts = partsOfQuery(query);
    const text = parts.map((part) => part.text.trim()).join(' ');
    const { lookup } = this.#phrases;
    return {
      text,
      ...(corrected && { corrected }),
      occurrences: this.#occurrences(text, this.#phrases.graphOf(query), variantsOf(query, expansions)),
      words: this.#topicWords(text, synonyms),
      quoted: parts
        .filter(({ isQuoted }) => isQuoted)
        .map((part) => this.#spans(phraseGraphOf(part.text, lookup, true))),
    };
  }

  #topicWords(text: string, synonyms: ReadonlyMap<string, string[]>): QueryWord[] {
    const { language } = this;
    const { lookup } = this.#phrases;
    const words = new Map(wordsOf(text).map((word) => [normalise(word.text), word.text]));
    return [...words]
      .filter(([key, word]) => key !== '' && (!isStopWord(key, language) || isAcronym(word)))
      .map(([key, word]) => {
        const others = synonyms.get(key) ?? [];
        const graph = phraseGraphOf(word, lookup);
        const keys = graph.edges.flatMap(({ matches }) => matches.map(({ row }) => lookup.vocabulary.entryAt(row).key));
        const terms = [
          ...[word, ...others].flatMap((each) => termsOf(each, language)),
          ...keys.flatMap((each) => termsOfWord(each, language)),
        ];
        let places: Place[] | undefined;
        // Finding a place's offsets splits its block into words, so it is done only for the blocks that are shown.
        const spans = (around?: Span): Span[] => {
          places ??= this.#phrases.find(graph, others);
          const [from, to] = around ? this.#offsets.placesAround(around) : [0, Infinity];
          return places.filter(({ first, last }) => last >= from && first < to).map((place) => this.#spanOf(place));
        };
        return { text: word, terms: [...new Set(terms)], spans };
      });
  }

  /** An occurrence takes in the signs that the query has around its words, as in `§ 12(b)`, where the text has them too. */
  #occurrences(query: string, graph: PhraseGraph, variants: string[]): Occurrence[] {
    const words = wordsOf(query);
    // The index holds no signs, so a query of signs alone is looked for in the text.
    if (words.length === 0) return this.#literally(query).map((span) => ({ span, isAsTyped: true }));
    const [lead, trail] = [query.slice(0, words[0].start), query.slice(words.at(-1)?.end)];
    const acronyms = graph.edges.some((edge) => edge.isAcronym) ? words.filter(({ text }) => isAcronym(text)) : [];
    return this.#phrases.find(graph, variants).map((place) => {
      const [start, end] = this.#spanOf(place);
      const [hasLead, hasTrail] = [this.text.endsWith(lead, start), this.text.startsWith(trail, end)];
      const span: Span = [hasLead ? start - lead.length : start, hasTrail ? end + trail.length : end];
      const hasSigns = hasLead && (hasTrail || FINAL_PUNCTUATION.test(trail));
      const hasCapitals = acronyms.every(({ text }) => this.text.slice(start, end).includes(text));
      return { span, isAsTyped: place.isAsTyped && hasSigns && hasCapitals };
    });
  }

  #literally(signs: string): Span[] {
    const spans: Span[] = [];
    for (
      let at = signs ? this.text.indexOf(signs) : -1;
      at >= 0 && spans.length < LIMITS.matches;
      at = this.text.indexOf(signs, at + signs.length)
    ) {
      spans.push([at, at + signs.length]);
    }
    return spans;
  }

  #spans(graph: PhraseGraph): Span[] {
    return this.#phrases.find(graph).map((place) => this.#spanOf(place));
  }

  #spanOf({ first, last, before, after }: Place): Span {
    return [this.#offsets.at(first)[0] + before, this.#offsets.at(last)[1] - after];
  }
}
