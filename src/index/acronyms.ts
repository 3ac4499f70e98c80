import { isStopWord } from '../text/stop-words.js';
import type { SegmentView } from './collection/segment-view.js';
import { isCommonWord } from './lexicon/english.js';
import type { PositionalIndex } from './positional-index.js';
import type { Trie, TrieEntry } from './trie.js';

/** Two letters are the initials of too many phrases, so they count only where the text spells them out. */
const LETTERS = { fewest: 2, fewestUndefined: 3, most: 8 };
/** How many of the heaviest phrases are key phrases: in a document, and for each first letter in a segment. */
const KEY_PHRASES = { document: 300, segment: 500 };
/** A text spells an acronym out where it first uses it. */
const FIRST_PLACES = 20;

const ACRONYM = new RegExp(`^\\p{L}{${LETTERS.fewest},${LETTERS.most}}$`, 'u');

export const mayBeAcronym = (key: string): boolean => ACRONYM.test(key);
export const isInCapitals = (text: string): boolean => text !== text.toLowerCase() && /\p{Lu}.*\p{Lu}/u.test(text);

/** One that is no word of the language may be written in lower case too, as in commands and names. */
export function readsAsAcronym({ key, text }: Pick<TrieEntry, 'key' | 'text'>, language: string): boolean {
  return isInCapitals(text) || (key.length >= LETTERS.fewestUndefined && !isCommonWord(key, language));
}

/** With and without those of its stop words: "rofr" and "rfr". None for one word, or for a fragment. */
export function initialsOf(words: readonly string[], language: string): string[] {
  const isStop = words.map((word) => isStopWord(word, language));
  if (words.length < 2 || isStop[0] || isStop.at(-1)) return [];
  const letters = words.map((word) => word[0] ?? '');
  return [...new Set([letters.join(''), letters.filter((_, n) => !isStop[n]).join('')])];
}

/** The phrase that stands next to an acronym in the text, as in "load balancer (LB)" or "LB (load balancer)". */
export function spelledOut(positions: PositionalIndex, acronym: string, language: string): string | undefined {
  const { vocabulary } = positions;
  const row = vocabulary.rowOf(acronym);
  if (row < 0 || !readsAsAcronym(vocabulary.entryAt(row), language)) return undefined;
  const spells = (first: number, end: number): string | undefined => {
    const words: TrieEntry[] = [];
    for (let place = first; place < end; place++) {
      const id = positions.idAt(place);
      if (id < 0 || id === row || (place > first && positions.startsClause(place))) return undefined;
      words.push(vocabulary.entryAt(id));
      if (words[0].key[0] !== acronym[0]) return undefined;
    }
    const keys = words.map(({ key }) => key);
    return initialsOf(keys, language).includes(acronym) ? keys.join(' ') : undefined;
  };
  for (const end of positions.findEnds([row]).slice(0, FIRST_PLACES)) {
    // A bracket starts a clause, and without one, two words have an acronym's letters by chance.
    for (let length = acronym.length; length <= acronym.length + 2; length++) {
      const before = positions.startsClause(end - 1) && spells(end - 1 - length, end - 1);
      const phrase = before || (positions.startsClause(end) && spells(end, end + length));
      if (phrase) return phrase;
    }
  }
  return undefined;
}

type ByInitials = Map<string, TrieEntry>;

const tables = new WeakMap<Trie | SegmentView, Map<string, ByInitials>>();

/** The heaviest of some rows for each set of initials. `owner` and `part` name the rows, which are listed only once. */
function byInitials(owner: Trie | SegmentView, part: string, language: string, list: () => TrieEntry[]): ByInitials {
  const parts = tables.get(owner) ?? new Map<string, ByInitials>();
  tables.set(owner, parts);
  let table = parts.get(part);
  if (!table) {
    table = new Map();
    for (const entry of list().reverse()) {
      for (const initials of initialsOf(entry.key.split(' '), language)) {
        // Three letters match a phrase that occurs once by chance.
        if (initials.length >= LETTERS.fewestUndefined + (entry.count > 1 ? 0 : 1)) table.set(initials, entry);
      }
    }
    parts.set(part, table);
  }
  return table;
}

/** The document's key phrase that has these initials. */
export function keyPhraseWith(initials: string, phrases: Trie, language: string): TrieEntry | undefined {
  if (initials.length < LETTERS.fewestUndefined) return undefined;
  return byInitials(phrases, '', language, () => phrases.top('', KEY_PHRASES.document)).get(initials);
}

/** The same, among the visible documents of a collection. It gives the phrase's key, which no other document spelt. */
export async function collectionPhraseWith(
  initials: string,
  views: readonly SegmentView[],
  language: string,
): Promise<string | undefined> {
  if (initials.length < LETTERS.fewestUndefined) return undefined;
  const [letter] = initials;
  let best: TrieEntry | undefined;
  for (const view of views) {
    const { mask, segment } = view;
    const phrases = await segment.phrases();
    const list = (): TrieEntry[] =>
      phrases.trie.topRows(letter, KEY_PHRASES.segment, mask && ((row) => phrases.weightIn(row, mask))).map((row) => {
        const { weight, count } = phrases.shareIn(row, mask);
        return { ...phrases.trie.entryAt(row), weight, count };
      });
    const found = byInitials(view, `${language} ${letter}`, language, list).get(initials);
    if (found && found.weight > (best?.weight ?? 0)) best = found;
  }
  return best?.key;
}
