import { DocqacError, hasCode } from '../core/errors.js';
import type { Cluster } from '../infra/elasticsearch/cluster.js';
import type { Hit, Query } from '../infra/elasticsearch/driver.js';
import type { SyncSource } from '../store/sync-source.js';

/** Cluster access for one reader: with their own credential, or with docqac's and their token's filter. */
export interface ClusterView {
  cluster: Cluster;
  /** Cache key. Two views share it only if they have the same credential, run-as user and cluster. */
  credentialKey: string;
  filter?: { query: Query; key: string };
}

/** The details go in `cause`, for the operator only, since they may name the cluster, its users and its indices. */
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
