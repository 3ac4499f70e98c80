import type { DocumentPage } from '../core/document-store.js';
import { DocqacError } from '../core/errors.js';
import { type Filter, parseFilter, passesFilter } from '../core/filter.js';
import { LIMITS } from '../core/limits.js';
import type { DocumentEntry, DocumentState } from '../core/manifest.js';
import type { DocumentListResponse, ListRequest } from '../core/wire.js';
import type { CollectionReader } from './collection-reader.js';
import { openView } from './collection-view.js';
import { nameCandidates } from './name-candidates.js';

type Page = { after?: string; limit: number };

/** For one page, no more of the caller's documents are looked at. The cursor goes on from there. */
export const MOST_SCANNED = 50_000;

/** A total that the store does not keep is counted over so many documents. A cluster may be asked about each of a restricted reader's. */
export const MOST_COUNTED = { open: 10_000, restricted: 1000 };

const STATES: DocumentState[] = ['queued', 'suggestible', 'ready', 'failed'];

export interface Narrowing {
  filter?: Filter;
  state?: DocumentState;
  /** Folded words, each of which the id or the title must contain. */
  words: string[];
  /** In the list's order, the only ids that may have those words. */
  among?: string[];
}

const fold = (text: string): string => text.normalize('NFKD').toUpperCase().replace(/\p{M}/gu, '');

/** Undefined where the request asks for the whole list. */
export async function narrowingOf(
  reader: CollectionReader,
  { filter: conditions, state, name = '' }: ListRequest,
): Promise<Narrowing | undefined> {
  if (state !== undefined && !STATES.includes(state)) {
    throw new DocqacError('invalid_input', `"state" must be one of ${STATES.join(', ')}.`);
  }
  if (typeof name !== 'string') throw new DocqacError('invalid_input', '"name" must be a string.');
  const [filter, words] = [parseFilter(conditions), fold(name).match(/\S+/g) ?? []];
  if (!filter && !state && words.length === 0) return undefined;
  const candidates = reader.restriction ? undefined : await nameCandidates(reader.collection, words);
  const among = candidates?.sort((a, b) => (sortKeyOf(a) < sortKeyOf(b) ? -1 : 1));
  return { filter, state, words, among };
}

function passes({ id, state, manifest }: DocumentEntry, narrowing: Narrowing): boolean {
  if ((narrowing.state ?? state) !== state || !passesFilter(manifest?.metadata, narrowing.filter)) return false;
  const names = narrowing.words.length > 0 ? fold(`${id} ${manifest?.title ?? ''}`) : '';
  return narrowing.words.every((word) => names.includes(word));
}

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
  return pageOf(
    firstKeys().map((key) => byKey.get(key) as string),
    { limit },
  );
}

function pageOf(among: readonly string[], { after = '', limit }: Page): { ids: string[]; next?: string } {
  const least = sortKeyOf(after);
  const ids = among.filter((id) => sortKeyOf(id) > least);
  return { ids: ids.slice(0, limit), next: ids.length > limit ? ids[limit - 1] : undefined };
}

/** One batch of the caller's ids, and those of its documents that pass and that the caller may read. */
async function scanBatch(
  reader: CollectionReader,
  narrowing: Narrowing,
  page: Page,
): Promise<{ ids: string[]; next?: string; passing: DocumentEntry[] }> {
  const { restriction, collection } = reader;
  const { filter, among } = narrowing;
  const { ids, next } = await (restriction?.list(page) ??
    (among && pageOf(among, page)) ??
    (filter ? indexedIds(reader, filter, page) : collection.documents.ids(page)));
  const stored = await Promise.all(ids.map((id) => collection.documents.entry(id)));
  return { ids, next, passing: await reader.readable(stored.filter((entry) => entry && passes(entry, narrowing))) };
}

export async function countDocuments(
  reader: CollectionReader,
  narrowing: Narrowing = { words: [] },
): Promise<Pick<DocumentListResponse, 'total' | 'isTotalLowerBound'>> {
  const { filter, state, words } = narrowing;
  if (!reader.restriction && !filter && words.length === 0) {
    const { documents } = reader.collection;
    // This refuses a collection that has lost the record of its protection.
    await reader.readable((await documents.list({ limit: 1 })).entries);
    const counts = await documents.counts();
    return { total: (state ? [state] : STATES).reduce((sum, each) => sum + counts[each], 0) };
  }
  const most = MOST_COUNTED[reader.restriction ? 'restricted' : 'open'];
  let [total, after]: [number, string?] = [0];
  for (let scanned = 0; scanned < most; scanned += LIMITS.listPage) {
    const { passing, next } = await scanBatch(reader, narrowing, { after, limit: LIMITS.listPage });
    total += passing.length;
    if (next === undefined) return { total };
    after = next;
  }
  return { total, isTotalLowerBound: true };
}

/** A full page of the documents that pass and that the caller may read, in the order of the whole list. */
export async function listFiltered(reader: CollectionReader, narrowing: Narrowing, page: Page): Promise<DocumentPage> {
  const entries: DocumentEntry[] = [];
  const isIndexEnough = !reader.restriction && !narrowing.state && narrowing.words.length === 0;
  const batchSize = isIndexEnough ? page.limit : LIMITS.listPage;
  let [after, limit] = [page.after, batchSize];
  for (let scanned = 0; entries.length < page.limit && scanned < MOST_SCANNED; ) {
    const { ids, next, passing } = await scanBatch(reader, narrowing, { after, limit });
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
