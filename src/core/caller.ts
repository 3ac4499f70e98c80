import type { DocumentEntry } from './manifest.js';
import type { CollectionStore } from './store.js';

/** Who is asking. Every read takes one. */
export interface Caller {
  /** Set where the credential names a user; it then overrides any user that a request claims. */
  readonly user?: string;
  /** May change documents, settings and the blocklist, and see the state of ingestion. */
  readonly isAdmin: boolean;
  /** Undefined where the caller may read the whole collection. Throws where they may read none of it. */
  restrictionIn(collection: CollectionStore): Promise<Restriction | undefined>;
}

/** `isPartial`: the caller may read more documents than these, so a total is only a lower bound. */
export type FoundIds = string[] & { isPartial?: boolean };

/** The part of a collection that a caller may read. An error denies. */
export interface Restriction {
  /** Those of the entries that the caller may read, in the same order. */
  readable(entries: readonly DocumentEntry[]): Promise<DocumentEntry[]>;
  /** Ids for a collection-wide request: all the caller's, or the `limit` that best match the text. They still pass `readable`. */
  find(typed: string, limit: number): Promise<FoundIds>;
  /** One page of the caller's document ids, with an opaque cursor. They still pass `readable`. */
  list(page: { after?: string; limit: number }): Promise<{ ids: string[]; next?: string }>;
}

/** The program that opened the store, or the holder of the admin key. */
export const OWNER: Caller = { isAdmin: true, restrictionIn: async () => undefined };
