import { type Cooccurrence, type IdRange, wordsInKey } from '../../index/positional-index.js';
import { topicWords } from '../../index/query-support.js';
import { isStopWord } from '../../text/stop-words.js';
import type { Tries } from '../candidate.js';
import type { Split } from './typed.js';

/** The co-occurrence window, in words. It is narrow before the next word is started, since any word could match. */
const REACH = { withLetters: 14, withoutLetters: 3 };
const ANCHORS = 2;
/** Bounds the work for a head such as "of the" in a long document. */
const MOST_ENDS = 300;

const NO_FOLLOWERS: ReadonlyMap<number, number> = new Map();
const NO_COOCCURRENCE: Cooccurrence = { word: -1, near: 0, after: 0, before: 0 };

/** The finished words of a prefix, and what the document says about the word that may follow them. */
export class Head {
  readonly endsInStopWord: boolean;
  /** Whether a plural is likely to follow, as after "removing" or "use of". */
  readonly takesPlural: boolean;
  /** The stem ids of those of its content words that the document has. */
  readonly stemIds: number[];
  /** Those of `stemIds` that name a topic, which a passage must hold. */
  readonly topicStemIds: number[];
  /** Its words that name a topic and that the document lacks. */
  readonly unknownWords: string[];
  /** The positions just after its first exact occurrences in the document. */
  readonly ends: number[];
  /** How often the document has its last content word. */
  readonly anchorCount: number;
  /** The words that co-occur with its last content word, and with the one before, by stem id. */
  readonly cooccurrences: Map<number, Cooccurrence>[];
  /** The ids of the words that start with the typed part of the next word. */
  readonly among: IdRange;
  /** By id: how often a word follows the stop word that it ends in, as verbs follow "to". */
  readonly followers: ReadonlyMap<number, number>;

  constructor({ headKey, tail }: Split, { positions, language }: Tries) {
    const words = wordsInKey(headKey);
    this.endsInStopWord = isStopWord(words.at(-1) ?? '', language);
    this.takesPlural = this.endsInStopWord || (words[0] ?? '').endsWith('ing');
    this.stemIds = words
      .filter((word) => !isStopWord(word, language))
      .map((word) => positions.findStemId(word, language))
      .filter((stemId) => stemId >= 0);
    const topics = topicWords(words, language);
    const topicStemIds = topics.map((word) => positions.findStemId(word, language));
    this.topicStemIds = topicStemIds.filter((stemId) => stemId >= 0);
    this.unknownWords = topics.filter((_, n) => topicStemIds[n] < 0);
    this.ends = positions.findEnds(words.map((word) => positions.vocabulary.rowOf(word))).slice(0, MOST_ENDS);
    const anchors = this.stemIds.slice(-ANCHORS).reverse();
    this.anchorCount = anchors.length > 0 ? positions.stemCount(anchors[0]) : 0;
    const among = positions.vocabulary.rowsOf(wordsInKey(tail)[0] ?? '');
    this.among = among;
    const stopWord = this.endsInStopWord ? positions.findStemId(words[words.length - 1], language) : -1;
    this.followers = stopWord < 0 ? NO_FOLLOWERS : positions.countFollowers(stopWord, among);
    const reach = tail === '' ? REACH.withoutLetters : REACH.withLetters;
    this.cooccurrences =
      among.end > among.first ? anchors.map((stemId) => positions.countCooccurrences(stemId, among, reach)) : [];
  }

  cooccurrenceWith(stemId: number, anchor: number): Cooccurrence {
    return this.cooccurrences[anchor]?.get(stemId) ?? NO_COOCCURRENCE;
  }
}
