import { enumerate } from '../../../core/enumeration.js';
import { isBaseVerb } from '../../../index/lexicon/english.js';
import type { TrieEntry } from '../../../index/trie.js';
import { looksPlural, otherNumberOf } from '../../../text/inflection.js';
import { normalise } from '../../../text/normalise.js';
import { isConnector, isUnlikelyEnding } from '../roles.js';
import { unforced } from '../spelling.js';
import type { Outline } from './outline.js';
import { readingsOfName, type TitleWord } from './title-words.js';

/** How a topic was made. One that can be made in several ways has the first. */
export const ORIGIN = enumerate([
  'titleRun',
  'titleParts',
  'titleGapped',
  'titleReversed',
  'withSearchWord',
  'beforeSalient',
  'afterSalient',
  'headingRun',
  'headingGapped',
  'headingReversed',
  'phrase',
  'nameRun',
  'afterFolder',
]);

type Piece = Pick<TrieEntry, 'key' | 'text'>;

export type Offer = (key: string, text: string, origin: number) => void;

const LONGEST_RUN = 6;
/** How many of the topic words of a title and of a heading are combined, and how many of a title and of the folders are paired with other phrases. */
const MOST_WORDS = { title: 6, heading: 4, paired: 3, folders: 2 };

/** The sequences of topic words that a reader may type for a document or for one of its sections. */
export class Sequences {
  readonly #isEnglish: boolean;

  constructor(
    private readonly outline: Outline,
    private readonly offer: Offer,
  ) {
    this.#isEnglish = outline.analysis.tokens.language === 'en';
  }

