import type { Reporter } from '../core/progress.js';
import type { Queue } from '../core/queue.js';
import type { Store } from '../core/store.js';
import { LmdbBackend } from './lmdb/lmdb-backend.js';
import type { Settings } from './settings/settings.js';
import { BackendStore } from './store/backend-store.js';

/** Creates nothing: a missing data folder reads as empty until the first write. */
export async function openStore(settings: Settings, _reporter: Reporter): Promise<Store> {
  return BackendStore.open(new LmdbBackend(settings.data));
}

/** Close it before the store. */
export async function openQueue(_settings: Settings, _store: Store): Promise<Queue> {
  const { LocalQueue } = await import('./queue/local-queue.js');
  return new LocalQueue();
}
