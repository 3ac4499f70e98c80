import type { Failure } from './errors.js';
import type { BlobName, DocumentEntry, DocumentState, Manifest, Origin } from './manifest.js';

export type StateCounts = Record<DocumentState, number>;

export interface DocumentPage {
  entries: DocumentEntry[];
  /** An opaque cursor; absent on the last page. */
  next?: string;
}

/** The reading half of a collection's documents. */
export interface DocumentReader {
  entry(id: string): Promise<DocumentEntry | undefined>;
  /** For every keystroke: up to a second behind other processes, never behind this one. Do not change the result. */
  recentEntry(id: string): Promise<DocumentEntry | undefined>;
  /**
   * Verified, uncompressed and 8-byte aligned. Undefined once the manifest has been replaced: read the entry again.
   * Throws `damaged_data` where the stored bytes are not those that the current manifest names.
   */
  blob(id: string, manifest: Manifest, name: BlobName): Promise<Uint8Array | undefined>;
  /** In the order of the ids' UTF-8 bytes. */
  list(page: { after?: string; limit: number }): Promise<DocumentPage>;
  /** Costs the same at any size of collection. */
  counts(): Promise<StateCounts>;
}

/** Bytes as they rest in a store, compressed, with the hash of what they unpack to. */
export interface PackedBlob {
  hash: string;
  bytes: Uint8Array;
}

export type PackedBlobs = Partial<Record<BlobName, PackedBlob>>;

/**
 * A set of ids that is kept in the same step as the entries. `lexical`, `read`, `semantic` and `untidy` are the pending
 * marks; `parked` documents are suggestible, but their semantic stage failed; `partial` ones lack part of their file.
 * `urgent` ones have a stage pending, and a reader who waits for it.
 */
export type Mark = 'stored' | 'lexical' | 'read' | 'semantic' | 'urgent' | 'untidy' | 'parked' | 'partial' | 'failed';

export interface Tally extends Record<Mark | 'queued' | 'ready', number> {
  /** Of input that waits for the lexical stage. Scans are not counted, so that they never keep other input out. */
  queuedBytes: number;
  /** These only rise: how often input has been accepted, and each stage published. */
  accepted: number;
  indexed: number;
  embedded: number;
  /** Only rises: how often a document that came from a file of records has failed, gone or changed its origin. */
  displaced: number;
}

/** Which stored documents an input may replace. Under every policy, only a row replaces a synced document. */
export interface ReplacePolicy {
  /** `same-source`: those from the same file or folder. `synced`: those from an index. `none`: the id is a repeat. */
  replaces: 'any' | 'same-source' | 'synced' | 'none';
  /** Documents from these files are treated as under `none`. */
  keptFiles?: ReadonlySet<string>;
}

/** A write with a condition applies only to a document that has these values. */
export interface Condition {
  generation?: number;
  originKind?: Origin['kind'];
}

export interface Edit {
  /** Without one, the edit keeps the stored text and changes only the rest. */
  input?: PackedBlob;
  origin?: Origin;
  lexicalOnly?: boolean;
  /** By default the edit replaces any document. */
  policy?: ReplacePolicy;
}

export interface Acceptance {
  /** `unchanged`: the same input was there already. It may still have a stage pending. */
  outcome: 'created' | 'updated' | 'unchanged';
  entry: DocumentEntry;
  previous?: DocumentEntry;
  /** The input is unchanged, but other models made its blobs, so it is indexed again. */
  isReindexed?: boolean;
}

export interface LexicalResult extends Omit<Manifest, 'generation' | 'stage' | 'blobs' | 'origin'> {
  blobs: PackedBlobs;
}

export interface SemanticResult {
  embedder: string;
  blobs: PackedBlobs;
}

/** An entry, or what is left of a deleted one until its leftovers are cleared. */
export interface DocumentRecord extends Omit<DocumentEntry, 'state'> {
  state: DocumentState | 'deleted';
}

/**
 * Each write is one atomic step on one document. Those that end a job take the record that the job started from,
 * and do nothing, returning undefined, if a later edit or a delete has overtaken it.
 */
export interface DocumentStore extends DocumentReader {
  /** Throws `conflict` where the edit's policy forbids it. A document that does not meet `only` is left unchanged. */
  accept(id: string, edit: Edit, only?: Condition): Promise<Acceptance>;
  /** Records an edit whose input could not be had. The published version keeps serving. */
  reject(id: string, failure: Failure, edit: Omit<Edit, 'input'>): Promise<void>;
  /** Undefined where there was nothing to delete, or it did not meet `only`. */
  remove(id: string, only?: Condition): Promise<DocumentRecord | undefined>;
  /** Makes a failed stage pending again, where its input is still stored. */
  retry(id: string): Promise<DocumentRecord | undefined>;
  requestRebuild(id: string): Promise<DocumentRecord | undefined>;
  /** Puts a document's pending stages ahead of the backlog. Undefined if it has none, or they are ahead already. */
  expedite(id: string): Promise<DocumentRecord | undefined>;

  /** As `list`, without reading the records. */
  ids(page: { after?: string; limit: number }): Promise<{ ids: string[]; next?: string }>;
  record(id: string): Promise<DocumentRecord | undefined>;
  /** A blob or the queued input as it rests, unverified. */
  packed(id: string, name: BlobName | 'input'): Promise<Uint8Array | undefined>;
  /** Hands a queued file to the `read` job. */
  deferToOcr(from: DocumentRecord): Promise<DocumentRecord | undefined>;
  publishLexical(from: DocumentRecord, result: LexicalResult): Promise<DocumentRecord | undefined>;
  publishSemantic(from: DocumentRecord, result: SemanticResult): Promise<DocumentRecord | undefined>;
  /** Input that can never succeed is dropped: a share's scanned PDFs would otherwise fill the store. */
  fail(from: DocumentRecord, failure: Failure, keepsInput: boolean): Promise<DocumentRecord | undefined>;
  /** False if the document was published again or deleted since `from`. */
  clearLeftovers(from: DocumentRecord): Promise<boolean>;

  /** Pages of all entries, in the order of `list`. */
  entries(pageSize?: number): AsyncIterable<DocumentEntry[]>;
  /** Pages of ids, in no useful order. An id that has the mark throughout comes exactly once. */
  marked(mark: Mark): AsyncIterable<string[]>;
  /** Costs the same at any size of collection. */
  tally(): Promise<Tally>;
}
