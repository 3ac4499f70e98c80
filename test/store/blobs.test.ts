import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { SILENT } from '../../src/core/progress.js';
import { Folder } from '../../src/infra/objects/folder.js';
import { LEASE_MS } from '../../src/store/blobs/collector.js';
import { pack, packAll } from '../../src/store/packing.js';
import { expectNothingMissing, freshFolder, objectsIn } from '../support/blobs.js';
import { openDeployment } from '../support/deployments.js';
import { describeUnlessMissing } from '../support/needs.js';
import { missingRedis, startRedis } from '../support/redis.js';
import { scratchFolder } from '../support/scratch.js';

const opened = [];
afterEach(async () => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  for (const { close } of opened.splice(0)) await close();
});

async function open(given, reporter) {
  opened.push(await openDeployment({ blobGraceSeconds: 0, ...given }, reporter));
  const { store } = opened.at(-1);
  const collection = store.collection('c');
  return { store, collection, documents: collection.documents };
}

const accept = (documents, id, text) => documents.accept(id, { input: pack(Buffer.from(text)) });

async function publish(documents, id, text) {
  const blobs = packAll({ content: Buffer.from(text), trie: Buffer.from(`trie of ${text}`) });
  return documents.publishLexical((await accept(documents, id, text)).entry, {
    title: id,
    words: 1,
    models: {},
    blobs,
  });
}

async function textOf(documents, id) {
  return Buffer.from(await documents.blob(id, (await documents.entry(id)).manifest, 'content')).toString();
}

/** Runs `meanwhile` once, between the next bundle's write and its record's. */
function afterNextPut(meanwhile) {
  const { put } = Folder.prototype;
  const spy = vi.spyOn(Folder.prototype, 'put').mockImplementation(async function (name, bytes) {
    spy.mockRestore();
    await put.call(this, name, bytes);
    await meanwhile();
  });
}

const skipAhead = (ms) => vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + ms, shouldAdvanceTime: true });

for (const [kind, missing, freshStore] of [
  ['a data folder', undefined, async () => ({ data: scratchFolder() })],
  ['Redis', missingRedis, async () => ({ redis: (await startRedis()).url })],
] as const) {
  describeUnlessMissing(missing, `blobs outside ${kind}`, () => {
    async function deployed(more = {}) {
      const [given, place] = [await freshStore(), await freshFolder()];
      return { given, place, ...(await open({ ...given, blobs: place.url, ...more })) };
    }

    it('are collected once no record names them, and not before', async () => {
      const { place, collection, documents } = await deployed();
      const first = await publish(documents, 'a', 'same');
      await publish(documents, 'b', 'same');
      await documents.publishSemantic(first, { embedder: 'e', blobs: packAll({ trie: Buffer.from('better') }) });
      await accept(documents, 'a', 'queued');
      await collection.collectBlobs();
      expect(await objectsIn(place)).toHaveLength(4);
      await expectNothingMissing(collection);
      await documents.remove('a');
      await collection.collectBlobs();
      expect(await objectsIn(place)).toHaveLength(1);
      expect(await textOf(documents, 'b')).toBe('same');
    });

    it('stay for the grace period', async () => {
      const { place, collection, documents } = await deployed({ blobGraceSeconds: 600 });
      await accept(documents, 'a', 'one');
      await documents.remove('a');
      for (const [seconds, left] of [
        [500, 1],
        [101, 0],
      ]) {
        skipAhead(seconds * 1000);
        await collection.collectBlobs();
        expect(await objectsIn(place)).toHaveLength(left);
      }
    });

    it('are left alone while their writer has a lease, and collected after it has died', async () => {
      const { place, collection, documents } = await deployed();
      afterNextPut(() => Promise.reject(new Error('died')));
      await expect(accept(documents, 'a', 'one')).rejects.toThrow('died');
      await collection.collectBlobs();
      expect(await objectsIn(place)).toHaveLength(1);
      skipAhead(LEASE_MS);
      await collection.collectBlobs();
      expect(await objectsIn(place)).toEqual([]);
    });

    it('are written again by a writer that was taken for dead', async () => {
      const { place, collection, documents } = await deployed();
      afterNextPut(async () => {
        skipAhead(LEASE_MS);
        await collection.collectBlobs();
        expect(await objectsIn(place)).toEqual([]);
      });
      await accept(documents, 'a', 'one');
      await collection.collectBlobs();
      expect(await objectsIn(place)).toHaveLength(1);
      await expectNothingMissing(collection);
    });

    it('follow a move that overtakes their writer', async () => {
      const { given, place, documents } = await deployed();
      const [mover, target] = [await open(given), await freshFolder()];
      afterNextPut(() => mover.store.moveBlobs(target.url, SILENT));
      await accept(documents, 'a', 'one');
      rmSync(place.url, { recursive: true });
      await expectNothingMissing(mover.collection);
      expect(await objectsIn(target)).toHaveLength(1);
    });

    it('move out of the store, on, and back, and change nothing else', async () => {
      const { store, collection, documents } = await open(await freshStore());
      await publish(documents, 'a', 'one');
      await publish(documents, 'b c', 'two');
      await accept(documents, 'b c', 'queued');
      const state = async () => [await documents.list({ limit: 9 }), await documents.tally()];
      const before = await state();
      const [first, second] = [await freshFolder(), await freshFolder()];
      for (const [to, from] of [[first], [second, first], [undefined, second], [second]]) {
        expect(await store.moveBlobs(to?.url, SILENT)).toMatchObject({ documents: 2, unreadable: [] });
        if (from) expect(await objectsIn(from)).toEqual([]);
        if (from) rmSync(from.url, { recursive: true });
        await expectNothingMissing(collection);
        expect(await state()).toEqual(before);
        expect(await collection.areBlobsInMemory()).toBe(kind === 'Redis' && !to);
      }
    });

    it('are found by a process without the flag, and another flag is refused', async () => {
      const { given, place, documents } = await deployed();
      await publish(documents, 'a', 'one');
      const other = await open(given);
      expect(await textOf(other.documents, 'a')).toBe('one');
      await accept(other.documents, 'b', 'two');
      expect(await objectsIn(place)).toHaveLength(3);
      await expect(open({ ...given, blobs: '/elsewhere' })).rejects.toThrow(/are in .*blobs move \/elsewhere/);
    });
  });
}