  /** `salient` are the text's likeliest short phrases that are not in the title. */
  ofTitle(salient: readonly Piece[], searchWords: readonly string[]): void {
    const { title, titleKey, path, analysis } = this.outline;
    for (const clause of title) this.#runs(clause, ORIGIN.titleRun);
    const named = title.flat().filter(({ rarity }) => rarity > 0);
    const parts = named.flatMap((word) => readingsOfName(analysis, word));
    for (const reading of parts) this.#runs(reading, ORIGIN.titleParts);
    // Other languages inflect their words by position, so these would be ungrammatical.
    if (!this.#isEnglish) return;
    for (const reading of parts)
      this.#combine(reading.slice(-MOST_WORDS.heading), ORIGIN.titleGapped, ORIGIN.titleReversed);
    const words = this.#weightiest(named, MOST_WORDS.title);
    this.#combine(words, ORIGIN.titleGapped, ORIGIN.titleReversed);

    const main = this.#weightiest(words, MOST_WORDS.paired).map((word) => this.#formsOf(word)[0]);
    for (const word of main) {
      for (const key of searchWords) this.#join([word, { key, text: key }], ORIGIN.withSearchWord);
      for (const other of salient) {
        this.#join([word, other], ORIGIN.beforeSalient);
        if (!other.key.includes(' ')) this.#join([other, word], ORIGIN.afterSalient);
      }
    }
    const product = path.folders.find(({ key }) => !titleKey.includes(key)) ?? salient[0];
    if (!product || title.length === 0) return;
    const [topic = title[0]] = title[0].length === 1 ? parts : [];
    const pieces = topic.filter(({ rarity }) => rarity > 0).map((word) => this.#formsOf(word)[0]);
    for (const run of pieces.length > 2 ? [pieces.slice(0, 2), pieces.slice(-2)] : [pieces]) {
      this.#join([product, ...run], ORIGIN.afterSalient);
      this.#join([...run, product], ORIGIN.beforeSalient);
    }
  }

  ofFileName(): void {
    if (this.#isEnglish) this.#runs(this.outline.path.name, ORIGIN.nameRun);
  }

  /** People start a search with the product that a folder names: `athena/create-view.md` gives "Athena create view". */
  afterFolders(topics: readonly Piece[]): void {
    if (!this.#isEnglish) return;
    for (const folder of this.outline.path.folders.slice(0, MOST_WORDS.folders)) {
      for (const topic of topics) this.#join([folder, topic], ORIGIN.afterFolder);
    }
  }

  ofHeading(clauses: readonly TitleWord[][]): void {
    for (const clause of clauses) this.#runs(clause, ORIGIN.headingRun, true);
    if (!this.#isEnglish) return;
    const named = clauses.flat().filter(({ rarity }) => rarity > 0);
    this.#combine(this.#weightiest(named, MOST_WORDS.heading), ORIGIN.headingGapped, ORIGIN.headingReversed);
  }

  /** The `most` words that are rare elsewhere and common here, in their own order. */
  #weightiest(words: readonly TitleWord[], most: number): TitleWord[] {
    const distinct = words.filter(({ key }, n) => words.findIndex((other) => other.key === key) === n);
    if (distinct.length <= most) return distinct;
    const worthOf = ({ key, rarity }: TitleWord): number =>
      rarity ** 2 * Math.log(2 + (this.outline.words.in(key)[0]?.facts.count ?? 0));
    const ranked = distinct.map((word) => ({ word, worth: worthOf(word) })).sort((a, b) => b.worth - a.worth);
    const chosen = ranked.slice(0, most).map(({ word }) => word);
    return distinct.filter((word) => chosen.includes(word));
  }

  /** Runs of words as they stand, which neither start nor end in a stop word. */
  #runs(words: readonly TitleWord[], origin: number, onlyWhole = false): void {
    const { analysis } = this.outline;
    const { language } = analysis.tokens;
    const isBound = (at: number): boolean => words[at]?.joiner === '/';
    for (let start = 0; start < words.length; start++) {
      if (words[start].rarity === 0 || isBound(start)) continue;
      for (let end = start + 1; end <= Math.min(words.length, start + LONGEST_RUN); end++) {
        const last = words[end - 1];
        if (last.isStop && !isConnector(last.key, language)) break;
        if (last.isStop || isBound(end) || isUnlikelyEnding(last.text, language)) continue;
        if (onlyWhole && (words[start - 1]?.rarity > 0 || words[end]?.isStop === false)) continue;
        const run = words.slice(start, end);
        const spellings = unforced(
          analysis,
          run.map(({ text }) => text),
          run.map(({ key }) => key),
        );
        const text = spellings.map((spelling, n) => (n > 0 ? run[n].joiner : '') + spelling).join('');
        this.offer(normalise(text), text, origin);
      }
    }
  }

  /** Single words, pairs in either order, and triples in their own: "Creating DNS records" gives "create record". */
  #combine(words: readonly TitleWord[], gapped: number, reversed: number): void {
    const forms = words.map((word) => this.#formsOf(word));
    for (const [a, own] of forms.entries()) {
      const [first] = own;
      const verb = own.length > 1 && first.key.endsWith('ing') ? own[1] : undefined;
      for (const form of own) this.#join([form], gapped);
      for (let b = a + 1; b < forms.length; b++) {
        const modifier = own[own.length - 1];
        for (const second of forms[b]) this.#join([modifier, second], gapped);
        if (!verb) this.#join([forms[b][forms[b].length - 1], first], reversed);
        for (let c = b + 1; c < forms.length && (c === b + 1 || b === a + 1); c++) {
          for (const third of forms[c]) this.#join([modifier, forms[b][forms[b].length - 1], third], gapped);
        }
      }
    }
  }

  /** A word as the text spells it and, if it has one, its form without -s or -ing. */
  #formsOf({ text, key }: TitleWord): Piece[] {
    const { analysis } = this.outline;
    const [spelt] = unforced(analysis, [text], [key]);
    const root = key.slice(0, -3);
    const bare = key.endsWith('ing')
      ? [`${root}e`, root, root.slice(0, -1)].find((verb) => verb.length > 2 && isBaseVerb(verb))
      : looksPlural(key) && !key.includes(' ') && otherNumberOf(key, analysis.vocabulary.isWord);
    const own = { key, text: spelt };
    if (!bare) return [own];
    return [
      own,
      { key: bare, text: key.startsWith(bare) && spelt.length === key.length ? spelt.slice(0, bare.length) : bare },
    ];
  }

  #join(pieces: readonly Piece[], origin: number): void {
    if (pieces.length === 0) return;
    let { key, text } = pieces[0];
    for (let n = 1; n < pieces.length; n++) {
      key += ` ${pieces[n].key}`;
      text += ` ${pieces[n].text}`;
    }
    this.offer(key, text, origin);
  }
}
