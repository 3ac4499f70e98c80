import { DocqacError, hasCode } from '../core/errors.js';
import type { DocumentEntry } from '../core/manifest.js';
import type { CollectionStore } from '../core/store.js';
import type { SyncSource } from '../store/sync-source.js';
import { type ClusterView, searchAs } from './cluster-view.js';
import { documentIdOfHit, mirroredRowOf } from './mirrors.js';
import { rowsOf } from './row-check.js';

/** Rows, or stored documents, for each request while a page is being filled. */
const STEP = 1000;
const BY_ID = 'id.';

export interface Lister {
  collection: CollectionStore;
  source: SyncSource;
  view: ClusterView;
  readable(entries: readonly DocumentEntry[]): Promise<DocumentEntry[]>;
}

interface Page {
  ids: string[];
  next?: string;
}

/** Pages by sequence number, as `_id` cannot be sorted. Shards repeat those, so the cursor also counts the ties. */
async function listBySequence({ collection, source, view }: Lister, after: string, limit: number): Promise<Page> {
  const cursor = /^(\d{1,15})\.(\d{1,4})$/.exec(after);
  if (!cursor) throw new DocqacError('invalid_input', '"after" is no cursor. Pass the "next" of the page before.');
  let [least, ties] = [Number(cursor[1]), Number(cursor[2])];
  const { parent } = source.fields;
  const size = parent ? STEP : limit + 1;
  const ids = new Set<string>();
  for (;;) {
    const filter = [{ range: { _seq_no: { gte: least } } }, ...(source.query ? [source.query] : [])];
    const options = {
      from: ties,
      size,
      sort: ['_seq_no'],
      seq_no_primary_term: true,
      _source: parent ? [parent] : false,
    };
    const hits = await searchAs(view, source, { filter }, options);
    // A joined document is listed at one of its rows only, so that no later page repeats it.
    const listed = await Promise.all(
      hits.map(async (hit) => {
        const id = await documentIdOfHit(collection, source, hit);
        const first = parent && mirroredRowOf(await collection.documents.recentEntry(id))?.rows?.[0];
        return !parent || (first && first.id === hit._id && first.routing === hit._routing) ? id : undefined;
      }),
    );
    for (const [n, { _seq_no = 0 }] of hits.entries()) {
      if (_seq_no !== least) [least, ties] = [_seq_no, 0];
      if (listed[n] !== undefined && ids.size === limit) return { ids: [...ids], next: `${least}.${ties}` };
      if (listed[n] !== undefined) ids.add(listed[n]);
      ties++;
    }
    if (hits.length < size) return { ids: [...ids] };
  }
}

/** Walks the stored documents in order of id. The cursor is a readable id, so it names no document that is hidden. */
async function listById(
  { collection, source, view, readable }: Lister,
  after: string | undefined,
  limit: number,
): Promise<Page> {
  const ids: string[] = [];
  let next = after;
  do {
    const page = await collection.documents.list({ after: next, limit: STEP });
    const firstRows = page.entries.map(mirroredRowOf).map((origin) => origin && rowsOf(origin)[0]?.id);
    // This search carries no text, so it is cheap to pass over the many rows that a reader may not see.
    const filter = [{ ids: { values: firstRows.filter((id) => id !== undefined) } }];
    const seen = new Set((await searchAs(view, source, { filter }, { size: 10 * STEP })).map((hit) => hit._id));
    const candidates = page.entries.filter((_entry, n) => seen.has(firstRows[n] as string));
    while (candidates.length > 0 && ids.length <= limit) {
      ids.push(...(await readable(candidates.splice(0, limit + 1))).map(({ id }) => id));
    }
    next = page.next;
  } while (next !== undefined && ids.length <= limit);
  return { ids: ids.slice(0, limit), next: ids.length > limit ? BY_ID + ids[limit - 1] : undefined };
}

/** One page of the documents whose rows a reader finds in the cluster. */
export async function listDocumentIds(lister: Lister, after: string | undefined, limit: number): Promise<Page> {
  if (after?.startsWith(BY_ID)) return listById(lister, after.slice(BY_ID.length), limit);
  try {
    return await listBySequence(lister, after ?? '0.0', limit);
  } catch (error) {
    // An index without sequence numbers refuses to sort by them.
    if (after === undefined && hasCode((error as Error).cause, 'invalid_input'))
      return listById(lister, undefined, limit);
    throw error;
  }
}
