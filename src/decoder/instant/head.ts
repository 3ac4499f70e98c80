import { type Company, type IdRange, wordsInKey } from '../../index/positional-index.js';
import { isStopWord } from '../../text/stop-words.js';
import type { Tries } from '../candidate.js';
import type { Split } from './typed.js';

/** In words. With no letter of the next word typed, every word competes, and only close ones stand a chance. */
const REACH = { withLetters: 14, withoutLetters: 3 };
const ANCHORS = 2;
/** Bounds the work for a head such as "of the" in a long document. */
const MOST_ENDS = 300;

const NO_FOLLOWERS: ReadonlyMap<number, number> = new Map();
const NO_COMPANY: Company = { word: -1, near: 0, after: 0, before: 0 };

/** The finished words of a prefix, and what the document says about the word that may follow them. */
export class Head {
  readonly endsInStopWord: boolean;
  /** As "removing" and "use of" do. */
  readonly takesPlural: boolean;
  /** The families of its content words that the document has. */
  readonly families: number[];
  /** The first places in the document that follow it word for word. */
  readonly ends: number[];
  /** How often the document has its last content word. */
  readonly anchorCount: number;
  /** By family: the company of its last content word, and of the one before. */
  readonly company: Map<number, Company>[];
  /** The words that the next one may be. */
  readonly among: IdRange;
  /** By id: how often a word follows the stop word that it ends in, as verbs follow "to". */
  readonly followers: ReadonlyMap<number, number>;

  constructor({ headKey, tail }: Split, { positions, language }: Tries) {
    const words = wordsInKey(headKey);
    this.endsInStopWord = isStopWord(words.at(-1) ?? '', language);
    this.takesPlural = this.endsInStopWord || (words[0] ?? '').endsWith('ing');
    this.families = words
      .filter((word) => !isStopWord(word, language))
      .map((word) => positions.familyOf(word, language))
      .filter((family) => family >= 0);
    this.ends = positions.endsOf(words.map((word) => positions.vocabulary.rowOf(word))).slice(0, MOST_ENDS);
    const anchors = this.families.slice(-ANCHORS).reverse();
    this.anchorCount = anchors.length > 0 ? positions.familySize(anchors[0]) : 0;
    const among = positions.vocabulary.rowsOf(wordsInKey(tail)[0] ?? '');
    this.among = among;
    const stopWord = this.endsInStopWord ? positions.familyOf(words[words.length - 1], language) : -1;
    this.followers = stopWord < 0 ? NO_FOLLOWERS : positions.followersOf(stopWord, among);
    const reach = tail === '' ? REACH.withoutLetters : REACH.withLetters;
    this.company = among.end > among.first ? anchors.map((family) => positions.companyOf(family, among, reach)) : [];
  }

  companyWith(family: number, anchor: number): Company {
    return this.company[anchor]?.get(family) ?? NO_COMPANY;
  }
}
