import { isBaseVerb, isCommonWord, mayBeNoun, takesObject } from '../../index/lexicon/english.js';
import { type IdRange, wordsInKey } from '../../index/positional-index.js';
import { topicWords } from '../../index/query-support.js';
import { TopK } from '../../index/top-k.js';
import type { TrieEntry } from '../../index/trie.js';
import { looksPlural, otherNumberOf } from '../../text/inflection.js';
import { isUnspaced } from '../../text/scripts.js';
import { SEARCH_WORDS } from '../../text/search-words.js';
import { isStopWord } from '../../text/stop-words.js';
import type { Tries } from '../candidate.js';
import type { Continuation } from './continuation.js';
import type { Head } from './head.js';

type Piece = Pick<TrieEntry, 'key' | 'text'>;

const BRIDGED_PLACES = 24;
const LONGEST_BRIDGE = 3;
/** How many phrases are taken that start at a later finished word, and at the last word. More find no more queries. */
const PHRASES = { overlapping: 5, ending: 5 };
/** How many words are taken from each source of single words, and how many of the first also in their other number. */
const WORDS = { commonest: 3, closest: 5, following: 4, inOtherNumber: 2 };
/** From this many letters on, a word such as "example" is offered though the text lacks it. */
const ABSENT_SEARCH_WORD_FROM = 3;

const BEFORE_VERB = /(?:^| )(?:how to|(?:can|do|should|may|must) (?:i|we|you)) $/;
const ARTICLE = /^(?:an?|the|my|our)$/;

/** Looks up the whole prefix in the trie, then ever shorter suffixes of it, and finally single words. `start` is the last word so far. */
export function findContinuations(start: string, head: Head, tries: Tries, limit: number): Continuation[] {
  const { content, positions } = tries;
  const found = new Set<Continuation>();
  const add = (tail: string, text: string): void => {
    let continuation = head.continuations.get(tail);
    if (!continuation) {
      continuation = continuationOf({ key: tail, text }, head, tries);
      head.continuations.set(tail, continuation);
    }
    found.add(continuation);
  };
  const addPhrases = (before: string, most: number): void => {
    for (const { key, text } of content.top(before + start, most)) add(key.slice(before.length), text);
  };

  if (head.startsPhrase) addPhrases(head.key, limit);
  for (const { tail } of head.splits) addPhrases(tail, PHRASES.overlapping);
  addPhrases('', PHRASES.ending);
  const among = positions.vocabulary.rowsOf(wordsInKey(start)[0] ?? '');
  for (const { key, text } of likelyWords(start, among, head, tries)) add(key, text);
  if (start !== '' && !isUnspaced(start)) {
    for (const ends of [head.ends, head.lastWordEnds])
      for (const { key, text } of bridges(start, among, ends, tries)) add(key, text);
  }
  return [...found];
}

function continuationOf({ key: tail, text: spelling }: Piece, head: Head, tries: Tries): Continuation {
  const { content, positions, language } = tries;
  const key = head.key + tail;
  const whole = head.startsPhrase ? content.get(key) : undefined;
  const ending = content.get(tail);
  let overlap: TrieEntry | undefined;
  let text = head.text + (ending?.text ?? spelling);
  for (const split of head.splits) {
    overlap = content.get(split.tail + tail);
    if (!overlap) continue;
    // Finished words may take the document's capitals, but `convert string to d` is not about the name "to_date".
    const finished = head.text.slice(split.head.length).toLowerCase();
    if (overlap.text.toLowerCase().startsWith(finished)) text = split.head + overlap.text;
    break;
  }
  const words = wordsInKey(tail);
  const ids = words.map((word) => positions.vocabulary.rowOf(word));
  const stemIds = ids.map((id, n) => (id < 0 ? positions.findStemId(words[n], language) : positions.stemIdAt(id)));
  let count = whole?.count ?? 0;
  if (count === 0) for (const end of head.ends) count += Number(positions.continuesWith(end, ids));
  const isAttested = whole !== undefined || count > 0;
  const added = topicWords(words, language).map((word) => stemIds[words.indexOf(word)]);
  const together = positions.paragraphs.together([...head.topicStemIds, ...added]);
  return {
    key,
    text: whole?.text ?? text,
    tail,
    words,
    ids,
    stemIds,
    whole,
    overlap,
    ending,
    count,
    isAttested,
    isOutOfPlace: isAttested
      ? !whole && opensClause(words, head, language)
      : isOutOfPlace({ text, words, ids, stemIds }, head, language),
    together,
    isSupported: count > 0 || (head.unknownWords.length === 0 && (together.paragraphs > 0 || together.isInTitle)),
  };
}

