import { DocqacError } from '../core/errors.js';
import type { CollectionStore } from '../core/store.js';
import { Segment } from '../index/collection/segment.js';
import { type Catalog, changeCatalog, readCatalog, retire, type SegmentEntry } from './catalog.js';
import { hashOf, pack, unpack } from './packing.js';

/** How long a process may take to store a segment's parts before it counts as dead. */
const WRITE_LEASE_MS = 5 * 60_000;
const HASH_LENGTH = hashOf('').length;

/** A part is gone or damaged. If the catalog no longer lists the segment, it was only merged away. */
export class SegmentUnreadable extends DocqacError {
  constructor(readonly segment: string) {
    super('unavailable', 'The collection index changed while it was being read. Try again.');
  }
}

/** Layout: the part's hash, then the packed part. It is not compressed, since searches read single parts on demand. */
export function packPart(part: Uint8Array): Uint8Array {
  const { hash, bytes } = pack(part, { compress: false });
  return Buffer.concat([Buffer.from(hash), bytes]);
}

export function unpackPart(stored: Uint8Array | undefined): Uint8Array | undefined {
  return stored && unpack(stored.subarray(HASH_LENGTH), Buffer.from(stored.subarray(0, HASH_LENGTH)).toString());
}

export function openSegment(collection: CollectionStore, id: string): Segment {
  return new Segment(
    (part, open) =>
      collection.structures.get(`segment ${id} ${part}`, async () => {
        const bytes = unpackPart(await collection.segmentParts(id).get(String(part)));
        if (bytes) return open(bytes);
        throw new SegmentUnreadable(id);
      }),
    (row, decode) => collection.structures.get(`postings ${id} ${row}`, decode),
  );
}

/** Every part as it is stored, unchecked. */
export function readParts(
  collection: CollectionStore,
  { id, parts }: SegmentEntry,
): Promise<(Uint8Array | undefined)[]> {
  return Promise.all(Array.from({ length: parts }, (_, part) => collection.segmentParts(id).get(String(part))));
}

/** Stores packed parts as a new segment, which no reader sees until `publishSegment`. */
export async function writeSegment(
  collection: CollectionStore,
  { parts, documents }: { parts: Uint8Array[]; documents: number },
): Promise<SegmentEntry> {
  // The id is chosen within the change, so that a move of the blobs either is seen here or sees this lease.
  const id = await changeCatalog(collection, async ({ unlisted }) => {
    const id = await collection.newSegmentId();
    unlisted.push({ id, parts: parts.length, expiresMs: Date.now() + WRITE_LEASE_MS });
    return id;
  });
  await Promise.all(parts.map((bytes, part) => collection.segmentParts(id).set(String(part), bytes)));
  return { id, parts: parts.length, documents, bytes: parts.reduce((sum, { length }) => sum + length, 0), deleted: [] };
}

/** Whether a written segment may still be published. After its lease, another process may be deleting its parts. */
export const isPublishable = ({ unlisted }: Catalog, { id }: SegmentEntry): boolean =>
  unlisted.some((each) => each.id === id && each.expiresMs > 0);

/** Lists a written segment, less these documents. Without `deleted`, it is given up. */
export function publishSegment(catalog: Catalog, written: SegmentEntry, deleted?: number[]): void {
  catalog.unlisted = catalog.unlisted.filter(({ id }) => id !== written.id);
  if (!deleted) catalog.unlisted.push({ id: written.id, parts: written.parts, expiresMs: 0 });
  else catalog.segments.push({ ...written, deleted, firstDeletedMs: deleted.length > 0 ? Date.now() : undefined });
}

/**
 * Lists a written segment in place of these, or gives it up if another process has replaced one of them first.
 * `deletedFrom` gives its deleted documents, from what the catalog now says of those that it replaces.
 */
export function replaceSegments(
  collection: CollectionStore,
  ids: readonly string[],
  written: SegmentEntry,
  deletedFrom: (now: SegmentEntry[]) => number[],
): Promise<void> {
  return changeCatalog(collection, (catalog) => {
    const now = ids.flatMap((id) => catalog.segments.find((segment) => segment.id === id) ?? []);
    if (now.length < ids.length || !isPublishable(catalog, written)) return publishSegment(catalog, written);
    retire(catalog, ids);
    publishSegment(catalog, written, deletedFrom(now));
  });
}

export const hasGarbage = ({ unlisted }: Catalog): boolean => unlisted.some(({ expiresMs }) => expiresMs < Date.now());

/** Deletes the parts of replaced segments, and of those whose writer has died. */
export async function collectGarbage(collection: CollectionStore): Promise<void> {
  if (!hasGarbage(await readCatalog(collection))) return;
  const garbage = await changeCatalog(collection, ({ unlisted }) => {
    const expired = unlisted.filter(({ expiresMs }) => expiresMs < Date.now());
    for (const segment of expired) segment.expiresMs = 0;
    return expired;
  });
  const deletions = garbage.flatMap(({ id, parts }) =>
    Array.from({ length: parts }, (_, part) => collection.segmentParts(id).delete(String(part))),
  );
  await Promise.all(deletions);
  await changeCatalog(collection, (catalog) => {
    catalog.unlisted = catalog.unlisted.filter(({ id }) => !garbage.some((gone) => gone.id === id));
  });
}
