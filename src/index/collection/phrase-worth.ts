import { normalise } from '../../text/normalise.js';
import { isStopWord } from '../../text/stop-words.js';
import type { Trie, TrieEntry } from '../trie.js';

/** A document gives the collection this many phrases for the square root of its length in words. */
const PHRASES_PER_ROOT = 1.5;
const FEWEST_PHRASES = 10;

const FACTOR = {
  /** A phrase of the title says what the page is about. One of the text alone may be a heading that every page has. */
  title: 5,
  /** Readers of one page look for its identifiers. Visitors to a collection mostly look for topics. */
  identifier: 0.03,
  /** A single word is summed over many unrelated pages, and narrows a collection little. */
  word: 0.3,
  /** "Creating" opens many titles, and is the subject of none. */
  gerund: 0.1,
  /** "Step 3" and "Table 2" mean something only inside their page. */
  label: 0.05,
};
const IDENTIFIER = /[a-z]{2}[A-Z]|[A-Z]{2}[a-z]{3}|\w[_.:/]\w|-\w+-\w+-|^[!-/:-@[-`]/;

/** How much of its worth in its own document a phrase keeps in a collection. */
export function topicFactor({ key, text }: Pick<TrieEntry, 'key' | 'text'>): number {
  if (IDENTIFIER.test(text)) return FACTOR.identifier;
  if (/^[a-z]+ \d{1,2}$/.test(key)) return FACTOR.label;
  if (/[^!-~]/.test(key)) return 1;
  return key.endsWith('ing') && key.length > 6 ? FACTOR.gerund : FACTOR.word;
}

/** Whether a noun phrase of the title ends with the key. In "AWS CLI basics", "AWS" only starts one. */
function endsTitlePhrase(key: string, title: string, language: string): boolean {
  const at = title.indexOf(` ${key} `);
  if (at < 0) return false;
  const [next] = title.slice(at + key.length + 2).split(' ');
  return key.includes(' ') || next === '' || next === '|' || isStopWord(next, language);
}

/**
 * A document's best phrases, weighted by their worth to a collection. Weights are summed over documents, so each
 * depends on its own document alone. A document's share grows with the square root of its length.
 */
export function collectionPhrases(
  trie: Trie,
  { title, language }: { title: string; language: string },
  words: number,
): TrieEntry[] {
  const root = Math.sqrt(words);
  const titleKey = ` ${normalise(title.replace(/[,:;?!()]/g, ' | '))} `;
  return trie.top('', Math.max(FEWEST_PHRASES, Math.round(PHRASES_PER_ROOT * root))).map((entry) => {
    const factor = topicFactor(entry) * (endsTitlePhrase(entry.key, titleKey, language) ? FACTOR.title : 1);
    return { ...entry, weight: (factor * root * entry.weight) / trie.totalWeight };
  });
}
