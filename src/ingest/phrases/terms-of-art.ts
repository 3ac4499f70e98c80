import type { TrieEntry } from '../../index/trie.js';
import { GAP } from '../../text/gaps.js';
import { normalise } from '../../text/normalise.js';
import { isAcronym } from '../../text/query.js';
import type { Tokens } from '../../text/tokens.js';

/** `§ 12`, `§ 12(b)(3)`, `Section 4.2(a)`, `10(b)`. */
const REFERENCE =
  /(?:§§? ?\d{1,4}(?:[.-]\d{1,4}){0,3}[a-z]?(?:\(\w{1,4}\)){0,4}|(?:\b(?:section|article|art\.|clause|rule|paragraph) |(?<![\w.]))\d{1,4}(?:[.-]\d{1,4}){0,3}(?:\(\w{1,4}\)){1,4})(?!\w)/gi;
/** An acronym is judged and counted by about this many of its last uses. */
const JUDGED_USES = 100;
/** English terms that consist of stop words alone. */
const IDIOMS = new Set(['at will', 'as is', 'but for', 'as of', 'as if']);
/** Words that are shouted for emphasis, or in a disclaimer, more often than they name anything. */
const EMPHATIC = new Set(
  'not no do all any only must may will and or the never be is of to in if on off as an'.split(' '),
);

/**
 * Terms that the ranker passes over, since they look like numbers or stop words: references to sections, acronyms such as
 * "WHO", and idioms such as "at will". Each weighs `weight` for the square root of its count.
 */
export function termsOfArt(tokens: Tokens, weight: number): TrieEntry[] {
  const counts = new Map<string, number>();
  const references = Array.from(tokens.text.matchAll(REFERENCE), ([text]) => text);
  for (const text of references.concat(stopWordTerms(tokens))) counts.set(text, (counts.get(text) ?? 0) + 1);
  return [...counts].map(([text, count]) => ({ key: normalise(text), text, weight: weight * Math.sqrt(count), count }));
}

function stopWordTerms(tokens: Tokens): string[] {
  const { length, terms, keys, isStop, gaps, spellings, spellingIds } = tokens;
  const found: string[] = [];
  const uses = new Map<number, number[]>();
  const idiomStarts = new Set([...IDIOMS].map((idiom) => tokens.termByKey.get(idiom.split(' ')[0])));
  const isShouted = (word: number): boolean =>
    word >= 0 && word < length && /^\p{Lu}{2,}$/u.test(spellings[spellingIds[word]]);
  const acronyms = spellings.map((spelling) => isAcronym(spelling) && !EMPHATIC.has(spelling.toLowerCase()));
  for (let word = 0; word < length; word++) {
    if (!isStop[terms[word]]) continue;
    if (acronyms[spellingIds[word]]) {
      const isAmongCapitals =
        (gaps[word] < GAP.clause && isShouted(word - 1)) || (gaps[word + 1] < GAP.clause && isShouted(word + 1));
      if (!isAmongCapitals)
        uses.set(spellingIds[word], [...(uses.get(spellingIds[word]) ?? []).slice(-JUDGED_USES), word]);
    } else if (idiomStarts.has(terms[word]) && gaps[word + 1] < GAP.clause) {
      const pair = `${keys[terms[word]]} ${keys[terms[word + 1]]}`;
      if (IDIOMS.has(pair)) found.push(pair);
    }
  }
  for (const words of uses.values()) {
    // One that always has the same word after it is only the start of a name: "CAN bus".
    const next = terms[words[0] + 1];
    const startsName =
      words.length > 1 &&
      !isStop[next] &&
      words.every((word) => gaps[word + 1] < GAP.clause && terms[word + 1] === next);
    for (const word of words)
      found.push(tokens.text.slice(tokens.starts[word], tokens.ends[word + Number(startsName)]).replace(/\s+/g, ' '));
  }
  return found;
}
