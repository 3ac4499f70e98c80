import type { BlobName, DocumentEntry, DocumentState, Manifest } from './manifest.js';

export type StateCounts = Record<DocumentState, number>;

export interface DocumentPage {
  entries: DocumentEntry[];
  /** An opaque cursor; absent on the last page. */
  next?: string;
}

/** The reading half of a collection's documents. */
export interface DocumentReader {
  entry(id: string): Promise<DocumentEntry | undefined>;
  /** Verified, uncompressed and 8-byte aligned. Undefined once the manifest has been replaced: read the entry again. */
  blob(id: string, manifest: Manifest, name: BlobName): Promise<Uint8Array | undefined>;
  list(page: { after?: string; limit: number }): Promise<DocumentPage>;
  /** Costs the same at any size of collection. */
  counts(): Promise<StateCounts>;
}

export interface DocumentStore extends DocumentReader {}
