import type { Reporter } from '../core/progress.js';
import type { Queue } from '../core/queue.js';
import type { Store } from '../core/store.js';
import type { Settings } from '../infra/settings/settings.js';

/** What writing documents needs. The queue is open. */
export interface WriteContext {
  store: Store;
  queue: Queue;
  settings: Settings;
  reporter: Reporter;
}

/** What an ingestion use case is given. Opening the queue may start a worker, so it happens only on request. */
export interface IngestContext extends Omit<WriteContext, 'queue'> {
  writer(): Promise<WriteContext>;
}
