import { setTimeout as sleep } from 'node:timers/promises';
import { DocqacError, refuseNewerFormat } from '../core/errors.js';
import { getJson, setJson } from '../core/json-values.js';
import type { DocumentEntry } from '../core/manifest.js';
import { RecentReads } from '../core/recent-reads.js';
import type { CollectionStore } from '../core/store.js';
import type { ClusterAddress, Query } from '../infra/elasticsearch/driver.js';
import { readSyncState, writeSyncState } from './sync-state.js';

export const SYNC_SOURCE = 'sync-source';
/** Format 2 joins rows, and reads Markdown and metadata. A source of format 1 is one of format 2 that does neither. */
const FORMAT = 2;
const SOURCE_CACHE_MS = 400;

/** Which fields of a row make its document. Each is a dotted path into `_source`. */
export interface FieldChoice {
  text: string[];
  title?: string;
  url?: string;
  /** Those of the text fields that hold HTML. */
  html: string[];
  /** Those that hold Markdown. */
  markdown?: string[];
  metadata?: string[];
  /** Rows of one index that have the same value here are the chunks of one document, whose id it is. */
  parent?: string;
  /** A chunk's position in its document. */
  order?: string;
}

/** What a collection follows. Servers and workers read it from the store, so it holds no secret. */
export interface SyncSource {
  cluster: ClusterAddress;
  /** As it was typed: an index, an alias, a data stream, a pattern or a list of those. */
  index: string;
  query?: Query;
  fields: FieldChoice;
  /** The paths of the mapping's `nested` objects, whose fields a query reaches only through them. */
  nested: string[];
  /** The text fields of type `semantic_text`, which only a semantic query searches. */
  semantic?: string[];
  /** The parent field or its keyword multi-field, where a search can collapse rows by it. */
  collapseBy?: string;
  lexicalOnly?: boolean;
  isPublic: boolean;
}

export async function readSource(collection: CollectionStore): Promise<SyncSource | undefined> {
  const stored = await getJson<{ format: number; source: SyncSource }>(collection.values, SYNC_SOURCE);
  if (stored) refuseNewerFormat(`The sync source of "${collection.name}"`, stored.format, FORMAT);
  return stored?.source;
}

/** Where this protects the collection, it returns only once every running server knows. */
export async function writeSource(collection: CollectionStore, source: SyncSource): Promise<void> {
  const wasProtected = (await readSource(collection))?.isPublic === false;
  await setJson(collection.values, SYNC_SOURCE, { format: FORMAT, source });
  if (!source.isPublic && !wasProtected) await sleep(2 * SOURCE_CACHE_MS);
}

/**
 * The first step of a drop. It leaves the state of a sync, so the collection reads as one that has lost its source:
 * only the admin key is let in, and a pass that is under way stops. It returns once every running process knows.
 */
export async function closeSource(collection: CollectionStore): Promise<void> {
  await writeSyncState(collection, { finishedMs: 0, scannedMs: 0, scanTookMs: 0, stored: 0 });
  await collection.values.delete(SYNC_SOURCE);
  await sleep(2 * SOURCE_CACHE_MS);
}

/**
 * Whether the collection was synced, but Redis has lost its source. Only a drop takes a source away, so the state of
 * a sync proves that there was one, and so does a document that mirrors a row.
 */
export async function isSourceLost(collection: CollectionStore, entry?: DocumentEntry): Promise<boolean> {
  const wasSynced = entry?.origin?.kind === 'index' || (await readSyncState(collection)) !== undefined;
  return wasSynced && !(await readSource(collection));
}

export function sourceLost(name: string): DocqacError {
  const message = `The store has lost the access rules of "${name}", so only the admin key can read it. Run its docqac sync again.`;
  return new DocqacError('damaged_data', message);
}

const LOST = Symbol('lost');
const recent = new RecentReads<CollectionStore>(SOURCE_CACHE_MS);

async function readSourceOrLoss(collection: CollectionStore): Promise<SyncSource | typeof LOST | undefined> {
  return (await readSource(collection)) ?? ((await isSourceLost(collection)) ? LOST : undefined);
}

export const forgetRecentSource = (collection: CollectionStore): void => recent.forget(collection);

/** `readSource` for every keystroke: at most `SOURCE_CACHE_MS` old. Throws where the source has been lost. */
export async function recentSource(collection: CollectionStore): Promise<SyncSource | undefined> {
  const source = await recent.get(collection, readSourceOrLoss);
  if (source === LOST) throw sourceLost(collection.name);
  return source;
}

/** Whether the collection mirrors an index, and still knows which. */
export async function hasSource(collection: CollectionStore): Promise<boolean> {
  return typeof (await recent.get(collection, readSourceOrLoss)) === 'object';
}

/** Whether the collection mirrors an index whose access rules apply to it, or may. Cheap enough for every request. */
export async function isProtected(collection: CollectionStore): Promise<boolean> {
  const source = await recent.get(collection, readSourceOrLoss);
  return source === LOST || source?.isPublic === false;
}
