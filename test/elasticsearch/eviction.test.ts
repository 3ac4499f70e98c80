import { expect, it } from 'vitest';
import { missingCluster, testCluster } from '../support/cluster.js';
import { about, background } from '../support/ingestion.js';
import { openLibrary } from '../support/library.js';
import { describeUnlessMissing } from '../support/needs.js';
import { missingRedis, startRedis } from '../support/redis.js';
import { syncInto } from './helpers.js';

describeUnlessMissing(missingCluster || missingRedis, 'a sync', () => {
  it('brings back the rows and the source that Redis has lost', async () => {
    const [cluster, server] = await Promise.all([testCluster(), startRedis()]);
    background(['worker', '--redis', server.url, '--concurrency', '1']);
    const docqac = await openLibrary({ redis: server.url, elasticsearch: cluster.url });
    const rows = ['pump', 'valve', 'hose'].map((_id) => ({ _id, body: about(_id) }));
    const { name, collection, again } = await syncInto(docqac, await cluster.createIndex(rows));
    for (const key of ['record:pump', 'content:valve', '*sync-source']) {
      await server.call('del', ...(await server.call('keys', `docqac:{${name}/*}:v:${key}`)));
    }
    expect(await again()).toMatchObject({ created: 1, updated: 1, unchanged: 1, failed: 0, isPublic: false });
    for (const { _id, body } of rows) expect(await collection.get(_id)).toMatchObject({ state: 'ready', text: body });
  });
});
