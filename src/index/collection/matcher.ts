import { otherPrefixesOf } from '../prefix-spellings.js';
import { WordLookup } from '../word-lookup.js';
import type { DocumentTable } from './document-table.js';
import { FIELD, type PostingsReader } from './postings.js';
import type { Clause } from './query.js';
import { type Depth, formsOf, readingsIn } from './readings.js';
import type { SegmentView } from './segment-view.js';
import type { WordTable } from './word-table.js';

/** A prefix stands for this many of a segment's commonest words. */
const PREFIX_WORDS = 32;
/** In `Matches.fields`, beside the FIELD flags: the document has the word in the form that was typed. */
export const AS_TYPED = 4;

/** The visible documents of one segment that a clause matches, as parallel lists in no particular order. */
export interface Matches {
  documents: Uint32Array;
  frequencies: Uint32Array;
  fields: Uint8Array;
  /** Where the clause stands in each of these documents, which must rise. */
  positionsIn(documents: readonly number[]): number[][];
}

/** One word of the segment that a clause stands for. */
interface Form {
  open(): PostingsReader;
  /** How many of the segment's documents have it. */
  holders: number;
  isAsTyped: boolean;
  /** Bit n is set where the form counts in documents of the segment's language n. */
  languages: number;
}

const EVERY_LANGUAGE = -1;
const LEAST_LANGUAGE_SHARE = 0.005;

/** Matches clauses in one segment, for the length of one request. */
export class Matcher {
  /** By document, 1 + its place in the lists being built. All zero between clauses. */
  readonly #places: Uint32Array;

  constructor(
    readonly view: SegmentView,
    readonly table: DocumentTable,
    private readonly words: WordTable,
  ) {
    this.#places = new Uint32Array(table.size);
  }

  static async open(view: SegmentView): Promise<Matcher> {
    return new Matcher(view, ...(await Promise.all([view.segment.documents(), view.segment.words()])));
  }

  async match({ kind, words, spellings = [], synonyms = [] }: Clause, depth: Depth): Promise<Matches> {
    const open = (row: number): Promise<() => PostingsReader> => this.view.segment.postings(this.words, row);
    const typedRows = words.map((word) => this.words.trie.rowOf(word));
    const rows =
      kind === 'phrase'
        ? new Map<number, number>()
        : kind === 'word'
          ? this.#formsOf(words[0])
          : this.#completionsOf(words[0]);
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
    const forms = [...rows].map(async ([row, languages]) => ({
      open: await open(row),
      holders: this.words.trie.weightAt(row),
      isAsTyped: row === typedRows[0],
      languages,
    }));
    const byPhrase = [...phrases.values()].map(async (phrase) =>
      this.#matchPhrase(await Promise.all(phrase.map(open)), phrase.join() === typedRows.join() ? AS_TYPED : 0),
    );
    return this.#union(await Promise.all(forms), await Promise.all(byPhrase));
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
    this.table.languageNames.forEach((language, n) => {
      for (const row of formsOf(this.words, word, language)) forms.set(row, (forms.get(row) ?? 0) | (1 << n));
    });
    return forms;
  }

  #completionsOf(prefix: string): Map<number, number> {
    const { trie } = this.words;
    const rows = [prefix, ...otherPrefixesOf(prefix, trie)].flatMap((each) => trie.topRows(each, PREFIX_WORDS));
    // Finding it inside words takes a scan of them all, so that is left for a prefix which starts none.
    const inside = (language: string): number[] =>
      new WordLookup(trie, language).findByPrefix(prefix).map(({ row }) => row);
    const found = rows.length > 0 ? rows : this.#languagesToSpell(prefix).flatMap(inside);
    return new Map([...new Set(found)].slice(0, PREFIX_WORDS).map((row) => [row, EVERY_LANGUAGE]));
  }

  /** The documents that have any of these words or phrases. */
  #union(forms: readonly Form[], phrases: readonly Matches[]): Matches {
    const [places, { mask }, { languages }] = [this.#places, this.view, this.table];
    const counts = (form: Form, document: number): boolean => (form.languages & (1 << languages[document])) !== 0;
    const sizes = [...forms.map(({ holders }) => holders), ...phrases.map(({ documents }) => documents.length)];
    const most = Math.min(
      places.length,
      sizes.reduce((sum, size) => sum + size, 0),
    );
    const [documents, frequencies, fields] = [new Uint32Array(most), new Uint32Array(most), new Uint8Array(most)];
    let count = 0;
    const add = (document: number, frequency: number, flags: number): void => {
      if (places[document] === 0) {
        documents[count++] = document;
        places[document] = count;
      }
      frequencies[places[document] - 1] += frequency;
      fields[places[document] - 1] |= flags;
    };
    for (const form of forms) {
      const flag = form.isAsTyped ? AS_TYPED : 0;
      for (const postings = form.open(); postings.next(); ) {
        const { document } = postings;
        if ((!mask || mask[document]) && counts(form, document))
          add(document, postings.frequency, postings.fields | flag);
      }
    }
    for (const phrase of phrases) {
      for (let n = 0; n < phrase.documents.length; n++)
        add(phrase.documents[n], phrase.frequencies[n], phrase.fields[n]);
    }
    for (let n = 0; n < count; n++) places[documents[n]] = 0;
    const positionsIn = (wanted: readonly number[]): number[][] => {
      const found = wanted.map((): number[] => []);
      for (const form of forms) {
        const postings = form.open();
        postings.next();
        for (let n = 0; n < wanted.length && postings.advanceTo(wanted[n]); n++) {
          if (postings.document === wanted[n] && counts(form, wanted[n])) postings.addPositions(found[n]);
        }
      }
      const others = phrases.map((phrase) => phrase.positionsIn(wanted));
      return others.length > 0 ? found.map((own, n) => own.concat(...others.map((lists) => lists[n]))) : found;
    };
    return { documents: documents.subarray(0, count), frequencies, fields, positionsIn };
  }

  #matchPhrase(words: readonly (() => PostingsReader)[], flag: number): Matches {
    const [{ mask }, { titleLengths }] = [this.view, this.table];
    const startsByDocument = new Map<number, number[]>();
    const cursors = words.map((open) => open());
    let isLeft = cursors.length > 0 && cursors.every((cursor) => cursor.next());
    for (let target = 0; isLeft; ) {
      const wanted = target;
      for (const cursor of cursors) {
        isLeft &&= cursor.advanceTo(target);
        target = Math.max(target, cursor.document);
      }
      if (!isLeft || target !== wanted) continue;
      const starts = !mask || mask[target] ? phraseStarts(cursors) : [];
      if (starts.length > 0) startsByDocument.set(target, starts);
      target++;
    }
    const found = [...startsByDocument];
    return {
      documents: Uint32Array.from(found, ([document]) => document),
      frequencies: Uint32Array.from(found, ([, starts]) => starts.length),
      fields: Uint8Array.from(
        found,
        ([document, [first]]) => flag | (first < titleLengths[document] ? FIELD.title : 0),
      ),
      positionsIn: (wanted) => wanted.map((document) => startsByDocument.get(document) ?? []),
    };
  }
}

/** Where the cursors' words stand one after another, in the document that they all stand on. */
function phraseStarts(cursors: readonly PostingsReader[]): number[] {
  let starts = cursors[0].addPositions([]);
  for (let offset = 1; offset < cursors.length && starts.length > 0; offset++) {
    const positions = cursors[offset].addPositions([]);
    let at = 0;
    starts = starts.filter((start) => {
      while (positions[at] < start + offset) at++;
      return positions[at] === start + offset;
    });
  }
  return starts;
}
