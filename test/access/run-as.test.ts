import { afterEach, beforeAll, describe, expect, it } from 'vitest';
import { ADMIN, bearer, KEYS, READER, SOON, startService, syncInto } from '../elasticsearch/helpers.js';
import { missingCluster, testCluster } from '../support/cluster.js';
import { describeUnlessMissing } from '../support/needs.js';
import { apiKeyOf, basic, RUN_AS, startStandIn } from '../support/stand-in.js';

const ROWS = [
  { _id: 'red', team: 'red', body: 'The red rota is settled. Ask about the red rota.' },
  { _id: 'blue', team: 'blue', body: 'The merger plan is secret. Guard the merger plan.' },
];
const USERS = {
  backend: { maySync: true, runsAs: ['ann', 'bob', 'cy'] },
  ann: { query: { term: { team: 'red' } } },
  bob: { query: { term: { team: 'blue' } } },
  cy: {},
};

describeUnlessMissing(missingCluster, 'a backend that runs as its readers', () => {
  describe.each(['elasticsearch', 'opensearch'])('on %s', (product) => {
    let standIn;
    let service;
    let name;

    beforeAll(async () => {
      const cluster = await testCluster();
      standIn = await startStandIn(cluster, { product, users: USERS });
      const own = { elasticsearch: standIn.url, elasticsearchApiKey: apiKeyOf('backend') };
      // Decisions outlast the tests, so one that was shared between users would show.
      service = await startService({ ...KEYS, ...own, accessCacheMs: 60_000 });
      ({ name } = await syncInto(service.docqac, await cluster.createIndex(ROWS)));
    });

    afterEach(() => {
      standIn.intercept = (_request, forward) => forward();
    });

    const as = (user) => ({ [RUN_AS[product]]: user });
    const ask = (headers, path, body?) =>
      fetch(service.url + path, {
        method: body ? 'POST' : 'GET',
        headers: { authorization: basic('backend'), 'content-type': 'application/json', ...headers },
        body: JSON.stringify(body),
      });
    const get = (headers, path) => ask(headers, `/v1/${name}/${path}`);
    const opens = (headers) =>
      Promise.all(ROWS.map(async ({ _id }) => (await get(headers, `documents/${_id}`)).status));

    it.each(Object.values(RUN_AS))('gives each their own rows, named in %s', async (header) => {
      expect(await opens({})).toEqual([200, 200]);
      expect(await opens({ [header]: 'ann' })).toEqual([200, 404]);
      expect(await opens({ [header]: 'bob' })).toEqual([404, 200]);
      expect(await opens({})).toEqual([200, 200]);
    });

    it('keeps to their rows across the collection, in lists and in the completion suggester', async () => {
      const suggest = { mine: { prefix: 'mer', completion: { field: 'any' } } };
      const answersTo = async (headers) => [
        await (await get(headers, 'suggest?q=mer&mode=instant')).text(),
        await (await ask(headers, `/${name}/_search?mode=instant`, { suggest })).text(),
      ];
      for (const answer of await answersTo(as('bob'))) expect(answer).toContain('merger plan');
      for (const answer of await answersTo(as('ann'))) expect(answer).not.toContain('merger');
      expect((await (await get(as('ann'), 'documents')).json()).documents.map(({ id }) => id)).toEqual(['red']);
    });

    it('logs a search under the reader, so that three of them count as three', async () => {
      const search = { query: 'settled rota', document: 'red' };
      standIn.users.bob = {};
      const headersOf = (user) => ({ ...as(user), authorization: `ApiKey ${apiKeyOf('backend')}` });
      try {
        for (const user of ['ann', 'bob', 'cy']) await ask(headersOf(user), `/v1/${name}/queries`, search);
      } finally {
        standIn.users.bob = { query: { term: { team: 'blue' } } };
      }
      const answer = async () => (await (await get({}, 'suggest?q=sett&document=red&mode=instant')).json()).suggestions;
      await expect.poll(answer, SOON).toContainEqual(expect.objectContaining({ text: 'settled rota' }));
    });

    it('is refused a user whom it may not run as', async () => {
      expect(await opens(as('nobody'))).toEqual([403, 403]);
      expect(await opens({ ...as('bob'), authorization: basic('ann') })).toEqual([403, 403]);
    });

    it('is refused where the header does not reach the cluster', async () => {
      standIn.intercept = ({ headers }, forward) => delete headers[RUN_AS[product]] && forward();
      const response = await get(as('cy'), 'documents/blue');
      expect([response.status, await response.text()]).toEqual([403, expect.stringContaining('did not run')]);
    });

    it("is refused a blank name, two names, and a name beside docqac's own credentials", async () => {
      expect(await opens(as(''))).toEqual([400, 400]);
      expect(await opens({ [RUN_AS.elasticsearch]: 'ann', [RUN_AS.opensearch]: 'bob' })).toEqual([400, 400]);
      for (const authorization of [ADMIN, READER, await bearer({ collection: name })]) {
        await opens({ authorization });
        expect(await opens({ ...as('ann'), authorization })).toEqual([400, 400]);
      }
    });
  });
});
