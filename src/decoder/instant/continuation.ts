import type { Together } from '../../index/paragraphs.js';
import type { TrieEntry } from '../../index/trie.js';

/** One way to finish a prefix of several words, with what the document says of it. None of it depends on the letters typed. */
export interface Continuation {
  key: string;
  text: string;
  /** The key from the last typed word on. */
  tail: string;
  /** The tail's words, with their ids and their stems' ids. */
  words: string[];
  ids: number[];
  stemIds: number[];
  /** The phrase that is the whole text. */
  whole?: TrieEntry;
  /** The longest phrase that starts at a later finished word. */
  overlap?: TrieEntry;
  /** The phrase that is the tail. */
  ending?: TrieEntry;
  /** The occurrences of the whole text. */
  count: number;
  /** Whether the trie or the text holds it. */
  isAttested: boolean;
  /** Against grammar or sense. */
  isOutOfPlace: boolean;
  /** Where the text has its topic words together. A word that the document lacks is left out. */
  together: Together;
  /** Whether a paragraph or the title has all its topic words. */
  isSupported: boolean;
  /** Against the others of its head, once it has been scored. */
  odds?: number;
}
