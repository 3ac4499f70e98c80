import type { DocumentRecord } from '../core/document-store.js';
import { type Manifest, RANKER_NAME } from '../core/manifest.js';
import { MODEL_FILE_SETTINGS } from '../infra/settings/model.js';
import type { Settings } from '../infra/settings/settings.js';
import { embedderIdOf, isSameEmbedder } from '../model/embedder-id.js';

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

/** False if a later edit is queued or has failed, or if the text is damaged and so cannot be indexed again. */
export function isOutdated({ manifest, generation, failure }: DocumentRecord, { ranker, embedder }: Models): boolean {
  if (manifest?.generation !== generation || failure?.code === 'damaged_data') return false;
  const made = manifest.models;
  return made.ranker !== ranker || Boolean(embedder && made.embedder && !isSameEmbedder(made.embedder, embedder));
}
