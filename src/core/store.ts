import type { Auditor } from './audit.js';
import type { DocumentStore } from './document-store.js';
import type { Reporter } from './progress.js';
import type { StructureCache } from './structure-cache.js';

/** Everything that docqac keeps: SQLite when embedded, Redis when shared. */
export interface Store {
  /** Opened blobs and log tries of all collections, within `--cache-mb`. */
  readonly structures: StructureCache;
  /** A handle; nothing is read or written until it is used. */
  collection(name: string): CollectionStore;
  /** The names of the collections that have been written to. */
  collections(): Promise<string[]>;
  /** How full the store's memory is, where it has a limit. */
  memory(): Promise<MemoryUse | undefined>;
  /** The folder or bucket that new blobs go to. Undefined while that is the store itself. */
  blobLocation(): Promise<string | undefined>;
  /** Moves every blob to a folder, a bucket or, with none, the store itself, while other processes go on working. */
  moveBlobs(to: string | undefined, reporter: Reporter): Promise<MoveReport>;
  /** Takes note that the folder or bucket, with all its blobs, now has this address. */
  relocateBlobs(to: string): Promise<void>;
  close(): Promise<void>;
}

export interface MoveReport {
  documents: number;
  bytes: number;
  /** As COLLECTION/ID, the documents whose record or blobs could not be read. They were left where they are. */
  unreadable: string[];
}

export type SegmentParts = Pick<Values, 'get' | 'set' | 'delete'>;

export interface MemoryUse {
  usedBytes: number;
  limitBytes: number;
}

export interface CollectionStore {
  readonly name: string;
  readonly documents: DocumentStore;
  /** The cache of the whole store. */
  readonly structures: StructureCache;
  /** Settings, sync cursors and the compiled tries of the query log. */
  readonly values: Values;
  /** Absent where the store cannot lose single keys. */
  readonly auditor?: Auditor;
  /** The parts of one segment of the collection index, by number. Redis Cluster spreads segments over its nodes. */
  segmentParts(segment: string): SegmentParts;
  /** An id that has never been used, for a segment whose parts will be where new blobs go. */
  newSegmentId(): Promise<string>;
  /** Whether new blobs take up Redis's memory, and not room in a data folder, a folder or a bucket. */
  areBlobsInMemory(): Promise<boolean>;
  /** Deletes from a folder or a bucket the blobs that no record has named for `--blob-grace-seconds`. */
  collectBlobs(signal?: AbortSignal): Promise<void>;
  /** The query log. */
  orderedSet(name: string): OrderedSet;
  /** Claims room for input that is about to be queued, or says why there is none for now. */
  reserve(bytes: number): Promise<string | undefined>;
  /** Leaves no trace of what has been deleted in a data folder, by writing all of it anew. Redis's files are its own. */
  purge(): Promise<void>;
  /** The last write to a data folder that failed in this process, as on a full disk. Each failure is a new object. */
  lastWriteFailure(): Error | undefined;
}

/** Byte strings by key. Each call is atomic; nothing spans two keys. */
export interface Values {
  /** The bytes are the caller's to keep, and 8-byte aligned. */
  get(key: string): Promise<Uint8Array | undefined>;
  set(key: string, value: Uint8Array): Promise<void>;
  /** Writes only if the key still holds `expected`, or is absent where that is undefined. */
  replace(key: string, expected: Uint8Array | undefined, value: Uint8Array): Promise<boolean>;
  delete(key: string): Promise<void>;
}

export interface Range {
  prefix?: string;
  /** Exclusive. */
  after?: string;
  limit: number;
}

/** Strings of up to 1,700 UTF-8 bytes, in the order of those bytes. Members may hold control characters. */
export interface OrderedSet {
  /** Atomic; removes, then adds. */
  update(change: { add?: readonly string[]; remove?: readonly string[] }): Promise<void>;
  scan(range: Range): Promise<string[]>;
}
