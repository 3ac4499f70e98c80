import { beforeAll, describe, expect, it, vi } from 'vitest';
import { missingCluster, testCluster } from '../support/cluster.js';
import { offered, openLibrary } from '../support/library.js';
import { describeUnlessMissing } from '../support/needs.js';
import { apiKeyOf, startStandIn } from '../support/stand-in.js';
import { idsIn, SOON, searchedByThree, syncInto } from './helpers.js';

const LEASE = { _id: 'lease', title: 'Lease', body: 'The lease renewal is due in May. A lease renewal costs nothing.' };
const BREAD = {
  _id: 'bread',
  title: 'Bread',
  body: 'Feed the sourdough starter. The sourdough starter must be lively.',
};

describeUnlessMissing(missingCluster, 'sync', () => {
  describe.concurrent.each(['the real cluster', 'the Elasticsearch stand-in'])('against %s', (target) => {
    let cluster;
    let docqac;
    beforeAll(async () => {
      cluster = await testCluster();
      const standIn = await startStandIn(cluster, { users: { sync: { maySync: true } } });
      docqac = await openLibrary(
        target === 'the real cluster'
          ? { elasticsearch: cluster.url }
          : { elasticsearch: standIn.url, elasticsearchApiKey: apiKeyOf('sync') },
      );
    });

    it('mirrors rows under their _id, and counts those with no text', async () => {
      const rows = [
        { ...LEASE, url: 'https://example.org/l', note: 'zebra' },
        BREAD,
        { _id: 'blank', body: ' ' },
        { _id: 'bare' },
      ];
      const { collection, result, again } = await syncInto(docqac, await cluster.createIndex(rows, { shards: 3 }));
      expect(result).toMatchObject({ rows: 4, created: 2, skipped: 2, failed: 0 });
      expect(result.fields).toMatchObject({ text: ['body'], title: 'title', url: 'url' });
      expect(await collection.get('lease')).toMatchObject({
        title: 'Lease',
        url: 'https://example.org/l',
        text: LEASE.body,
      });
      expect(await offered(collection, 'lease r', 'lease')).toContain('lease renewal');
      expect(await again()).toMatchObject({ created: 0, unchanged: 2, skipped: 2 });
    });

    it('follows edits, deletes, and rows that gain or lose their text', async () => {
      const index = await cluster.createIndex([LEASE, BREAD, { _id: 'late' }, { _id: 'gone', body: 'Soon gone.' }]);
      const { collection, again } = await syncInto(docqac, index);
      await cluster.put(index, [
        { ...LEASE, body: 'A rent review.' },
        { _id: 'bread' },
        { _id: 'late', body: 'Late text.' },
      ]);
      await cluster.remove(index, 'gone');
      expect(await again()).toMatchObject({ created: 1, updated: 1, deleted: 2, skipped: 1 });
      expect(await idsIn(collection)).toEqual(['late', 'lease']);
      expect((await collection.get('lease')).text).toBe('A rent review.');
    });

    it('reads nested paths, arrays, dotted keys and HTML', async () => {
      const row = {
        _id: 'a',
        chapters: [{ text: ['First part.', 'Second part.'] }, { text: 'Third part.' }],
        'meta.remark': 'A dotted remark.',
        page: 'Fish &amp; <b>chips</b><script>alert(1)</script>',
        cms: '<div><h2>Menu</h2><p>Mushy peas</p></div>',
      };
      const index = await cluster.createIndex([row], { mappings: { properties: { chapters: { type: 'nested' } } } });
      const options = { textFields: ['chapters.text', 'meta.remark', 'cms'], htmlFields: ['page'] };
      const { collection } = await syncInto(docqac, index, options);
      expect((await collection.get('a')).text.replaceAll('\n\n', '|')).toBe(
        'First part.|Second part.|Third part.|A dotted remark.|## Menu|Mushy peas|Fish & chips',
      );
    });

    it('follows part of an index, and a change of query or of fields', async () => {
      const index = await cluster.createIndex([
        { ...LEASE, open: true, note: 'A private note.' },
        { ...BREAD, open: false },
      ]);
      const { collection, again } = await syncInto(docqac, index, { query: { term: { open: true } } });
      expect(await idsIn(collection)).toEqual(['lease']);
      await again({ query: undefined, textFields: ['body', 'note'] });
      expect((await collection.get('lease')).text).toContain('private note');
      await again({ query: undefined, public: true });
      expect((await collection.get('lease')).text).toBe(LEASE.body);
      await again({ query: { query: { term: { open: false } } } });
      expect(await idsIn(collection)).toEqual(['bread']);
    });

    it('refuses a new query that selects nothing, or is wrong, and loses nothing', async () => {
      const { collection, again } = await syncInto(docqac, await cluster.createIndex([LEASE]));
      await expect(again({ query: { term: { typo: 1 } } })).rejects.toThrow(/selects no row.*--force/);
      await expect(again({ query: { trem: { a: 1 } } })).rejects.toThrow(/answered 400.*trem/);
      await expect(again({ textFields: ['boddy'] })).rejects.toThrow(/no field "boddy".*body/);
      expect(await again()).toMatchObject({ unchanged: 1 });
      await again({ query: { term: { typo: 1 } }, force: true });
      expect(await idsIn(collection)).toEqual([]);
    });

    it('does not publish a field that has turned up in the mapping unless it is named', async () => {
      const index = await cluster.createIndex([{ _id: 'a', terms: 'Public terms.' }]);
      const { again } = await syncInto(docqac, index, { public: true });
      await cluster.put(index, [{ _id: 'a', terms: 'Public terms.', remarks: 'Internal remarks.' }]);
      await expect(again()).rejects.toThrow(/also publish remarks.*--text-field/);
      expect(await again({ textFields: ['terms', 'remarks'] })).toMatchObject({ updated: 1 });
    });

    it("obeys an alias's filter, and keeps ids and searches when the alias moves", async () => {
      const [first, second] = [await cluster.createIndex([LEASE, BREAD]), await cluster.createIndex([LEASE, BREAD])];
      const alias = { alias: cluster.newName(), filter: { match: { title: 'lease' } } };
      await cluster.call('POST', '_aliases', { actions: [{ add: { index: first, ...alias } }] });
      const { collection, again } = await syncInto(docqac, alias.alias);
      await searchedByThree(collection, 'quarry noise', 'lease');
      await cluster.put(second, [{ ...LEASE, body: 'A rent review.' }]);
      const actions = [{ remove: { index: first, alias: alias.alias } }, { add: { index: second, ...alias } }];
      await cluster.call('POST', '_aliases', { actions });
      expect(await again()).toMatchObject({ updated: 1, deleted: 0 });
      expect(await idsIn(collection)).toEqual(['lease']);
      expect(await offered(collection, 'quarry', 'lease')).toContain('quarry noise');
    });

    it('tells rows with one _id apart, by index and by routing', async () => {
      const stem = cluster.newName();
      const routed = ['x', 'y', 'z', 'w'].map((_routing) => ({
        _id: 'r',
        _routing,
        content: `Routed by ${_routing}.`,
      }));
      await cluster.createIndex([LEASE, { _id: 'one', body: 'In the first.' }], { name: `${stem}-a` });
      await cluster.createIndex([{ _id: 'one', content: 'In the second.' }, ...routed], {
        name: `${stem}-b`,
        shards: 4,
      });
      const { collection, result, again } = await syncInto(docqac, `${stem}-*`);
      expect(result.rows).toBeGreaterThan(4);
      expect(result).toMatchObject({ created: result.rows, failed: 0 });
      expect((await collection.get('lease')).text).toBe(LEASE.body);
      expect((await collection.get(`one@${stem}-a`)).text).toBe('In the first.');
      expect((await collection.get(`r@${stem}-b@w`)).text).toBe('Routed by w.');
      await cluster.put(`${stem}-b`, [{ ...routed[3], content: 'Edited.' }]);
      expect(await again()).toMatchObject({ updated: 1, unchanged: result.rows - 1, deleted: 0 });
    });

    it("keeps a document's id when a twin turns up, and does not hand its searches to the twin", async () => {
      const stem = cluster.newName();
      const first = await cluster.createIndex([LEASE], { name: `${stem}-a` });
      const { collection, again } = await syncInto(docqac, `${stem}-*`);
      await searchedByThree(collection, 'quarry noise', 'lease');
      await cluster.createIndex([{ ...LEASE, body: "Another tenant's lease." }], { name: `${stem}-b` });
      await again();
      expect(await idsIn(collection)).toEqual(['lease', `lease@${stem}-b`]);
      expect(await offered(collection, 'quarry', 'lease')).toContain('quarry noise');
      await cluster.remove(first, 'lease');
      await again();
      expect((await collection.get('lease')).text).toBe("Another tenant's lease.");
      await vi.waitFor(async () => expect(await offered(collection, 'quarry', 'lease')).toEqual([]), SOON);
    });

    it('deletes nothing while the index is missing or new and empty, then sees through equal versions', async () => {
      const name = await cluster.createIndex([LEASE, BREAD]);
      const { collection, again } = await syncInto(docqac, name, { textFields: ['body'], titleField: 'title' });
      await cluster.call('DELETE', name);
      await expect(again()).rejects.toMatchObject({ code: 'not_found' });
      await cluster.createIndex([], { name });
      expect(await again()).toMatchObject({ rows: 0, deleted: 0 });
      await cluster.put(name, [{ ...LEASE, body: 'A rent review.' }]);
      expect(await again()).toMatchObject({ updated: 1, deleted: 1 });
      expect((await collection.get('lease')).text).toBe('A rent review.');
    });

    it('follows an index whose rows have all been deleted', async () => {
      const index = await cluster.createIndex([LEASE]);
      const { again } = await syncInto(docqac, index);
      await cluster.remove(index, 'lease');
      expect(await again()).toMatchObject({ rows: 0, deleted: 1 });
    });

    it('keeps the documents of a closed index', async () => {
      const stem = cluster.newName();
      await cluster.createIndex([LEASE], { name: `${stem}-a` });
      await cluster.createIndex([BREAD], { name: `${stem}-b` });
      const { collection, again } = await syncInto(docqac, `${stem}-*`);
      await cluster.call('POST', `${stem}-b/_close`);
      await again();
      expect(await idsIn(collection)).toEqual(['bread', 'lease']);
    });

    it('changes to another index only when forced, and keeps only the searches of equal texts', async () => {
      const { collection } = await syncInto(
        docqac,
        await cluster.createIndex([LEASE, BREAD, { _id: 'old', body: 'Old.' }]),
      );
      for (const id of ['lease', 'bread']) await collection.logSearch({ query: 'quarry', document: id, user: id });
      const other = await cluster.createIndex([{ ...LEASE, body: 'Something else.' }, BREAD]);
      await expect(collection.sync(other)).rejects.toThrow(/follows docqac-test.*--collection/);
      await collection.sync(other, { force: true, lexicalOnly: true });
      expect(await idsIn(collection)).toEqual(['bread', 'lease']);
      expect([await collection.eraseUser('bread'), await collection.eraseUser('lease')]).toEqual([1, 0]);
    });

    it('neither replaces nor deletes a document that was put, and fails a bad row alone', async () => {
      const index = await cluster.createIndex([BREAD]);
      const { collection, again } = await syncInto(docqac, index);
      await collection.put({ id: 'lease', text: 'Written by hand.' }, { lexicalOnly: true });
      await expect(collection.put({ id: 'bread', text: 'Other text.' })).rejects.toMatchObject({ code: 'conflict' });
      await cluster.put(index, [
        LEASE,
        { _id: 'bell\u0007', body: 'Text.' },
        { _id: '__proto__/a b', body: 'Odd id.' },
      ]);
      const { created, failures } = await again();
      expect(created).toBe(1);
      expect(failures.map(({ error }) => error.code).sort()).toEqual(['conflict', 'invalid_input']);
      expect((await collection.get('lease')).text).toBe('Written by hand.');
    });
  });
});
