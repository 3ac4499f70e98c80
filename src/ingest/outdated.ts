import type { DocumentRecord } from '../core/document-store.js';
import { type Manifest, RANKER_NAME } from '../core/manifest.js';
import { MODEL_FILE_SETTINGS } from '../infra/settings/model.js';
import type { Settings } from '../infra/settings/settings.js';
import { embedderIdOf, isSameEmbedder } from '../model/embedder-id.js';

/** What a manifest would name if it were made now. Without an embedder, any counts as current. */
export type Models = Manifest['models'];

export type ModelSettings = Pick<Settings, 'embedder' | 'redis'>;

/**
 * The embedder that a run holds stored documents to. With Redis the workers embed, and a command that names no
 * embedder cannot tell which they use: it would have every document made again, on every run.
 */
export function expectedEmbedder({ embedder, redis }: ModelSettings, lexicalOnly?: boolean): string | undefined {
  return lexicalOnly || (redis && embedder === MODEL_FILE_SETTINGS.embedder.fallback) ? undefined : embedder;
}

export function modelsWith(embedder: string | undefined): Models {
  return { ranker: RANKER_NAME, embedder: embedder && embedderIdOf(embedder) };
}

/** A document with a later edit, queued or failed, is left to that edit, and one with a damaged text is past help. */
export function isOutdated({ manifest, generation, failure }: DocumentRecord, { ranker, embedder }: Models): boolean {
  if (manifest?.generation !== generation || failure?.code === 'damaged_data') return false;
  const made = manifest.models;
  return made.ranker !== ranker || Boolean(embedder && made.embedder && !isSameEmbedder(made.embedder, embedder));
}
