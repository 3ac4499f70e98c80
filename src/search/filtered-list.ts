import type { DocumentPage } from '../core/document-store.js';
import { type Filter, passesFilter } from '../core/filter.js';
import { LIMITS } from '../core/limits.js';
import type { DocumentEntry } from '../core/manifest.js';
import type { CollectionReader } from './collection-reader.js';
import { openView } from './collection-view.js';

type Page = { after?: string; limit: number };

/** For one page of a restricted reader's list, no more of their documents are looked at. The cursor goes on from there. */
export const MOST_SCANNED = 50_000;

/** Sorts as UTF-8 does, and so as the store does: characters beyond U+FFFF come last. */
const sortKeyOf = (id: string): string =>
  id.replace(/[\ud800-\udbff\uffff]/g, (unit) => `\uffff${unit === '\uffff' ? '\0' : unit}`);

/** One page of the ids that the collection index has for the filter. It reads no document, so a rare value costs little. */
async function indexedIds(
  reader: CollectionReader,
  filter: Filter,
  { after = '', limit }: Page,
): Promise<{ ids: string[]; next?: string }> {
  const least = sortKeyOf(after);
  const byKey = new Map<string, string>();
  let most: string | undefined;
  const firstKeys = (): string[] => [...byKey.keys()].sort();
  for (const { segment, mask } of (await openView(reader, { filter, typed: '', limit })).segments) {
    const table = await segment.documents();
    for (let document = 0; document < table.size; document++) {
      if (mask && !mask[document]) continue;
      const id = table.idAt(document);
      const key = sortKeyOf(id);
      if (key <= least || (most !== undefined && key > most)) continue;
      if (byKey.set(key, id).size < 4 * limit) continue;
      const keys = firstKeys();
      most = keys[limit];
      for (const late of keys.slice(limit + 1)) byKey.delete(late);
    }
  }
  const ids = firstKeys().map((key) => byKey.get(key) as string);
  return { ids: ids.slice(0, limit), next: ids.length > limit ? ids[limit - 1] : undefined };
}

/** A full page of the documents that pass a filter and that the caller may read, in the order of the whole list. */
export async function listFiltered(reader: CollectionReader, filter: Filter, page: Page): Promise<DocumentPage> {
  const { restriction, collection } = reader;
  const entries: DocumentEntry[] = [];
  const batchSize = restriction ? LIMITS.listPage : page.limit;
  let [after, limit] = [page.after, batchSize];
  for (let scanned = 0; entries.length < page.limit && scanned < MOST_SCANNED; ) {
    const { ids, next } = await (restriction?.list({ after, limit }) ?? indexedIds(reader, filter, { after, limit }));
    const stored = await Promise.all(ids.map((id) => collection.documents.entry(id)));
    const passing = await reader.readable(stored.filter((entry) => passesFilter(entry?.manifest?.metadata, filter)));
    const surplus = passing.at(page.limit - entries.length);
    if (surplus) {
      // Cursors are opaque, so the one for the middle of a batch is had by asking for a shorter batch.
      limit = ids.indexOf(surplus.id);
      continue;
    }
    entries.push(...passing);
    if (next === undefined) return { entries };
    scanned += limit;
    [after, limit] = [next, batchSize];
  }
  return { entries, next: after };
}
