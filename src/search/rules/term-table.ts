import { LRUCache } from 'lru-cache';
import { unitsOf } from '../../store/blocked-terms.js';
import { normalise } from '../../text/normalise.js';
import { foldSpelling } from '../../text/spellings.js';
import { isStopWord } from '../../text/stop-words.js';
import { formsIn } from '../../text/word-forms.js';
import { forEachInSlices } from './time-slices.js';

/** A term that stands in a text, from one of its units up to another. */
export interface TermMatch<Value> {
  start: number;
  end: number;
  /** The term's own units. */
  units: string[];
  value: Value;
}

type Entry<Value> = Pick<TermMatch<Value>, 'units' | 'value'>;

/** By the forms of a term's units. A key with no entries only starts longer terms. */
type ByForm<Value> = Map<string, Entry<Value>[]>;

/** Stemming is most of the cost of compiling and of matching, and a change of the rules keeps nearly all their words. */
const rememberedForms = new LRUCache<string, string[]>({ maxSize: 100_000, sizeCalculation: () => 1 });

function formsOf(unit: string, language: string): string[] {
  let forms = rememberedForms.get(`${language} ${unit}`);
  if (!forms) {
    // A copy, since a slice of a pasted text would keep all of it alive.
    const word = Buffer.from(unit).toString();
    forms = formsIn(language).map((form) => form(word));
    rememberedForms.set(`${language} ${word}`, forms);
  }
  return forms;
}

function append<Value>(map: ByForm<Value>, key: string, entry?: Entry<Value>): void {
  const entries = map.get(key) ?? [];
  if (entry) entries.push(entry);
  map.set(key, entries);
}

export type FindTerms<Value> = (units: readonly string[]) => TermMatch<Value>[];

/** Finds the terms of rules in a text, as whole words in any spelling or inflection. The cost follows the text alone. */
export class TermTable<Value> {
  readonly #entries: Entry<Value>[] = [];
  readonly #joined: ByForm<Value> = new Map();
  readonly #byLanguage = new Map<string, Promise<ByForm<Value>[]>>();
  #longest = 0;

  get isEmpty(): boolean {
    return this.#entries.length === 0;
  }

  /** Every term must be added before the first `finderFor`. */
  add(term: string, value: Value): void {
    const entry = { units: unitsOf(normalise(term)), value };
    if (entry.units.length === 0) return;
    this.#entries.push(entry);
    append(this.#joined, foldSpelling(entry.units.join('')), entry);
    this.#longest = Math.max(this.#longest, entry.units.length);
  }

  /** For texts in these languages. English always counts, since texts in any language quote it. */
  async finderFor(languages: readonly string[]): Promise<FindTerms<Value>> {
    const all = [...new Set(['en', ...languages])];
    const tables = await Promise.all(all.map((language) => this.#tablesIn(language)));
    return (units) => [
      ...all.flatMap((language, n) => findForms(tables[n], units, language)),
      ...this.#findJoined(units),
    ];
  }

  #tablesIn(language: string): Promise<ByForm<Value>[]> {
    const tables = this.#byLanguage.get(language) ?? indexForms(this.#entries, language);
    this.#byLanguage.set(language, tables);
    return tables;
  }

  /** "wifi" finds "Wi-Fi", and the reverse. As in a search, a stop word does not start a word: "the rapist". */
  #findJoined(units: readonly string[]): TermMatch<Value>[] {
    const matches: TermMatch<Value>[] = [];
    for (let start = 0; start < units.length; start++) {
      const last = Math.min(units.length, start + (isStopWord(units[start], 'en') ? 1 : this.#longest + 1));
      for (let end = start + 1, joined = ''; end <= last; end++) {
        joined += foldSpelling(units[end - 1]);
        for (const entry of this.#joined.get(joined) ?? []) matches.push({ start, end, ...entry });
      }
    }
    return matches;
  }
}

/** One table for each of the language's forms. */
async function indexForms<Value>(entries: readonly Entry<Value>[], language: string): Promise<ByForm<Value>[]> {
  const tables = formsIn(language).map((): ByForm<Value> => new Map());
  await forEachInSlices(entries, (entry) => {
    const forms = entry.units.map((unit) => formsOf(unit, language));
    tables.forEach((table, form) => {
      let key = '';
      forms.forEach((each, n) => {
        key += ` ${each[form]}`;
        append(table, key, n === forms.length - 1 ? entry : undefined);
      });
    });
  });
  return tables;
}

function findForms<Value>(tables: ByForm<Value>[], units: readonly string[], language: string): TermMatch<Value>[] {
  const forms = units.map((unit) => formsOf(unit, language));
  const matches: TermMatch<Value>[] = [];
  tables.forEach((table, form) => {
    for (let start = 0; start < units.length; start++) {
      for (let end = start + 1, key = ''; end <= units.length; end++) {
        key += ` ${forms[end - 1][form]}`;
        const entries = table.get(key);
        if (!entries) break;
        for (const entry of entries) matches.push({ start, end, ...entry });
      }
    }
  });
  return matches;
}