/** After a word that takes no object, an article starts something else: "of the lease term *the* tenant returns". */
function opensClause([first]: readonly string[], { words, endsInStopWord }: Head, language: string): boolean {
  return language === 'en' && !endsInStopWord && ARTICLE.test(first) && !takesObject(words.at(-1) ?? '');
}

/** `what is a det` is not about "a determine" or "a details". */
function lacksNoun(lastWord: string, before: string): boolean {
  if (!ARTICLE.test(before) && before !== 'of') return false;
  return !mayBeNoun(lastWord) || (before.startsWith('a') && looksPlural(lastWord));
}

function isOutOfPlace(
  { text, words, ids, stemIds }: Pick<Continuation, 'text' | 'words' | 'ids' | 'stemIds'>,
  head: Head,
  language: string,
): boolean {
  if (words.at(-1) === "'s" || stemIds.some((stemId) => head.stemIds.includes(stemId))) return true;
  if (language === 'en' && lacksNoun(words.at(-1) ?? '', head.words.at(-1) ?? '')) return true;
  if (!head.isQuestion) return opensClause(words, head, language);
  if (language === 'en' && BEFORE_VERB.test(head.key))
    return !isBaseVerb(words[0] ?? '') || !text.includes(words[0], head.text.length);
  // A question is a sentence, so after its first topic word the next one must be one that follows in the text.
  return head.topicStemIds.length > 0 && !ARTICLE.test(head.words.at(-1) ?? '') && !head.followers.has(ids[0]);
}

/** Words that the trie may rank low or lack: those that co-occur with the head, the title's, and those that often end a phrase. */
function likelyWords(start: string, { first, end }: IdRange, head: Head, { positions, language }: Tries): Piece[] {
  const { vocabulary, paragraphs } = positions;
  const isAmong = (id: number): boolean => id >= first && id < end;
  const [closest, following] = [new TopK(WORDS.closest), new TopK(WORDS.following)];
  for (const { word, near, after, before } of head.cooccurrences[0]?.values() ?? []) {
    if (isAmong(word)) closest.offer(word, near + 2 * after + before);
  }
  for (const [word, count] of head.followers) if (isAmong(word)) following.offer(word, count);
  const commonest = start === '' ? [] : vocabulary.topRows(start, WORDS.commonest);
  const ids = new Set([...commonest, ...closest.ids, ...following.ids]);
  if (start === '') for (const stemId of paragraphs.titleStemIds) ids.add(stemId);
  const words: Piece[] = Array.from(ids, (id) => vocabulary.entryAt(id));
  if (start !== '' && language === 'en') {
    const whole = words.length === 0 && positions.findStemId(start, language) >= 0 ? [{ key: start }] : [];
    for (const { key } of [...words.slice(0, WORDS.inOtherNumber), ...whole]) {
      const other = otherNumberOf(key, (guess) => isCommonWord(guess, language));
      if (other) words.push(vocabulary.get(other) ?? { key: other, text: other });
    }
    for (const key of SEARCH_WORDS) {
      if (key.startsWith(start) && (start.length >= ABSENT_SEARCH_WORD_FROM || vocabulary.rowOf(key) >= 0))
        words.push({ key, text: key });
    }
  }
  return words.filter(({ key }) => key.startsWith(start) && isContentWord(key, language));
}

/** The words that follow these places, up to the next content word: `drag al` gives "along right". */
function bridges(start: string, among: IdRange, ends: readonly number[], { positions }: Tries): Piece[] {
  const found: Piece[] = [];
  for (let n = 0; n < ends.length && n < BRIDGED_PLACES; n++) {
    const next = positions.idAt(ends[n]);
    const ids = next >= among.first && next < among.end ? positions.bridgeAt(ends[n], LONGEST_BRIDGE) : [];
    if (ids.length < 2) continue;
    const words = ids.map((id) => positions.vocabulary.entryAt(id));
    const key = words.map((word) => word.key).join(' ');
    if (key.startsWith(start) && words[words.length - 1].key.length > 2)
      found.push({ key, text: words.map((word) => word.text).join(' ') });
  }
  return found;
}

/** Whether a word can end a query: "object.", of `object.__new__`, cannot. Unspaced scripts are left out, because they are indexed as single characters. */
function isContentWord(key: string, language: string): boolean {
  return key.length > 2 && !/^\d|\.$/.test(key) && !isUnspaced(key) && !isStopWord(key, language);
}
