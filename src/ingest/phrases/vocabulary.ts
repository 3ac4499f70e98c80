import { enumerate } from '../../core/enumeration.js';
import { hashOf, shiftOf } from '../../index/lexicon/hashes.js';
import { type Lexicon, TRAIT, traitOf, WORD_TRAITS } from '../../index/lexicon/lexicon.js';
import { GAP } from '../../text/gaps.js';
import { looksPlural, otherNumberOf } from '../../text/inflection.js';
import type { Tokens } from '../../text/tokens.js';
import { roleOf } from './roles.js';

export const CASE = enumerate(['lower', 'capital', 'mixed', 'upper']);
export const SHAPE = enumerate(['plain', 'hyphenated', 'possessive', 'withDigit', 'identifier', 'signed', 'number']);

/** Roughly from verbs and adverbs to abstract nouns, so that one threshold can part them. */
const ENDINGS = [/ly$/, /ed$/, /(?:ble|ous|ful|less|ive)$/, /(?:al|ic|ar|ary)$/, /(?:ate|[iy][sz]e|ify)$/, /ing$/, /$/];
const NOUN_ENDING = /(?:[ts]ion|ment|ity|ness|[ae]nce|ism|ogy|[eo]r|ist|sis|ia|um|us)s?$/;

const OFTEN_A_HEAD = traitOf(0.4);
const MOSTLY_CLOSES = traitOf(0.8);
export const SOMETIMES_A_VERB = traitOf(0.06);

/** What is known of a term: its lexicon traits, then its form and its use in the document. */
export const TERM_FEATURES = [...WORD_TRAITS, 'shape', 'ending', 'plural', 'count', 'keyness', 'headings'] as const;
export const TERM = enumerate(TERM_FEATURES);

/** Facts about each term and each spelling of one document. */
export class Vocabulary {
  readonly hashes: Int32Array;
  readonly shifts: Int32Array;
  readonly roles: Uint8Array;
  readonly firstWords: Int32Array;
  /** By term: its commonest spelling in the middle of a sentence, or −1 if it never stands there. */
  readonly usualSpellings: Int32Array;
  /** By spelling. */
  readonly cases: Uint8Array;
  /** By term: a row of TERM_FEATURES. */
  readonly features: Float32Array;
  readonly #otherNumbers: (string | undefined)[];

  constructor(
    readonly tokens: Tokens,
    readonly lexicon: Lexicon,
  ) {
    const { keys, isStop, language, spellings } = tokens;
    this.hashes = new Int32Array(keys.map(hashOf));
    this.shifts = new Int32Array(keys.map(shiftOf));
    this.roles = new Uint8Array(keys.map((key, term) => roleOf(key, isStop[term] === 1, language)));
    this.cases = new Uint8Array(spellings.map(caseOf));
    this.firstWords = new Int32Array(keys.length);
    this.usualSpellings = new Int32Array(keys.length).fill(-1);
    this.features = new Float32Array(keys.length * TERM_FEATURES.length);
    this.#otherNumbers = keys.map(() => undefined);
    this.#countUses();
    for (let term = 0; term < keys.length; term++) this.#describe(term);
  }

  feature(term: number, column: number): number {
    return this.features[term * TERM_FEATURES.length + column];
  }

  /** Judged by the lexicon. A word that it lacks is most likely a name, and counts as a noun. */
  isNoun(term: number): boolean {
    if (this.feature(term, TERM.spread) === 0) return true;
    const endsPhrases =
      this.feature(term, TERM.heads) >= OFTEN_A_HEAD || this.feature(term, TERM.closes) >= MOSTLY_CLOSES;
    return endsPhrases && !this.isOnlyVerb(term);
  }

  /** True of "contains", but not of "check". */
  isOnlyVerb(term: number): boolean {
    return (
      this.feature(term, TERM.beforeArticle) > Math.max(SOMETIMES_A_VERB, 3 * this.feature(term, TERM.afterArticle))
    );
  }

  readonly isWord = (key: string): boolean => this.tokens.termByKey.has(key) || this.lexicon.words.has(hashOf(key));

  /** The key of an English term's plural or singular; empty if it has none. */
  otherNumber(term: number): string {
    const { keys, language } = this.tokens;
    this.#otherNumbers[term] ??= (language === 'en' && otherNumberOf(keys[term], this.isWord)) || '';
    return this.#otherNumbers[term];
  }

  #countUses(): void {
    const { terms, spellingIds, gaps, spellings, blocks } = this.tokens;
    const uses = new Uint32Array(spellings.length);
    for (const { kind, firstWord, endWord } of blocks) {
      for (let word = firstWord; word < endWord; word++) {
        const term = terms[word];
        const row = term * TERM_FEATURES.length;
        if (this.features[row + TERM.count]++ === 0) this.firstWords[term] = word;
        if (kind === 'heading') {
          this.features[row + TERM.headings]++;
        } else if (gaps[word] < GAP.clause) {
          const usual = this.usualSpellings[term];
          if (++uses[spellingIds[word]] > (usual < 0 ? 0 : uses[usual])) this.usualSpellings[term] = spellingIds[word];
        }
      }
    }
  }

  #describe(term: number): void {
    const { keys, spellings, spellingIds, length } = this.tokens;
    const { features } = this;
    const row = term * TERM_FEATURES.length;
    const key = keys[term];
    this.lexicon.words.copy(this.hashes[term], features, row);
    features[row + TERM.shape] = shapeOf(spellings[spellingIds[this.firstWords[term]]]);
    features[row + TERM.ending] = NOUN_ENDING.test(key) ? ENDINGS.length : ENDINGS.findIndex((end) => end.test(key));
    features[row + TERM.plural] = Number(looksPlural(key));
    features[row + TERM.keyness] =
      frequencyTrait(features[row + TERM.count] / length) - features[row + TRAIT.frequency];
  }
}

/** Encodes a frequency as a trait byte: twenty steps for each factor of e, from one in ten million. */
export function frequencyTrait(share: number): number {
  return Math.max(1, Math.min(255, Math.round(20 * Math.log(share * 1e7))));
}

export function caseOf(spelling: string): number {
  const lower = spelling.toLowerCase();
  if (spelling === lower) return CASE.lower;
  if (spelling.slice(1) === lower.slice(1)) return CASE.capital;
  return spelling === spelling.toUpperCase() ? CASE.upper : CASE.mixed;
}

function shapeOf(spelling: string): number {
  if (!/[\d\-_./:'’\\$@#&+]|[a-z][A-Z]/.test(spelling)) return SHAPE.plain;
  if (/^[\d.,\-:]+$/.test(spelling)) return SHAPE.number;
  if (/^[-.\\$@#]/.test(spelling)) return SHAPE.signed;
  if (/[_./:]|[a-z][A-Z]/.test(spelling)) return SHAPE.identifier;
  if (/\d/.test(spelling)) return SHAPE.withDigit;
  return /['’]s$/.test(spelling) ? SHAPE.possessive : SHAPE.hyphenated;
}
