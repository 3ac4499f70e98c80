import type { Expansion } from '../text/expansions.js';
import { partsOfQuery } from '../text/query.js';
import { type Edge, type PhraseGraph, phraseGraphOf } from './phrase-graph.js';
import type { PositionalIndex } from './positional-index.js';
import { WordLookup, type WordMatch } from './word-lookup.js';

/** Where a phrase stands in a document's sequence of words. */
export interface Place {
  first: number;
  last: number;
  /** The characters of the first word before the phrase, and of the last word after it. */
  before: number;
  after: number;
  isAsTyped: boolean;
}

interface Step {
  edge: Edge;
  byRow: Map<number, WordMatch>;
  /** For an acronym that the document has in capitals, where it does. */
  places?: Set<number>;
}

/** The far end of a path, and the characters of its word that lie outside the phrase. */
type End = { place: number; outside: number; isAsTyped: boolean };

const REMEMBERED_COUNTS = 500;

const finders = new WeakMap<PositionalIndex, PhraseFinder>();

/** Finds a phrase in one document, in any form and spelling. Suggestions' counts and matches both come from here. */
export class PhraseFinder {
  readonly lookup: WordLookup;
  readonly #counts = new Map<string, number>();

  constructor(
    readonly positions: PositionalIndex,
    language: string,
  ) {
    this.lookup = new WordLookup(positions.vocabulary, language);
  }

  static of(positions: PositionalIndex, language: string): PhraseFinder {
    const finder = finders.get(positions) ?? new PhraseFinder(positions, language);
    finders.set(positions, finder);
    return finder;
  }

  /** The graph of a whole query. If all of it is in quotes, only the very words match. */
  graphOf(query: string): PhraseGraph {
    const parts = partsOfQuery(query);
    const isExact = parts.every(({ isQuoted }) => isQuoted);
    return phraseGraphOf(parts.map(({ text }) => text.trim()).join(' '), this.lookup, isExact);
  }

  /** How many places a query has. The next keystroke lists mostly the same phrases, so counts are remembered. */
  count(query: string, variants: readonly string[] = []): number {
    const key = variants.length > 0 ? [query, ...variants].join('\n') : query;
    let count = this.#counts.get(key);
    if (count === undefined) {
      if (this.#counts.size >= REMEMBERED_COUNTS) this.#counts.clear();
      const graph = this.graphOf(query);
      const [only] = graph.edges;
      const isOneWord = graph.edges.length === 1 && !only.isAcronym && variants.length === 0;
      count = isOneWord ? this.#occurrencesOf(only) : this.find(graph, variants).length;
      this.#counts.set(key, count);
    }
    return count;
  }

  /** The expansions, each with only those of its texts that the document has. */
  present(expansions: readonly Expansion[]): Expansion[] {
    return expansions
      .map((each) => ({ ...each, texts: each.texts.filter((text) => this.count(text) > 0) }))
      .filter(({ texts }) => texts.length > 0);
  }

  /** In reading order. No two share a word. The places of `variants`, such as synonyms, are never as typed. */
  find(graph: PhraseGraph, variants: readonly string[] = []): Place[] {
    const others = variants.flatMap((variant) => this.#placesOf(this.graphOf(variant)));
    const found = this.#placesOf(graph).concat(others.map((place) => ({ ...place, isAsTyped: false })));
    found.sort((a, b) => a.first - b.first || b.last - a.last || Number(b.isAsTyped) - Number(a.isAsTyped));
    let taken = -1;
    return found.filter(({ first, last }) => {
      if (first <= taken) return false;
      taken = last;
      return true;
    });
  }

  #placesOf({ edges, length }: PhraseGraph): Place[] {
    const steps = edges.map((edge) => this.#stepOf(edge));
    const [onward, backward] = [stepsBy('from', steps), stepsBy('to', steps)];
    const found: Place[] = [];
    const anchor = this.#rarestLetter(edges);
    for (const step of steps.filter(({ edge: { from, to } }) => from <= anchor && anchor < to)) {
      const { edge } = step;
      for (const { row, before, after } of edge.matches) {
        for (const end of this.positions.findEnds([row])) {
          const place = end - 1;
          if (!this.#fits(step, place)) continue;
          const last = this.#extend(onward, edge.to, length, {
            place,
            outside: after,
            isAsTyped: row === edge.typedRow,
          });
          const first = last && this.#extend(backward, edge.from, 0, { ...last, place, outside: before });
          if (!first) continue;
          found.push({
            first: first.place,
            last: last.place,
            before: first.outside,
            after: last.outside,
            isAsTyped: first.isAsTyped,
          });
        }
      }
    }
    return found;
  }

  /** Every path crosses every letter, so the search starts from the one whose words are rarest. */
  #rarestLetter(edges: readonly Edge[]): number {
    const counts = edges.map((edge) => this.#occurrencesOf(edge));
    const countAt = (at: number): number =>
      edges.reduce((sum, { from, to }, n) => (from <= at && at < to ? sum + counts[n] : sum), 0);
    let [rarest, fewest] = [0, Infinity];
    for (const { from } of edges) {
      const count = countAt(from);
      if (count < fewest) [rarest, fewest] = [from, count];
    }
    return rarest;
  }

  #occurrencesOf({ matches }: Edge): number {
    return matches.reduce((sum, { row }) => sum + this.positions.vocabulary.countAt(row), 0);
  }

  #stepOf(edge: Edge): Step {
    const { positions } = this;
    const places = edge.isAcronym
      ? positions.spellings.acronyms.filter((place) => positions.idAt(place) === edge.typedRow)
      : [];
    return {
      edge,
      byRow: new Map(edge.matches.map((match) => [match.row, match])),
      places: places.length > 0 ? new Set(places) : undefined,
    };
  }

  #fits({ edge: { from, followsBreak }, places }: Step, place: number): boolean {
    return (from === 0 || followsBreak || !this.positions.startsClause(place)) && (places?.has(place) ?? true);
  }

  /**
   * Follows the text and the graph together, from the letter `at` to the phrase's start or end. The reading as typed
   * wins, then the longest. Readings that reach the same letter are followed as one, which keeps the work linear.
   */
  #extend(steps: ReadonlyMap<number, Step[]>, at: number, goal: number, start: End): End | undefined {
    if (at === goal) return start;
    const direction = Math.sign(goal - at);
    let best: End | undefined;
    let reached = new Map([[at, start.isAsTyped]]);
    for (let place = start.place + direction; reached.size > 0 && !best?.isAsTyped; place += direction) {
      const row = this.positions.idAt(place);
      const next = new Map<number, boolean>();
      for (const [letter, wasAsTyped] of reached) {
        for (const step of steps.get(letter) ?? []) {
          const match = step.byRow.get(row);
          if (!match || !this.#fits(step, place)) continue;
          const [far, outside] = direction > 0 ? [step.edge.to, match.after] : [step.edge.from, match.before];
          const isAsTyped = wasAsTyped && row === step.edge.typedRow;
          if (far !== goal) next.set(far, isAsTyped || next.get(far) === true);
          else if (!best?.isAsTyped) best = { place, outside, isAsTyped };
        }
      }
      reached = next;
    }
    return best;
  }
}

function stepsBy(side: 'from' | 'to', steps: readonly Step[]): Map<number, Step[]> {
  const byLetter = new Map<number, Step[]>();
  for (const step of steps) byLetter.set(step.edge[side], [...(byLetter.get(step.edge[side]) ?? []), step]);
  return byLetter;
}
