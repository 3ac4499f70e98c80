import type { SemanticResult } from '../core/document-store.js';
import type { Reporter } from '../core/progress.js';
import { decodeContent } from '../index/content.js';
import { serveParent } from '../infra/child-process.js';
import type { Settings } from '../infra/settings/settings.js';
import { compileSemantic } from '../ingest/stages/semantic-stage.js';
import { type Embedder, loadEmbedder } from '../model/embedder.js';
import { packAll, unpack } from '../store/packing.js';
import type { SiteRanker } from '../store/site-ranker.js';
import { openBlob, type StoredBlob } from '../store/stored-blob.js';
import { compileSparingly } from './compiler-flags.js';
import { capMemory } from './memory-cap.js';

compileSparingly();

let embedder: Embedder | undefined;

async function embedderFor(settings: Settings): Promise<Embedder> {
  embedder ??= await loadEmbedder(settings, reporter, { forChunks: true });
  return embedder;
}

const functions = {
  capMemory,

  async load(settings: Settings): Promise<void> {
    await embedderFor(settings);
  },

  async compile(
    settings: Settings,
    content: StoredBlob,
    chunks: StoredBlob,
    earlier: StoredBlob[],
    site?: SiteRanker,
  ): Promise<SemanticResult> {
    const document = decodeContent(openBlob(content));
    const loaded = await embedderFor(settings);
    // An earlier version's blob that is damaged or gone only costs time.
    const [vectors, mentions] = earlier.map(({ packed, hash }) => unpack(packed, hash));
    const sources = { chunks: openBlob(chunks), earlier: vectors && mentions && { vectors, mentions } };
    const blobs = await compileSemantic(document, sources, loaded, reporter, site);
    return { embedder: loaded.name, blobs: packAll(blobs) };
  },
};

export type SemanticFunctions = typeof functions;

const parent = serveParent<Reporter>(functions);
const reporter: Reporter = { progress: parent.progress.asEvent, notice: parent.notice.asEvent };
