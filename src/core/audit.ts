import type { StateCounts } from './document-store.js';
import type { DocumentEntry } from './manifest.js';

/** What a store can tell of its own evictions. */
export interface Evictions {
  /** Why it refuses writes, with the remedy, while its policy may evict our data. */
  refusal?: string;
  /** Evicted since it last started, other programs' keys included. */
  keys: number;
}

/** How a collection's stored keys differ from what its records say. */
export interface Findings {
  /** Documents whose record or text is gone. Only their source can bring them back. */
  lost: string[];
  /** Documents that lack a blob which can be rebuilt from their text. */
  unindexed: string[];
  /** Whether marks or counters disagree with the records. */
  isMiscounted: boolean;
  /** Counted from the records, without the lost documents. */
  counts: StateCounts;
}

/** Finds what a store that can lose single keys, which is Redis, has lost. */
export interface Auditor {
  evictions(): Promise<Evictions>;
  /**
   * Reads every record, and is safe beside other writers. `visit` gets each document that is not lost.
   * `repair` corrects marks and counters, marks the unindexed for a rebuild, and lets new input replace the lost.
   */
  audit(options: { repair: boolean; visit(entry: DocumentEntry): Promise<void> }): Promise<Findings>;
  /** Writes both copies again of each value that is stored twice. */
  restoreCopies(): Promise<void>;
}
