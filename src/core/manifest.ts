import type { Omission } from './document.js';
import type { Failure } from './errors.js';
import type { Metadata } from './metadata.js';

/** Stored in each manifest. Change it whenever the same text would get another trie. */
export const RANKER_NAME = 'phrase-ranker-8';

export type Stage = 'lexical' | 'semantic';

/** `content` is the users' data: the document's text, title, URL, summary and pages. `original` is the PDF that it was read from. The rest is rebuilt from `content`. */
export type BlobName =
  | 'content'
  | 'trie'
  | 'concordance'
  | 'chunks'
  | 'bm25'
  | 'keyphrases'
  | 'vectors'
  | 'hnsw'
  | 'summary'
  | 'mentions'
  | 'original';

export type ReusableName = Extract<BlobName, 'vectors' | 'mentions'>;

export type Blobs = Partial<Record<BlobName, Uint8Array>>;

/** One of a document's best phrases, normalised, with its probability in the document. */
export type Topic = [phrase: string, probability: number];

/** What the lexical stage learns of a document besides its blobs. */
export interface Description {
  /** The document's own title, else its first heading, else its id. */
  title: string;
  url?: string;
  metadata?: Metadata;
  /** ISO 639-1. */
  language: string;
  words: number;
  /** Whether any of the text was read by OCR. */
  ocr?: boolean;
  leftOut?: Omission[];
}

/** One of the rows that were joined into a document. It lies in the origin's index. */
export interface JoinedRow extends Pick<IndexOrigin, 'id' | 'routing' | 'isIdShared' | 'digest'> {
  /** Absent where they are the origin's. */
  fields?: string[];
}

/** The row of a search index that a document mirrors, or the parent whose `rows` it joins. */
export interface IndexOrigin {
  kind: 'index';
  index: string;
  indexUuid: string;
  id: string;
  routing?: string;
  /** Another row has the same `_id`, so the `_id` alone does not say which is meant. */
  isIdShared?: true;
  /** Changes whenever the row does, or the choice of fields. */
  version: string;
  /** The source fields that gave anything, metadata included. A caller must be able to read them all. */
  fields: string[];
  /** The hash of those fields' values. */
  digest: string;
  /** A caller must be able to read every one. */
  rows?: JoinedRow[];
}

export interface FileOrigin {
  kind: 'file';
  /** The absolute path that was named: a folder, or the file itself. */
  root: string;
  path: string;
  size: number;
  modifiedMs: number;
  /** The version of the reader that the file was given to. Release 0.1.0 named none. */
  reader?: string;
  /** The encoding that was named for it. */
  encoding?: string;
  /** The OCR language that was named for it, or `off`. */
  ocr?: string;
}

/** A record of a JSONL, JSON or CSV file. */
export interface RecordOrigin extends Pick<FileOrigin, 'root' | 'path'> {
  kind: 'record';
}

export type Origin = IndexOrigin | FileOrigin | RecordOrigin;

/** The small record whose swap publishes a document. */
export interface Manifest extends Description {
  generation: number;
  /** The last stage that was published. */
  stage: Stage;
  /** Each blob's content hash: its checksum, and its key in every cache. */
  blobs: Partial<Record<BlobName, string>>;
  /** The models that made the blobs. `siteRanker` names the collection's own ranker, if one was used. */
  models: { ranker: string; siteRanker?: string; embedder?: string };
  /** Where this text came from. Access is checked against it, never against a newer edit's origin. */
  origin?: Origin;
}

/** `suggestible`: the lexical stage is published, and the semantic one is pending or, with a `failure`, set aside. */
export type DocumentState = 'queued' | 'suggestible' | 'ready' | 'failed';

/** All that a store knows of one document. While an edit is queued or has failed, the old manifest still serves. */
export interface DocumentEntry {
  id: string;
  /** Of the last accepted edit. Never repeats for an id, even after a delete. */
  generation: number;
  state: DocumentState;
  origin?: Origin;
  failure?: Failure;
  manifest?: Manifest;
  /** The hash of the last accepted input. */
  digest?: string;
  /** The size of that input, while it is stored: until it is published, or has failed for good. */
  inputBytes?: number;
  /** No semantic stage was asked for. */
  lexicalOnly?: boolean;
  /** The published blobs are damaged or outdated, and are to be made again from `content`. */
  needsRebuild?: boolean;
  /** The queued file has scanned pages, and waits for the `read` job. */
  needsOcr?: boolean;
  /** A reader has opened it, so its pending stages go first. */
  isUrgent?: boolean;
  /** The hashes of an earlier version's blobs, which are kept until the semantic stage has reused what did not change. */
  reusable?: Record<ReusableName, string>;
  leftovers?: Leftovers;
}

/** What a publish or a delete has yet to change outside the document's partition. */
export interface Leftovers {
  /** The document was deleted, so its logged searches must go. */
  searches?: boolean;
}

/** One published version of a document. */
export interface PublishedDocument {
  readonly id: string;
  readonly manifest: Manifest;
  /** Verified, uncompressed and 8-byte aligned. The manifest must list the name. */
  blob(name: BlobName): Promise<Uint8Array>;
}
