import { unitsOf } from '../../store/blocked-terms.js';
import { normalise } from '../../text/normalise.js';
import { TermTable } from './term-table.js';
import { forEachInSlices } from './time-slices.js';

/** The next keystroke draws mostly the same candidates. */
const REMEMBERED_VERDICTS = 20_000;

/** Blocks every suggestion that holds one of its terms as whole words, in any spelling or inflection. */
export class Blocklist {
  readonly #terms = new TermTable<undefined>();
  readonly #verdicts = new Map<string, Map<string, boolean>>();

  static async compile(terms: readonly string[]): Promise<Blocklist> {
    const blocklist = new Blocklist();
    await forEachInSlices(terms, (term) => {
      const key = normalise(term);
      // A singular such as "alias" looks like a plural, so no rule leads back to it from "aliases".
      for (const each of [key, key + (key.endsWith('s') ? 'es' : 's')]) blocklist.#terms.add(each, undefined);
    });
    return blocklist;
  }

  /** For suggestions from texts in these languages. */
  async filterFor(languages: readonly string[]): Promise<(key: string) => boolean> {
    if (this.#terms.isEmpty) return () => false;
    const find = await this.#terms.finderFor(languages);
    const verdicts = this.#verdicts.get(languages.join()) ?? new Map<string, boolean>();
    this.#verdicts.set(languages.join(), verdicts);
    return (key) => {
      let isBlocked = verdicts.get(key);
      if (isBlocked === undefined) {
        if (verdicts.size >= REMEMBERED_VERDICTS) verdicts.clear();
        isBlocked = find(unitsOf(key)).length > 0;
        verdicts.set(key, isBlocked);
      }
      return isBlocked;
    };
  }
}
