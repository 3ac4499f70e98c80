import type { Document } from '../core/document.js';
import type { Blobs, Description, Topic } from '../core/manifest.js';
import { buildConcordance } from '../index/concordance.js';
import { buildTrie, Trie } from '../index/trie.js';
import { type Tokens, tokenise } from '../text/tokens.js';
import { rankPhrases } from './phrases/rank-phrases.js';
import { compileRetrieval } from './retrieval-blobs.js';

/** Stored in each manifest. Change it whenever the same text would get another trie. */
export const RANKER_NAME = 'phrase-ranker-2';

const MOST_TOPICS = 32;

/** Compiles all that makes a document suggestible. */
export function compileLexical(document: Document): { description: Description; blobs: Blobs } {
  const tokens = tokenise(document.text);
  const title = document.title ?? firstHeading(tokens);
  const trie = buildTrie(rankPhrases(tokens, title ?? ''));
  const topics = new Trie(trie).top('', MOST_TOPICS).map(({ key, weight }): Topic => [key, weight]);
  return {
    description: {
      title: title ?? document.id,
      ...(document.url && { url: document.url }),
      language: tokens.language,
      words: tokens.length,
      topics,
    },
    blobs: { trie, concordance: buildConcordance(tokens), ...compileRetrieval(tokens) },
  };
}

function firstHeading({ text, blocks }: Tokens): string | undefined {
  const heading = blocks.find(({ kind }) => kind === 'heading');
  return heading && text.slice(heading.start, heading.end);
}
