import type { Evictions } from '../core/audit.js';
import type { MemoryUse, Range } from '../core/store.js';

/** One atomic change to one shard. Removals apply before additions. */
export interface Commit {
  /** Nothing is written unless this key holds these bytes, or is absent where they are undefined. */
  expect?: { key: string; value: Uint8Array | undefined };
  /** Nor unless this set has this member. */
  expectMember?: { set: string; member: string };
  delete?: readonly string[];
  set?: readonly (readonly [key: string, value: Uint8Array])[];
  sets?: readonly SetChange[];
  increment?: Readonly<Record<string, number>>;
}

export interface SetChange {
  name: string;
  add?: readonly string[];
  remove?: readonly string[];
}

/**
 * All that SQLite and Redis must offer. A shard holds byte strings by key, ordered sets by name, and counters;
 * it is one hash tag in Redis, so nothing is atomic across shards.
 */
export interface Shards {
  get(shard: string, key: string): Promise<Uint8Array | undefined>;
  scan(shard: string, set: string, range: Range): Promise<string[]>;
  counters(shard: string): Promise<Record<string, number>>;
  /** False where an expectation did not hold. */
  commit(shard: string, commit: Commit): Promise<boolean>;
}

/** What an audit needs of a backend that can lose single keys. */
export interface Inventory {
  has(shard: string, key: string): Promise<boolean>;
  /** The rest of each key that starts with the key prefix, in every shard that starts with the shard prefix. Keys may repeat. */
  keysAfter(shardPrefix: string, keyPrefix: string): AsyncIterable<string>;
  evictions(): Promise<Evictions>;
}

export interface Backend extends Shards {
  readonly inventory?: Inventory;
  /** Where the data is, for messages. Holds no password. */
  readonly location: string;
  readonly lastWriteFailure?: Error;
  /** Where the backend owns its files: leaves nothing in them of what has been deleted. */
  purge?(): Promise<void>;
  memory(): Promise<MemoryUse | undefined>;
  close(): Promise<void>;
}

/** The first members that a range admits start here, and the last stand before `end`. */
export function boundsOf({ prefix = '', after }: Range): { start: Buffer; end: Buffer } {
  const first = Buffer.from(prefix);
  const next = after === undefined ? first : Buffer.from(`${after}\0`);
  // No UTF-8 sequence holds 0xff.
  return { start: next.compare(first) > 0 ? next : first, end: Buffer.concat([first, Buffer.of(0xff)]) };
}

export function isSameValue(a: Uint8Array | undefined, b: Uint8Array | undefined): boolean {
  return a && b ? Buffer.compare(a, b) === 0 : a === b;
}

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** A plain array that starts on an 8-byte boundary and holds on to no larger buffer. */
export function standalone(bytes: Uint8Array): Uint8Array {
  return bytes.byteLength === bytes.buffer.byteLength ? new Uint8Array(bytes.buffer) : new Uint8Array(bytes);
}
