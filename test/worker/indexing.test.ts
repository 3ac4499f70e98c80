import { gzipSync } from 'node:zlib';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import type { CollectionStore } from '../../src/core/store.js';
import { DocumentIndex } from '../../src/index/document-index.js';
import { commitDocuments } from '../../src/ingest/collection-index/commit-documents.js';
import { IdSet } from '../../src/ingest/id-set.js';
import { remove, retry, settled, submit } from '../../src/ingest/submit.js';
import { readCatalog } from '../../src/store/catalog.js';
import { readParts, writeSegment } from '../../src/store/segments.js';
import { startWorker } from '../../src/worker/worker.js';
import { AWKWARD_IDS, describeDeployments, openDeployment } from '../support/deployments.js';
import { about, childrenOf, eventually, indexedVersions, publishedVersions } from '../support/ingestion.js';
import { scratchFolder } from '../support/scratch.js';

const LEXICAL = { lexicalOnly: true };
const workers = [];
afterEach(() => Promise.all(workers.splice(0).map((worker) => worker.stop())));

async function work(deployment, settings = {}) {
  workers.push(await startWorker({ ...deployment, settings: { ...deployment.settings, ...settings } }));
  return workers.at(-1);
}

describeDeployments('a worker', (deployment) => {
  let serial = 0;
  let collection: CollectionStore;
  beforeEach(() => {
    collection = deployment.store.collection(`c${serial++}`);
  });
  const put = (id, topic, options = LEXICAL) =>
    submit(deployment, collection.name, { id, document: { text: about(topic) } }, options);
  const topicsOf = async (id) => {
    const { content } = await DocumentIndex.stored(collection, id, (await settled(collection, id)).manifest).phrases();
    return content.top('', 8).map(({ key }) => key);
  };

  it('takes documents with any id through both stages, once', async () => {
    await work(deployment);
    for (const id of AWKWARD_IDS) await put(id, 'pressure valve', {});
    for (const id of AWKWARD_IDS) {
      expect(await settled(collection, id)).toMatchObject({ id, state: 'ready', manifest: { stage: 'semantic' } });
      expect((await put(id, 'pressure valve', {})).outcome).toBe('unchanged');
    }
    const { length } = AWKWARD_IDS;
    expect(await collection.documents.tally()).toMatchObject({ indexed: length, embedded: length, ready: length });
    expect(await indexedVersions(collection)).toEqual(await publishedVersions(collection));
  });

  it('makes a backlog suggestible before it embeds', async () => {
    await Promise.all(Array.from({ length: 400 }, (_, n) => put(`${n}`, `topic${n}`, {})));
    const worker = await work(deployment);
    await eventually(async () => expect((await collection.documents.tally()).lexical).toBe(0));
    await worker.stop();
    expect((await collection.documents.tally()).embedded).toBeLessThan(200);
    await Promise.all(Array.from({ length: 400 }, (_, n) => remove(deployment, collection.name, `${n}`)));
  });

  it('lets the last of racing edits and deletes win, and leaves nothing of the others', async () => {
    await Promise.all([work(deployment), work(deployment)]);
    for (let round = 0; round < 25; round++) {
      await Promise.all([
        put('edited', `first${round}`),
        put('edited', `second${round}`),
        put('deleted', `topic${round}`),
      ]);
      if (round % 5 === 0) await settled(collection, 'deleted');
      await Promise.all([put('deleted', `again${round}`), remove(deployment, collection.name, 'deleted')]);
    }
    await Promise.all([put('edited', 'final word'), remove(deployment, collection.name, 'deleted')]);

    expect(await topicsOf('edited')).toContain('final word');
    await Promise.all(workers.map((worker) => worker.stop(10_000)));
    expect(await indexedVersions(collection)).toEqual(await publishedVersions(collection));
    expect(await collection.documents.tally()).toMatchObject({ stored: 1, lexical: 0, untidy: 0, queuedBytes: 0 });
    expect(await collection.documents.record('deleted')).toBeUndefined();
    for (const name of ['input', ...Object.keys((await collection.documents.entry('edited')).manifest.blobs)]) {
      expect(await collection.documents.packed('deleted', name)).toBeUndefined();
    }
  });

  it('deletes with no worker running, and does not let a slow job add the document afterwards', async () => {
    const worker = await work(deployment);
    await put('a', 'pressure valve');
    const published = await settled(collection, 'a');
    await worker.stop();
    const parts = await readParts(collection, (await readCatalog(collection)).segments[0]);
    expect(await remove(deployment, collection.name, 'a')).toBe(true);
    expect(await indexedVersions(collection)).toEqual([]);
    const segment = await writeSegment(collection, { parts, documents: 1 });
    expect(await commitDocuments(collection, [published], { segment, ids: ['a'] })).toEqual([]);
    expect(await indexedVersions(collection)).toEqual([]);
  });

  it('finds work whose wake-up call was lost, and finishes a delete that a crash cut short', async () => {
    const deaf = { ...deployment, queue: { add: async () => {} } };
    await submit(deaf, collection.name, { id: 'a', document: { text: about('pressure valve') } }, LEXICAL);
    await work(deployment);
    expect(await topicsOf('a')).toContain('pressure valve');
    await collection.documents.remove('a');
    await eventually(async () => expect(await indexedVersions(collection)).toEqual([]));
  });

  it('keeps the old version when an edit fails, and does not try a broken file twice', async () => {
    const outcomes = [];
    await work({ ...deployment, onJob: (_job, outcome) => outcomes.push(outcome.code) });
    await put('a', 'pressure valve');
    await settled(collection, 'a');
    await submit(deployment, collection.name, { id: 'a', file: { name: 'a.txt', bytes: new Uint8Array() } });
    expect(await settled(collection, 'a')).toMatchObject({ state: 'failed', failure: { code: 'unreadable_file' } });
    expect(await topicsOf('a')).toContain('pressure valve');
    expect(await collection.documents.packed('a', 'input')).toBeUndefined();
    await eventually(() => expect(outcomes.filter(Boolean)).toEqual(['unreadable_file']));
  });
});

