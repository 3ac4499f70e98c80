import type { Document } from '../../core/document.js';
import type { Blobs } from '../../core/manifest.js';
import type { Reporter } from '../../core/progress.js';
import { decodeOutline } from '../../index/chunks.js';
import { buildHnsw } from '../../index/hnsw.js';
import { SUMMARY } from '../../index/texts.js';
import { buildDocumentTrie } from '../../index/trie.js';
import { buildVectors, Vectors } from '../../index/vectors.js';
import { EMBEDDING_SIZE, type Embedder } from '../../model/embedder.js';
import type { SiteRanker } from '../../store/site-ranker.js';
import { tokenise } from '../../text/tokens.js';
import { rescore } from '../phrases/network.js';
import { rankPhrases, type Scoring, scorePhrases } from '../phrases/rank-phrases.js';
import { Shortlist } from '../phrases/shortlist.js';
import { embedChunks } from './chunk-embedding.js';
import { namingOf } from './lexical-stage.js';
import { type EarlierBlobs, embedWithReuse, REUSE_FROM_CHUNKS } from './reuse.js';
import { summaryOf } from './summary.js';

/** Undefined where the ranker's network cannot read the text. */
function scoringOf(document: Document, embedder: Embedder): Scoring | undefined {
  const tokens = embedder.hasTokenStates ? tokenise(document.text) : undefined;
  return tokens?.language === 'en' ? scorePhrases(tokens, namingOf(document, tokens)) : undefined;
}

/**
 * The chunks' embeddings, a graph over them if the document is long, its summary, and its phrases ranked again.
 * An `earlier` version's blobs save work, and never change the result.
 */
export async function compileSemantic(
  document: Document,
  blobs: { chunks: Uint8Array; earlier?: EarlierBlobs },
  embedder: Embedder,
  reporter: Reporter,
  site?: SiteRanker,
): Promise<Blobs> {
  const outline = decodeOutline(blobs.chunks);
  const scoring = scoringOf(document, embedder);
  const shortlist = scoring && new Shortlist(scoring, outline.chunks);
  const job = { id: document.id, texts: outline.chunks.textsIn(document.text), embedder, reporter, shortlist };
  const { cells, ...reusable } =
    job.texts.length < REUSE_FROM_CHUNKS ? { cells: await embedChunks(job) } : await embedWithReuse(job, blobs.earlier);
  if (shortlist) await rescore(shortlist);
  const trie = scoring && buildDocumentTrie(rankPhrases(scoring, site));

  const bytes = buildVectors(cells, EMBEDDING_SIZE);
  const vectors = new Vectors(bytes);
  // The largest document's graph takes minutes, and a task that is silent for that long is stopped.
  const hnsw = await buildHnsw(vectors, (done) =>
    reporter.progress({ task: `Linking ${document.id}`, unit: 'chunks', done, total: vectors.size }),
  );
  const summary = SUMMARY.encode(summaryOf(document, outline, vectors));
  return { vectors: bytes, ...reusable, ...(trie && { trie }), ...(hnsw && { hnsw }), summary };
}
