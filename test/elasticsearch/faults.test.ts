import { afterEach, beforeAll, expect, it } from 'vitest';
import { missingCluster, testCluster } from '../support/cluster.js';
import { openLibrary } from '../support/library.js';
import { describeUnlessMissing } from '../support/needs.js';
import { apiKeyOf, failure, startStandIn } from '../support/stand-in.js';
import { idsIn, SOON, syncInto } from './helpers.js';

const rowsOf = (count) => Array.from({ length: count }, (_, n) => ({ _id: `row-${n}`, body: `Clause number ${n}.` }));
const isScan = ({ url }) => url.includes('scroll=');
const asksForText = ({ body }) => Array.isArray(body?._source);
const mappings = { properties: { body: { type: 'text' } } };

describeUnlessMissing(missingCluster, 'sync under faults, and --watch', () => {
  let cluster;
  let standIn;
  let docqac;
  const notices = [];
  const watched = [];

  beforeAll(async () => {
    cluster = await testCluster();
    standIn = await startStandIn(cluster, { users: { sync: { maySync: true }, reader: {} } });
    const reporter = { progress() {}, notice: (message) => notices.push(message) };
    docqac = await openLibrary({ elasticsearch: standIn.url, elasticsearchApiKey: apiKeyOf('sync'), reporter });
  });

  afterEach(async () => {
    standIn.intercept = (_request, forward) => forward();
    for (const collection of watched.splice(0)) await collection.unwatch();
  });

  async function watch(index) {
    const synced = await syncInto(docqac, index, { watchSeconds: 0.1 });
    watched.push(synced.collection);
    return synced;
  }

  /** Waits until a round has begun and ended. */
  async function aRoundPasses() {
    const rounds = () => standIn.requests.filter(({ url }) => url.includes('_shards%3A0')).length;
    const before = rounds();
    await expect.poll(rounds, SOON).toBeGreaterThan(before + 1);
  }

  it.each([
    ['a failed shard', (body) => Object.assign(body._shards, { successful: 0, failed: 1 }), /0 of 1 shards/],
    ['a missing shard', (body) => Object.assign(body._shards, { total: 2 }), /1 of 2 shards/],
    ['a time-out', (body) => Object.assign(body, { timed_out: true }), /timed out/],
    ['a lost page', (body) => body.hits.hits.pop(), /gave 1 of 3 rows/],
  ])('deletes nothing after %s', async (_fault, spoil, message) => {
    const { collection, again } = await syncInto(docqac, await cluster.createIndex(rowsOf(3)), { public: true });
    standIn.intercept = async (request, forward) => {
      const reply = await forward();
      if (!isScan(request)) return reply;
      reply.body.hits.hits.pop();
      spoil(reply.body);
      return reply;
    };
    await expect(again()).rejects.toThrow(message);
    expect(await idsIn(collection)).toHaveLength(3);
  });

  it('scans past one page, frees its scroll, and remembers the rows that have no text', async () => {
    const blanks = Array.from({ length: 5001 }, (_, n) => ({ _id: `blank-${n}` }));
    const index = await cluster.createIndex([...blanks, ...rowsOf(2)]);
    standIn.requests.length = 0;
    const { result, again } = await syncInto(docqac, index);
    expect(result).toMatchObject({ rows: 5003, created: 2, skipped: 5001 });
    const scrolls = standIn.requests.filter(({ path }) => path === '/_search/scroll');
    expect(scrolls.map(({ method }) => method)).toEqual(['POST', 'DELETE']);
    standIn.requests.length = 0;
    expect(await again()).toMatchObject({ unchanged: 2, skipped: 5001 });
    expect(standIn.requests.filter(asksForText)).toEqual([]);
  });

  it('resumes where a failure stopped it', async () => {
    const index = await cluster.createIndex(rowsOf(30));
    let fetches = 0;
    standIn.intercept = (request, forward) =>
      asksForText(request) && ++fetches === 2 ? failure(429, 'circuit_breaking_exception', 'too much data') : forward();
    const collection = docqac.collection('resumed');
    await expect(collection.sync(index, { lexicalOnly: true })).rejects.toThrow(/429: too much data/);
    expect(await collection.sync(index, { lexicalOnly: true })).toMatchObject({ unchanged: 8, created: 22 });
  });

  it('names a refused credential, a missing privilege and a missing index, and makes no collection', async () => {
    const index = await cluster.createIndex(rowsOf(1));
    const as = async (name) =>
      (await openLibrary({ elasticsearch: standIn.url, elasticsearchApiKey: apiKeyOf(name) })).collection();
    await expect((await as('nobody')).sync(index)).rejects.toThrow(/401.*--elasticsearch-api-key/);
    await expect((await as('reader')).sync(index)).rejects.toThrow(/403.*view_index_metadata/);
    const collection = await as('sync');
    await expect(collection.sync(cluster.newName())).rejects.toThrow(/404: no such index/);
    await expect(collection.sync(`${cluster.newName()}*`)).rejects.toThrow(/No index at .* matches/);
    await expect(collection.suggest({ prefix: 'a', mode: 'instant' })).rejects.toThrow(/no collection/);
  });

  it('lists no row while nothing changes, and then fetches only the one that did', async () => {
    const index = await cluster.createIndex(rowsOf(20), { shards: 2 });
    const { collection } = await watch(index);
    standIn.requests.length = 0;
    await aRoundPasses();
    expect(standIn.requests.filter((request) => isScan(request) || asksForText(request))).toEqual([]);
    await cluster.put(index, [{ _id: 'row-7', body: 'A rent review.' }]);
    await expect.poll(async () => (await collection.get('row-7')).text, SOON).toBe('A rent review.');
    const fetched = standIn.requests.filter(asksForText).map(({ body }) => body.query.bool.filter[0].ids.values);
    expect(fetched).toEqual([['row-7']]);
  });

  it('sees a delete in one shard that a write in another would cancel out', async () => {
    const index = await cluster.createIndex([], { shards: 2, mappings });
    const shardOf = async (id) =>
      (await cluster.call('GET', `${index}/_search_shards?routing=${id}`)).shards[0][0].shard;
    const shards = await Promise.all(rowsOf(10).map(({ _id }) => shardOf(_id)));
    const [first, second] = [0, 1].map((shard) => rowsOf(10)[shards.indexOf(shard)]);
    await cluster.put(index, [first]);
    const { collection } = await watch(index);
    const change = cluster.remove(index, first._id).then(() => cluster.put(index, [second]));
    standIn.intercept = (_request, forward) => change.then(forward);
    await expect.poll(() => idsIn(collection), SOON).toEqual([second._id]);
  });

  it('outlasts a rebuild of the index, and deletes only once the new one has rows', async () => {
    const name = await cluster.createIndex(rowsOf(3));
    const { collection } = await watch(name);
    await cluster.call('DELETE', name);
    await expect.poll(() => notices.join(), SOON).toContain(`no such index [${name}]`);
    standIn.requests.length = 0;
    await cluster.createIndex([], { name, mappings });
    await expect.poll(() => standIn.requests.some(isScan), SOON).toBe(true);
    await aRoundPasses();
    expect(await idsIn(collection)).toHaveLength(3);
    await cluster.put(name, rowsOf(2));
    await expect.poll(() => idsIn(collection), SOON).toEqual(['row-0', 'row-1']);
  });

  it('brings back a document that was deleted here', async () => {
    const { collection } = await watch(await cluster.createIndex(rowsOf(2)));
    await collection.delete('row-0');
    await expect.poll(() => idsIn(collection), SOON).toEqual(['row-0', 'row-1']);
  });
});
