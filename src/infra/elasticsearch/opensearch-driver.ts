import { Client } from '@opensearch-project/opensearch';
import type { ClusterAddress, Driver, IndexState, RetryPolicy, SearchAnswer } from './driver.js';

const ANONYMOUS_USER = 'opendistro_security_anonymous';

export function openDriver({ url, ca }: ClusterAddress, { timeoutMs, retries }: RetryPolicy): Driver {
  const client = new Client({
    node: url,
    ssl: { ca },
    requestTimeout: timeoutMs,
    maxRetries: retries,
    // One row with a "__proto__" key would otherwise fail its whole page. Rows are only read, never merged.
    disablePrototypePoisoningProtection: true,
  });
  return {
    async indices(index, options) {
      const { body } = await client.indices.get({ index, expand_wildcards: ['open', 'closed'] }, options);
      return body as Record<string, IndexState>;
    },
    search: async (call, options) => (await client.search(call, options)).body as SearchAnswer,
    scroll: async (id, scroll, options) =>
      (await client.scroll({ body: { scroll_id: id, scroll } }, options)).body as SearchAnswer,
    clearScroll: (id, options) => client.clearScroll({ body: { scroll_id: [id] } }, options),
    async userName(options) {
      const name = (await client.security.authinfo({}, options)).body.user_name;
      return name === ANONYMOUS_USER ? undefined : name;
    },
    close: () => client.close(),
  };
}
