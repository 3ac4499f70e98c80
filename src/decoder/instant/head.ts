import { LRUCache } from 'lru-cache';
import { type Cooccurrence, wordsInKey } from '../../index/positional-index.js';
import { topicWords } from '../../index/query-support.js';
import { isQuestion } from '../../text/search-words.js';
import { isStopWord } from '../../text/stop-words.js';
import type { Tries } from '../candidate.js';
import type { Continuation } from './continuation.js';
import type { Split, Typed } from './typed.js';

/** The co-occurrence window, in words. It is narrow before the next word is started, since any word could match. */
const REACH = { withLetters: 14, withoutLetters: 3 };
const ANCHORS = 2;
/** Bounds the work for a head such as "of the" in a long document. */
const MOST_ENDS = 300;
/** About one for each reader who is typing at this moment. */
const REMEMBERED_HEADS = 256;

const NO_FOLLOWERS: ReadonlyMap<number, number> = new Map();
const NO_COOCCURRENCE: Cooccurrence = { word: -1, near: 0, after: 0, before: 0 };

const remembered = new LRUCache<string, Head>({ max: REMEMBERED_HEADS });
const serials = new WeakMap<object, number>();
let lastSerial = 0;

/** A name for an index that does not keep it in memory. */
function serialOf(index: object): number {
  if (!serials.has(index)) serials.set(index, ++lastSerial);
  return serials.get(index) as number;
}

/**
 * The finished words of a prefix, and what the document says about the words that may follow them. Of the next word it
 * reads only the first letter, so all the keystrokes of that word share one.
 */
export class Head {
  readonly text: string;
  readonly key: string;
  readonly words: string[];
  /** The cuts at its last few words, earliest first, each with the head's key from there on as its tail. */
  readonly splits: Split[];
  /** Whether the trie has a phrase that goes on from it. */
  readonly startsPhrase: boolean;
  readonly hasLetters: boolean;
  readonly isQuestion: boolean;
  readonly endsInStopWord: boolean;
  /** The stem ids of those of its content words that the document has. */
  readonly stemIds: number[];
  /** Those of `stemIds` that name a topic, which a passage must hold. */
  readonly topicStemIds: number[];
  /** Its words that name a topic and that the document lacks. */
  readonly unknownWords: string[];
  /** The positions just after its first exact occurrences in the document. */
  readonly ends: number[];
  /** The same for its last word alone, unless that is a stop word. */
  readonly lastWordEnds: number[];
  /** How often the document has its last content word. */
  readonly anchorCount: number;
  /** The words that co-occur with its last content word, and with the one before, by stem id. */
  readonly cooccurrences: Map<number, Cooccurrence>[];
  /** By id: how often a word directly follows its last word, as verbs follow "to". */
  readonly followers: ReadonlyMap<number, number>;
  /** By tail: those that a keystroke has asked for. */
  readonly continuations = new Map<string, Continuation>();
  /** Its part of every row of features, once one was asked for. */
  features?: Float32Array;

  static of(typed: Typed, tries: Tries): Head {
    const [{ head, tail }] = typed.splits;
    let name = `${serialOf(tries.content)} ${serialOf(tries.positions)} ${tries.language}`;
    for (const split of typed.splits) name += ` ${split.head.length}`;
    name += `\n${head}\n${initialOf(tail)}`;
    let known = remembered.get(name);
    if (!known) {
      known = new Head(typed, tries);
      remembered.set(name, known);
    }
    return known;
  }

  private constructor({ splits: [last, ...earlier] }: Typed, { content, positions, language }: Tries) {
    const { vocabulary } = positions;
    const words = wordsInKey(last.headKey);
    const lastWord = words.at(-1) ?? '';
    this.text = last.head;
    this.key = last.headKey;
    this.words = words;
    this.splits = earlier.reverse().map((split) => ({ ...split, tail: last.headKey.slice(split.headKey.length) }));
    this.startsPhrase = content.hasPrefix(last.headKey);
    this.hasLetters = last.tail !== '';
    this.isQuestion = isQuestion(last.headKey, language);
    this.endsInStopWord = isStopWord(lastWord, language);
    const stemIds = words.map((word) => positions.findStemId(word, language));
    this.stemIds = stemIds.filter((stemId, n) => stemId >= 0 && !isStopWord(words[n], language));
    const topics = topicWords(words, language);
    const stemIdOf = (word: string): number => stemIds[words.indexOf(word)];
    this.topicStemIds = topics.map(stemIdOf).filter((stemId) => stemId >= 0);
    this.unknownWords = topics.filter((word) => stemIdOf(word) < 0);
    const ids = words.map((word) => vocabulary.rowOf(word));
    this.ends = positions.findEnds(ids).slice(0, MOST_ENDS);
    this.lastWordEnds =
      this.endsInStopWord || ids.length < 2 ? [] : positions.findEnds(ids.slice(-1)).slice(0, MOST_ENDS);
    const anchors = this.stemIds.slice(-ANCHORS).reverse();
    this.anchorCount = anchors.length > 0 ? positions.stemCount(anchors[0]) : 0;
    const among = vocabulary.rowsOf(initialOf(last.tail));
    const lastStemId = stemIds.at(-1) ?? -1;
    this.followers = lastStemId < 0 ? NO_FOLLOWERS : positions.countFollowers(lastStemId, among);
    const reach = this.hasLetters ? REACH.withLetters : REACH.withoutLetters;
    this.cooccurrences =
      among.end > among.first ? anchors.map((stemId) => positions.countCooccurrences(stemId, among, reach)) : [];
  }

  cooccurrenceWith(stemId: number, anchor: number): Cooccurrence {
    return this.cooccurrences[anchor]?.get(stemId) ?? NO_COOCCURRENCE;
  }
}

const initialOf = (tail: string): string => (tail === '' ? '' : String.fromCodePoint(tail.codePointAt(0) as number));
