import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fc from 'fast-check';
import { afterAll, afterEach, beforeEach, expect, it, vi } from 'vitest';
import { merge, mergeAllDue } from '../../src/ingest/collection-index/merge.js';
import { segmentTasks } from '../../src/ingest/collection-index/segment-tasks.js';
import { open } from '../../src/server/library.js';
import { changeCatalog, readCatalog } from '../../src/store/catalog.js';
import { collectGarbage, readParts, writeSegment } from '../../src/store/segments.js';
import { startWorker } from '../../src/worker/worker.js';
import { describeBackEnds } from '../support/deployments.js';
import { about, eventually, indexedVersions, publishedVersions } from '../support/ingestion.js';

const LEXICAL = { lexicalOnly: true };

describeBackEnds('the collection index', (deployment) => {
  let [serial, docqac, collection, stored, workers] = [0];
  beforeEach(async () => {
    docqac ??= await open({ ...deployment.given, concurrency: 1 });
    collection = docqac.collection(`c${++serial}`);
    stored = deployment.store.collection(`c${serial}`);
    workers = await Promise.all([startWorker(deployment), startWorker(deployment)]);
  });
  afterEach(async () => {
    vi.useRealTimers();
    await Promise.all(workers.map((worker) => worker.stop(10_000)));
  });
  afterAll(() => docqac.close());

  const found = async (query) =>
    (await collection.search({ query, size: 100 })).hits.map(({ document }) => document).sort();
  const put = (id, topic) => collection.put({ id, text: about(topic) }, LEXICAL);

  it('agrees with a scan of every document across racing edits, deletes and merges', async () => {
    const topics = ['valve', 'pump', 'gasket'];
    const topic = fc.tuple(fc.constantFrom(...topics), fc.constantFrom(...topics)).map((pair) => pair.join(' '));
    const edit = fc.record({ id: fc.nat(11).map((n) => `d${n}`), topic: fc.option(topic, { freq: 3 }) });
    const raced = ({ code }) => expect(['not_found', 'conflict']).toContain(code);
    for (const round of fc.sample(fc.array(edit, { minLength: 8, maxLength: 12 }), { seed: 5, numRuns: 8 })) {
      await Promise.all(round.map(({ id, topic }) => (topic ? put(id, topic) : collection.delete(id)).catch(raced)));
      await eventually(async () => {
        const texts = await Promise.all((await collection.list()).documents.map(({ id }) => collection.get(id)));
        for (const words of [...topics, 'valve pump', 'gasket gasket']) {
          expect(await found(`"${words}"`)).toEqual(
            texts.flatMap(({ id, text }) => (text.includes(words) ? id : [])).sort(),
          );
        }
      });
    }
    expect(await indexedVersions(stored)).toEqual(await publishedVersions(stored));
  });

  it("takes a deleted document's words out of the store with the next merge", async () => {
    await put('kept', 'valve');
    await put('gone', 'xanadu');
    const before = (await readCatalog(stored)).segments;
    await collection.delete('gone');
    expect(await found('xanadu')).toEqual([]);
    await eventually(async () => {
      const parts = await Promise.all(
        [...before, ...(await readCatalog(stored)).segments].map((each) => readParts(stored, each)),
      );
      expect(Buffer.concat(parts.flat().filter(Boolean)).includes('xanadu')).toBe(false);
    });
    expect(await found('valve')).toEqual(['kept']);
  });

  it('keeps a delete that comes in the middle of a merge, and lets one of two racing merges win', async () => {
    await Promise.all([put('a', 'valve'), put('b', 'valve'), put('c', 'valve')]);
    await eventually(async () => {
      const { segments } = await readCatalog(stored);
      const slow = {
        merge: (inputs) =>
          collection
            .delete('b')
            .catch(() => {})
            .then(() => segmentTasks.merge(inputs)),
      };
      await Promise.all([merge(stored, segments, slow), merge(stored, segments, slow)]);
      expect(await stored.documents.entry('b')).toBeUndefined();
    });
    await mergeAllDue(stored, segmentTasks);
    expect(await indexedVersions(stored)).toEqual(await publishedVersions(stored));
    expect(await found('valve')).toEqual(['a', 'c']);
  });

  it('deletes the parts of a segment whose writer died, but not while it may still be writing', async () => {
    await put('a', 'valve');
    const written = await writeSegment(stored, { parts: [Uint8Array.of(1)], documents: 1 });
    await collectGarbage(stored);
    expect(await readParts(stored, written)).toEqual([Uint8Array.of(1)]);
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 6 * 60_000 });
    await collectGarbage(stored);
    expect(await readParts(stored, written)).toEqual([undefined]);
  });

  it('is whole after kill -9 at each stage of a merge, and keeps nothing of the merge that died', {
    timeout: 180_000,
  }, async () => {
    await Promise.all([put('a', 'valve'), put('b', 'valve'), put('c', 'pump')]);
    await Promise.all(workers.map((worker) => worker.stop(10_000)));
    await mergeAllDue(stored, segmentTasks);
    const seen = new Map();
    // The lease, a part, the last part, the swap of the catalog, and the first deletion.
    for (const writes of [1, 2, 5, 6, 8]) {
      const args = [JSON.stringify(deployment.given), stored.name, writes];
      const child = spawn(process.execPath, ['--import', 'tsx', 'test/collection/die-while-merging.ts', ...args]);
      expect(await once(child, 'exit')).toEqual([null, 'SIGKILL']);
      const { segments, unlisted } = await readCatalog(stored);
      for (const segment of [...segments, ...unlisted]) seen.set(segment.id, segment);
      for (const segment of segments) expect(await readParts(stored, segment)).not.toContain(undefined);
      expect(await indexedVersions(stored)).toEqual(await publishedVersions(stored));
      expect(await found('valve')).toEqual(['a', 'b']);
    }
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 6 * 60_000 });
    await collectGarbage(stored);
    for (const { id } of (await readCatalog(stored)).segments) seen.delete(id);
    expect(seen.size).toBeGreaterThanOrEqual(5);
    for (const segment of seen.values()) expect((await readParts(stored, segment)).filter(Boolean)).toEqual([]);
  });

  const faults = {
    'is absent, as in format 1': () => stored.values.delete('collection-index'),
    'is of an older version': () => changeCatalog(stored, (catalog) => catalog.version--),
    async 'has a damaged part'() {
      for (const { id } of (await readCatalog(stored)).segments)
        await stored.segmentParts(id).set('2', Uint8Array.of(1, 2, 3));
    },
  };
  it.each(Object.keys(faults))('is made again from the documents when it %s', async (fault) => {
    await Promise.all([put('a', 'valve'), put('b', 'pump')]);
    await Promise.all(workers.map((worker) => worker.stop(10_000)));
    await faults[fault]();
    const fresh = await open(deployment.given);
    const { hits } = await fresh.collection(stored.name).search({ query: 'pump' }).finally(fresh.close);
    expect(hits).toMatchObject([{ document: 'b' }]);
  });

  it('refuses an index of a newer version by name', async () => {
    await put('a', 'valve');
    await Promise.all(workers.map((worker) => worker.stop(10_000)));
    await changeCatalog(stored, (catalog) => catalog.version++);
    await expect(readCatalog(stored)).rejects.toMatchObject({ code: 'newer_format' });
  });
});
