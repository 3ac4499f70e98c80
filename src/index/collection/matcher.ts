import { isStopWord } from '../../text/stop-words.js';
import { otherPrefixesOf } from '../prefix-spellings.js';
import { WordLookup } from '../word-lookup.js';
import type { DocumentTable } from './document-table.js';
import { type Form, type Matches, phraseStarts, positionsOf, unionOf } from './matches.js';
import type { PostingList } from './posting-list.js';
import type { Clause } from './query.js';
import { type Depth, formsByLanguage, readingsIn } from './readings.js';
import type { SegmentView } from './segment-view.js';
import type { WordTable } from './word-table.js';

/** A prefix stands for this many of a segment's commonest words. */
const PREFIX_WORDS = 32;
const EVERY_LANGUAGE = -1;
const LEAST_LANGUAGE_SHARE = 0.005;

/** Matches clauses in one segment, for the length of one request. */
export class Matcher {
  constructor(
    readonly view: SegmentView,
    readonly table: DocumentTable,
    private readonly words: WordTable,
  ) {}

  static async open(view: SegmentView): Promise<Matcher> {
    return new Matcher(view, ...(await Promise.all([view.segment.documents(), view.segment.words()])));
  }

  async match({ kind, words, spellings = [], synonyms = [], withStopWords }: Clause, depth: Depth): Promise<Matches> {
    const typedRows = words.map((word) => this.words.trie.rowOf(word));
    const rows =
      kind === 'phrase'
        ? new Map<number, number>()
        : kind === 'word'
          ? this.#formsOf(words[0])
          : this.#completionsOf(words[0], withStopWords);
    const phrases = new Map<string, number[]>();
    const add = (reading: number[], languages: number): void => {
      if (reading.length > 1) phrases.set(reading.join(), reading);
      else rows.set(reading[0], (rows.get(reading[0]) ?? 0) | languages);
    };
    if (!typedRows.includes(-1)) add(typedRows, EVERY_LANGUAGE);
    for (const language of this.#languagesToSpell(words[0])) {
      const bit = 1 << this.table.languageNames.indexOf(language);
      for (const [place, text] of spellings.entries()) {
        // The later spellings join the word to its neighbours. Read as several words, they would only repeat it.
        for (const reading of readingsIn(this.words, text, language, depth))
          if (place === 0 || reading.length === 1) add(reading, bit);
      }
      for (const text of synonyms)
        for (const reading of readingsIn(this.words, text, language, depth)) add(reading, bit);
    }
    return this.#matchRows(rows, phrases, typedRows);
  }

  /** `rows` has the languages in which each word counts. Keystrokes share their finished words, so the union is kept. */
  async #matchRows(rows: Map<number, number>, phrases: Map<string, number[]>, typedRows: number[]): Promise<Matches> {
    const { view, table } = this;
    const open = (row: number): Promise<PostingList> => view.postings(this.words, row);
    let forms: Promise<Form[]> | undefined;
    const openForms = (): Promise<Form[]> =>
      (forms ??= Promise.all(
        [...rows].map(async ([row, languages]) => ({
          list: await open(row),
          isAsTyped: row === typedRows[0],
          languages,
        })),
      ));
    const union = await view.keep(`${typedRows} ${[...rows]} ${[...phrases.keys()].join(' ')}`, async () => {
      const byPhrase = [...phrases].map(async ([key, phrase]) => ({
        starts: phraseStarts(await Promise.all(phrase.map(open)), view.mask),
        isAsTyped: key === typedRows.join(),
      }));
      return unionOf(...(await Promise.all([openForms(), Promise.all(byPhrase)])), table, view.mask);
    });
    return {
      count: union.count,
      pairs: union.pairs,
      positionsIn: async (documents) => positionsOf(await openForms(), union.phrases, table, documents),
    };
  }

  /** A large segment nearly always has a few pages that were taken for some other language, and each language costs as much. */
  #languagesToSpell(word: string): string[] {
    const { languages, size } = this.view;
    const fewest = /[^ -~]/.test(word) ? 1 : LEAST_LANGUAGE_SHARE * size;
    return languages.flatMap(([language, count]) => (count >= fewest ? language : []));
  }

  /** The rows of the word's forms, with the languages in which they are. */
  #formsOf(word: string): Map<number, number> {
    const forms = new Map<number, number>();
    formsByLanguage(this.words, word, this.table.languageNames).forEach((rows, n) => {
      for (const row of rows) forms.set(row, (forms.get(row) ?? 0) | (1 << n));
    });
    return forms;
  }

  #completionsOf(prefix: string, withStopWords = false): Map<number, number> {
    const { trie } = this.words;
    const all = [prefix, ...otherPrefixesOf(prefix, trie)].flatMap((each) => trie.topRows(each, PREFIX_WORDS));
    const [[language]] = this.view.languages.toSorted((a, b) => b[1] - a[1]);
    const telling = all.filter((row) => withStopWords || !isStopWord(trie.entryAt(row).key, language));
    const rows = telling.length > 0 ? telling : all;
    // Finding it inside words takes a scan of them all, so that is left for a prefix which starts none.
    const inside = (each: string): number[] => new WordLookup(trie, each).findByPrefix(prefix).map(({ row }) => row);
    const found = rows.length > 0 ? rows : this.#languagesToSpell(prefix).flatMap(inside);
    return new Map([...new Set(found)].slice(0, PREFIX_WORDS).map((row) => [row, EVERY_LANGUAGE]));
  }
}
