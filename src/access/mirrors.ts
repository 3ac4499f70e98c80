import type { DocumentEntry, IndexOrigin } from '../core/manifest.js';
import type { CollectionStore, Store } from '../core/store.js';
import type { RowName, RowResponse } from '../core/token.js';
import { digestOfFields, qualifiedIdOf } from '../infra/elasticsearch/row.js';
import { hasSource } from '../store/sync-source.js';

/** The row that the published text came from, which a newer, queued edit does not change. */
export function mirroredRowOf(entry: DocumentEntry | undefined): IndexOrigin | undefined {
  const origin = entry?.manifest ? entry.manifest.origin : entry?.origin;
  return origin?.kind === 'index' ? origin : undefined;
}

/** A row's routing may be left out where its `_id` is enough. */
export function mirrors(entry: DocumentEntry | undefined, row: RowName): boolean {
  const origin = mirroredRowOf(entry);
  if (origin?.index !== row.index || origin.id !== row.id) return false;
  return origin.routing === row.routing || (row.routing === undefined && !origin.isIdShared);
}

/** The id that the row's document would have. `Restriction.readable` checks that the document came from that row. */
export async function documentIdOf({ documents }: CollectionStore, row: RowName): Promise<string> {
  const qualified = qualifiedIdOf(row);
  return mirrors(await documents.recentEntry(qualified), row) ? qualified : row.id;
}

/** Finds the fullest document synced from a row whose text is all in `source`, the row as its reader sees it. */
export async function findMirror(store: Store, row: RowName, source: unknown, only?: string): Promise<RowResponse> {
  let best: { collection: string; document: string; fields: number } | undefined;
  for (const name of only === undefined ? (await store.collections()).sort() : [only]) {
    const collection = store.collection(name);
    if (!(await hasSource(collection))) continue;
    const document = await documentIdOf(collection, row);
    const entry = await collection.documents.entry(document);
    const origin = mirroredRowOf(entry);
    if (!origin || !mirrors(entry, row) || digestOfFields(source, origin.fields) !== origin.digest) continue;
    if (origin.fields.length > (best?.fields ?? 0)) best = { collection: name, document, fields: origin.fields.length };
  }
  return best ? { synced: true, collection: best.collection, document: best.document } : { synced: false };
}
