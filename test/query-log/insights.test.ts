import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { beforeAll, describe, expect, it } from 'vitest';
import { Engine } from '../../src/api/engine.js';
import { SILENT } from '../../src/core/progress.js';
import { drawFor } from '../../src/eval/random.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { readInsights } from '../../src/query-log/insights.js';
import { recordSearch, removeUserSearches } from '../../src/query-log/log.js';
import { dateOf, SEARCHES, today } from '../../src/query-log/records.js';
import { exportSearches, SearchImport } from '../../src/query-log/transfer.js';
import { ADMIN, bearer, KEYS, READER, startService } from '../elasticsearch/helpers.js';
import { runCommand } from '../support/command.js';
import { describeDeployments } from '../support/deployments.js';
import { collectionWith, LEASE, RECIPE } from '../support/library.js';
import { scratchFolder } from '../support/scratch.js';

const USERS = ['a', 'b', 'c'];
const daysAgo = (days) => dateOf(today() - days);
const queriesOf = (rows) => rows.map(({ query }) => query);

async function post(collection, search, users = USERS) {
  for (const user of users) await collection.logSearch({ ...search, user });
}

describe('insights', () => {
  const data = scratchFolder();
  let docqac;
  let ask;
  beforeAll(async () => {
    ({ docqac, ask } = await startService({ ...KEYS, data }));
  });

  it('count searches, suggestions by rank, and keystrokes', async () => {
    const collection = await collectionWith(docqac, [LEASE]);
    await post(collection, { query: 'Security deposit', document: 'lease', results: 2, rank: 1, typed: 3 });
    await post(collection, { query: 'security deposit', results: 2, rank: 3, typed: 20 }, ['a']);
    await post(collection, { query: 'pets', results: 0, typed: 4 }, [...USERS, 'd', 'd']);
    const insights = await collection.insights();
    const pets = { query: 'pets', searches: 5, users: 4, noResults: 5, taken: 0 };
    expect(insights).toEqual({
      from: daysAgo(29),
      to: daysAgo(0),
      searches: 9,
      users: 4,
      noResults: 5,
      taken: 4,
      reported: 9,
      takenRate: 4 / 9,
      ranks: [3, 0, 1].map((taken, n) => ({ rank: n + 1, taken })),
      keystrokesSaved: 3 * 13,
      days: expect.toSatisfy((days) => days.length === 30 && days[29].searches === 9),
      topQueries: [
        pets,
        { query: 'security deposit', document: 'lease', searches: 4, users: 3, noResults: 0, taken: 4 },
      ],
      noResultQueries: [pets],
      heldBack: 0,
    });
  });

  it('find out whether a search found anything, if its client does not say', async () => {
    const collection = await collectionWith(docqac, [LEASE, RECIPE], 'old-client');
    const searches = [['sourdough', 'lease'], ['deposit', 'lease'], ['starter'], ['zeppelin']];
    for (const [query, document] of searches) {
      for (const user of USERS) {
        expect((await ask(READER, '/v1/old-client/queries', { query, document, user })).status).toBe(202);
      }
    }
    const insights = await collection.insights();
    expect(queriesOf(insights.noResultQueries)).toEqual(['sourdough', 'zeppelin']);
    expect(insights).toMatchObject({ searches: 12, reported: 0 });
    expect(insights).not.toHaveProperty('takenRate');
  });

  it('name a query, and its document, only once three users have made it in the period', async () => {
    const collection = await collectionWith(docqac, [LEASE]);
    await collection.importQueries([{ query: 'zeppelin', user: 'z', day: daysAgo(30) }]);
    await post(collection, { query: 'zeppelin', document: 'lease' }, ['a', 'a', 'a', 'b']);
    await post(collection, { query: 'ann@example.org' });
    expect(await collection.insights()).toMatchObject({
      searches: 4,
      heldBack: 1,
      topQueries: [],
      noResultQueries: [],
    });
    expect(await collection.insightsCsv()).not.toContain('zeppelin');
    expect((await collection.insights({ from: daysAgo(30) })).topQueries).toEqual([
      { query: 'zeppelin', searches: 5, users: 3, noResults: 4, taken: 0 },
    ]);
  });

  it('lose an erased user and a deleted document, from the stored data too', async () => {
    const collection = await collectionWith(docqac, [LEASE, RECIPE], 'erased');
    await post(collection, { query: 'zeppelin' }, ['a', 'b']);
    const before = await collection.insights();
    await post(collection, { query: 'zeppelin', rank: 2, typed: 1 }, ['c']);
    await post(collection, { query: 'xylophone', document: 'lease' }, ['c']);
    await post(collection, { query: 'xylophone', document: 'recipe' });
    await collection.delete('recipe');
    await collection.eraseUser('c');
    expect(await collection.insights()).toEqual(before);
    const engine = await Engine.open(resolveSettings({ data }), SILENT);
    const members = await engine.store.collection('erased').orderedSet(SEARCHES).scan({ limit: 1000 });
    await engine.close();
    expect(members.join()).toContain('zeppelin');
    expect(members.join()).not.toContain('xylophone');
  });

  it('are for the admin alone', async () => {
    await collectionWith(docqac, [LEASE], 'guarded');
    const statusFor = async (who, rest = '') => (await ask(who, `/v1/guarded/insights${rest}`)).status;
    expect([await statusFor(undefined), await statusFor(ADMIN)]).toEqual([401, 200]);
    for (const who of [READER, await bearer({ collection: 'guarded' })]) {
      expect([await statusFor(who), await statusFor(who, '?format=csv')]).toEqual([403, 403]);
    }
    await expect(docqac.collection('guarded', { isAdmin: false }).insightsCsv()).rejects.toThrow('Only an admin');
    expect((await ask(ADMIN, '/v1/mistyped/insights')).status).toBe(404);
  });

  it('refuse a bad period or outcome, and say why', async () => {
    const collection = await collectionWith(docqac, [LEASE]);
    expect((await collection.insights({ from: daysAgo(365) })).days).toHaveLength(366);
    await expect(collection.insights({ from: daysAgo(366) })).rejects.toThrow('up to 366 days');
    await expect(collection.insights({ from: daysAgo(0), to: daysAgo(1) })).rejects.toThrow('ends before');
    for (const to of ['2026-02-30', 'May 1', '2026-01-31T10:00', '']) {
      await expect(collection.insights({ to })).rejects.toThrow('"to" is not a date');
    }
    for (const [name, value] of [
      ['rank', 0],
      ['rank', 51],
      ['typed', 1.5],
      ['results', -1],
      ['results', '3'],
    ]) {
      await expect(post(collection, { query: 'rent', [name]: value })).rejects.toThrow(`"${name}" must be`);
    }
    const { failures } = await collection.importQueries([{ query: 'rent', user: 'a', outcomes: [null] }]);
    expect(failures[0].error.message).toContain('"outcomes"');
    expect((await collection.insights()).searches).toBe(0);
  });

  it("keep users' text as text in CSV", async () => {
    const collection = await collectionWith(docqac, [LEASE], 'sheet');
    const marked = ['=sum(a1)', '+x', '-v flag', '@home', '＝y', '007', '1/2', '1e5', 'sept 2', '3 pm', '$5', 'true'];
    const plain = ['401k', 'section 12', 'a;=b', 'say "no", twice', '契約', 'may'];
    for (const query of [...marked, ...plain]) await post(collection, { query, results: 0 });
    const csv = await collection.insightsCsv();
    expect(csv).toMatch(/^\ufeff"query",/);
    const rows = parse(csv, { bom: true, columns: true });
    expect(queriesOf(rows).sort()).toEqual([...marked.map((query) => `'${query}`), ...plain].sort());
    expect(rows[0]).toMatchObject({ searches: '3', users: '3', noResults: '3', taken: '0' });
    expect((await ask(ADMIN, '/v1/sheet/insights?format=csv')).text).toBe(csv.slice(1));
    expect((await runCommand(['insights', '--csv', '--collection', 'sheet', '--data', data])).stdout).toBe(csv);
  });

  it('survive an export and two restores, and can still be erased', async () => {
    const collection = await collectionWith(docqac, [LEASE], 'moved');
    await post(collection, { query: 'lease renewal', document: 'lease', rank: 2, typed: 4 }, [...USERS, 'a']);
    await post(collection, { query: 'pets' });
    const [file, target] = [join(scratchFolder(), 'backup.jsonl'), scratchFolder()];
    const run = async (folder, ...args) =>
      (await runCommand([...args, '--collection', 'moved', '--data', folder])).stdout;
    await run(data, 'export', file);
    expect(readFileSync(file, 'utf8')).toContain('"rank":2');
    for (const _ of [1, 2]) await run(target, 'queries', 'import', file);
    expect(JSON.parse(await run(target, 'insights', '--json'))).toEqual(await collection.insights());
    await run(target, 'queries', 'erase', 'a');
    const printed = await run(target, 'insights');
    expect(printed).toMatch(/Searches +4\n.*\nFound nothing +2 \(50%\)\nTook a suggestion +2 \(100%\), #2: 2\n/);
    expect(printed).not.toContain('pets');
  });
});

describeDeployments('insights', (deployment) => {
  it('agree with a plain count of random searches, after a copy and an erasure', async () => {
    let draws = 0;
    const pick = (count) => Math.floor(drawFor(23, String(draws++)) * count);
    const made = Array.from({ length: 2500 }, () => ({
      query: `topic ${pick(1 + pick(400))}`,
      user: `u${pick(40)}`,
      results: pick(3),
    }));
    const [source, copy] = ['source', 'copy'].map((name) => deployment.store.collection(name));
    await recordSearch(source, made[0]);
    await Promise.all(made.slice(1).map((search) => recordSearch(source, search)));
    const restore = new SearchImport(copy);
    for await (const record of exportSearches(source)) await restore.add(record);
    await restore.finish();
    await removeUserSearches(copy, 'u0');

    const kept = made.filter(({ user }) => user !== 'u0');
    const expected = [...new Set(queriesOf(kept))].map((query) => {
      const own = kept.filter((search) => search.query === query);
      const noResults = own.filter(({ results }) => results === 0).length;
      return { query, searches: own.length, users: new Set(own.map(({ user }) => user)).size, noResults, taken: 0 };
    });
    const { searches, topQueries, heldBack } = await readInsights(copy, { size: 1000 });
    expect(searches).toBe(kept.length);
    expect(new Set(topQueries)).toEqual(new Set(expected.filter(({ users }) => users >= 3)));
    expect(heldBack).toBe(expected.length - topQueries.length);
  });
});
