import { DocqacError } from '../core/errors.js';
import type { Filter } from '../core/filter.js';
import type { Sized } from '../core/structure-cache.js';
import { SegmentView } from '../index/collection/segment-view.js';
import { type Catalog, readCatalog } from '../store/catalog.js';
import { openSegment } from '../store/segments.js';
import type { CollectionReader } from './collection-reader.js';

/** The index lacks stored documents, so any answer from it could be wrong. */
export class IndexIncomplete extends DocqacError {
  constructor(name: string) {
    super('still_indexing', `The index of "${name}" is being built from its stored documents. Try again shortly.`);
  }
}

/** The collection index as one request sees it. */
export interface CollectionView {
  /** Those with a visible document. */
  segments: SegmentView[];
  /** Of the visible documents, the commonest first. English where there are none. */
  languages: string[];
  /** Tells views of one collection apart in a cache, but for a restricted caller's. */
  filterKey?: string;
  /** For a restricted caller, the documents that they may read, likeliest first. */
  readable?: string[];
  /** The caller may read more documents than the cluster was asked for. */
  isPartial?: boolean;
}

export const recentCatalog = (reader: CollectionReader): Promise<Catalog> =>
  reader.recent('catalog', () => readCatalog(reader.collection));

async function openViews(
  { collection }: CollectionReader,
  { segments }: Catalog,
  narrowing: { filter?: Filter; only?: readonly { id: string; generation: number }[] },
): Promise<CollectionView> {
  const views = segments.map(({ id, deleted }) => {
    const name = `view ${id} ${deleted.length} ${narrowing.filter?.key}`;
    // What a caller may read is decided for each request, and never cached.
    const keep = <Value extends Sized>(key: string, make: () => Promise<Value>): Value | Promise<Value> =>
      narrowing.only ? make() : collection.structures.get(`${key}/${name}`, make);
    return keep('', async () => {
      const segment = openSegment(collection, id);
      return new SegmentView(segment, await segment.documents(), { ...narrowing, deleted }, keep);
    });
  });
  const visible = (await Promise.all(views)).filter(({ size }) => size > 0);
  const counts = new Map<string, number>();
  for (const view of visible) {
    for (const [language, count] of view.languages) counts.set(language, (counts.get(language) ?? 0) + count);
  }
  const languages = [...counts].sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1)).map(([language]) => language);
  return { segments: visible, languages: languages.length > 0 ? languages : ['en'], filterKey: narrowing.filter?.key };
}

/** Every indexed document, whoever asks. Nothing from it may reach a caller before the access check. */
export async function uncheckedView(reader: CollectionReader): Promise<CollectionView> {
  return openViews(reader, await recentCatalog(reader), {});
}

/**
 * The documents that the caller may read and that pass the filter. Where a cluster decides what the caller may read,
 * its own search chooses the `limit` that best match the typed text, to which the pinned ones are added.
 */
export async function openView(
  reader: CollectionReader,
  { filter, typed, limit, pinned = [] }: { filter?: Filter; typed: string; limit: number; pinned?: string[] },
): Promise<CollectionView> {
  const { collection, restriction } = reader;
  const catalog = await recentCatalog(reader);
  if (catalog.segments.length === 0) await reader.checkExists();
  if (catalog.backfill) throw new IndexIncomplete(collection.name);
  if (!restriction) return openViews(reader, catalog, { filter });
  const ids = await restriction.find(typed, limit);
  const only = (await reader.openAll([...new Set([...ids, ...pinned])])).map(({ id, manifest: { generation } }) => ({
    id,
    generation,
  }));
  return {
    ...(await openViews(reader, catalog, { filter, only })),
    readable: only.map(({ id }) => id),
    isPartial: ids.isPartial,
  };
}
