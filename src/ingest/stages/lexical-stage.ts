import type { Document } from '../../core/document.js';
import type { Blobs, Description, Topic } from '../../core/manifest.js';
import { buildPositionalIndex } from '../../index/positional-index.js';
import { buildTrie, Trie } from '../../index/trie.js';
import { type Tokens, tokenise } from '../../text/tokens.js';
import { rankPhrases, scorePhrases } from '../phrases/rank-phrases.js';
import type { Naming } from '../phrases/topics/outline.js';
import { compileRetrieval } from './retrieval-blobs.js';

const MOST_TOPICS = 32;
/** Each topic is an entry in the collection index, so short texts get fewer: this many, plus one every few words. */
const FEWEST_TOPICS = 8;
const WORDS_A_TOPIC = 25;

/** Builds all the blobs that a document needs for instant suggestions and passages. */
export function compileLexical(document: Document): { description: Description; blobs: Blobs } {
  const tokens = tokenise(document.text);
  const naming = namingOf(document, tokens);
  const trie = buildTrie(rankPhrases(scorePhrases(tokens, naming)));
  return {
    description: {
      title: naming.title ?? document.id,
      ...(document.url && { url: document.url }),
      ...(document.metadata && { metadata: document.metadata }),
      language: tokens.language,
      words: tokens.length,
      topics: topicsOf(new Trie(trie), tokens.length),
    },
    blobs: { trie, concordance: buildPositionalIndex(tokens, naming.title), ...compileRetrieval(tokens) },
  };
}

function topicsOf(trie: Trie, words: number): Topic[] {
  const count = Math.min(MOST_TOPICS, FEWEST_TOPICS + Math.floor(words / WORDS_A_TOPIC));
  return trie.top('', count).map(({ key, weight }) => [key, Number(weight.toPrecision(3))]);
}

export function namingOf({ title, url }: Document, { text, blocks }: Tokens): Naming {
  const heading = blocks.find(({ kind }) => kind === 'heading');
  return { title: title ?? (heading && text.slice(heading.start, heading.end)), url };
}
