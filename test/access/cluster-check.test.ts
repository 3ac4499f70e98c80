import { afterEach, beforeAll, describe, expect, it } from 'vitest';
import { signToken } from '../../src/server/library.js';
import { ADMIN, bearer, KEYS, READER, SOON, startService, syncInto } from '../elasticsearch/helpers.js';
import { missingCluster, testCluster } from '../support/cluster.js';
import { describeUnlessMissing } from '../support/needs.js';
import { scratchFolder } from '../support/scratch.js';
import { apiKeyOf, basic, failure, startStandIn } from '../support/stand-in.js';

const RED = { _id: 'red', team: 'red', title: 'Rota', body: 'The red rota is settled. Ask about the red rota.' };
const BLUE = { _id: 'blue', team: 'blue', title: 'Merger', body: 'The merger plan is secret. Guard the merger plan.' };
const [ANN, BOB] = [basic('ann'), basic('bob')];

const usersOf = () => ({
  sync: { maySync: true },
  ann: { query: { term: { team: 'red' } } },
  bob: { query: { term: { team: 'blue' } } },
  barred: { isBarred: true },
});

describeUnlessMissing(missingCluster, 'a protected collection', () => {
  let cluster;
  beforeAll(async () => {
    cluster = await testCluster();
  });

  describe.each(['elasticsearch', 'opensearch'])('behind the stand-in for %s', (product) => {
    let standIn;
    let service;
    /** Of RED and BLUE, for the tests that change neither. */
    let shared;
    const data = scratchFolder();

    beforeAll(async () => {
      standIn = await startStandIn(cluster, { product, users: usersOf() });
      const own = { elasticsearch: standIn.url, elasticsearchApiKey: apiKeyOf('sync') };
      service = await startService({ ...KEYS, ...own, data, accessCacheMs: 0 });
      shared = await mirror([RED, BLUE]);
    });

    afterEach(() => {
      Object.assign(standIn.users, usersOf());
      standIn.intercept = (_request, forward) => forward();
    });

    async function mirror(rows, options = {}, definition = {}) {
      const index = await cluster.createIndex(rows, definition);
      const synced = await syncInto(service.docqac, index, options);
      const get = (who, path, server = service) => server.ask(who, `/v1/${synced.name}/${path}`);
      const opens = async (who, id, server?) =>
        (await get(who, `suggest?q=r&mode=instant&document=${id}`, server)).status;
      const offers = async (who, q) =>
        (await get(who, `suggest?q=${q}&mode=instant`)).body.suggestions.map(({ text }) => text);
      return { ...synced, get, opens, offers, token: (claims) => bearer({ collection: synced.name, ...claims }) };
    }

    it("gives each caller their own rows, asking with the caller's credential alone", async () => {
      const { opens, offers } = shared;
      standIn.requests.length = 0;
      expect([await opens(ANN, 'red'), await opens(ANN, 'blue')]).toEqual([200, 404]);
      expect(await offers(ANN, 'mer')).toEqual([]);
      expect(new Set(standIn.requests.map(({ user }) => user))).toEqual(new Set(['ann']));
      expect(await offers(`ApiKey ${apiKeyOf('bob')}`, 'mer')).toContain('merger plan');
    });

    it('answers for a forbidden document as for a missing one', async () => {
      for (const who of [ANN, basic('barred')]) {
        for (const path of [
          'suggest?q=m&document=',
          'passages?q=plan&document=',
          'matches?q=plan&document=',
          'documents/',
        ]) {
          const [forbidden, missing] = [await shared.get(who, `${path}blue`), await shared.get(who, `${path}none`)];
          expect([forbidden.status, forbidden.text]).toEqual([404, missing.text.replace('none', 'blue')]);
        }
      }
    });

    it('fails for a missing document as for a stored one while the cluster fails', async () => {
      standIn.intercept = ({ path }, forward) =>
        path.endsWith('/_search') ? failure(500, 'exception', 'down') : forward();
      for (const who of [ANN, await shared.token({ filter: { match_all: {} } })]) {
        expect([await shared.opens(who, 'blue'), await shared.opens(who, 'none')]).toEqual([503, 503]);
      }
    });

    it('is closed to a read-only key, a wrong password and a keyless server, until it is made public', async () => {
      const { name, opens, again } = await mirror([RED, BLUE]);
      const keyless = await startService({ data });
      const statuses = async () => [await opens(READER, 'red'), await opens(undefined, 'red', keyless)];
      expect(await statuses()).toEqual([401, 401]);
      expect(await opens(basic('nobody'), 'red')).toBe(401);
      expect((await keyless.ask(undefined, `/v1/${name}/documents/red`, undefined, 'DELETE')).status).toBe(401);
      expect((await keyless.ask(ANN, `/v1/${name}/documents/red`, undefined, 'DELETE')).status).toBe(403);
      expect([await opens(ANN, 'red', keyless), await opens(ANN, 'blue', keyless)]).toEqual([200, 404]);
      await again({ public: true });
      await expect.poll(statuses, SOON).toEqual([200, 200]);
      await again();
      expect(await statuses()).toEqual([401, 401]);
    });

    it('is protected before its first text is fetched', async () => {
      const seen = [];
      standIn.intercept = async ({ body }, forward) => {
        seen.push({
          asksForText: Array.isArray(body?._source),
          status: (await service.ask(READER, '/v1/early/documents')).status,
        });
        return forward();
      };
      await service.docqac.collection('early').sync(shared.index, { lexicalOnly: true });
      expect(seen[0].status).not.toBe(401);
      expect(seen.filter(({ asksForText }) => asksForText)).toEqual([{ asksForText: true, status: 401 }]);
    });

    it('needs every field that gave text, unmasked', async () => {
      const rows = [
        { ...RED, note: 'A pay rise.' },
        { _id: 'plain', team: 'red', body: 'Only a body.' },
      ];
      const { opens } = await mirror(rows, { textFields: ['body', 'note'] });
      for (const rule of [{ hidden: ['note'] }, { hidden: ['title'] }, { masked: ['note'] }]) {
        standIn.users.ann = rule;
        expect([await opens(ANN, 'red'), await opens(ANN, 'plain')]).toEqual([404, 200]);
      }
    });

    it('reads a text once, and then still sees a field, a role or the row taken away', async () => {
      const mappings = { properties: { parts: { type: 'nested' } } };
      const { index, opens } = await mirror(
        [{ ...RED, parts: [{ text: 'A part.' }] }],
        { textFields: ['body', 'parts.text'] },
        { mappings },
      );
      expect(await opens(ANN, 'red')).toBe(200);
      standIn.requests.length = 0;
      expect(await opens(ANN, 'red')).toBe(200);
      expect(standIn.requests.filter(({ body }) => body?._source)).toEqual([]);
      for (const rule of [{ hidden: ['body'] }, { query: { match_none: {} } }, { isBarred: true }]) {
        standIn.users.ann = rule;
        expect(await opens(ANN, 'red')).toBe(404);
      }
      standIn.users.ann = {};
      expect(await opens(ANN, 'red')).toBe(200);
      await cluster.remove(index, 'red');
      expect(await opens(ANN, 'red')).toBe(404);
    });

    it('completes from a field that is a keyword or is not indexed, whatever is typed', async () => {
      const mappings = { properties: { body: { type: 'text', index: false }, title: { type: 'keyword' } } };
      const { offers } = await mirror([RED, BLUE], { textFields: ['body', 'title'] }, { mappings });
      expect(await offers(ANN, 'red r')).toContain('red rota');
      for (const odd of ['a '.repeat(100), '"*:/\\(', '😀'.repeat(40).concat('x'), '\0']) {
        expect(await offers(ANN, encodeURIComponent(odd))).toBeInstanceOf(Array);
      }
    });

    it('withholds old text from one who may read only the new, but not for a change in another field', async () => {
      const { index, opens, again } = await mirror([RED, BLUE]);
      await cluster.put(index, [
        { ...RED, views: 2 },
        { ...BLUE, team: 'red', body: 'The rest is redacted.' },
      ]);
      expect([await opens(ANN, 'red'), await opens(ANN, 'blue')]).toEqual([200, 404]);
      await again();
      expect(await opens(ANN, 'blue')).toBe(200);
    });

    it('is not fooled by a recreated index whose row has the same version', async () => {
      const { index, opens } = await mirror([BLUE]);
      await cluster.call('DELETE', index);
      expect(await opens(BOB, 'blue')).toBe(404);
      await cluster.createIndex([{ ...BLUE, team: 'red', body: 'Harmless.' }], { name: index });
      expect(await opens(ANN, 'blue')).toBe(404);
    });

    it("does not take one tenant's row for another's with the same _id", async () => {
      const stem = cluster.newName();
      await cluster.createIndex([BLUE], { name: `${stem}-b` });
      const { name, again } = await syncInto(service.docqac, `${stem}-*`);
      const statusOf = async (who, id) => (await service.ask(who, `/v1/${name}/documents/${id}`)).status;
      await cluster.createIndex([{ ...RED, _id: 'blue' }], { name: `${stem}-r` });
      expect(await statusOf(ANN, 'blue')).toBe(404);
      await again();
      expect([await statusOf(ANN, 'blue'), await statusOf(ANN, `blue@${stem}-r`)]).toEqual([404, 200]);
      expect(await statusOf(await bearer({ collection: name, documents: ['blue'] }), 'blue')).toBe(404);
      expect(await statusOf(await bearer({ collection: name, row: { index: `${stem}-b`, id: 'blue' } }), 'blue')).toBe(
        200,
      );
    });

    it('shows a document that was put only to the admin and to a token that covers it', async () => {
      const { collection, opens, token } = await mirror([RED]);
      await collection.put({ id: 'memo', text: 'A rare memo.' }, { lexicalOnly: true });
      const callers = [ANN, await token({ filter: { match_all: {} } }), await token({ documents: ['memo'] }), ADMIN];
      expect(await Promise.all(callers.map((who) => opens(who, 'memo')))).toEqual([404, 404, 200, 200]);
    });

    it.each([
      ['an error', () => failure(500, 'exception', 'secret-node is down')],
      ['a cut connection', () => undefined],
      ['a partial answer', (reply) => ({ ...reply, body: { ...reply.body, timed_out: true } })],
    ])('denies on %s', async (_fault, spoil) => {
      standIn.intercept = async ({ body }, forward) => (body?.query ? spoil(await forward()) : forward());
      const { status, text } = await shared.get(ANN, 'documents/red');
      expect([status, text]).toEqual([503, expect.not.stringMatching(/rota|secret-node|127\.0/)]);
      standIn.intercept = (_request, forward) => forward();
      expect(await shared.opens(ANN, 'red')).toBe(200);
    });

    it('gives full lists and whole pages to a caller who may read 1%', async () => {
      const words = ['permit', 'period', 'perimeter', 'person'];
      const textOf = (word) =>
        ['check', 'form', 'review'].map((noun) => `The ${word} ${noun} is due. Pay for a ${word} ${noun}.`).join(' ');
      const reds = words.map((word) => ({ _id: word, team: 'red', body: textOf(word) }));
      const blues = Array.from({ length: 396 }, (_, n) => ({ _id: `b${n}`, team: 'blue', body: textOf('perfect') }));
      const { get, offers } = await mirror([...blues, ...reds], {}, { shards: 3 });
      expect(await offers(ANN, 'per')).toHaveLength(10);
      expect((await offers(ANN, 'per')).join()).not.toContain('perfect');
      const listed = [];
      for (let after = ''; after !== undefined; ) {
        const { body } = await get(BOB, `documents?size=50${after && `&after=${after}`}`);
        listed.push(...body.documents.map(({ id }) => id));
        after = body.next;
      }
      expect(listed.sort()).toEqual(blues.map(({ _id }) => _id).sort());
    });

    it("applies a token's filter on the field that Elastic's connectors write", async () => {
      const rows = [
        { ...RED, _allow_access_control: ['group:Red Team'] },
        { ...BLUE, _allow_access_control: ['user:bob'] },
        { _id: 'all', body: 'Read by all.' },
      ];
      const { get, opens, offers, token } = await mirror(rows);
      const should = [
        { bool: { must_not: { exists: { field: '_allow_access_control' } } } },
        { terms: { '_allow_access_control.keyword': ['user:ann', 'group:Red Team'] } },
      ];
      const ann = await token({ filter: { bool: { should } } });
      expect(await opens(await token({ filter: { match_all: {} } }), 'blue')).toBe(200);
      expect(await Promise.all(['red', 'blue', 'all'].map((id) => opens(ann, id)))).toEqual([200, 404, 200]);
      expect(await offers(ann, 'mer')).toEqual([]);
      expect((await get(ann, 'documents')).body.documents).toHaveLength(2);
      expect(await opens(await token({ filter: { bool: { should } }, documents: ['red', 'blue'] }), 'blue')).toBe(404);
      expect(await opens(await token({ filter: { trem: {} } }), 'red')).toBe(403);
    });

    it("sends nothing to a cluster but the collection's own, and never one of docqac's secrets", async () => {
      const other = await startStandIn(cluster, { product, users: usersOf() });
      const elsewhere = await startService({
        ...KEYS,
        data,
        elasticsearch: other.url,
        elasticsearchApiKey: apiKeyOf('sync'),
      });
      standIn.requests.length = 0;
      const token = await shared.token({ filter: { match_all: {} } });
      const callers = [ANN, token, `${token}x`, READER];
      expect(await Promise.all(callers.map((who) => shared.opens(who, 'red', elsewhere)))).toEqual([
        200, 503, 401, 401,
      ]);
      expect(other.requests).toEqual([]);
      expect(new Set(standIn.requests.map(({ headers }) => headers.authorization))).toEqual(new Set([ANN, undefined]));
    });

    it('reuses a decision, for that credential only', async () => {
      const caching = await startService({ data, accessCacheMs: 600_000 });
      await shared.opens(ANN, 'red', caching);
      standIn.requests.length = 0;
      expect([await shared.opens(ANN, 'red', caching), standIn.requests.length]).toEqual([200, 0]);
      expect(await shared.opens(BOB, 'red', caching)).toBe(404);
    });

    it("logs a search under the cluster's name for its user", async () => {
      const { name, collection } = shared;
      for (const [n, who] of [ANN, `ApiKey ${apiKeyOf('ann')}`].entries()) {
        await service.ask(who, `/v1/${name}/queries`, { query: `rota ${n}`, document: 'red', user: 'bob' });
      }
      expect((await service.ask(ANN, `/v1/${name}/queries`, { query: 'plan', document: 'blue' })).status).toBe(404);
      expect([await collection.eraseUser('bob'), await collection.eraseUser('ann')]).toEqual([0, 2]);
    });

    it('finds the document of a row for Kibana, if the user sees the synced text in it', async () => {
      const { name, index, opens, token } = await mirror([{ ...RED, _routing: 'x' }, BLUE]);
      const row = { index, id: 'red' };
      const asking = async (row) => `Bearer ${await signToken({ sub: 'ann', row }, KEYS.signingKey)}`;
      const find = async (row, source) => (await service.ask(await asking(row), '/v1/_row', { source })).body;
      const found = { synced: true, collection: name, document: 'red' };
      expect(await find(row, RED)).toEqual(found);
      expect(await find({ ...row, routing: 'x' }, RED)).toEqual(found);
      expect(await find({ ...row, routing: 'y' }, RED)).toEqual({ synced: false });
      expect(await find(row, { title: RED.title })).toEqual({ synced: false });
      expect(await find({ index, id: 'none' }, RED)).toEqual({ synced: false });
      const reader = await token({ row });
      expect([await opens(reader, 'red'), await opens(reader, 'blue'), await opens(await asking(row), 'red')]).toEqual([
        200, 404, 403,
      ]);
    });
  });

  it('takes no made-up credential on a server with keys, whether or not the cluster has security', async () => {
    const { docqac, ask } = await startService({ ...KEYS, elasticsearch: cluster.url });
    const { name } = await syncInto(docqac, await cluster.createIndex([RED]));
    expect((await ask(basic('made-up'), `/v1/${name}/documents/red`)).status).toBe(401);
    const token = await bearer({ collection: name, filter: { term: { team: 'red' } } });
    expect((await ask(token, `/v1/${name}/documents/red`)).status).toBe(200);
  });
});
