import { readFileSync } from 'node:fs';
import { afterEach, beforeAll, beforeEach, describe, expect, it, vi } from 'vitest';
import { missingCluster, testCluster } from '../support/cluster.js';
import { runCommand } from '../support/command.js';
import { LEASE, openLibrary, RECIPE } from '../support/library.js';
import { describeUnlessMissing } from '../support/needs.js';
import { scratchFolder } from '../support/scratch.js';
import { AWS_KEY, behindAws } from '../support/sigv4.js';
import { apiKeyOf, basic, startStandIn } from '../support/stand-in.js';
import { bearer, idsIn, KEYS, startService, syncInto } from './helpers.js';

const [elasticsearch, opensearch] = [
  ...readFileSync('docs/guides/cluster-credentials.md', 'utf8').matchAll(/```json\n(.+?)```/gs),
].map(([, role]) => JSON.parse(role));
const ROLES = { elasticsearch, opensearch };
const AS_SYNC = { elasticsearchUsername: 'sync', elasticsearchPassword: 'sync-password' };

describeUnlessMissing(missingCluster, 'credentials for a cluster', () => {
  let cluster;
  let index;
  beforeAll(async () => {
    cluster = await testCluster();
    index = await cluster.createIndex([LEASE, RECIPE].map(({ id, text }) => ({ _id: id, body: text })));
  });

  it.each(['elasticsearch', 'opensearch'])(
    'the documented role for %s syncs, and the error names it',
    async (product) => {
      const role = ROLES[product];
      const standIn = await startStandIn(cluster, { product, users: { sync: { role } } });
      const statuses = new Set();
      standIn.intercept = async (_request, forward) => {
        const reply = await forward();
        statuses.add(reply.status);
        return reply;
      };
      const { collection, again } = await syncInto(
        await openLibrary({ elasticsearch: standIn.url, ...AS_SYNC }),
        index,
      );
      expect(await idsIn(collection)).toEqual(['lease', 'recipe']);
      expect(statuses).not.toContain(403);

      standIn.users.sync.role = {
        indices: [],
        index_permissions: [{ allowed_actions: ['read', 'view_index_metadata'] }],
      };
      const { message } = await again().catch((error) => error);
      const { privileges, allowed_actions } = (role.indices ?? role.index_permissions)[0];
      for (const name of [privileges ?? allowed_actions, role.cluster_permissions ?? []].flat()) {
        expect(message.split('needs')[1]).toContain(name);
      }
    },
  );

  describe('API keys that one user made', () => {
    async function searchWithThreeKeys(elasticsearchKeyIssuers) {
      const key = { keyOwner: 'backend' };
      const standIn = await startStandIn(cluster, { users: { sync: { maySync: true }, ann: key, bob: key, cy: key } });
      const data = scratchFolder();
      const { docqac, ask } = await startService({
        data,
        ...KEYS,
        ...AS_SYNC,
        elasticsearch: standIn.url,
        elasticsearchKeyIssuers,
      });
      const { name, collection } = await syncInto(docqac, index);
      for (const reader of ['ann', 'bob', 'cy']) {
        const search = { query: 'lease renewal', document: 'lease', user: reader };
        expect((await ask(`ApiKey ${apiKeyOf(reader)}`, `/v1/${name}/queries`, search)).status).toBe(202);
      }
      const status = async () => (await runCommand(['status', '--collection', name, '--data', data])).stdout;
      return { collection, status };
    }

    it('count as that user, and the status says so', async () => {
      const { collection, status } = await searchWithThreeKeys(['another']);
      expect(await status()).toMatch(/1 held back.*has 1 user\..*--elasticsearch-key-issuers/);
      expect(await collection.eraseUser('backend')).toBe(1);
    });

    it('count by their names where that user is an issuer', async () => {
      const { collection, status } = await searchWithThreeKeys(['backend']);
      expect(await status()).not.toContain('held back');
      expect(await collection.eraseUser('bob')).toBe(1);
      expect(await status()).toMatch(/1 held back.*has 2 users/);
    });
  });

  describe('an AWS domain', () => {
    const REGION = 'eu-west-1';
    let domain;
    beforeEach(async () => {
      // Every other source of credentials is switched off, so that nothing outside this machine is asked.
      for (const name of Object.keys(process.env)) if (name.startsWith('AWS_')) vi.stubEnv(name, undefined);
      vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true');
      for (const name of ['AWS_CONFIG_FILE', 'AWS_SHARED_CREDENTIALS_FILE'])
        vi.stubEnv(name, `${scratchFolder()}/none`);
      for (const [name, value] of Object.entries(AWS_KEY)) vi.stubEnv(name, value);
      const users = { role: { role: opensearch }, ann: { query: { ids: { values: ['recipe'] } } } };
      domain = await startStandIn(cluster, { product: 'opensearch', users });
      domain.intercept = behindAws(REGION, 'role');
    });
    afterEach(() => vi.unstubAllEnvs());
    const settings = (more = {}) => ({ elasticsearch: domain.url, elasticsearchAwsRegion: REGION, ...more });

    it("takes docqac's signed calls, for a sync and a token's filter, but a reader's own are never signed", async () => {
      const { docqac, ask } = await startService(settings(KEYS));
      const { name, collection } = await syncInto(docqac, `${index}*,${index}`);
      expect(await idsIn(collection)).toEqual(['lease', 'recipe']);
      const statusesOf = (authorization) =>
        Promise.all(
          ['lease', 'recipe'].map(
            async (id) => (await ask(authorization, `/v1/${name}/suggest?q=s&document=${id}`)).status,
          ),
        );
      expect(await statusesOf(await bearer({ collection: name, filter: { ids: { values: ['lease'] } } }))).toEqual([
        200, 404,
      ]);
      expect(await statusesOf(basic('ann'))).toEqual([404, 200]);
      expect(await statusesOf(basic('nobody'))).toEqual([401, 401]);
    });

    it.each([
      [
        'no region',
        { elasticsearchAwsRegion: undefined },
        {},
        /anonymous is not authorized.*--elasticsearch-aws-region/,
      ],
      ['another region', { elasticsearchAwsRegion: 'us-east-1' }, {}, /does not match.*the domain's region/],
      ['a wrong secret', {}, { AWS_SECRET_ACCESS_KEY: 'wrong' }, /does not match.*es:ESHttpGet/],
      ['no credentials', {}, { AWS_ACCESS_KEY_ID: undefined }, /No AWS credentials.*AWS_PROFILE/],
      ['a password too', AS_SYNC, {}, /Keep one/],
    ])('is explained with %s', async (_, more, variables, cause) => {
      for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
      const { message } = await syncInto(await openLibrary(settings(more)), index).catch((error) => error);
      expect(message).toMatch(cause);
      expect(message).not.toContain(AWS_KEY.AWS_SESSION_TOKEN);
    });
  });
});
