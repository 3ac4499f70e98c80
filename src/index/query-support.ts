import { SEARCH_WORDS } from '../text/search-words.js';
import { isStopWord } from '../text/stop-words.js';
import { type PositionalIndex, wordsInKey } from './positional-index.js';

/**
 * In a log's trie, this count marks a posted query that is not known to be about any document. Anyone can post under
 * three names, so such a query is offered only in a document that supports it.
 */
export const UNVERIFIED = 1;
/** Emoji and the like. A positional index holds only words, so it cannot support them. */
export const PICTOGRAPH = /(?!°)\p{So}/u;

type Text = { positions: PositionalIndex; language: string };

export function topicWords(words: readonly string[], language: string): string[] {
  return words.filter((word) => !isStopWord(word, language) && !SEARCH_WORDS.has(word));
}

/** Whether one paragraph, or the title, has all the topic words of a query. */
export function shareParagraph(words: readonly string[], { positions, language }: Text): boolean {
  const stemIds = topicWords(words, language).map((word) => positions.findStemId(word, language));
  const { paragraphs, isInTitle } = positions.paragraphs.together(stemIds);
  return paragraphs > 0 || isInTitle;
}

export function hasTopicWords(key: string, { positions, language }: Text): boolean {
  const words = wordsInKey(key).filter((word) => !isStopWord(word, language));
  const topics = topicWords(words, language);
  const needed = topics.length > 0 ? topics : words;
  return needed.length > 0 && needed.every((word) => positions.findStemId(word, language) >= 0);
}

/** Whether the text has each topic word of the query in some form. A query of stop words alone must occur exactly. */
export function isSupported(key: string, text: Text): boolean {
  return !PICTOGRAPH.test(key) && (hasTopicWords(key, text) || text.positions.count(key) > 0);
}
