import type { Cluster } from '../../infra/elasticsearch/cluster.js';
import type { Hit } from '../../infra/elasticsearch/driver.js';
import {
  parentOf,
  qualifiedIdOf,
  rowNameOf,
  sourceFilterOf,
  textsAt,
  WITH_VERSIONS,
} from '../../infra/elasticsearch/row.js';
import type { SyncSource } from '../../store/sync-source.js';
import { pathsOf } from './fields.js';
import { type Row, selectionOf } from './scan.js';

/** A row's size is unknown until it has come, so batches start small and then aim at this much text. */
const BATCH = { firstRows: 8, mostRows: 500, characters: 4_000_000 };

export interface Batch<Wanted> {
  /** Omits documents whose rows were all deleted after the scan. */
  found: { each: Wanted; hits: Hit[]; characters: number }[];
  asked: number;
}

/** Fetches by search, not by `_mget`, so that an alias's filter and the selection apply as they did to the scan. */
export async function* fetchRows<Wanted extends { row: Row }>(
  cluster: Cluster,
  source: SyncSource,
  wanted: readonly Wanted[],
): AsyncGenerator<Batch<Wanted>> {
  const paths = pathsOf(source.fields);
  let size = BATCH.firstRows;
  for (let next = 0; next < wanted.length; ) {
    const batch: Batch<Wanted>['found'] = [];
    const byName = new Map<string, (typeof batch)[number]>();
    const ids: string[] = [];
    while (next < wanted.length && ids.length < size) {
      const document = { each: wanted[next++], hits: [], characters: 0 };
      batch.push(document);
      for (const row of document.each.row.parts ?? [document.each.row]) {
        byName.set(qualifiedIdOf(row), document);
        ids.push(row.id);
      }
    }
    for await (const hit of hitsOf(cluster, source, ids)) {
      const document = byName.get(qualifiedIdOf(rowNameOf(hit)));
      // A chunk may have moved to another parent since the scan.
      if (document?.each.row.id !== parentOf(hit, source.fields.parent)) continue;
      document.hits.push(hit);
      for (const text of paths.flatMap((path) => textsAt(hit._source, path))) document.characters += text.length;
    }
    yield { found: batch.filter(({ hits }) => hits.length > 0), asked: batch.length };
    const characters = batch.reduce((sum, document) => sum + document.characters, 1);
    size = Math.min(2 * size, BATCH.mostRows, Math.ceil((ids.length * BATCH.characters) / characters));
  }
}

async function* hitsOf(cluster: Cluster, source: SyncSource, ids: string[]): AsyncGenerator<Hit> {
  const _source = sourceFilterOf(pathsOf(source.fields), source.semantic);
  const unique = [...new Set(ids)];
  for (let start = 0; start < unique.length; start += BATCH.mostRows) {
    const values = unique.slice(start, start + BATCH.mostRows);
    const query = { bool: { filter: [{ ids: { values } }, selectionOf(source)] } };
    const body = { query, _source, size: values.length, ...WITH_VERSIONS };
    const { hits, total } = await cluster.search(source.index, body);
    // One search is enough unless other rows share these ids.
    if (total <= hits.length) yield* hits;
    else for await (const page of cluster.scan(source.index, body)) yield* page.hits;
  }
}
