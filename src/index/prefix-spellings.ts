import { endsInHangul, keystrokesOf } from '../text/hangul.js';
import { isUnspaced } from '../text/scripts.js';
import { storedKeysOf } from '../text/spellings.js';
import type { Trie } from './trie.js';

/** What a key may have between two letters where the reader typed nothing, and where they typed a space. */
const BETWEEN_LETTERS = ['', ' ', '.', ',', '/', '(', '&'];
const FOR_SPACE = [' ', '', '.'];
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
  const respaced = key.length < SHORTEST_JOINED || isUnspaced(key) ? [] : trie.prefixesFrom(respacingsOf(key));
  return [...new Set([...spelled, ...respaced])]
    .filter((prefix) => !prefix.startsWith(key) && trie.hasPrefix(prefix))
    .sort((a, b) => trie.mass(b) - trie.mass(a))
    .slice(0, MOST_PREFIXES);
}

/** What another spelling may have for each character of a key, and between two of its letters. */
function respacingsOf(key: string): (readonly string[])[] {
  const letters = [...key];
  const steps: (readonly string[])[] = [[letters[0]]];
  for (let at = 1; at < letters.length; at++) {
    const [before, letter] = [letters[at - 1], letters[at]];
    // "21" is not "2.1", but "12500" is "12,500" and "9011820" is "90-1182-07".
    const isShortNumber =
      isDigit(before) && isDigit(letter === ' ' ? letters[at + 1] : letter) && !/\d{4}/.test(key.replaceAll(' ', ''));
    if (letter !== ' ' && before !== ' ' && !isShortNumber) steps.push(BETWEEN_LETTERS);
    steps.push(letter === ' ' && at < letters.length - 1 && !isShortNumber ? FOR_SPACE : [letter]);
  }
  return steps;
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
