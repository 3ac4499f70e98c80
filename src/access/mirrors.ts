import type { DocumentEntry, IndexOrigin } from '../core/manifest.js';
import type { CollectionStore, Store } from '../core/store.js';
import type { RowName, RowRequest, RowResponse, RowsToCheck } from '../core/token.js';
import type { Hit } from '../infra/elasticsearch/driver.js';
import { digestOfFields, parentOf, qualifiedIdOf, rowNameOf } from '../infra/elasticsearch/row.js';
import { hasSource, recentSource, type SyncSource } from '../store/sync-source.js';
import { type MirroredRow, rowsOf } from './row-check.js';

/** The row that the published text came from, which a newer, queued edit does not change. */
export function mirroredRowOf(entry: DocumentEntry | undefined): IndexOrigin | undefined {
  const origin = entry?.manifest ? entry.manifest.origin : entry?.origin;
  return origin?.kind === 'index' ? origin : undefined;
}

/** A row's routing may be left out where its `_id` is enough. */
function isNamed(mirrored: MirroredRow, row: RowName): boolean {
  if (mirrored.index !== row.index || mirrored.id !== row.id) return false;
  return mirrored.routing === row.routing || (row.routing === undefined && !mirrored.isIdShared);
}

/** Whether the document came from this row alone. One row never stands for a document that joins several. */
export function mirrors(entry: DocumentEntry | undefined, row: RowName): boolean {
  const origin = mirroredRowOf(entry);
  return origin !== undefined && !origin.rows && isNamed(origin, row);
}

/** The id that the document of a row, or of a parent, would have. `Restriction.readable` checks where it came from. */
export async function documentIdOf({ documents }: CollectionStore, row: RowName): Promise<string> {
  const qualified = qualifiedIdOf(row);
  const origin = mirroredRowOf(await documents.recentEntry(qualified));
  return origin && isNamed(origin, row) ? qualified : row.id;
}

/** The hit must carry the parent field, where the source has one. */
export function documentIdOfHit(collection: CollectionStore, { fields }: SyncSource, hit: Hit): Promise<string> {
  const parent = { index: hit._index, id: parentOf(hit, fields.parent) };
  return documentIdOf(collection, fields.parent === undefined ? rowNameOf(hit) : parent);
}

type SeenRow = NonNullable<RowRequest['rows']>[number];

const isShownBy = (mirrored: MirroredRow, seen: SeenRow): boolean =>
  isNamed(mirrored, seen) && digestOfFields(seen.source, mirrored.fields) === mirrored.digest;

/**
 * Finds the fullest document synced from a row, whose text is all in the rows as their reader sees them. Where that
 * takes more rows than were sent, the reply names them.
 */
export async function findMirror(store: Store, row: RowName, request: RowRequest, only?: string): Promise<RowResponse> {
  const own = { ...row, source: request.source };
  const hit = { _index: row.index, _id: row.id, _routing: row.routing, _source: own.source };
  const seen = new Map<string, SeenRow[]>();
  for (const each of [own, ...(request.rows ?? [])]) if (!seen.get(each.id)?.push(each)) seen.set(each.id, [each]);
  let best: { reply: RowResponse; size: number } = { reply: { synced: false }, size: 0 };
  const unseen: MirroredRow[] = [];
  for (const name of only === undefined ? (await store.collections()).sort() : [only]) {
    const collection = store.collection(name);
    const source = (await hasSource(collection)) && (await recentSource(collection));
    if (!source) continue;
    const document = await documentIdOfHit(collection, source, hit);
    const origin = mirroredRowOf(await collection.documents.entry(document));
    const rows = origin ? rowsOf(origin) : [];
    if (!origin || !rows.some((each) => isShownBy(each, own))) continue;
    const lacking = rows.filter((each) => !seen.get(each.id)?.some((shown) => isShownBy(each, shown)));
    for (const each of lacking) unseen.push(each);
    const size = rows.reduce((sum, { fields }) => sum + fields.length, 0);
    if (lacking.length > 0 || size <= best.size) continue;
    best = { reply: { synced: true, collection: name, document, ...(origin.rows && { digest: origin.digest }) }, size };
  }
  // A token for one collection may be in a reader's hands, and the ids of rows that they cannot read are not for them.
  if (unseen.length === 0 || request.rows || only !== undefined) return best.reply;
  const check: RowsToCheck = {
    ids: [...new Set(unseen.map(({ id }) => id))],
    fields: [...new Set(unseen.flatMap(({ fields }) => fields))],
  };
  return { ...best.reply, check };
}
