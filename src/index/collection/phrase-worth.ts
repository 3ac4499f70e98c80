import { normalise } from '../../text/normalise.js';
import { isStopWord } from '../../text/stop-words.js';
import type { Trie, TrieEntry } from '../trie.js';

/** A document gives the collection this many phrases for the square root of its length in words. */
const PHRASES_PER_ROOT = 1.5;
const FEWEST_PHRASES = 10;
/** A page of this many words counts for half. Stubs such as a code of conduct come with every guide, and would add up. */
const STUB_WORDS = 200;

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
  /** Topic words in an order that the text lacks, such as "S3 Amazon", are a guess about one page. */
  absent: 0.2,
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

/** A title in prose names products, such as CloudWatch. They are spelled like identifiers, but visitors do look for them. */
function namesIn(title: string): string[] {
  const words = title.split(/[ ,?!()]+/);
  const isProse = words.length >= 3 && !/\w[_:]+\w/.test(title);
  return isProse ? words.filter((word) => /^[A-Z]?[a-z]+[A-Z]+[a-z]*$/.test(word)) : [];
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
  const share = (root * words) / (words + STUB_WORDS) / trie.totalWeight;
  const titleKey = ` ${normalise(title.replace(/[,:;?!()]/g, ' | '))} `;
  const names = namesIn(title);
  const placeFactor = ({ key, count }: TrieEntry): number => {
    if (endsTitlePhrase(key, titleKey, language)) return FACTOR.title;
    return count === 0 && key.includes(' ') ? FACTOR.absent : 1;
  };
  return trie.top('', Math.max(FEWEST_PHRASES, Math.round(PHRASES_PER_ROOT * root))).map((entry) => {
    const text = names.reduce((plain, name) => plain.replace(name, name.toLowerCase()), entry.text);
    return { ...entry, weight: topicFactor({ key: entry.key, text }) * placeFactor(entry) * share * entry.weight };
  });
}
