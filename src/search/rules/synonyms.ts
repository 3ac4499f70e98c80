import type { Expand } from '../../text/expansions.js';
import { normalise } from '../../text/normalise.js';
import { unquotedWords } from '../../text/query.js';
import { parseSynonymRule } from '../../text/synonym-rules.js';
import { termsAmong } from './query-terms.js';
import { TermTable } from './term-table.js';
import { forEachInSlices } from './time-slices.js';

/** Rules for one term add up, and each synonym is looked up in the index. */
const MOST_SYNONYMS = 100;
/** Terms are listed under this many letters, and fewer say too little about what is being typed. */
const SHORTEST_START = 3;

interface Term {
  key: string;
  synonyms: string[];
}

const synonymsOf = (terms: readonly Term[]): string[] =>
  [...new Set(terms.flatMap(({ synonyms }) => synonyms))].slice(0, MOST_SYNONYMS);

export class Synonyms {
  readonly #terms = new TermTable<Term>();
  readonly #expanders = new Map<string, Promise<Expand>>();
  readonly #byStart = new Map<string, Term[]>();

  static async compile(lines: readonly string[]): Promise<Synonyms> {
    const synonyms = new Synonyms();
    await forEachInSlices(lines, (line) => {
      const { from = [], to = [] } = parseSynonymRule(line) ?? {};
      for (const text of from) {
        const term = { key: normalise(text), synonyms: to.filter((other) => other !== text) };
        if (term.synonyms.length > 0) synonyms.#add(term);
      }
    });
    return synonyms;
  }

  /** Words in quotes have no synonyms. The same languages give the same function, so that its results can be remembered. */
  expanderFor(languages: readonly string[]): Promise<Expand> {
    const expand = this.#expanders.get(languages.join()) ?? this.#newExpander(languages);
    this.#expanders.set(languages.join(), expand);
    return expand;
  }

  async #newExpander(languages: readonly string[]): Promise<Expand> {
    if (this.#terms.isEmpty) return () => [];
    const find = await this.#terms.finderFor(languages);
    return (query) =>
      unquotedWords(query)
        .flatMap((words) => termsAmong(words, find))
        .map(({ start, end, values }) => ({ start, end, texts: synonymsOf(values) }));
  }

  /** The synonyms of the terms that a normalised prefix starts. */
  ofUnfinished(prefix: string): string[] {
    const terms = this.#byStart.get(prefix.slice(0, SHORTEST_START)) ?? [];
    return synonymsOf(terms.filter(({ key }) => key.startsWith(prefix)));
  }

  #add(term: Term): void {
    this.#terms.add(term.key, term);
    if (term.key.length <= SHORTEST_START) return;
    const start = term.key.slice(0, SHORTEST_START);
    const terms = this.#byStart.get(start) ?? [];
    terms.push(term);
    this.#byStart.set(start, terms);
  }
}
