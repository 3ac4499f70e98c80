import { once } from 'node:events';
import { createServer } from 'node:http';
import { startTestCluster, type TestCluster } from './programs/opensearch-server.js';

// OpenSearch is slow to start, so a run has at most one, started when the first test file asks for its address.
export default async function offerCluster({ provide }) {
  let cluster: Promise<TestCluster> | undefined;
  const server = createServer(async (_request, response) => {
    cluster ??= startTestCluster();
    response.end(JSON.stringify(await cluster.catch(({ message }) => ({ error: message }))));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  provide('clusterKeeper', `http://127.0.0.1:${server.address().port}`);
  return async () => {
    server.close();
    await (await cluster?.catch(() => {}))?.stop();
  };
}
