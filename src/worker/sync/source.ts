import { setTimeout as sleep } from 'node:timers/promises';
import { DocqacError } from '../../core/errors.js';
import { getJson, setJson } from '../../core/json-values.js';
import { RecentReads } from '../../core/recent-reads.js';
import type { CollectionStore } from '../../core/store.js';
import type { ClusterAddress, Query } from '../../infra/elasticsearch/driver.js';

const KEY = 'sync-source';
const FORMAT = 1;
const SOURCE_CACHE_MS = 400;

/** Which fields of a row make its document. Each is a dotted path into `_source`. */
export interface FieldChoice {
  text: string[];
  title?: string;
  url?: string;
  /** Those of the text fields that hold HTML. */
  html: string[];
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
  lexicalOnly?: boolean;
  isPublic: boolean;
}

export async function readSource(collection: CollectionStore): Promise<SyncSource | undefined> {
  const stored = await getJson<{ format: number; source: SyncSource }>(collection.values, KEY);
  if (stored && stored.format > FORMAT) {
    const message = `A newer docqac synced "${collection.name}" (format ${stored.format}). Upgrade this one.`;
    throw new DocqacError('newer_format', message);
  }
  return stored?.source;
}

/** Where this protects the collection, it returns only once every running server knows. */
export async function writeSource(collection: CollectionStore, source: SyncSource): Promise<void> {
  const wasProtected = (await readSource(collection))?.isPublic === false;
  await setJson(collection.values, KEY, { format: FORMAT, source });
  if (!source.isPublic && !wasProtected) await sleep(2 * SOURCE_CACHE_MS);
}

const recent = new RecentReads<CollectionStore>(SOURCE_CACHE_MS);

/** `readSource` for every keystroke: at most `SOURCE_CACHE_MS` old. */
export function recentSource(collection: CollectionStore): Promise<SyncSource | undefined> {
  return recent.get(collection, readSource);
}

/** Whether the collection mirrors an index whose access rules apply to it. Cheap enough for every request. */
export async function isProtected(collection: CollectionStore): Promise<boolean> {
  return (await recentSource(collection))?.isPublic === false;
}
