import { DocqacError } from '../core/errors.js';
import { getJson, updateJson } from '../core/json-values.js';
import { LIMITS } from '../core/limits.js';
import type { CollectionStore } from '../core/store.js';
import { regularise, stripInflection } from '../text/inflection.js';
import { normalise } from '../text/normalise.js';
import { UNSPACED } from '../text/scripts.js';
import { sharedFormOf } from '../text/shared-form.js';
import { stemOf } from '../text/stems.js';

const BLOCKLIST = 'blocklist';

let unitPattern: RegExp | undefined;

/** Words, and single characters of the scripts that are written without spaces. */
function unitsOf(key: string): string[] {
  unitPattern ??= new RegExp(`[${UNSPACED}+#]|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])+`, 'gu');
  return key.match(unitPattern) ?? [];
}

type Form = (word: string) => string;

/** Two words are forms of one if either of these gives the same for both. */
function formsIn(language: string): Form[] {
  if (language !== 'en') return [(word) => sharedFormOf(word, language), (word) => stemOf(word, language)];
  return [
    (word) => sharedFormOf(regularise(word), language),
    // The stem alone would join "general" to "generation", and the root alone "rate" to "rat".
    (word) => `${stemOf(word, language)}/${stripInflection(word)}`,
  ];
}

/** Blocks every suggestion that holds one of its terms as whole words, in any spelling or inflection. */
export class Blocklist {
  readonly #terms: string[][];
  readonly #longest: number;
  readonly #byLanguage = new Map<string, { form: Form; terms: Set<string> }[]>();

  constructor(terms: readonly string[]) {
    // A singular such as "alias" looks like a plural, so no rule leads back to it from "aliases".
    const keys = terms.map(normalise).flatMap((key) => [key, key + (key.endsWith('s') ? 'es' : 's')]);
    this.#terms = keys.map(unitsOf);
    this.#longest = Math.max(0, ...this.#terms.map((words) => words.length));
  }

  /** For suggestions from texts in these languages. English always counts, since texts in any language quote it. */
  filterFor(languages: readonly string[]): (key: string) => boolean {
    if (this.#longest === 0) return () => false;
    const matchers = [...new Set(['en', ...languages])].flatMap((language) => this.#matchersIn(language));
    return (key) => {
      const units = unitsOf(key);
      return matchers.some(({ form, terms }) => this.#holdsAny(units.map(form), terms));
    };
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

export async function blockedTerms(collection: CollectionStore): Promise<string[]> {
  return (await getJson<string[]>(collection.values, BLOCKLIST)) ?? [];
}

export interface BlocklistChange {
  add?: readonly string[];
  remove?: readonly string[];
}

/** Returns the terms that are now blocked. */
export async function changeBlocklist(
  collection: CollectionStore,
  { add = [], remove = [] }: BlocklistChange,
): Promise<string[]> {
  for (const term of add) {
    if (term.length <= LIMITS.queryLength && unitsOf(normalise(term)).length > 0) continue;
    const message = `"${term.slice(0, 40)}" cannot be blocked. Give a word or phrase of up to ${LIMITS.queryLength} characters.`;
    throw new DocqacError('invalid_input', message);
  }
  return updateJson<string[]>(collection.values, BLOCKLIST, (current = []) => {
    const byKey = new Map([...current, ...add].map((term) => [normalise(term), term.trim()]));
    for (const term of remove) byKey.delete(normalise(term));
    if (byKey.size <= LIMITS.blockedTerms) return [...byKey.values()].sort();
    throw new DocqacError('too_large', `A blocklist holds up to ${LIMITS.blockedTerms} terms. Remove some first.`);
  });
}
