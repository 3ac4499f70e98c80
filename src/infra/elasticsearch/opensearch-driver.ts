import { Client, type ClientOptions } from '@opensearch-project/opensearch';
import { AwsSigv4Signer } from '@opensearch-project/opensearch/aws-v3';
import type { CallOptions, ClusterAddress, Driver, IndexState, RetryPolicy, SearchAnswer } from './driver.js';

const ANONYMOUS_USER = 'opendistro_security_anonymous';

export function openDriver({ url, ca }: ClusterAddress, { timeoutMs, retries }: RetryPolicy): Driver {
  const common: ClientOptions = {
    node: url,
    ssl: { ca },
    requestTimeout: timeoutMs,
    maxRetries: retries,
    // One row with a "__proto__" key would otherwise fail its whole page. Rows are only read, never merged.
    disablePrototypePoisoningProtection: true,
  };
  /** A client with a signer signs all its calls, so the unsigned ones have a client of their own. */
  const clients = new Map<string | undefined, Client>();
  function clientFor({ awsRegion: region }: CallOptions): Client {
    const client = clients.get(region) ?? new Client({ ...common, ...(region && AwsSigv4Signer({ region })) });
    clients.set(region, client);
    return client;
  }
  return {
    async indices(index, options) {
      const { body } = await clientFor(options).indices.get({ index, expand_wildcards: ['open', 'closed'] }, options);
      return body as Record<string, IndexState>;
    },
    search: async (call, options) => (await clientFor(options).search(call, options)).body as SearchAnswer,
    scroll: async (id, scroll, options) =>
      (await clientFor(options).scroll({ body: { scroll_id: id, scroll } }, options)).body as SearchAnswer,
    clearScroll: (id, options) => clientFor(options).clearScroll({ body: { scroll_id: [id] } }, options),
    async identity(options) {
      const user = (await clientFor(options).security.authinfo({}, options)).body.user_name;
      return user === undefined || user === ANONYMOUS_USER ? undefined : { user };
    },
    async close() {
      for (const client of clients.values()) await client.close();
    },
  };
}
