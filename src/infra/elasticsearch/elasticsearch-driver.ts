import { Client, type estypes } from '@elastic/elasticsearch';
import type { ClusterAddress, Driver, IndexState, RetryPolicy, SearchAnswer } from './driver.js';

export function openDriver({ url, ca }: ClusterAddress, { timeoutMs, retries }: RetryPolicy): Driver {
  const client = new Client({ node: url, tls: { ca }, requestTimeout: timeoutMs, maxRetries: retries });
  return {
    indices: async (index, options) =>
      (await client.indices.get({ index, expand_wildcards: ['open', 'closed'] }, options)) as Record<
        string,
        IndexState
      >,
    search: async ({ body, ...call }, options) =>
      (await client.search({ ...call, ...(body as estypes.SearchRequest) }, options)) as SearchAnswer,
    scroll: async (id, scroll, options) => (await client.scroll({ scroll_id: id, scroll }, options)) as SearchAnswer,
    clearScroll: (id, options) => client.clearScroll({ scroll_id: id }, options),
    async identity(options) {
      const user = await client.security.authenticate({}, options);
      return user.authentication_type === 'anonymous'
        ? undefined
        : { user: user.username, apiKeyName: user.api_key?.name };
    },
    close: () => client.close(),
  };
}
