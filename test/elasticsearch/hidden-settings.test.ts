import { afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { DOUBT_MS, deletesOfWatch } from '../../src/ingest/sync/deletes.js';
import { missingCluster, testCluster } from '../support/cluster.js';
import { offered, openLibrary } from '../support/library.js';
import { describeUnlessMissing } from '../support/needs.js';
import { apiKeyOf, startStandIn } from '../support/stand-in.js';
import { idsIn, SOON, searchedByThree, syncInto } from './helpers.js';

const rowsOf = (count) => Array.from({ length: count }, (_, n) => ({ _id: `row-${n}`, body: `Clause number ${n}.` }));
const isScan = ({ url }) => url.includes('scroll=');
const mappings = { properties: { body: { type: 'text' } } };

describe('deletes from an index whose UUID is hidden', () => {
  const planOf = (gone, missing, rest = {}) => ({
    gone,
    doubtful: new Set(gone),
    missing: new Set(missing),
    rows: 1,
    isIndexReplaced: true,
    isRefilling: false,
    ...rest,
  });

  it('wait until they are due, and later ones wait their own turn', () => {
    expect(deletesOfWatch(planOf(['a'], []), undefined, 0)).toMatchObject({ now: [], missing: ['a'], dueMs: DOUBT_MS });
    const plan = planOf(['a', 'b'], ['a']);
    expect(deletesOfWatch(plan, 100, 99)).toMatchObject({ now: [], missing: ['a'], dueMs: 100 });
    expect(deletesOfWatch(plan, 100, 100)).toMatchObject({ now: ['a'], missing: ['b'], dueMs: 100 + DOUBT_MS });
  });

  it('wait afresh when a row comes back, and for good while there is no row', () => {
    const refilling = planOf(['a'], ['a', 'b'], { isRefilling: true });
    expect(deletesOfWatch(refilling, 100, 200)).toMatchObject({ now: [], missing: ['a'], dueMs: 200 + DOUBT_MS });
    expect(deletesOfWatch(planOf(['a'], ['a'], { rows: 0 }), 100, 200)).toEqual({ now: [], missing: ['a'] });
  });
});

describeUnlessMissing(missingCluster, 'a cluster that hides index settings', () => {
  let cluster;
  let standIn;
  let docqac;
  const watched = [];

  beforeAll(async () => {
    cluster = await testCluster();
    standIn = await startStandIn(cluster, { users: { sync: { maySync: true } } });
    standIn.intercept = async (_request, forward) => {
      const reply = await forward();
      for (const state of Object.values(reply.body)) if (state?.mappings) state.settings = {};
      return reply;
    };
    docqac = await openLibrary({ elasticsearch: standIn.url, elasticsearchApiKey: apiKeyOf('sync') });
  });

  afterEach(async () => {
    for (const collection of watched.splice(0)) await collection.unwatch();
    vi.restoreAllMocks();
  });

  async function watch(index) {
    const { collection } = await syncInto(docqac, index, { watchSeconds: 0.1 });
    watched.push(collection);
    return collection;
  }

  /** Waits until two whole rounds in a row have listed no row. */
  async function roundsStopScanning() {
    standIn.requests.length = 0;
    const quietRounds = () =>
      standIn.requests
        .slice(standIn.requests.findLastIndex(isScan) + 1)
        .filter(({ url }) => url.includes('_shards%3A0'));
    await expect.poll(() => quietRounds().length, SOON).toBeGreaterThan(3);
  }

  function skip(ms) {
    const now = Date.now.getMockImplementation?.() ?? Date.now;
    vi.spyOn(Date, 'now').mockImplementation(() => now() + ms);
  }

  it('is not scanned while nothing changes, and shows a change in any shard', async () => {
    const name = cluster.newName();
    const wide = await cluster.createIndex(rowsOf(9), { name: `${name}-wide`, shards: 3 });
    await cluster.createIndex([{ _id: 'other', body: 'Another.' }], { name: `${name}-narrow` });
    const collection = await watch(`${name}-*`);
    await roundsStopScanning();
    expect(standIn.requests.filter(isScan)).toEqual([]);
    const shards = standIn.requests.flatMap(({ url }) => /_shards%3A(\d+)/.exec(url)?.[1] ?? []);
    expect(new Set(shards)).toEqual(new Set(['0', '1', '2']));
    for (const { _id } of rowsOf(9)) {
      await cluster.put(wide, [{ _id, body: 'A rent review.' }]);
      await expect.poll(async () => (await collection.get(_id)).text, SOON).toBe('A rent review.');
    }
  });

  it('keeps documents and their searches while the index is recreated and filled', async () => {
    const name = await cluster.createIndex(rowsOf(3));
    const collection = await watch(name);
    await searchedByThree(collection, 'number clause', 'row-1');
    await cluster.call('DELETE', name);
    await cluster.createIndex([], { name, mappings });
    await roundsStopScanning();
    skip(2 * DOUBT_MS);
    await roundsStopScanning();
    expect(await idsIn(collection)).toHaveLength(3);

    // The first row of the new index has the very version that it had in the old one.
    await cluster.put(name, [{ _id: 'row-0', body: 'A rent review.' }]);
    await expect.poll(async () => (await collection.get('row-0')).text, SOON).toBe('A rent review.');
    await roundsStopScanning();
    await cluster.put(name, [rowsOf(2)[1]]);
    await roundsStopScanning();
    expect(await idsIn(collection)).toHaveLength(3);

    skip(DOUBT_MS);
    await expect.poll(() => idsIn(collection), SOON).toEqual(['row-0', 'row-1']);
    expect(await offered(collection, 'number cl', 'row-1')).toContain('number clause');
  });

  it('keeps waiting when a watch is started again, but not for rows that a new query leaves out', async () => {
    const index = await cluster.createIndex(rowsOf(3));
    const { collection, again } = await syncInto(docqac, index, { watchSeconds: 3600 });
    watched.push(collection);
    await cluster.remove(index, 'row-0');
    expect(await again()).toMatchObject({ deleted: 0 });
    expect(await idsIn(collection)).toHaveLength(3);
    await again({ query: { ids: { values: ['row-1'] } } });
    expect(await idsIn(collection)).toEqual(['row-1']);
  });

  it('lets a single sync delete at once, but empty the collection only by force', async () => {
    const index = await cluster.createIndex(rowsOf(2));
    const { again } = await syncInto(docqac, index);
    await cluster.remove(index, 'row-0');
    expect(await again()).toMatchObject({ deleted: 1 });
    await cluster.remove(index, 'row-1');
    expect(await again()).toMatchObject({ deleted: 0 });
    expect(await again({ force: true })).toMatchObject({ deleted: 1 });
  });
});
