import { getJson, setJson } from '../core/json-values.js';
import type { CollectionStore } from '../core/store.js';

export const SYNC_STATE = 'sync-state';

/** Left by the last finished pass. Losing it costs one scan and delays deletes. Times are since the epoch. */
export interface SyncState {
  finishedMs: number;
  /** When the rows were last listed one by one, and how long that took. */
  scannedMs: number;
  scanTookMs: number;
  /** The index's fingerprint when it was last in sync, and the number of documents that the collection then held. */
  fingerprint?: string;
  stored: number;
  /** When the missing documents may be deleted, if none of their rows has come back by then. */
  deletesDueMs?: number;
}

export function readSyncState(collection: CollectionStore): Promise<SyncState | undefined> {
  return getJson(collection.values, SYNC_STATE);
}

export function writeSyncState(collection: CollectionStore, state: SyncState): Promise<void> {
  return setJson(collection.values, SYNC_STATE, state);
}
