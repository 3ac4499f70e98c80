import { DocqacError } from '../../core/errors.js';
import type { Connection } from './connection.js';
import {
  type Authorization,
  type CallOptions,
  type ClientError,
  type ClusterAddress,
  type Driver,
  type FieldMapping,
  type Hit,
  type Identity,
  type RetryPolicy,
  RUN_AS_HEADERS,
  type SearchAnswer,
} from './driver.js';
import { explain } from './errors.js';

export interface Index {
  name: string;
  /** A recreated index has a new one. It is the name where the cluster hides it. */
  uuid: string;
  isUuidHidden: boolean;
  isClosed: boolean;
  mapping?: FieldMapping;
}

export interface Page {
  hits: Hit[];
  /** The total is exact only in a scan, or where the search asked to track it. */
  total: number;
  /** How many were searched, over all indices. */
  shards: number;
  aggregations?: unknown;
}

const SCROLL_KEEP_ALIVE = '2m';

async function openDriver(address: ClusterAddress, retryPolicy: RetryPolicy): Promise<Driver> {
  const adapter =
    address.product === 'opensearch'
      ? await import('./opensearch-driver.js')
      : await import('./elasticsearch-driver.js');
  return adapter.openDriver(address, retryPolicy);
}

const optionsOf = (authorization: Authorization | undefined): CallOptions =>
  typeof authorization === 'string' ? { headers: { authorization } } : { headers: {}, ...authorization };

/** An Elasticsearch or OpenSearch cluster as one credential sees it. A partial answer is always an error. */
export class Cluster {
  private constructor(
    readonly address: ClusterAddress,
    private readonly driver: Driver,
    private readonly options: CallOptions,
  ) {}

  static async open(
    address: ClusterAddress,
    retryPolicy: RetryPolicy,
    authorization?: Authorization,
  ): Promise<Cluster> {
    return new Cluster(address, await openDriver(address, retryPolicy), optionsOf(authorization));
  }

  /**
   * Opens a cluster whose product is not yet known. Elasticsearch names itself in a header of its answers, and the
   * question is about the index because `GET /` needs a cluster privilege.
   */
  static async discover(
    { url, ca, authorization }: Connection,
    target: string,
    retryPolicy: RetryPolicy,
  ): Promise<Cluster> {
    const openSearch = (): Promise<Cluster> =>
      Cluster.open({ url, ca, product: 'opensearch' }, retryPolicy, authorization);
    // Only OpenSearch's client signs for AWS.
    if (typeof authorization === 'object') return openSearch();
    const cluster = await Cluster.open({ url, ca, product: 'elasticsearch' }, retryPolicy, authorization);
    try {
      await cluster.driver.indices(target, cluster.options);
      return cluster;
    } catch (error) {
      await cluster.close();
      const { statusCode, headers } = (error as ClientError).meta ?? {};
      if (!statusCode || headers?.['x-elastic-product']) throw explain(error as ClientError, cluster.address);
      return openSearch();
    }
  }

  /** The same connections with another credential, or with none. `runAs` names the user that it acts as. */
  as(authorization: Authorization | undefined, runAs?: string): Cluster {
    const options = optionsOf(authorization);
    if (runAs !== undefined) options.headers[RUN_AS_HEADERS[this.address.product]] = runAs;
    return new Cluster(this.address, this.driver, options);
  }

  /** The indices behind a name, an alias or a pattern, in order of name. There is at least one. */
  async indices(target: string): Promise<Index[]> {
    const states = await this.#call((options) => this.driver.indices(target, options));
    const indices = Object.entries(typeof states === 'object' ? states : {}).flatMap(([name, state]) => {
      const { uuid, verified_before_close: closed } = state?.settings?.index ?? {};
      return state?.mappings
        ? [{ name, uuid: uuid ?? name, isUuidHidden: !uuid, isClosed: closed === 'true', mapping: state.mappings }]
        : [];
    });
    if (indices.length > 0) return indices.sort((a, b) => (a.name < b.name ? -1 : 1));
    throw new DocqacError(
      'not_found',
      `No index at ${this.address.url} matches "${target}". Check the name and the URL.`,
    );
  }

  /** Indices that are closed, missing or not the credential's to read are skipped. */
  async search(index: string, body: Record<string, unknown>, shard?: number): Promise<Page> {
    const where = shard === undefined ? { index } : { index, preference: `_shards:${shard}` };
    const call = { ...where, body, ignore_unavailable: true, allow_partial_search_results: false } as const;
    return this.#pageOf(await this.#call((options) => this.driver.search(call, options)));
  }

  /** Every hit of one snapshot, page by page. If it ends without throwing, none was missed. */
  async *scan(index: string, body: Record<string, unknown>): AsyncGenerator<Page> {
    const call = {
      index,
      body: { ...body, sort: ['_doc'] },
      scroll: SCROLL_KEEP_ALIVE,
      allow_partial_search_results: false,
    } as const;
    let answer = await this.#call((options) => this.driver.search(call, options));
    try {
      const { total } = this.#pageOf(answer);
      for (let seen = 0; ; ) {
        const { hits, shards } = this.#pageOf(answer);
        seen += hits.length;
        // A scroll whose answer was lost and asked for again has moved on by a page.
        if (hits.length === 0 && seen < total) throw this.#incomplete(`gave ${seen} of ${total} rows`);
        yield { hits, total, shards };
        if (seen >= total) return;
        const id = answer._scroll_id as string;
        answer = await this.#call((options) => this.driver.scroll(id, SCROLL_KEEP_ALIVE, options));
      }
    } finally {
      // The cluster drops a scroll by itself when its time is up.
      if (answer._scroll_id) await this.driver.clearScroll(answer._scroll_id, this.options).catch(() => {});
    }
  }

  /** Undefined if the cluster has no security, or does not say. */
  identity(): Promise<Identity | undefined> {
    return this.#call((options) =>
      this.driver.identity(options).catch((error: ClientError) => {
        if ([400, 403, 404, 405, 410].includes(error.meta?.statusCode ?? 0)) return undefined;
        throw error;
      }),
    );
  }

  close(): Promise<void> {
    return this.driver.close();
  }

  async #call<Result>(call: (options: CallOptions) => Promise<Result>): Promise<Result> {
    try {
      return await call(this.options);
    } catch (error) {
      throw explain(error as ClientError, this.address);
    }
  }

  #pageOf({ timed_out: timedOut, _shards: shards, hits, aggregations }: SearchAnswer): Page {
    if (timedOut) throw this.#incomplete('timed out');
    if (shards.failed > 0 || shards.successful < shards.total) {
      throw this.#incomplete(`answered from ${shards.successful} of ${shards.total} shards`);
    }
    return { hits: hits.hits, total: hits.total?.value ?? hits.hits.length, shards: shards.total, aggregations };
  }

  #incomplete(cause: string): DocqacError {
    return new DocqacError('unavailable', `The cluster at ${this.address.url} ${cause}. Try again once it is healthy.`);
  }
}
