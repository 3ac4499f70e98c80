import { DocqacError } from '../../core/errors.js';
import { Cluster, type Index } from '../../infra/elasticsearch/cluster.js';
import { connectionOf } from '../../infra/elasticsearch/connection.js';
import type { Query } from '../../infra/elasticsearch/driver.js';
import type { Settings } from '../../infra/settings/settings.js';
import type { SyncSource } from '../../store/sync-source.js';
import type { RunOptions } from '../ingest-run.js';
import { chooseFields, type FieldOptions } from './fields.js';
import { SYNC_RETRY_POLICY } from './scan.js';

export interface SyncOptions extends FieldOptions, RunOptions {
  /** A query clause that selects the rows to follow. */
  query?: Query;
  /** Lets whoever may read an ordinary collection read this one, whatever the cluster would allow them. */
  public?: boolean;
  /** Goes on following the index at this interval: until docqac is closed, or with Redis until `unwatch`. */
  watchSeconds?: number;
  /** Lets the collection change to another index, and lets a sync that finds no rows empty it. */
  force?: boolean;
}

/** A connected cluster, its matching indices, and the source that the options resolve to. */
export interface ResolvedSource {
  cluster: Cluster;
  indices: Index[];
  source: SyncSource;
}

/** People paste the whole search body as often as its clause. */
function clauseOf(query: Query | undefined): Query | undefined {
  if (query === undefined) return undefined;
  const names = typeof query === 'object' && query !== null && !Array.isArray(query) ? Object.keys(query) : [];
  if (names.length === 1) return names[0] === 'query' ? clauseOf(query.query as Query) : query;
  throw new DocqacError('invalid_input', 'The query must be one clause, such as {"term": {"status": "published"}}.');
}

/** Connects to the configured cluster, reads the mapping, runs `work`, and closes the connection. */
export async function withResolvedSource<Result>(
  settings: Settings,
  index: string,
  options: SyncOptions,
  work: (resolved: ResolvedSource) => Promise<Result>,
): Promise<Result> {
  const connection = connectionOf(settings);
  if (!connection) throw new DocqacError('invalid_setting', 'No cluster was named. Give --elasticsearch URL.');
  if (!/^[^\s_./][^\s/]*$|^\.[^\s./][^\s/]*$/.test(index)) {
    throw new DocqacError(
      'invalid_input',
      `"${index}" is no index. Name an index, an alias or a pattern such as docs-*.`,
    );
  }
  const query = clauseOf(options.query);
  const cluster = await Cluster.discover(connection, index, SYNC_RETRY_POLICY);
  try {
    const indices = await cluster.indices(index);
    const source: SyncSource = {
      cluster: cluster.address,
      index,
      query,
      ...chooseFields(indices, options),
      lexicalOnly: options.lexicalOnly || undefined,
      isPublic: options.public === true,
    };
    return await work({ cluster, indices, source });
  } finally {
    await cluster.close();
  }
}
