import { DocqacError, hasCode } from '../../core/errors.js';
import type { Reporter } from '../../core/progress.js';
import type { RowName } from '../../core/token.js';
import type { Cluster, Index } from '../../infra/elasticsearch/cluster.js';
import type { Query, RetryPolicy } from '../../infra/elasticsearch/driver.js';
import {
  parentOf,
  qualifiedIdOf,
  rowNameOf,
  shortHash,
  versionOf,
  WITH_VERSIONS,
} from '../../infra/elasticsearch/row.js';
import type { SyncSource } from '../../store/sync-source.js';

export const SYNC_RETRY_POLICY: RetryPolicy = { timeoutMs: 120_000, retries: 2 };
/** Each row's digest is kept in the document's record, and each is checked for each reader. */
export const MOST_JOINED_ROWS = 10_000;
const ROWS_PER_PAGE = 5000;
/** A fingerprint takes a request for each shard number. */
const MOST_SHARDS = 64;

/** A row, or with `parts` all the rows of one index whose parent is `id`. */
export interface Row extends RowName {
  version: string;
  isIdShared?: true;
  parts?: Row[];
}

/** Changes when a row is edited, added or removed. */
export function versionOfJoined(parts: readonly Row[]): string {
  return shortHash(parts.map((part) => `${qualifiedIdOf(part)} ${part.version} ${part.isIdShared}`).sort());
}

function addTo(rowsById: Map<string, Row[]>, row: Row): void {
  if (!rowsById.get(row.id)?.push(row)) rowsById.set(row.id, [row]);
}

/** Parents in different indices stay apart, since each index may be another tenant's. */
function joinByParent(rowsById: Map<string, Row[]>, parents: Map<Row, string>): Map<string, Row[]> {
  const joined = new Map<string, Row[]>();
  for (const [row, id] of parents) {
    if (rowsById.get(row.id)?.length !== 1) row.isIdShared = true;
    const parent = joined.get(id)?.find(({ index }) => index === row.index);
    if (!parent?.parts?.push(row)) addTo(joined, { index: row.index, id, version: '', parts: [row] });
  }
  for (const parent of [...joined.values()].flat()) parent.version = versionOfJoined(parent.parts ?? []);
  return joined;
}

/** Enough to tell whether a fingerprint and a scan, which different replicas may answer, saw the same rows. */
interface Totals {
  count: number;
  /** The sum of the rows' sequence numbers. */
  sum: number;
}

export interface Scan extends Totals {
  rowsById: Map<string, Row[]>;
}

export interface Fingerprint extends Totals {
  hash: string;
}

export function selectionOf({ query }: Pick<SyncSource, 'query'>): Query {
  return query ?? { match_all: {} };
}

const identityOf = (indices: Index[]): string => indices.map(({ uuid, isClosed }) => uuid + isClosed).join();

/** The name and version of every selected row, with no text. Throws unless it saw them all. */
export async function scanRows(
  cluster: Cluster,
  source: SyncSource,
  indices: Index[],
  reporter: Reporter,
  signal?: AbortSignal,
): Promise<Scan> {
  const scan: Scan = { rowsById: new Map(), count: 0, sum: 0 };
  const { parent } = source.fields;
  const parents = new Map<Row, string>();
  const body = {
    query: selectionOf(source),
    _source: parent ? [parent] : false,
    size: ROWS_PER_PAGE,
    ...WITH_VERSIONS,
  };
  for await (const { hits, total } of cluster.scan(source.index, body)) {
    signal?.throwIfAborted();
    for (const hit of hits) {
      const row = { ...rowNameOf(hit), version: versionOf(hit) };
      addTo(scan.rowsById, row);
      if (parent) parents.set(row, parentOf(hit, parent));
      scan.sum += hit._seq_no ?? Number.NaN;
    }
    scan.count += hits.length;
    reporter.progress({ task: 'Listing rows', unit: 'rows', done: scan.count, total });
  }
  if (identityOf(await cluster.indices(source.index)) !== identityOf(indices)) {
    throw new DocqacError('unavailable', `The indices behind "${source.index}" changed during the scan. Sync again.`);
  }
  return parent ? { ...scan, rowsById: joinByParent(scan.rowsById, parents) } : scan;
}

interface ShardStatistics {
  indices?: { buckets: { key: string; rows: Totals }[] };
}

/**
 * Changes whenever the selected rows do, at the cost of an aggregation. Within one shard a write takes a sequence
 * number above all others and a delete lowers the count; across shards the two could cancel out.
 */
export async function fingerprintOf(
  cluster: Cluster,
  source: SyncSource,
  indices: Index[],
): Promise<Fingerprint | undefined> {
  // Not every cluster shows `number_of_shards`, but each says how many shards a search went to.
  const { shards } = await cluster.search(source.index, { size: 0, track_total_hits: false });
  if (shards === 0 || shards > MOST_SHARDS * indices.length) return undefined;
  const aggs = {
    indices: { terms: { field: '_index', size: indices.length }, aggs: { rows: { stats: { field: '_seq_no' } } } },
  };
  const body = { query: selectionOf(source), size: 0, track_total_hits: false, aggs };
  const buckets: { rows: Totals }[][] = [];
  try {
    for (let shard = 0, searched = 0; searched < shards; shard++) {
      if (shard === MOST_SHARDS) return undefined;
      const page = await cluster.search(source.index, body, shard);
      const statistics = page.aggregations as ShardStatistics | undefined;
      if (!statistics?.indices) return undefined;
      searched += page.shards;
      buckets.push(statistics.indices.buckets);
    }
  } catch (error) {
    // Not every index has sequence numbers.
    if (hasCode(error, 'invalid_input')) return undefined;
    throw error;
  }
  const total = (name: keyof Totals): number => buckets.flat().reduce((sum, { rows }) => sum + rows[name], 0);
  return { hash: shortHash([source, identityOf(indices), buckets]), count: total('count'), sum: total('sum') };
}
