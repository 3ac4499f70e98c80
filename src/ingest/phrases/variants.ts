import { gerundOf, looksPlural } from '../../text/inflection.js';
import type { Analysis, Phrase } from './analysis.js';
import { FEATURE } from './features/columns.js';
import { ROLE } from './roles.js';
import { SHAPE, SOMETIMES_A_VERB, TERM } from './vocabulary.js';

/** An English phrase of the document, from which the rules make variants. A negative place counts from its end. */
export class BasePhrase {
  readonly length: number;

  constructor(
    readonly analysis: Analysis,
    readonly phrase: Phrase,
  ) {
    this.length = phrase.length;
  }

  term(place: number): number {
    return this.analysis.tokens.terms[this.phrase.start + (place < 0 ? this.length + place : place)];
  }

  keys(): string[] {
    const keys: string[] = [];
    for (let place = 0; place < this.length; place++) keys.push(this.analysis.tokens.keys[this.term(place)]);
    return keys;
  }

  role(place: number): number {
    return this.analysis.vocabulary.roles[this.term(place)];
  }

  shape(place: number): number {
    return this.analysis.vocabulary.feature(this.term(place), TERM.shape);
  }

  isNoun(place: number): boolean {
    return this.analysis.vocabulary.isNoun(this.term(place));
  }

  /** `word` is a key or a spelling of `term`. It is left as it is if it has no such form. */
  inflect(word: string, term: number, number: 'singular' | 'plural' | 'other'): string {
    const key = this.analysis.tokens.keys[term];
    if (number === (looksPlural(key) ? 'plural' : 'singular')) return word;
    const other = this.analysis.vocabulary.otherNumber(term) || key;
    let shared = 0;
    while (shared < key.length && key[shared] === other[shared]) shared++;
    return word.slice(0, word.length - (key.length - shared)) + other.slice(shared);
  }

  /** For a verb and its object, such as "removes the file": "removing". */
  gerund(stops = 0): string | undefined {
    const { vocabulary, tokens } = this.analysis;
    const verb = this.term(0);
    if (this.length < 2 || vocabulary.feature(verb, TERM.beforeArticle) < SOMETIMES_A_VERB) return undefined;
    if (stops > Number(this.hasArticle()) || !this.isNoun(-1)) return undefined;
    return gerundOf(tokens.keys[verb], vocabulary.isWord);
  }

  hasArticle(): boolean {
    return this.role(1) === ROLE.the || this.role(1) === ROLE.a;
  }

  /** The last word of the heading above the phrase, if it is a noun that the phrase lacks; else −1. */
  headingNoun(): number {
    const { tokens, vocabulary, headingIds, blockIds } = this.analysis;
    const id = headingIds[blockIds[this.phrase.start]];
    if (id < 0 || tokens.blocks[id].endWord === tokens.blocks[id].firstWord) return -1;
    const term = tokens.terms[tokens.blocks[id].endWord - 1];
    const isFit = vocabulary.isNoun(term) && vocabulary.feature(term, TERM.spread) > 0 && !tokens.isStop[term];
    const stem = tokens.keys[term].slice(0, 4);
    return isFit && !this.keys().some((key) => key.includes(stem)) ? term : -1;
  }
}

/** A way in which a reader might put a phrase differently. The ranker judges the result as it does the phrases. */
export interface VariantRule {
  /** `row` has the phrase's features. */
  applies(base: BasePhrase, row: Float32Array): boolean;
  /** Given the phrase's keys, it makes the variant's keys; given its spellings, the variant's spellings. */
  reword(base: BasePhrase, words: string[]): string[];
}

const isSalient = (row: Float32Array, leastCount: number): boolean =>
  row[FEATURE.count] >= leastCount || row[FEATURE.headings] > 0 || row[FEATURE.definitions] > 0;

const withLast = (words: string[], change: (last: string) => string): string[] =>
  words.with(-1, change(words[words.length - 1]));

/** A rule's place in this list is a feature of the shipped trees. */
export const VARIANT_RULES: readonly VariantRule[] = [
  {
    // "Ohm's" → "Ohm"
    applies: (base) => base.shape(-1) === SHAPE.possessive,
    reword: (_, words) => withLast(words, (last) => last.slice(0, -2)),
  },
  {
    // "$HOME" → "HOME"
    applies: (base, row) => base.length === 1 && base.shape(0) === SHAPE.signed && row[FEATURE.letters] > 3,
    reword: (_, [word]) => [word.replace(/^\W+/, '')],
  },
  {
    // "os.path.join" → "join"
    applies: (base) =>
      base.length === 1 && base.shape(0) === SHAPE.identifier && /[./:][a-z][\w ]{3,}$/.test(base.keys()[0]),
    reword: (_, [word]) => [word.replace(/^.*[./:]/, '')],
  },
  {
    // "input and output streams" → "input streams"; "file names or types" → "file types"
    applies: (base, row) =>
      base.length === 4 && row[FEATURE.stops] === 1 && row[FEATURE.innerRole] === ROLE.conjunction && base.isNoun(-1),
    reword: (_, words) => [words[0], words[3]],
  },
  {
    // "memory limits" → "memory limit"
    applies: (base, row) =>
      row[FEATURE.stops] === 0 &&
      isSalient(row, 3) &&
      base.isNoun(-1) &&
      base.analysis.vocabulary.otherNumber(base.term(-1)) !== '',
    reword: (base, words) => withLast(words, (last) => base.inflect(last, base.term(-1), 'other')),
  },
  {
    // "remove a file" → "removing files"
    applies: (base, row) => base.gerund(row[FEATURE.stops]) !== undefined,
    reword: (base, words) => [
      base.gerund() ?? words[0],
      ...withLast(words, (last) => base.inflect(last, base.term(-1), 'plural')).slice(base.hasArticle() ? 2 : 1),
    ],
  },
  {
    // "clears the screen" → "clearing the screen"
    applies: (base, row) => base.length > 2 && base.hasArticle() && base.gerund(row[FEATURE.stops]) !== undefined,
    reword: (base, words) => words.with(0, base.gerund() ?? words[0]),
  },
  {
    // "timeout", under "Download options" → "timeout option"
    applies: (base, row) =>
      base.length <= 2 &&
      (row[FEATURE.labels] + row[FEATURE.labelStarts] > 0 || row[FEATURE.longestBurst] > 3) &&
      base.headingNoun() >= 0,
    reword: (base, words) => {
      const noun = base.headingNoun();
      return [...words, base.inflect(base.analysis.tokens.keys[noun], noun, 'singular')];
    },
  },
  {
    // "precedence of operators" → "operator precedence"
    applies: (base, row) =>
      base.length > 2 &&
      base.role(1) === ROLE.of &&
      row[FEATURE.stops] === (base.role(2) === ROLE.the || base.role(2) === ROLE.a ? 2 : 1) &&
      base.isNoun(0) &&
      base.isNoun(-1),
    reword: (base, words) => {
      const modifiers = words.slice(base.role(2) === ROLE.the || base.role(2) === ROLE.a ? 3 : 2);
      return [...withLast(modifiers, (last) => base.inflect(last, base.term(-1), 'singular')), words[0]];
    },
  },
  {
    // "operator precedence" → "precedence of operators"
    applies: (base, row) => base.length === 2 && isSalient(row, 3) && base.isNoun(0) && base.isNoun(1),
    reword: (base, words) => [words[1], 'of', base.inflect(words[0], base.term(0), 'plural')],
  },
];
