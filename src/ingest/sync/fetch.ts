import type { Cluster } from '../../infra/elasticsearch/cluster.js';
import type { Hit } from '../../infra/elasticsearch/driver.js';
import { qualifiedIdOf, rowNameOf, textsAt, WITH_VERSIONS } from '../../infra/elasticsearch/row.js';
import type { SyncSource } from '../../store/sync-source.js';
import { pathsOf } from './fields.js';
import type { RowToFetch } from './plan.js';
import { selectionOf } from './scan.js';

/** A row's size is unknown until it has come, so batches start small and then aim at this much text. */
const BATCH = { firstRows: 8, mostRows: 500, characters: 4_000_000 };

export interface Batch {
  /** Omits rows that were deleted after the scan. */
  rows: { each: RowToFetch; hit: Hit; characters: number }[];
  asked: number;
}

/** Fetches by search, not by `_mget`, so that an alias's filter and the selection apply as they did to the scan. */
export async function* fetchRows(cluster: Cluster, source: SyncSource, wanted: RowToFetch[]): AsyncGenerator<Batch> {
  const paths = pathsOf(source.fields);
  let size = BATCH.firstRows;
  for (let start = 0; start < wanted.length; ) {
    const batch = wanted.slice(start, start + size);
    const byName = new Map(batch.map((each) => [qualifiedIdOf(each.row), each]));
    const filter = [{ ids: { values: batch.map(({ row }) => row.id) } }, selectionOf(source)];
    const body = { query: { bool: { filter } }, _source: paths, size: batch.length, ...WITH_VERSIONS };
    const rows: Batch['rows'] = [];

    for await (const hit of hitsOf(cluster, source.index, body)) {
      const each = byName.get(qualifiedIdOf(rowNameOf(hit)));
      const texts = paths.flatMap((path) => textsAt(hit._source, path));
      if (each) rows.push({ each, hit, characters: texts.reduce((sum, text) => sum + text.length, 0) });
    }
    yield { rows, asked: batch.length };
    start += batch.length;
    const characters = rows.reduce((sum, row) => sum + row.characters, 1);
    size = Math.min(2 * size, BATCH.mostRows, Math.ceil((batch.length * BATCH.characters) / characters));
  }
}

/** One search is enough unless other rows share these ids. */
async function* hitsOf(cluster: Cluster, index: string, body: Record<string, unknown>): AsyncGenerator<Hit> {
  const { hits, total } = await cluster.search(index, body);
  if (total <= hits.length) return yield* hits;
  for await (const page of cluster.scan(index, body)) yield* page.hits;
}
