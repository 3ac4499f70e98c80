import type { Document } from '../../core/document.js';
import type { Blobs } from '../../core/manifest.js';
import type { Reporter } from '../../core/progress.js';
import { decodeOutline, type Spans } from '../../index/chunks.js';
import { buildHnsw } from '../../index/hnsw.js';
import { SUMMARY } from '../../index/texts.js';
import { buildTrie } from '../../index/trie.js';
import { buildVectors, quantise, Vectors } from '../../index/vectors.js';
import { EMBEDDING_SIZE, type Embedder } from '../../model/embedder.js';
import type { SiteRanker } from '../../store/site-ranker.js';
import { tokenise } from '../../text/tokens.js';
import { rescore } from '../phrases/network.js';
import { rankPhrases, scorePhrases } from '../phrases/rank-phrases.js';
import { Shortlist } from '../phrases/shortlist.js';
import { namingOf } from './lexical-stage.js';
import { summaryOf } from './summary.js';

const CHUNKS_A_REPORT = 32;

interface Tools {
  embedder: Embedder;
  reporter: Reporter;
}

/** Embeds the chunks. If a shortlist is given, it collects its mentions' token states from the same pass. */
export async function embedChunks(
  { id, text }: Document,
  chunks: Spans,
  { embedder, reporter }: Tools,
  shortlist?: Shortlist,
): Promise<Uint8Array> {
  const texts = chunks.textsIn(text);
  const cells = new Int8Array(texts.length * EMBEDDING_SIZE);
  for (let from = 0; from < texts.length; from += CHUNKS_A_REPORT) {
    const batch = texts.slice(from, from + CHUNKS_A_REPORT);
    const rows = await embedder.embed(batch, shortlist && ((n, states) => shortlist.read(from + n, states)));
    cells.set(quantise(rows), from * EMBEDDING_SIZE);
    reporter.progress({ task: `Embedding ${id}`, unit: 'chunks', done: from + batch.length, total: texts.length });
  }
  return buildVectors(cells, EMBEDDING_SIZE);
}

/** Builds the vectors and, if the ranker's network supports the text, a trie that replaces the lexical stage's. */
async function embedAndRank(
  document: Document,
  chunks: Spans,
  tools: Tools,
  site?: SiteRanker,
): Promise<{ vectors: Uint8Array; trie?: Uint8Array }> {
  const tokens = tools.embedder.hasTokenStates ? tokenise(document.text) : undefined;
  if (tokens?.language !== 'en') return { vectors: await embedChunks(document, chunks, tools) };
  const scoring = scorePhrases(tokens, namingOf(document, tokens));
  const shortlist = new Shortlist(scoring, chunks);
  const vectors = await embedChunks(document, chunks, tools, shortlist);
  await rescore(shortlist);
  return { vectors, trie: buildTrie(rankPhrases(scoring, site)) };
}

/** The chunks' embeddings, a graph over them if the document is long, its summary, and its phrases ranked again. */
export async function compileSemantic(
  document: Document,
  blobs: { chunks: Uint8Array },
  embedder: Embedder,
  reporter: Reporter,
  site?: SiteRanker,
): Promise<Blobs> {
  const outline = decodeOutline(blobs.chunks);
  const embedded = await embedAndRank(document, outline.chunks, { embedder, reporter }, site);
  const vectors = new Vectors(embedded.vectors);
  // The largest document's graph takes minutes, and a task that is silent for that long is stopped.
  const hnsw = await buildHnsw(vectors, (done) =>
    reporter.progress({ task: `Linking ${document.id}`, unit: 'chunks', done, total: vectors.size }),
  );
  return { ...embedded, ...(hnsw && { hnsw }), summary: SUMMARY.encode(summaryOf(document, outline, vectors)) };
}
