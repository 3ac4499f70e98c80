import type { Span } from '../core/document.js';
import { LIMITS } from '../core/limits.js';
import { PhraseFinder, type Place } from '../index/phrase-finder.js';
import { type PhraseGraph, phraseGraphOf } from '../index/phrase-graph.js';
import type { PositionalIndex } from '../index/positional-index.js';
import { WordOffsets } from '../index/word-offsets.js';
import { type Expand, textsAt, variantsOf } from '../text/expansions.js';
import { isAcronym } from '../text/query.js';
import { termsOf, termsOfWord } from '../text/search-terms.js';
import type { Word } from '../text/words.js';
import { correctInDocument } from './correction.js';
import { splitQuery, type TopicWord } from './query-words.js';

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
  /** Where the document has it, in any form or spelling, in reading order. */
  spans(): Span[];
  /** The same for one passage; or else the words there with its stem, which BM25 counts too: "renewing" for "renewal". */
  spansIn(passage: Span): Span[];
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

/** A shorter one joins strangers: "using" and "us". */
const SHORTEST_STEM = 3;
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
    const { parts, text, words, topicWords } = splitQuery(query, this.language);
    const { lookup } = this.#phrases;
    return {
      text,
      ...(corrected && { corrected }),
      occurrences: this.#occurrences(text, words, this.#phrases.graphOf(query), variantsOf(query, expansions)),
      words: topicWords.map((word) => this.#topicWord(word, textsAt(expansions, word.start))),
      quoted: parts
        .filter(({ isQuoted }) => isQuoted)
        .map((part) => this.#spans(phraseGraphOf(part.text, lookup, true))),
    };
  }

  #topicWord({ text, terms: own }: TopicWord, synonyms: string[]): QueryWord {
    const { language } = this;
    const { lookup, positions } = this.#phrases;
    const graph = phraseGraphOf(text, lookup);
    const terms = new Set(own);
    for (const synonym of synonyms) for (const term of termsOf(synonym, language)) terms.add(term);
    for (const { matches } of graph.edges) {
      for (const { row } of matches) {
        for (const term of termsOfWord(lookup.vocabulary.entryAt(row).key, language)) terms.add(term);
      }
    }
    let forms: Place[] | undefined;
    let withStem: Place[] | undefined;
    const placesOfForms = (): Place[] => (forms ??= this.#phrases.find(graph, synonyms));
    return {
      text,
      terms: [...terms],
      spans: () => placesOfForms().map((place) => this.#offsets.spanOf(place)),
      spansIn: (passage) => {
        const spans = this.#offsets.spansIn(placesOfForms(), passage);
        // In other languages a word's forms already include all those with its stem.
        if (spans.length > 0 || language !== 'en' || own.length !== 1 || own[0].length < SHORTEST_STEM) return spans;
        withStem ??= positions
          .placesWithStem(own[0], language)
          .map((at) => ({ first: at, last: at, before: 0, after: 0, isAsTyped: false }));
        return this.#offsets.spansIn(withStem, passage);
      },
    };
  }

  /** An occurrence takes in the signs that the query has around its words, as in `§ 12(b)`, where the text has them too. */
  #occurrences(query: string, words: Word[], graph: PhraseGraph, variants: string[]): Occurrence[] {
    // The index holds no signs, so a query of signs alone is looked for in the text.
    if (words.length === 0) return this.#literally(query).map((span) => ({ span, isAsTyped: true }));
    const [lead, trail] = [query.slice(0, words[0].start), query.slice(words.at(-1)?.end)];
    const acronyms = graph.edges.some((edge) => edge.isAcronym) ? words.filter(({ text }) => isAcronym(text)) : [];
    return this.#phrases.find(graph, variants).map((place) => {
      const [start, end] = this.#offsets.spanOf(place);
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
    return this.#phrases.find(graph).map((place) => this.#offsets.spanOf(place));
  }
}
