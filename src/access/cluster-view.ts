import { DocqacError, hasCode } from '../core/errors.js';
import type { Cluster } from '../infra/elasticsearch/cluster.js';
import type { Hit, Query } from '../infra/elasticsearch/driver.js';
import type { SyncSource } from '../store/sync-source.js';

/** One reader's view of a cluster: their own credential's, or docqac's narrowed by their token's filter. */
export interface ClusterView {
  cluster: Cluster;
  /** Equal for two views only if their credential, the user that it runs as, and their cluster are. */
  credentialKey: string;
  filter?: { query: Query; key: string };
}

/** What went wrong is the operator's to read, in the cause: it may name the cluster, its users and its indices. */
export function checkFailure(error: unknown, isCallersCredential: boolean): DocqacError {
  if (isCallersCredential && hasCode(error, 'unauthorised')) {
    return new DocqacError('unauthorised', 'The cluster refused this credential. Sign in again, or send another.');
  }
  const isRefusal = hasCode(error, 'unauthorised') || hasCode(error, 'forbidden');
  const remedy = isRefusal
    ? 'Start the server with --elasticsearch and a credential that may read the index.'
    : "Try again; the server's log has the cause.";
  return new DocqacError('unavailable', `Access could not be checked with the cluster. ${remedy}`, { cause: error });
}

/** The rows that match all the clauses, ranked by the optional ones. A reader with no right to the index finds none. */
export async function searchAs(
  { cluster, filter }: ClusterView,
  source: SyncSource,
  clauses: { filter: Query[]; should?: Query[] },
  options: Record<string, unknown>,
): Promise<Hit[]> {
  const required = [{ match_all: {} }, ...clauses.filter, ...(filter ? [filter.query] : [])];
  const query = { bool: { filter: required, should: clauses.should ?? [] } };
  try {
    return (await cluster.search(source.index, { query, _source: false, track_total_hits: false, ...options })).hits;
  } catch (error) {
    if (hasCode(error, 'not_found') || (!filter && hasCode(error, 'forbidden'))) return [];
    if (filter && hasCode(error, 'invalid_input')) {
      throw new DocqacError('forbidden', "The cluster refused the token's filter. Correct it.", { cause: error });
    }
    throw checkFailure(error, !filter);
  }
}

/** A clause about one field, reaching into the nested object that holds it. */
export function aboutField({ nested }: SyncSource, field: string, query: Query): Query {
  const path = nested.findLast((parent) => field.startsWith(`${parent}.`));
  return path ? { nested: { path, query, ignore_unmapped: true } } : query;
}