describe('the place of the blobs', () => {
  async function withDocument() {
    const [data, place] = [scratchFolder(), await freshFolder()];
    const deployment = await open({ data, blobs: place.url });
    await publish(deployment.documents, 'a', 'one');
    await deployment.collection.collectBlobs();
    return { data, place, ...deployment };
  }

  it('is not changed by the flag once there are documents', async () => {
    const data = scratchFolder();
    await publish((await open({ data })).documents, 'a', 'one');
    await expect(open({ data, blobs: (await freshFolder()).url })).rejects.toThrow(/are in the store itself/);
  });

  it('is followed by a process whose flag still names the place before a move', async () => {
    const { data, place, store } = await withDocument();
    await store.moveBlobs((await freshFolder()).url, SILENT);
    const notice = vi.fn();
    const { documents } = await open({ data, blobs: place.url }, { ...SILENT, notice });
    expect(await textOf(documents, 'a')).toBe('one');
    expect(notice).toHaveBeenCalledWith(expect.stringContaining('Remove --blobs'));
  });

  it('is out of reach, not empty, while it is unmounted, and can be given a new path', async () => {
    const { place, store, documents } = await withDocument();
    renameSync(place.url, `${place.url}-moved`);
    mkdirSync(place.url);
    const calls = [
      () => textOf(documents, 'a'),
      () => accept(documents, 'b', 'two'),
      () => store.moveBlobs(place.url, SILENT),
      () => store.relocateBlobs(scratchFolder()),
    ];
    for (const call of calls) await expect(call()).rejects.toMatchObject({ code: 'unavailable' });
    expect(await place.list()).toEqual([]);
    await store.relocateBlobs(`${place.url}-moved`);
    expect(await textOf(documents, 'a')).toBe('one');
  });

  it('can lose an object, which then reads as damage, and is reported by a move', async () => {
    const { place, store, documents } = await withDocument();
    rmSync(join(place.url, (await objectsIn(place))[0]));
    await publish(documents, 'b', 'two');
    await expect(textOf(documents, 'a')).rejects.toMatchObject({ code: 'damaged_data' });
    expect(await store.moveBlobs(undefined, SILENT)).toMatchObject({ documents: 1, unreadable: ['c/a'] });
  });
});
