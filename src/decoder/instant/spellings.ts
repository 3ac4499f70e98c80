import { PhraseFinder } from '../../index/phrase-finder.js';
import { otherPrefixesOf } from '../../index/prefix-spellings.js';
import type { TrieEntry } from '../../index/trie.js';
import { sharedFormOf } from '../../text/shared-form.js';
import { foldSpelling, keysOf } from '../../text/spellings.js';
import { isStopWord } from '../../text/stop-words.js';
import type { Tries } from '../candidate.js';

const WORDS_WITH_PART = 6;
/** "fruehs" is spelled out from "frühs", but "poe" is not "po". */
const MAY_SPELL_OUT = /[aou]e|aa/;

const lettersOf = (key: string): string => foldSpelling(key).replace(/[ .,/(&]/g, '');

/** Whether a phrase that was found under another prefix starts with what was typed, umlauts considered. */
export function isSpelledAs(typedKey: string, entry: TrieEntry): boolean {
  return !MAY_SPELL_OUT.test(typedKey) || keysOf(entry).some((key) => lettersOf(key).startsWith(lettersOf(typedKey)));
}

/**
 * The phrases that start with the typed letters in another spelling. `ther` is not on its way to "the rent". Where the text
 * also has a phrase as it is being typed, that spelling gets the weight: `dnsq` is "DNSQueries", and not "DNS queries".
 */
export function otherSpellings(key: string, { content, language }: Tries, limit: number): TrieEntry[] {
  const others = otherPrefixesOf(key, content)
    .filter((prefix) => key.includes(' ') || !content.hasPrefix(key) || !/ .?.$/.test(prefix))
    .flatMap((prefix) => content.top(prefix, limit))
    .filter((entry) => isSpelledAs(key, entry));
  const asTyped = others.length > 0 ? content.top(key, limit).filter(({ count }) => count > 0) : [];
  return others.map((other) => {
    const form = sharedFormOf(other.key, language);
    const own = asTyped.find((each) => sharedFormOf(each.key, language) === form);
    return own ? { ...own, weight: other.weight } : other;
  });
}

/** The words in which the typed letters start a later part: `backo` finds "maxRetryBackoff". */
export function wordsWithPart(key: string, { content, positions, language }: Tries): TrieEntry[] {
  if (key.endsWith(' ') || isStopWord(key, language)) return [];
  return PhraseFinder.of(positions, language)
    .lookup.findByPrefix(key.replaceAll(' ', ''))
    .filter(({ before }) => before > 0)
    .flatMap(({ row }) => {
      const word = positions.vocabulary.entryAt(row).key;
      return content.get(word) ?? content.topByLaterWord(word, 1);
    })
    .sort((a, b) => b.weight - a.weight)
    .slice(0, WORDS_WITH_PART);
}
