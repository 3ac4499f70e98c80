import type { Restriction } from '../core/caller.js';
import { DocqacError, hasCode } from '../core/errors.js';
import { RecentReads } from '../core/recent-reads.js';
import type { CollectionStore } from '../core/store.js';
import { Cluster } from '../infra/elasticsearch/cluster.js';
import { type Connection, connectionOf, ownCredentialFor } from '../infra/elasticsearch/connection.js';
import type { Authorization, ClusterAddress, Identity, Query } from '../infra/elasticsearch/driver.js';
import type { Settings } from '../infra/settings/settings.js';
import type { SyncSource } from '../store/sync-source.js';
import { type ClusterView, checkFailure } from './cluster-view.js';
import { type ClusterCredential, digestOf, hasKeys } from './credentials.js';
import { IndexRestriction } from './index-restriction.js';
import { RowCheck } from './row-check.js';

/** Fail fast, since a reader is waiting. The one retry covers a keep-alive connection that the cluster closed. */
const RETRY_POLICY = { timeoutMs: 5000, retries: 1 };
const REMEMBERED_USERS = 10_000;

export interface ClusterReader {
  user: string;
  restriction: Restriction;
}

/** Asks each synced collection's own cluster, and no other, what its readers may read. */
export class ClusterReaders {
  readonly #clusters = new Map<string, Promise<Cluster>>();
  readonly #users: RecentReads;
  readonly #connection: Connection | undefined;
  readonly #check: RowCheck;

  constructor(private readonly settings: Settings) {
    this.#connection = connectionOf(settings);
    this.#users = new RecentReads(settings.accessCacheMs, REMEMBERED_USERS);
    this.#check = new RowCheck(settings.accessCacheMs);
  }

  /** A reader with a credential of their own. Throws unless the cluster accepts it. */
  async withCredential(
    collection: CollectionStore,
    source: SyncSource,
    { authorization, runAs }: ClusterCredential,
  ): Promise<ClusterReader> {
    const view = await this.#viewOf(source.cluster, authorization, runAs);
    const restriction = new IndexRestriction(collection, source, view, this.#check);
    const { user, apiKeyName } = await this.#identityOf(view, source);
    // A cluster with run-as switched off, or behind a proxy that drops the header, answers with the holder's rights.
    if (runAs !== undefined && user.toLowerCase() !== runAs.toLowerCase()) {
      const remedy =
        'Check that the user exists, that the credential may run as them, and that no proxy drops the header.';
      throw new DocqacError('forbidden', `The cluster did not run this request as "${runAs}". ${remedy}`);
    }
    // Anyone who may make API keys could pass for several readers, so only a listed issuer's keys are told apart.
    const isIssued = runAs === undefined && this.settings.elasticsearchKeyIssuers.includes(user);
    return { user: (isIssued && apiKeyName) || user, restriction };
  }

  /** A reader whose token carries a filter, which docqac applies with its own credential. */
  async withFilter(collection: CollectionStore, source: SyncSource, query: Query): Promise<Restriction> {
    const view = await this.#viewOf(source.cluster, ownCredentialFor(this.#connection, source.cluster.url));
    const filter = { query, key: digestOf(JSON.stringify(query)) };
    return new IndexRestriction(collection, source, { ...view, filter }, this.#check);
  }

  async close(): Promise<void> {
    for (const cluster of this.#clusters.values()) await (await cluster).close();
  }

  async #viewOf(
    address: ClusterAddress,
    authorization: Authorization | undefined,
    runAs?: string,
  ): Promise<ClusterView> {
    const key = JSON.stringify(address);
    const cluster = this.#clusters.get(key) ?? Cluster.open(address, RETRY_POLICY);
    this.#clusters.set(key, cluster);
    // Where the cluster names no user, searches are logged under this key, so it must stay the same for a credential.
    // No header starts with a line break.
    const sent = typeof authorization === 'object' ? '\naws' : authorization;
    const credentialKey = digestOf(`${address.url} ${sent}${runAs === undefined ? '' : `\n${runAs}`}`);
    return { cluster: (await cluster).as(authorization, runAs), credentialKey };
  }

  #identityOf(view: ClusterView, source: SyncSource): Promise<Identity> {
    return this.#users.get(view.credentialKey + source.index, () => this.#authenticate(view, source));
  }

  async #authenticate({ cluster, credentialKey }: ClusterView, { index }: SyncSource): Promise<Identity> {
    try {
      const identity = await cluster.identity();
      if (identity) return identity;
      await cluster.search(index, { size: 0 }).catch(unlessCode('forbidden', 'not_found'));
      // A cluster with no security takes any credential, and this server may be reachable where the cluster is not.
      const isOpen = (): Promise<unknown> =>
        cluster.as(undefined).search(index, { size: 0 }).catch(unlessCode('unauthorised', 'forbidden'));
      if (!hasKeys(this.settings) || !(await isOpen())) return { user: credentialKey };
    } catch (error) {
      throw checkFailure(error, true);
    }
    throw new DocqacError(
      'unauthorised',
      'The cluster does not check credentials. Send a signed token or a valid key.',
    );
  }
}

function unlessCode(...codes: DocqacError['code'][]): (error: unknown) => undefined {
  return (error) => {
    if (!codes.some((code) => hasCode(error, code))) throw error;
  };
}
