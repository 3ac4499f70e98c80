import { endsInHangul, keystrokesOf } from '../text/hangul.js';
import { isUnspaced } from '../text/scripts.js';
import { storedKeysOf } from '../text/spellings.js';
import type { Trie } from './trie.js';

/** What a key may have between two letters where the reader typed nothing, or something else. */
const SEPARATORS = [' ', '.', ',', '/', '(', '&'];
const SHORTEST_JOINED = 3;
const LONGEST = 40;
const MOST_PREFIXES = 12;

const isDigit = (character = ''): boolean => character >= '0' && character <= '9';

/**
 * The prefixes in a trie, other than the typed one, that are the same letters in another spelling: split or joined
 * (`wifi`, `dish wa`), with umlauts spelled out, in the other kana, or with a Korean syllable half typed.
 */
export function otherPrefixesOf(key: string, trie: Trie): string[] {
  if (key.length > LONGEST) return [];
  const spelled = endsInHangul(key) ? syllablesFor(key, trie) : storedKeysOf(key, (start) => trie.hasPrefix(start));
  const respaced = key.length < SHORTEST_JOINED || isUnspaced(key) ? [] : respacings(key, trie);
  return [...new Set([...spelled, ...respaced])]
    .filter((prefix) => !prefix.startsWith(key) && trie.hasPrefix(prefix))
    .sort((a, b) => trie.mass(b) - trie.mass(a))
    .slice(0, MOST_PREFIXES);
}

function respacings(key: string, trie: Trie): string[] {
  let starts = [key[0]];
  for (let at = 1; at < key.length && starts.length > 0; at++) {
    const [before, letter] = [key[at - 1], key[at]];
    const endings = [letter];
    // "21" is not "2.1", but "12500" is "12,500" and "9011820" is "90-1182-07".
    const isShortNumber =
      isDigit(before) && isDigit(letter === ' ' ? key[at + 1] : letter) && !/\d{4}/.test(key.replaceAll(' ', ''));
    if (letter === ' ' && at < key.length - 1 && !isShortNumber) endings.push('', '.');
    else if (letter !== ' ' && before !== ' ' && !isShortNumber)
      endings.push(...SEPARATORS.map((sign) => sign + letter));
    starts = starts
      .flatMap((start) => endings.map((ending) => start + ending))
      .filter((start) => trie.hasPrefix(start));
  }
  return starts;
}

function syllablesFor(key: string, trie: Trie): string[] {
  const head = key.slice(0, -1);
  const typed = keystrokesOf(key.slice(-1));
  const initial = key.slice(-1).normalize('NFD')[0];
  const fits = (prefix: string): boolean => keystrokesOf(prefix.slice(head.length)).startsWith(typed);
  return longerByOne(head, trie)
    .filter((prefix) => prefix.slice(-1).normalize('NFD')[0] === initial)
    .flatMap((prefix) => {
      if (fits(prefix)) return [prefix];
      // The last consonant typed may belong to the next syllable.
      return typed.startsWith(keystrokesOf(prefix.slice(-1))) ? longerByOne(prefix, trie).filter(fits) : [];
    });
}

/** The prefixes that add one Korean syllable. */
function longerByOne(prefix: string, trie: Trie): string[] {
  const found: string[] = [];
  for (let { first: row, end } = trie.rowsOf(prefix); row < end; ) {
    const longer = trie.entryAt(row).key.slice(0, prefix.length + 1);
    if (longer !== prefix && endsInHangul(longer)) found.push(longer);
    row = longer === prefix ? row + 1 : Math.max(row + 1, trie.rowsOf(longer).end);
  }
  return found;
}
