import { afterAll, beforeAll } from 'vitest';
import { SILENT } from '../../src/core/progress.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { openQueue, openStore } from '../../src/store/open.js';
import { freshBucket, missingSeaweedFs } from './bucket.js';
import { describeUnlessMissing } from './needs.js';
import { missingRedis, startCluster, startRedis, tlsConfig } from './redis.js';
import { scratchFolder } from './scratch.js';

const PASSWORD = 'p@ss/word:%';
const CREDENTIAL = `:${encodeURIComponent(PASSWORD)}@`;

/** Each gives the settings that name a fresh, empty store. */
const DEPLOYMENTS = {
  embedded: async () => ({ data: scratchFolder() }),
  async 'Redis with a password and TLS'() {
    const tls = await tlsConfig();
    await startRedis({ ...tls, requirepass: PASSWORD });
    return { redis: `rediss://${CREDENTIAL}127.0.0.1:${tls['tls-port']}/1`, redisCa: tls['tls-cert-file'] };
  },
  async 'a three-node Redis Cluster with both'() {
    const tls = await tlsConfig();
    const [{ directives }] = await startCluster({ requirepass: PASSWORD }, tls);
    return { redis: `rediss://${CREDENTIAL}127.0.0.1:${directives['tls-port']}`, redisCa: tls['tls-cert-file'] };
  },
};

const WITH_BLOBS_OUTSIDE = {
  'embedded, with blobs in a folder': async () => ({ data: scratchFolder(), blobs: scratchFolder() }),
  'Redis, with blobs in a bucket': async () => ({ redis: (await startRedis()).url, blobs: (await freshBucket()).url }),
};

const missingFor = (kind) => (kind.includes('Redis') && missingRedis) || (kind.includes('bucket') && missingSeaweedFs);

export async function openDeployment(given, reporter = SILENT) {
  const settings = resolveSettings({ concurrency: 1, ...given });
  const store = await openStore(settings, reporter);
  const queue = await openQueue(settings);
  const close = () => queue.close().then(() => store.close());
  return { settings, reporter, store, queue, close };
}

/** Runs one suite on every deployment. The object that `suite` gets is filled before its tests run. */
export function describeDeployments(name, suite, deployments = DEPLOYMENTS) {
  for (const [kind, create] of Object.entries(deployments)) {
    describeUnlessMissing(missingFor(kind), `${name}, on ${kind}`, () => {
      const deployment = {};
      beforeAll(async () => {
        deployment.given = await create();
        Object.assign(deployment, await openDeployment(deployment.given));
      });
      afterAll(() => deployment.close?.());
      suite(deployment);
    });
  }
}

/** The same, and on the deployments whose blobs are outside the store. */
export const describeBackEnds = (name, suite) =>
  describeDeployments(name, suite, { ...DEPLOYMENTS, ...WITH_BLOBS_OUTSIDE });

export const AWKWARD_IDS = [
  'a/b/c.txt',
  'a:b',
  '{a}{b}',
  ' a b ',
  '日本語/مرحبا',
  '😀',
  'ｚ',
  'active',
  '__proto__',
  '123',
  '*',
  'a%2Fb?c#d',
];
