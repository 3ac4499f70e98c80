import { afterEach, beforeAll, expect, it } from 'vitest';
import { RowClient } from '../../src/server/kibana/row-client.js';
import { bearer, KEYS, startService, syncInto } from '../elasticsearch/helpers.js';
import { chunkRowsOf } from '../support/chunk-rows.js';
import { missingCluster, testCluster } from '../support/cluster.js';
import { describeUnlessMissing } from '../support/needs.js';
import { apiKeyOf, basic, failure, startStandIn } from '../support/stand-in.js';

const RED = { team: 'red', rating: 'sensitive', year: 2024 };
const OPEN = chunkRowsOf('rota', ['The red rota is settled.', 'Ask about the red rota.'], RED);
const MIXED = chunkRowsOf('plan', ['The plan is public.', 'The merger plan is secret.'], RED);
MIXED[1].team = 'blue';
const JOINED = { parentField: 'parent_id' };

describeUnlessMissing(missingCluster, 'access to what a sync joins and maps', () => {
  let cluster;
  let standIn;
  let service;
  const users = {
    sync: { maySync: true },
    ann: { query: { term: { team: 'red' } } },
    all: {},
    blind: { hidden: ['rating'] },
    masked: { masked: ['rating'] },
  };

  beforeAll(async () => {
    cluster = await testCluster();
    standIn = await startStandIn(cluster, { users });
    const own = { elasticsearch: standIn.url, elasticsearchApiKey: apiKeyOf('sync') };
    service = await startService({ ...KEYS, ...own, accessCacheMs: 0 });
  });
  afterEach(() => {
    standIn.intercept = (_request, forward) => forward();
  });

  async function mirror(rows, options, definition = {}) {
    const synced = await syncInto(service.docqac, await cluster.createIndex(rows, definition), options);
    const get = (who, path) => service.ask(users[who] ? basic(who) : who, `/v1/${synced.name}/${path}`);
    const opens = async (who, id) => (await get(who, `documents/${id}`)).status;
    const finds = async (who, query) => (await get(who, `search?${query}`)).body.hits.map((hit) => hit.document);
    async function pagesOf(who, size, after?) {
      const { documents, next } = (await get(who, `documents?size=${size}${after ? `&after=${after}` : ''}`)).body;
      return [documents.map(({ id }) => id), ...(next ? await pagesOf(who, size, next) : [])];
    }
    return { ...synced, get, opens, finds, pagesOf };
  }

  it('opens a joined document only for a reader of every row', async () => {
    const { index, name, again, opens, finds, get } = await mirror([...OPEN, ...MIXED], JOINED);
    const token = await bearer({ collection: name, filter: users.ann.query });
    for (const who of ['ann', token]) {
      expect([await opens(who, 'rota'), await opens(who, 'plan')]).toEqual([200, 404]);
      expect([await finds(who, 'q=rota'), await finds(who, 'q=plan')]).toEqual([['rota'], []]);
      expect((await get(who, 'suggest?q=mer&mode=instant')).body.suggestions).toEqual([]);
    }
    expect(await finds('all', 'q=merger')).toEqual(['plan']);
    await cluster.put(index, [{ ...OPEN[1], _id: 'late', chunk_index: 2, team: 'blue', text: 'A secret.' }]);
    expect((await get('ann', 'documents/rota')).body.text).not.toContain('secret');
    await again();
    expect([await opens('ann', 'rota'), await opens('all', 'rota')]).toEqual([404, 200]);
    await cluster.remove(index, 'late');
    expect(await opens('all', 'rota')).toBe(404);
    await again();
    expect(await opens('ann', 'rota')).toBe(200);
  });

  it("does not open one with a token for one row, even the parent's own", async () => {
    const { index, name, opens } = await mirror([...MIXED, { _id: 'plan', text: 'Cover.' }], JOINED);
    for (const id of ['plan', 'plan#0']) {
      const token = await bearer({ collection: name, row: { index, id } });
      expect(await opens(token, 'plan')).toBe(404);
      expect((await service.ask(token, '/v1/_row', { source: MIXED[0] })).body).toEqual({ synced: false });
    }
  });

  it('opens the parent in Kibana from any of its rows, for a user who can read them all', async () => {
    const [rota, plan] = [OPEN, MIXED].map((rows) => rows.map((row) => ({ ...row, _routing: row._id })));
    const { index, again } = await mirror([...rota, ...plan], { ...JOINED, metadataFields: ['rating'] }, { shards: 2 });
    const client = new RowClient({ url: service.url, signingKey: KEYS.signingKey });
    function call(username, id, operation) {
      async function search({ index: pattern, routing, ignore_unavailable, ...body }) {
        const headers = { authorization: basic(username), 'content-type': 'application/json' };
        return (
          await fetch(`${standIn.url}/${pattern}/_search`, { method: 'POST', headers, body: JSON.stringify(body) })
        ).json();
      }
      const user = { profile: { username }, elasticsearch: { search } };
      return client.call(user, { row: { index, id, routing: id }, operation }, new AbortController().signal);
    }
    const [open, passages] = [{ name: 'open' }, (q) => ({ name: 'passages', q })];
    for (const { _id } of plan)
      expect(await call('all', _id, passages('merger'))).toMatchObject({ passages: [{ document: 'plan' }] });
    expect(await call('ann', 'plan#0', open)).toEqual({ synced: false });
    expect(await call('blind', 'rota#0', open)).toEqual({ synced: false });
    expect(await call('ann', 'rota#1', open)).toEqual({ synced: true });
    await cluster.put(index, [{ ...rota[1], _id: 'late', team: 'blue', text: 'A secret.' }]);
    await again();
    await expect(call('ann', 'rota#1', passages('secret'))).rejects.toThrow(/no document|not synced/);
    await expect(bearer({ digest: 'd' })).rejects.toThrow('"documents" claim');
  });

  it.each([['keyword'], ['text']])('finds a short document beside a long one, whose parent is a %s', async (type) => {
    const long = chunkRowsOf(
      'long',
      Array.from({ length: 300 }, (_, n) => `Rota rota ${n}.`),
      RED,
    );
    const mappings = { properties: { parent_id: { type } } };
    const { finds } = await mirror([...long, ...OPEN, { _id: 'alone', ...RED, text: 'A rota.' }], JOINED, { mappings });
    expect((await finds('ann', 'q=rota')).sort()).toEqual(['alone', 'long', 'rota']);
  });

  it.each([[JOINED], [{}]])('shows nothing of a hidden or masked metadata field, with %o', async (options) => {
    const { index, again, get, finds } = await mirror(OPEN.slice(0, 1), {
      ...options,
      metadataFields: ['rating', 'year'],
    });
    const asked = 'q=rota&facets=rating&filter=rating:sensitive&filter=year:2020..2025';
    expect((await get('ann', `search?${asked}`)).body).toMatchObject({
      total: 1,
      hits: [{ metadata: { rating: 'sensitive', year: 2024 } }],
    });
    for (const who of ['blind', 'masked']) {
      for (const path of [
        'search?q=rota&facets=rating',
        `search?${asked}`,
        'documents',
        'passages?q=rota&filter=rating:sensitive',
        'suggest?q=r&mode=instant&filter=rating:sensitive',
      ]) {
        const { status, text } = await get(who, path);
        expect([status, /rota|sensitive|"total":1/.test(text)]).toEqual([200, false]);
      }
    }
    await cluster.put(index, [{ ...OPEN[0], rating: null }]);
    await again();
    const { text, body } = await get('blind', 'search?q=rota&facets=rating');
    expect([body.total, text.includes('sensitive')]).toEqual([1, false]);
    expect(await finds('blind', 'q=rota&filter=rating:sensitive')).toEqual([]);
  });

  it.each([[true], [false]])(
    'lists each readable document once, where having sequence numbers is %s',
    async (hasNumbers) => {
      // Elasticsearch gives such an index's hits these sentinels, and refuses to search, sort or aggregate by `_seq_no`.
      standIn.intercept = async (request, forward) => {
        if (hasNumbers) return forward();
        if (JSON.stringify(request.body ?? {}).includes('"_seq_no"'))
          return failure(400, 'illegal_argument_exception', 'no _seq_no');
        const reply = await forward();
        for (const hit of reply.body.hits?.hits ?? []) Object.assign(hit, { _seq_no: -2, _primary_term: 0 });
        return reply;
      };
      const ids = [...'abcdefghij'];
      const rows = ids.flatMap((id, n) =>
        chunkRowsOf(id, ['One.', 'Two.', 'Three.'], { team: n % 2 ? 'blue' : 'red' }),
      );
      const joined = await mirror(rows, JOINED, { shards: 3 });
      const pages = await joined.pagesOf('ann', 2);
      expect([pages.map(({ length }) => length), pages.flat().sort()]).toEqual([[2, 2, 1], [...'acegi']]);
      const plain = await mirror(
        ids.map((_id, n) => ({ _id, text: 'One.', team: n % 2 ? 'blue' : 'red' })),
        {},
        { shards: 3 },
      );
      expect((await plain.pagesOf('ann', 2)).flat().sort()).toEqual([...'acegi']);
      await cluster.put(joined.index, [{ ...rows[0], text: 'Uno.' }]);
      expect(await joined.again()).toMatchObject({ updated: 1, unchanged: 9 });
    },
  );

  it('reads semantic_text in both its forms, and searches it with a semantic query', async () => {
    // As in Elasticsearch 8.15 to 8.17, only a semantic query finds the field. Here that matches words.
    standIn.intercept = async (request, forward) => {
      const should = request.body?.query?.bool?.should ?? [];
      for (const [n, { semantic, multi_match }] of should.entries()) {
        if (multi_match) should[n] = { match_none: {} };
        if (semantic) should[n] = { match: { [`${semantic.field}.text`]: semantic.query } };
      }
      const reply = await forward();
      for (const { mappings } of Object.values(reply.body))
        if (mappings) mappings.properties.content = { type: 'semantic_text' };
      for (const { _id, _source } of reply.body.hits?.hits ?? []) {
        if (_id === 'recent' && _source?.content) _source.content = _source.content.text;
        if (_source?.content?.inference) throw new Error('The embeddings were fetched.');
      }
      return reply;
    };
    const rowOf = (_id, text) => ({ _id, team: 'red', content: { text, inference: { chunks: [{ text }] } } });
    const filler = Array.from({ length: 210 }, (_, n) => rowOf(`f${n}`, 'Filler.'));
    const { result, finds } = await mirror(
      [...filler, rowOf('legacy', 'A merger.'), rowOf('recent', 'The merger.')],
      {},
    );
    expect(result).toMatchObject({ created: 212, skipped: 0 });
    expect((await finds('ann', 'q=merger')).sort()).toEqual(['legacy', 'recent']);
  });
});
