import type { SemanticResult } from '../core/document-store.js';
import type { Reporter } from '../core/progress.js';
import { decodeContent } from '../index/content.js';
import { serveParent } from '../infra/child-process.js';
import type { Settings } from '../infra/settings/settings.js';
import { compileSemantic } from '../ingest/stages/semantic-stage.js';
import { type Embedder, loadEmbedder } from '../model/embedder.js';
import { packAll } from '../store/packing.js';
import type { SiteRanker } from '../store/site-ranker.js';
import { openBlob, type StoredBlob } from '../store/stored-blob.js';
import { capMemory } from './memory-cap.js';

let embedder: Embedder | undefined;

async function embedderFor(settings: Settings): Promise<Embedder> {
  embedder ??= await loadEmbedder(settings, reporter, { tokenStates: true });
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
    site?: SiteRanker,
  ): Promise<SemanticResult> {
    const document = decodeContent(openBlob(content));
    const loaded = await embedderFor(settings);
    const blobs = await compileSemantic(document, { chunks: openBlob(chunks) }, loaded, reporter, site);
    return { embedder: loaded.name, blobs: packAll(blobs) };
  },
};

export type SemanticFunctions = typeof functions;

const parent = serveParent<Reporter>(functions);
const reporter: Reporter = { progress: parent.progress.asEvent, notice: parent.notice.asEvent };
