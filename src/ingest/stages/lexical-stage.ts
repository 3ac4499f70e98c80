import type { Document } from '../../core/document.js';
import type { Blobs, Description } from '../../core/manifest.js';
import { buildPositionalIndex } from '../../index/positional-index.js';
import { buildDocumentTrie } from '../../index/trie.js';
import type { SiteRanker } from '../../store/site-ranker.js';
import { type Tokens, tokenise } from '../../text/tokens.js';
import { rankPhrases, scorePhrases } from '../phrases/rank-phrases.js';
import type { Naming } from '../phrases/topics/outline.js';
import { compileRetrieval } from './retrieval-blobs.js';

/** Builds all the blobs that a document needs for instant suggestions and passages. */
export function compileLexical(document: Document, site?: SiteRanker): { description: Description; blobs: Blobs } {
  const tokens = tokenise(document.text);
  const naming = namingOf(document, tokens);
  const trie = buildDocumentTrie(rankPhrases(scorePhrases(tokens, naming), site));
  return {
    description: {
      title: naming.title ?? document.id,
      ...(document.url && { url: document.url }),
      ...(document.metadata && { metadata: document.metadata }),
      language: tokens.language,
      words: tokens.length,
    },
    blobs: { trie, concordance: buildPositionalIndex(tokens, naming.title), ...compileRetrieval(tokens) },
  };
}

export function namingOf({ id, title, url }: Document, { text, blocks }: Tokens): Naming {
  const heading = blocks.find(({ kind }) => kind === 'heading');
  return { title: title ?? (heading && text.slice(heading.start, heading.end)), url, id };
}
