import type { CollectionStore } from '../core/store.js';
import { blockedTerms, unitsOf } from '../store/blocked-terms.js';
import { normalise } from '../text/normalise.js';
import { foldSpelling } from '../text/spellings.js';
import { isStopWord } from '../text/stop-words.js';
import { type Form, formsIn } from '../text/word-forms.js';

/** Blocks every suggestion that holds one of its terms as whole words, in any spelling or inflection. */
export class Blocklist {
  readonly #terms: string[][];
  readonly #joined: Set<string>;
  readonly #longest: number;
  readonly #byLanguage = new Map<string, { form: Form; terms: Set<string> }[]>();

  constructor(terms: readonly string[]) {
    // A singular such as "alias" looks like a plural, so no rule leads back to it from "aliases".
    const keys = terms.map(normalise).flatMap((key) => [key, key + (key.endsWith('s') ? 'es' : 's')]);
    this.#terms = keys.map(unitsOf);
    this.#joined = new Set(this.#terms.map((words) => foldSpelling(words.join(''))));
    this.#longest = Math.max(0, ...this.#terms.map((words) => words.length));
  }

  /** For suggestions from texts in these languages. English always counts, since texts in any language quote it. */
  filterFor(languages: readonly string[]): (key: string) => boolean {
    if (this.#longest === 0) return () => false;
    const matchers = [...new Set(['en', ...languages])].flatMap((language) => this.#matchersIn(language));
    return (key) => {
      const units = unitsOf(key);
      return matchers.some(({ form, terms }) => this.#holdsAny(units.map(form), terms)) || this.#holdsJoined(units);
    };
  }

  /** "wifi" blocks "Wi-Fi", and the reverse. As in a search, a stop word does not start a word: "the rapist". */
  #holdsJoined(units: readonly string[]): boolean {
    return units.some((first, start) => {
      const most = isStopWord(first, 'en') ? 1 : this.#longest + 1;
      let joined = '';
      return units.slice(start, start + most).some((unit) => {
        joined += foldSpelling(unit);
        return this.#joined.has(joined);
      });
    });
  }

  #matchersIn(language: string): { form: Form; terms: Set<string> }[] {
    const matchers =
      this.#byLanguage.get(language) ??
      formsIn(language).map((form) => ({
        form,
        terms: new Set(this.#terms.map((words) => words.map(form).join(' '))),
      }));
    this.#byLanguage.set(language, matchers);
    return matchers;
  }

  #holdsAny(units: readonly string[], terms: ReadonlySet<string>): boolean {
    for (let start = 0; start < units.length; start++) {
      for (let end = start + 1; end <= Math.min(units.length, start + this.#longest); end++) {
        if (terms.has(units.slice(start, end).join(' '))) return true;
      }
    }
    return false;
  }
}

const lastOpened = new Map<string, { stored: string; blocklist: Blocklist }>();

/** Stemming a long list takes longer than a keystroke may, so it is done again only when the terms have changed. */
export async function openBlocklist(collection: CollectionStore): Promise<Blocklist> {
  const terms = await blockedTerms(collection);
  const stored = JSON.stringify(terms);
  const last = lastOpened.get(collection.name);
  if (last?.stored === stored) return last.blocklist;
  const blocklist = new Blocklist(terms);
  if (terms.length > 0) lastOpened.set(collection.name, { stored, blocklist });
  else lastOpened.delete(collection.name);
  return blocklist;
}
