import type { Document } from '../core/document.js';
import type { Blobs, Description, Topic } from '../core/manifest.js';
import { buildConcordance } from '../index/concordance.js';
import { buildTrie, Trie } from '../index/trie.js';
import { type Tokens, tokenise } from '../text/tokens.js';
import { rankPhrases } from './phrases/rank-phrases.js';
import { compileRetrieval } from './retrieval-blobs.js';

/** Stored in each manifest. Change it whenever the same text would get another trie. */
export const RANKER_NAME = 'phrase-ranker-3';

const MOST_TOPICS = 32;
/** A topic costs a row in the store, so a short text files fewer: this many, and one more for every few words. */
const FEWEST_TOPICS = 8;
const WORDS_A_TOPIC = 25;

/** Compiles all that makes a document suggestible. */
export function compileLexical(document: Document): { description: Description; blobs: Blobs } {
  const tokens = tokenise(document.text);
  const title = document.title ?? firstHeading(tokens);
  const trie = buildTrie(rankPhrases(tokens, { title, url: document.url }));
  return {
    description: {
      title: title ?? document.id,
      ...(document.url && { url: document.url }),
      language: tokens.language,
      words: tokens.length,
      topics: topicsOf(new Trie(trie), tokens.length),
    },
    blobs: { trie, concordance: buildConcordance(tokens), ...compileRetrieval(tokens) },
  };
}

function topicsOf(trie: Trie, words: number): Topic[] {
  const count = Math.min(MOST_TOPICS, FEWEST_TOPICS + Math.floor(words / WORDS_A_TOPIC));
  return trie.top('', count).map(({ key, weight }) => [key, Number(weight.toPrecision(3))]);
}

function firstHeading({ text, blocks }: Tokens): string | undefined {
  const heading = blocks.find(({ kind }) => kind === 'heading');
  return heading && text.slice(heading.start, heading.end);
}
