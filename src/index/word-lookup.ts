import { foldSpelling, keysOf, plainNumberOf, type Spelling, storedKeysOf } from '../text/spellings.js';
import { isStopWord } from '../text/stop-words.js';
import { familyOf, type WordFamily } from '../text/word-forms.js';
import { mayBePart, partBoundsOf } from '../text/word-parts.js';
import { lastAtMost } from './chunks.js';
import type { Trie } from './trie.js';

/** A word of a vocabulary that is, or holds, the word sought. */
export interface WordMatch {
  row: number;
  /** The characters of the word's key that come before the match, and after it. */
  before: number;
  after: number;
}

/** The ends at which a match may be part of a longer word. Inside a phrase, neither. */
export interface OpenEnds {
  start: boolean;
  end: boolean;
}

/** No form of a word is more than this much longer than the word. */
const LONGEST_ENDING = 5;
const LONGEST_WORD = 80;
const ENDS_IN_SIGN = /[!-/:-@[-`]$/;
const REMEMBERED_WORDS = 500;

export const whole = (row: number): WordMatch => ({ row, before: 0, after: 0 });

/**
 * Finds a word's forms and spellings in a vocabulary, and the words that it is part of. Nothing is prepared: candidates
 * come from a range of rows or a scan of their bytes, so opening a vocabulary costs nothing and stored ones need no change.
 */
export class WordLookup {
  readonly #found = new Map<string, WordMatch[]>();
  /** By text that the vocabulary was scanned for: the byte offsets at which it stands. */
  readonly #scanned = new Map<string, number[]>();

  constructor(
    readonly vocabulary: Trie,
    readonly language: string,
  ) {}

  /** Only the word as it was typed. */
  exact(key: string): WordMatch[] {
    const row = this.vocabulary.rowOf(key);
    return row < 0 ? [] : [whole(row)];
  }

  /** The phrases of one list of suggestions share their words, so answers are remembered. */
  find(word: Spelling, open: OpenEnds): WordMatch[] {
    const name = `${Number(open.start)}${Number(open.end)}${keysOf(word).join(' ')}`;
    let matches = this.#found.get(name);
    if (!matches) {
      if (this.#found.size >= REMEMBERED_WORDS) this.#found.clear();
      matches = this.#search(word, open);
      this.#found.set(name, matches);
    }
    return matches;
  }

  /** False only if no word starts with these letters in any spelling or, with `isInside`, holds them. It is quick. */
  mayHold(letters: string, isInside: boolean): boolean {
    if (!/^[a-z]+$/.test(letters)) return true;
    const isStored = (start: string): boolean => (isInside ? this.#holds(start) : this.vocabulary.hasPrefix(start));
    return storedKeysOf(letters, isStored).some(isStored);
  }

  #search(word: Spelling, open: OpenEnds): WordMatch[] {
    const { language } = this;
    if (word.key.length > LONGEST_WORD || (word.key < '\u3041' && isStopWord(word.key, language)))
      return this.exact(word.key);
    const found = new Map(this.exact(word.key).map((match) => [match.row, match]));
    const number = plainNumberOf(word.key, language);
    if (number !== undefined) for (const row of this.#rowsOfNumber(number)) found.set(row, whole(row));
    const ends = mayBePart(word.key) ? open : { start: false, end: false };
    for (const key of keysOf(word)) {
      const family = familyOf(key, language);
      for (const root of family.roots) {
        // An attached article comes before the root, wherever the word stands in a phrase.
        const isInside = ends.start || (root >= '\u05d0' && root < '\u0700');
        for (const row of this.#rowsWith(root, isInside)) {
          const match = found.has(row) ? undefined : this.#matchIn(row, family, root, ends);
          if (match) found.set(row, match);
        }
      }
    }
    return [...found.values()];
  }

  /** The rows that hold the letters anywhere. */
  rowsHolding(letters: string): number[] {
    return [...this.#rowsWith(letters, true)];
  }

  /** The words with a part that starts with a normalised prefix, or that start with another spelling of it. */
  findByPrefix(prefix: string): WordMatch[] {
    const start = foldSpelling(prefix);
    return [...this.#rowsWith(prefix, mayBePart(prefix))].flatMap((row) => {
      const entry = this.vocabulary.entryAt(row);
      for (const key of keysOf(entry)) {
        const folded = foldSpelling(key);
        const bounds = partBoundsOf({ key, text: entry.text }, this.language);
        for (let at = folded.indexOf(start); at >= 0; at = folded.indexOf(start, at + 1)) {
          if (at === 0 || bounds?.startsAt(at)) return [{ row, before: at, after: 0 }];
        }
      }
      return [];
    });
  }

  #matchIn(
    row: number,
    { key: sought, includes: isSame }: WordFamily,
    root: string,
    open: OpenEnds,
  ): WordMatch | undefined {
    const entry = this.vocabulary.entryAt(row);
    const start = foldSpelling(root);
    for (const key of keysOf(entry)) {
      const folded = foldSpelling(key);
      const first = folded.indexOf(start);
      if (first < 0) continue;
      const mayBeForm = key >= '\u05d0' || (first === 0 && key.length <= sought.length + LONGEST_ENDING);
      if (mayBeForm && isSame(key) && !isStopWord(key, this.language)) return whole(row);
      const bounds = open.start || open.end ? partBoundsOf({ key, text: entry.text }, this.language) : undefined;
      for (let from = first; bounds && from >= 0; from = folded.indexOf(start, from + 1)) {
        if (from > 0 && !(open.start && bounds.startsAt(from))) continue;
        for (let to = Math.min(key.length, from + sought.length + LONGEST_ENDING); to >= from + root.length; to--) {
          if (to < key.length && !(open.end && bounds.endsAt(to, from))) continue;
          const part = key.slice(from, to);
          if (part === sought || (mayBePart(part) && !ENDS_IN_SIGN.test(part) && isSame(part)))
            return { row, before: from, after: key.length - to };
        }
      }
    }
    return undefined;
  }

  #rowsOfNumber(number: string): number[] {
    const firstGroup = number.slice(0, 1 + ((number.replace(/\..*/, '').length - 1) % 3));
    const starts = [number, '0', ...[...",.'"].map((sign) => firstGroup + sign)];
    return starts
      .flatMap((start) => this.#rowsStarting(start))
      .filter((row) => plainNumberOf(this.vocabulary.entryAt(row).key, this.language) === number);
  }

  #rowsStarting(prefix: string): number[] {
    const { first, end } = this.vocabulary.rowsOf(prefix);
    const rows: number[] = [];
    for (let row = first; row < end; row++) rows.push(row);
    return rows;
  }

  /** The rows that start with some spelling of the text or, if `isInside`, hold one. */
  #rowsWith(text: string, isInside: boolean): Set<number> {
    if (!isInside) {
      const keys = storedKeysOf(text, (start) => this.vocabulary.hasPrefix(start));
      return new Set(keys.flatMap((key) => this.#rowsStarting(key)));
    }
    const { offsets } = this.vocabulary.table;
    const found = new Set<number>();
    for (const key of storedKeysOf(text, (start) => this.#holds(start))) {
      for (const at of this.#offsetsAfterScan(key) ?? this.#scan(key))
        found.add(lastAtMost(offsets.length, (n) => offsets[n], at));
    }
    return found;
  }

  #holds(text: string): boolean {
    const known = this.#offsetsAfterScan(text);
    return known ? known.length > 0 : this.vocabulary.table.rows.includes(text);
  }

  #scan(text: string): number[] {
    const { rows } = this.vocabulary.table;
    const found: number[] = [];
    for (let at = rows.indexOf(text); at >= 0; at = rows.indexOf(text, at + 1)) found.push(at);
    if (this.#scanned.size >= REMEMBERED_WORDS) this.#scanned.clear();
    this.#scanned.set(text, found);
    return found;
  }

  /** A text can stand only where its start does, so a scan for a word's root or its first letters answers for the word. */
  #offsetsAfterScan(text: string): number[] | undefined {
    const { rows } = this.vocabulary.table;
    for (let length = text.length; length > 0; length--) {
      const known = this.#scanned.get(text.slice(0, length));
      if (!known) continue;
      const bytes = Buffer.from(text);
      return known.filter((at) => bytes.every((byte, n) => rows[at + n] === byte));
    }
    return undefined;
  }
}
