import type { Pin, SuggestionPin } from '../../core/rules-wire.js';
import { normalise, normalisePrefix } from '../../text/normalise.js';
import { wordsOf } from '../../text/words.js';
import { termsAmong } from './query-terms.js';
import { TermTable } from './term-table.js';
import { forEachInSlices } from './time-slices.js';

export type PinnedSuggestion = SuggestionPin & { key: string };

/** Says what is pinned. Whether the caller may see it is decided where it is shown. */
export class Pins {
  readonly #byPrefix = new Map<string, PinnedSuggestion[]>();
  readonly #byQuery = new TermTable<{ document: string; place: number }>();

  static async compile(list: readonly Pin[]): Promise<Pins> {
    const pins = new Pins();
    await forEachInSlices(list.entries(), ([place, pin]) => {
      if ('query' in pin) return pins.#byQuery.add(pin.query, { document: pin.document, place });
      const prefix = normalise(pin.prefix);
      const others = pins.#byPrefix.get(prefix) ?? [];
      others.push({ ...pin, key: normalise(pin.suggestion) });
      pins.#byPrefix.set(prefix, others);
    });
    return pins;
  }

  /** A pin holds for its prefix, and stays while the reader goes on to type the suggestion. The longest prefix is first. */
  suggestionsFor(prefix: string): PinnedSuggestion[] {
    if (this.#byPrefix.size === 0) return [];
    const typed = normalisePrefix(prefix).trimEnd();
    const pinned: PinnedSuggestion[] = [];
    for (let length = typed.length; length >= 0; length--) {
      for (const pin of this.#byPrefix.get(typed.slice(0, length)) ?? [])
        if (length === typed.length || pin.key.startsWith(typed)) pinned.push(pin);
    }
    return pinned;
  }

  /** The documents that are pinned for the whole query, in any form of its words, in the order of the rules. */
  async documentsFor(query: string, languages: readonly string[]): Promise<string[]> {
    if (this.#byQuery.isEmpty) return [];
    const words = wordsOf(query);
    const [term] = termsAmong(words, await this.#byQuery.finderFor(languages));
    if (!term || term.start > words[0].start || term.end < words[words.length - 1].end) return [];
    return [...new Set(term.values.sort((a, b) => a.place - b.place).map(({ document }) => document))];
  }
}
