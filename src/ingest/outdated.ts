import type { DocumentRecord } from '../core/document-store.js';
import { type Manifest, RANKER_NAME } from '../core/manifest.js';
import { MODEL_FILE_SETTINGS } from '../infra/settings/model.js';
import type { Settings } from '../infra/settings/settings.js';
import { embedderIdOf, isSameEmbedder } from '../model/embedder-id.js';
import type { SiteRanker } from '../store/site-ranker.js';

/** The models that would index a document now. If `embedder` is absent, any embedder counts as current. */
export type Models = Manifest['models'];

export type ModelSettings = Pick<Settings, 'embedder' | 'redis'>;

/**
 * The embedder that stored documents are expected to have. With Redis the workers embed, so a command that names no
 * embedder expects none. Otherwise it could reindex every document on every run.
 */
export function expectedEmbedder({ embedder, redis }: ModelSettings, lexicalOnly?: boolean): string | undefined {
  return lexicalOnly || (redis && embedder === MODEL_FILE_SETTINGS.embedder.fallback) ? undefined : embedder;
}

export function modelsWith(embedder: string | undefined): Models {
  return { ranker: RANKER_NAME, embedder: embedder && embedderIdOf(embedder) };
}

/** None if a later edit is queued or has failed, or if the text is damaged and so cannot be indexed again. */
function modelsOf({ manifest, generation, failure }: DocumentRecord): Models | undefined {
  return manifest?.generation === generation && failure?.code !== 'damaged_data' ? manifest.models : undefined;
}

/** Whether the collection has been trained since the document was indexed. Only `docqac reindex` acts on this. */
export function hasOtherSiteRanker(record: DocumentRecord, site: SiteRanker | undefined): boolean {
  const made = modelsOf(record);
  return made !== undefined && made.siteRanker !== site?.name;
}

export function isOutdated(record: DocumentRecord, { ranker, embedder }: Models): boolean {
  const made = modelsOf(record);
  if (!made) return false;
  return made.ranker !== ranker || Boolean(embedder && made.embedder && !isSameEmbedder(made.embedder, embedder));
}
