import type { RecentReads } from '../core/recent-reads.js';
import type { CollectionStore } from '../core/store.js';
import type { InferencePools } from './inference/pools.js';

/** All that the read use cases need beyond their collection. They report problems here, and repair nothing themselves. */
export interface SearchContext {
  /** Facts from the store, kept for about a second. Never holds an access decision. */
  readonly recent: RecentReads;
  collections(): Promise<string[]>;
  inference(): Promise<InferencePools>;
  noticeNoModel(error: unknown): void;
  /** A blob that can be made again from the document's text has failed its checksum. */
  onDamagedBlob(collection: CollectionStore, id: string): void;
  /** An earlier release compiled this scope's log trie. */
  onOutdatedLog(collection: CollectionStore, scope: string): void;
}
