import { TopK } from '../../index/top-k.js';
import type { TrieEntry } from '../../index/trie.js';
import { isUnspaced } from '../../text/scripts.js';
import { SEARCH_WORDS } from '../../text/search-words.js';
import { isStopWord } from '../../text/stop-words.js';
import type { Tries } from '../candidate.js';
import type { Head } from './head.js';
import type { Typed } from './typed.js';

/** One way to finish a prefix of several words, with the document's phrases that support it. */
export interface Continuation {
  key: string;
  text: string;
  /** The key from the last typed word on. */
  tail: string;
  /** The phrase that is the whole text. */
  whole?: TrieEntry;
  /** The longest phrase that starts at a later finished word. */
  overlap?: TrieEntry;
  /** The phrase that is the tail. */
  ending?: TrieEntry;
}

const BRIDGED_PLACES = 24;
const LONGEST_BRIDGE = 3;

/** Looks up the whole prefix in the trie, then ever shorter suffixes of it, and finally single words. */
export function findContinuations(typed: Typed, head: Head, tries: Tries, limit: number): Continuation[] {
  const { content } = tries;
  const [last, ...earlier] = typed.splits;
  const byTail = new Map<string, Continuation>();
  const add = (tail: string, text: string): Continuation => {
    const continuation = byTail.get(tail) ?? { key: last.headKey + tail, text, tail };
    byTail.set(tail, continuation);
    return continuation;
  };

  for (const entry of content.top(typed.key, limit))
    add(entry.key.slice(last.headKey.length), entry.text).whole = entry;
  for (const split of earlier.reverse()) {
    for (const entry of content.top(split.tail, Math.ceil(limit / 2))) {
      add(entry.key.slice(split.tail.length - last.tail.length), split.head + entry.text).overlap ??= entry;
    }
  }
  for (const entry of content.top(last.tail, limit)) add(entry.key, last.head + entry.text).ending = entry;
  for (const word of likelyWords(last.tail, head, tries, limit)) add(word.key, last.head + word.text);
  for (const { key, text } of bridges(last.tail, head, tries)) add(key, last.head + text);
  for (const continuation of byTail.values()) continuation.ending ??= content.get(continuation.tail);
  return [...byTail.values()];
}

/** Words that the trie may rank low or lack: those that co-occur with the head, and those that often end a phrase. */
function likelyWords(start: string, head: Head, { positions, language }: Tries, limit: number): TrieEntry[] {
  const { vocabulary } = positions;
  const closest = new TopK(Math.ceil(limit / 2));
  for (const { word, near, after, before } of head.cooccurrences[0]?.values() ?? []) {
    closest.offer(word, near + 2 * after + before);
  }
  const following = new TopK(Math.ceil(limit / 2));
  for (const [word, count] of head.followers) following.offer(word, count);
  const words = [...closest.ids, ...following.ids].map((id) => vocabulary.entryAt(id));
  if (start !== '') {
    words.push(...vocabulary.top(start, Math.ceil(limit / 2)));
    for (const word of SEARCH_WORDS) {
      const entry = word.startsWith(start) && vocabulary.get(word);
      if (entry) words.push(entry);
    }
  }
  return words.filter(({ key }) => key.startsWith(start) && isContentWord(key, language));
}

/** The words that follow the head in the text, up to the next content word: `drag al` gives "along right". */
function bridges(start: string, { ends, among }: Head, { positions }: Tries): Pick<TrieEntry, 'key' | 'text'>[] {
  if (start === '' || isUnspaced(start)) return [];
  return ends.slice(0, BRIDGED_PLACES).flatMap((end) => {
    const ids = positions.bridgeAt(end, LONGEST_BRIDGE);
    if (ids.length < 2 || ids[0] < among.first || ids[0] >= among.end) return [];
    const words = ids.map((id) => positions.vocabulary.entryAt(id));
    const key = words.map((word) => word.key).join(' ');
    const text = words.map((word) => word.text).join(' ');
    return key.startsWith(start) && words[words.length - 1].key.length > 2 ? [{ key, text }] : [];
  });
}

/** Whether a word can end a query. Unspaced scripts are left out, because they are indexed as single characters. */
function isContentWord(key: string, language: string): boolean {
  return key.length > 2 && !/^\d/.test(key) && !isUnspaced(key) && !isStopWord(key, language);
}
