import { expect, it } from 'vitest';
import { RANKER_NAME } from '../../src/core/manifest.js';
import { missingCluster, testCluster } from '../support/cluster.js';
import { LEASE } from '../support/library.js';
import { describeUnlessMissing } from '../support/needs.js';
import { OLD_RANKER, storedModels } from '../support/outdated.js';
import { scratchFolder } from '../support/scratch.js';
import { startService, syncInto } from './helpers.js';

describeUnlessMissing(missingCluster, 'a sync after an upgrade', () => {
  it('indexes an unchanged row again, which stays a protected mirror of that row', async () => {
    const [cluster, data] = [await testCluster(), scratchFolder()];
    const { docqac, ask } = await startService({ data, elasticsearch: cluster.url });
    const { name, again } = await syncInto(docqac, await cluster.createIndex([{ _id: 'lease', body: LEASE.text }]));
    await storedModels(data, name, 'lease', OLD_RANKER);
    expect(await again()).toMatchObject({ unchanged: 1, reindexed: 1, failed: 0 });
    expect(await storedModels(data, name, 'lease')).toEqual({ ranker: RANKER_NAME });
    expect((await ask(undefined, `/v1/${name}/documents/lease`)).status).toBe(401);
    const third = await again();
    expect([third.unchanged, third.reindexed]).toEqual([1, undefined]);
  });
});
