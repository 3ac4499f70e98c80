import { otherPrefixesOf } from '../prefix-spellings.js';
import { termsOfWord } from '../search-terms.js';
import { WordLookup } from '../word-lookup.js';
import type { DocumentTable } from './document-table.js';
import { FIELD, type PostingsReader } from './postings.js';
import type { Clause } from './query.js';
import { readingsIn } from './readings.js';
import type { SegmentView } from './segment-view.js';
import type { WordTable } from './word-table.js';

/** A prefix stands for this many of a segment's commonest words. */
const PREFIX_WORDS = 32;
/** In `Matches.fields`, beside the FIELD flags: the document has the word in the form that was typed. */
export const AS_TYPED = 4;

/** The visible documents of one segment that a clause matches, as parallel lists in no particular order. */
export interface Matches {
  documents: number[];
  frequencies: number[];
  fields: number[];
  /** Where the clause stands in each of these documents, which must rise. */
  positionsIn(documents: readonly number[]): number[][];
}

/** One word of the segment that a clause stands for. */
interface Form {
  open(): PostingsReader;
  isAsTyped: boolean;
  /** Bit n is set where the form counts in documents of the segment's language n. */
  languages: number;
}

const EVERY_LANGUAGE = -1;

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

  async match({ kind, words, spellings = [] }: Clause): Promise<Matches> {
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
    for (const [n, language] of this.table.languageNames.entries()) {
      for (const [place, text] of spellings.entries()) {
        // The later spellings join the word to its neighbours. Read as several words, they would only repeat it.
        for (const reading of readingsIn(this.words.trie, text, language))
          if (place === 0 || reading.length === 1) add(reading, 1 << n);
      }
    }
    const forms = [...rows].map(async ([row, languages]) => ({
      open: await open(row),
      isAsTyped: row === typedRows[0],
      languages,
    }));
    const byPhrase = [...phrases.values()].map(async (phrase) =>
      this.#matchPhrase(await Promise.all(phrase.map(open))),
    );
    return this.#union(this.#matchForms(await Promise.all(forms)), await Promise.all(byPhrase));
  }

  /** Adds the others to `all`. */
  #union(all: Matches, others: readonly Matches[]): Matches {
    const found = others.filter(({ documents }) => documents.length > 0);
    if (found.length === 0) return all;
    const places = new Map(all.documents.map((document, place) => [document, place]));
    for (const { documents, frequencies, fields } of found) {
      for (const [n, document] of documents.entries()) {
        const place = places.get(document) ?? all.documents.push(document) - 1;
        places.set(document, place);
        all.frequencies[place] = (all.frequencies[place] ?? 0) + frequencies[n];
        all.fields[place] |= fields[n];
      }
    }
    const positionsIn = (wanted: readonly number[]): number[][] => {
      const lists = [all, ...found].map((each) => each.positionsIn(wanted));
      return wanted.map((_, n) => lists.flatMap((list) => list[n]));
    };
    return { ...all, positionsIn };
  }

  /** The rows that have all of the word's search terms, with the languages in which they do. */
  #formsOf(word: string): Map<number, number> {
    const forms = new Map<number, number>();
    this.table.languageNames.forEach((language, n) => {
      const [rows = [], ...others] = termsOfWord(word, language).map((term) => this.words.rowsWithTerm(language, term));
      for (const row of rows)
        if (others.every((other) => other.includes(row))) forms.set(row, (forms.get(row) ?? 0) | (1 << n));
    });
    return forms;
  }

  #completionsOf(prefix: string): Map<number, number> {
    const { trie } = this.words;
    const rows = [prefix, ...otherPrefixesOf(prefix, trie)].flatMap((each) => trie.topRows(each, PREFIX_WORDS));
    // Finding it inside words takes a scan of them all, so that is left for a prefix which starts none.
    const inside = (language: string): number[] =>
      new WordLookup(trie, language).findByPrefix(prefix).map(({ row }) => row);
    const found = rows.length > 0 ? rows : this.table.languageNames.flatMap(inside);
    return new Map([...new Set(found)].slice(0, PREFIX_WORDS).map((row) => [row, EVERY_LANGUAGE]));
  }

  #matchForms(forms: readonly Form[]): Matches {
    const [places, { mask }, { languages }] = [this.#places, this.view, this.table];
    const counts = (form: Form, document: number): boolean => (form.languages & (1 << languages[document])) !== 0;
    const [documents, frequencies, fields]: number[][] = [[], [], []];
    for (const form of forms) {
      const flag = form.isAsTyped ? AS_TYPED : 0;
      for (const postings = form.open(); postings.next(); ) {
        const { document } = postings;
        if ((mask && !mask[document]) || !counts(form, document)) continue;
        const place = places[document] - 1;
        if (place < 0) {
          places[document] = documents.push(document);
          frequencies.push(postings.frequency);
          fields.push(postings.fields | flag);
        } else {
          frequencies[place] += postings.frequency;
          fields[place] |= postings.fields | flag;
        }
      }
    }
    for (const document of documents) places[document] = 0;
    const positionsIn = (wanted: readonly number[]): number[][] => {
      const found = wanted.map((): number[] => []);
      for (const form of forms) {
        const postings = form.open();
        postings.next();
        for (let n = 0; n < wanted.length && postings.advanceTo(wanted[n]); n++) {
          if (postings.document === wanted[n] && counts(form, wanted[n])) postings.addPositions(found[n]);
        }
      }
      return found;
    };
    return { documents, frequencies, fields, positionsIn };
  }

  #matchPhrase(words: readonly (() => PostingsReader)[]): Matches {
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
      documents: found.map(([document]) => document),
      frequencies: found.map(([, starts]) => starts.length),
      fields: found.map(([document, [first]]) => AS_TYPED | (first < titleLengths[document] ? FIELD.title : 0)),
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