describe('a worker whose document misbehaves', () => {
  async function start(settings) {
    const deployment = await openDeployment({ data: scratchFolder() });
    const collection = deployment.store.collection('c');
    const put = async (id, input = { document: { text: about(id) } }, options = LEXICAL) => {
      await submit(deployment, 'c', { id, ...input }, options);
      return settled(collection, id);
    };
    return { deployment, collection, put, worker: await work(deployment, settings) };
  }

  it('fails one that hangs at the deadline, alone, and can retry it', async () => {
    const { deployment, collection, put } = await start({ fileSeconds: 4 });
    await put('first');
    process.kill(childrenOf(process.pid)[0], 'SIGSTOP');
    const hung = await put('hung', { document: { text: about('valve').repeat(200) } });
    const next = await put('next');
    expect(hung.failure.message).toMatch(/more than 4 s.*--file-seconds/);
    expect(next.state).toBe('ready');
    await retry(deployment, 'c', 'hung');
    expect((await settled(collection, 'hung')).state).toBe('ready');
  });

  it('fails one that exhausts its memory, alone', async () => {
    const { put } = await start({ fileMemoryMb: 200 });
    const bytes = Buffer.concat(Array(400).fill(gzipSync(Buffer.alloc(2 ** 20, 'word '))));
    const [large, next] = await Promise.all([put('large', { file: { name: 'large.txt.gz', bytes } }), put('next')]);
    expect(large.failure.message).toMatch(/more than 200 MB.*--file-memory-mb/);
    expect(next.state).toBe('ready');
  });

  it('indexes the others of its batch', async () => {
    const { put } = await start();
    const broken = { file: { name: 'b.pdf', bytes: Buffer.from('%PDF-1.7 and no more') } };
    const entries = await Promise.all([put('a'), put('b', broken), put('c'), put('d'), put('e')]);
    expect(entries.map(({ state, manifest }) => manifest?.title ?? state)).toEqual(['a', 'failed', 'c', 'd', 'e']);
  });

  it('tries again when something else kills its process', async () => {
    const { put } = await start();
    const entry = put('a');
    await eventually(() => process.kill(childrenOf(process.pid)[0], 'SIGKILL'));
    expect((await entry).state).toBe('ready');
  });

  it('leaves it pending when stopped, for the next worker', async () => {
    const { deployment, collection, put, worker } = await start();
    const entry = put('a');
    await eventually(() => expect(childrenOf(process.pid)).toHaveLength(1));
    await worker.stop();
    expect(childrenOf(process.pid)).toEqual([]);
    expect((await collection.documents.entry('a')).state).toBe('queued');
    await work(deployment);
    expect((await entry).state).toBe('ready');
  });

  it('sets it aside, suggestible, while there is no embedder; the next worker that has one completes it', async () => {
    const { deployment, collection, put, worker } = await start({ embedder: scratchFolder() });
    expect(await put('a', undefined, {})).toMatchObject({
      state: 'suggestible',
      failure: { code: 'model_unavailable' },
    });
    await worker.stop();
    await work(deployment);
    await eventually(async () => expect((await collection.documents.entry('a')).state).toBe('ready'));
  });
});

it('remembers ids as a Set does', () => {
  const [ids, twin] = [new IdSet(), new Set()];
  for (let n = 0; n < 5000; n++) {
    const id = `${(n * n) % 3001}`;
    expect([ids.has(id), ids.add(id)]).toEqual([twin.has(id), !twin.has(id)]);
    twin.add(id);
  }
  expect(ids.size).toBe(twin.size);
});
