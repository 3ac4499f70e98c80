import type { Document } from '../core/document.js';
import type { Tries } from '../decoder/candidate.js';
import { Concordance } from '../index/concordance.js';
import { Trie } from '../index/trie.js';
import { compileLexical } from '../ingest/lexical-stage.js';

/** Compiles a document in this process, with no store and no log. */
export function triesOf(document: Document): Tries {
  const { description, blobs } = compileLexical(document);
  return {
    content: new Trie(blobs.trie as Uint8Array),
    concordance: new Concordance(blobs.concordance as Uint8Array),
    language: description.language,
    isProtected: false,
  };
}
