import { refuseNewerFormat } from '../core/errors.js';
import { getJson } from '../core/json-values.js';
import type { CollectionStore } from '../core/store.js';
import { SEGMENT_VERSION } from '../index/collection/segment.js';

const KEY = 'collection-index';

export interface SegmentEntry {
  /** Random, and never used again. */
  id: string;
  parts: number;
  documents: number;
  /** Of all its parts. */
  bytes: number;
  /** The numbers of its documents that were deleted or replaced. The list only grows. */
  deleted: number[];
  firstDeletedMs?: number;
}

/** The list of a collection's segments. Swapping it is the one step that changes the collection index. */
export interface Catalog {
  /** The SEGMENT_VERSION of its segments. */
  version: number;
  /** Rises with every change, so that a change that was planned before another one cannot commit after it. */
  revision: number;
  segments: SegmentEntry[];
  /**
   * Segments whose parts may be stored, but which no reader needs. One that is being written may join `segments`
   * until it expires; one that was replaced has `expiresMs` 0. So a crash leaves no part that nothing names.
   */
  unlisted: { id: string; parts: number; expiresMs: number }[];
  /** Present while stored documents may be missing from the segments. Those up to `after` have been looked at. */
  backfill?: { after?: string };
}

/** Moves segments out of use. Their parts are deleted afterwards. */
export function retire(catalog: Catalog, ids: readonly string[]): void {
  const retired = catalog.segments.filter(({ id }) => ids.includes(id));
  catalog.segments = catalog.segments.filter((segment) => !retired.includes(segment));
  catalog.unlisted.push(...retired.map(({ id, parts }) => ({ id, parts, expiresMs: 0 })));
}

/** Drops segments whose documents are still stored, and has those indexed again. */
export function discard(catalog: Catalog, ids: readonly string[]): void {
  retire(catalog, ids);
  catalog.backfill = {};
}

/** Data without an index, or with one of an older version, gets an empty one that is to be filled. */
function upgraded(name: string, stored: Catalog | undefined): Catalog {
  const catalog = stored ?? { version: 0, revision: 0, segments: [], unlisted: [] };
  refuseNewerFormat(`The index of "${name}"`, catalog.version, SEGMENT_VERSION);
  if (catalog.version < SEGMENT_VERSION)
    discard(
      catalog,
      catalog.segments.map(({ id }) => id),
    );
  return { ...catalog, version: SEGMENT_VERSION };
}

export async function readCatalog({ name, values }: CollectionStore): Promise<Catalog> {
  return upgraded(name, await getJson<Catalog>(values, KEY));
}

/** A process's changes to one catalog take turns, so that they do not make each other start again. */
const turns = new WeakMap<CollectionStore, Promise<unknown>>();

/** Has `change` edit the catalog in place, and commits that. It runs again if another process has committed meanwhile. */
export function changeCatalog<Result>(
  collection: CollectionStore,
  change: (catalog: Catalog) => Result | Promise<Result>,
): Promise<Result> {
  const { name, values } = collection;
  const commit = async (): Promise<Result> => {
    for (;;) {
      const stored = await values.get(KEY);
      const catalog = upgraded(name, stored && JSON.parse(new TextDecoder().decode(stored)));
      const result = await change(catalog);
      catalog.revision++;
      if (await values.replace(KEY, stored, Buffer.from(JSON.stringify(catalog)))) return result;
    }
  };
  const turn = (turns.get(collection) ?? Promise.resolve()).then(commit, commit);
  turns.set(collection, turn);
  return turn;
}
