import type { Document } from '../core/document.js';
import type { Candidate, Tries } from '../decoder/candidate.js';
import { finishList } from '../decoder/list.js';
import { PositionalIndex } from '../index/positional-index.js';
import { Trie } from '../index/trie.js';
import { compileLexical } from '../ingest/stages/lexical-stage.js';
import type { SiteRanker } from '../store/site-ranker.js';
import { LIST_SIZE } from './metrics.js';

/** Compiles a document in this process, with no store and no log. */
export function triesOf(document: Document, site?: SiteRanker): Tries {
  const { description, blobs } = compileLexical(document, site);
  return {
    content: new Trie(blobs.trie as Uint8Array),
    positions: new PositionalIndex(blobs.concordance as Uint8Array),
    language: description.language,
    isProtected: false,
  };
}

/** The list that a reader would see, with no blocklist. */
export function textsOf(candidates: readonly Candidate[], { language }: Pick<Tries, 'language'>): string[] {
  return finishList(candidates, { size: LIST_SIZE, language, isBlocked: () => false }).map(({ text }) => text);
}
