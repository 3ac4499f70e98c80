import { beforeAll, expect, it } from 'vitest';
import { missingCluster, testCluster } from '../support/cluster.js';
import { describeUnlessMissing } from '../support/needs.js';
import { apiKeyOf, basic, startStandIn } from '../support/stand-in.js';
import { ADMIN, bearer, KEYS, SOON, startService, syncInto } from './helpers.js';

const ROWS = [
  {
    _id: 'hire',
    tenant: 'north',
    group: 'staff',
    body: 'The van hire starts today. Van insurance is extra. Van mileage is capped. A guarantee covers repairs.',
  },
  {
    _id: 'words',
    tenant: 'north',
    group: 'staff',
    body: 'A boat. The boat. One boat. A boar. The boar. A bolt. A boak.',
  },
  {
    _id: 'takeover',
    tenant: 'north',
    group: 'directors',
    body: 'The takeover bid is due. Account NINO55120 pays for the takeover bid.',
  },
  { _id: 'first', tenant: 'north', group: 'staff', body: 'The stocktake is on Monday.' },
  { _id: 'second', tenant: 'north', group: 'staff', body: 'A stocktake takes a day.' },
];
const STAFF = { bool: { filter: [{ term: { tenant: 'north' } }, { term: { group: 'staff' } }] } };

// What users report of other suggesters, each with the address of the report. That Enter in an input method must
// choose nothing (Pagefind/pagefind#1283) is a matter for the panel, and is among its tests.
describeUnlessMissing(missingCluster, 'known complaints about suggesters', () => {
  let cluster;
  let service;
  let synced;

  beforeAll(async () => {
    cluster = await testCluster();
    const standIn = await startStandIn(cluster, { users: { sync: { maySync: true }, clerk: { query: STAFF } } });
    service = await startService({ ...KEYS, elasticsearch: standIn.url, elasticsearchApiKey: apiKeyOf('sync') });
    synced = await syncInto(service.docqac, await cluster.createIndex(ROWS));
  });

  const search = (who, prefix, more = {}, body = {}) =>
    service.ask(who, `/${synced.name}/_search`, {
      suggest: { s: { prefix, completion: { field: 's', size: 10, ...more } } },
      ...body,
    });
  const optionsOf = async (...asked) => (await search(...asked)).body.suggest.s[0].options;
  const offers = async (...asked) => (await optionsOf(...asked)).map(({ text }) => text.toLowerCase());
  const within = (document) => ({ contexts: { document } });

  it('one document yields many suggestions (elastic/elasticsearch#31738)', async () => {
    expect(await offers(ADMIN, 'van', within('hire'))).toEqual(
      expect.arrayContaining(['van hire', 'van insurance', 'van mileage']),
    );
  });

  it('two conditions narrow the match (elastic/elasticsearch#21291)', async () => {
    expect(await offers(await bearer({ collection: synced.name, filter: STAFF.bool.filter[0] }), 'take')).toContain(
      'takeover bid',
    );
    expect(await offers(await bearer({ collection: synced.name, filter: STAFF }), 'takeo')).toEqual([]);
  });

  it('a query beside the suggester is not silently ignored (elastic/elasticsearch#19143)', async () => {
    const { status, text } = await search(ADMIN, 'take', {}, { query: STAFF });
    expect([status, text]).toEqual([400, expect.stringContaining('[query]')]);
  });

  it('an exact match outranks commoner typos (elastic/elasticsearch#24903)', async () => {
    // An English word such as "boot" gets no corrections at all.
    const [exact, ...rest] = await optionsOf(ADMIN, 'boak', { fuzzy: true, ...within('words') });
    expect(exact.text).toBe('boak');
    expect(rest.map(({ text }) => text)).toContain('boat');
    expect(exact._score).toBeGreaterThan(rest[0]._score);
  });

  it('a repeated phrase is found under each of its contexts (elastic/elasticsearch#82432)', async () => {
    for (const id of ['first', 'second']) expect(await offers(ADMIN, 'stock', within(id))).toContain('stocktake');
  });

  it('a later word matches (RediSearch/redisearch-py#23)', async () => {
    expect(await offers(ADMIN, 'insur', within('hire'))).toContain('van insurance');
  });

  it('private documents are not revealed (paperless-ngx/paperless-ngx#3187)', async () => {
    expect(await offers(ADMIN, 'NINO5')).toContain('nino55120');
    expect(await offers(basic('clerk'), 'NINO5', { fuzzy: true })).toEqual([]);
  });

  it('a restricted user gets suggestions (elastic/kibana#132162)', async () => {
    expect(await offers(basic('clerk'), 'van m')).toContain('van mileage');
  });

  it('half-typed queries are not learned (typesense/typesense#1174)', async () => {
    for (const sub of ['a', 'b', 'c']) {
      const token = await bearer({ collection: synced.name, sub });
      for (const typed of ['insurance v', 'insurance va', 'insurance van']) await search(token, typed, within('hire'));
      await service.ask(token, `/v1/${synced.name}/queries`, { query: 'insurance van', document: 'hire' });
    }
    const learned = async () =>
      (await synced.collection.suggest({ prefix: 'insur', document: 'hire', mode: 'instant' })).suggestions
        .filter(({ source }) => source.endsWith('-log'))
        .map(({ text }) => text);
    await expect.poll(learned, SOON).toEqual(['insurance van']);
    expect(await synced.collection.eraseUser('a')).toBe(1);
  });

  it('swapped letters are one edit (RediSearch/RediSearch#378)', async () => {
    expect(await offers(ADMIN, 'gau', { fuzzy: { fuzziness: 1 }, ...within('hire') })).toContain('guarantee');
  });

  it('the cluster holds no completion data (opensearch-project/OpenSearch#7645)', async () => {
    const { total } = (await cluster.call('GET', `${synced.index}/_stats/completion,fielddata,indexing`))._all;
    expect([total.completion.size_in_bytes, total.indexing.index_total]).toEqual([0, ROWS.length]);
  });
});
