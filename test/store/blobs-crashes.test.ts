import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { decodeContent } from '../../src/index/content.js';
import { purgeWhenDue } from '../../src/ingest/purge.js';
import { remove, submit } from '../../src/ingest/submit.js';
import { open } from '../../src/server/library.js';
import { LEASE_MS } from '../../src/store/blobs/collector.js';
import { FRESH_MS } from '../../src/store/blobs/locations.js';
import { collectGarbage } from '../../src/store/segments.js';
import { startWorker } from '../../src/worker/worker.js';
import { expectNothingMissing, freshFolder, objectsIn } from '../support/blobs.js';
import { freshBucket, missingSeaweedFs } from '../support/bucket.js';
import { runCommand } from '../support/command.js';
import { openDeployment } from '../support/deployments.js';
import {
  about,
  background,
  entriesOf,
  eventually,
  fileOf,
  indexedVersions,
  kill,
  numbered,
  publishedVersions,
} from '../support/ingestion.js';
import { offered } from '../support/library.js';
import { describeUnlessMissing } from '../support/needs.js';
import { missingRedis, startRedis } from '../support/redis.js';
import { scratchFolder } from '../support/scratch.js';

const QUICK = ['--blob-grace-seconds', '0'];
const edition = (n) => numbered(60).map(({ id, text }) => ({ id, text: `${text} Edition ${n}.` }));

async function textsOf(collection) {
  const textOf = async ({ id, manifest }) => [
    id,
    decodeContent(await collection.documents.blob(id, manifest, 'content')).text,
  ];
  return Object.fromEntries(await Promise.all((await entriesOf(collection)).map(textOf)));
}

describeUnlessMissing(missingRedis ?? missingSeaweedFs, 'blobs in a shared deployment', () => {
  it('are never missing after kill -9 of writers, workers and moves at random points, nor left behind', {
    timeout: 300_000,
  }, async () => {
    const places = [await freshBucket(), await freshFolder()];
    const { url: redis } = await startRedis();
    const deployment = await openDeployment({ redis, blobs: places[0].url, blobGraceSeconds: 0 });
    const collection = deployment.store.collection('default');
    const start = (...args) => background([...args, '--redis', redis]);
    const rounds = fc.sample(fc.array(fc.nat(400), { minLength: 3, maxLength: 3 }), { seed: 22, numRuns: 4 });
    for (const [round, [writerMs, workerMs, moveMs]] of rounds.entries()) {
      const before = await collection.documents.tally();
      const rises = async (counter) => (await collection.documents.tally())[counter] > before[counter];
      const { url } = places[(round + 1) % 2];
      /** Each process dies at a random time after its work has begun to show. */
      const killed = async (process, isAtWork, afterMs) => {
        await eventually(async () => expect(await isAtWork()).toBe(true));
        await sleep(afterMs);
        await kill(process);
      };
      // New ids come first in each round, since the jobs of a killed worker stay locked for a while.
      const file = fileOf(
        edition(round)
          .slice(0, 15 * (round + 1))
          .reverse(),
      );
      const isMoving = async () => (await deployment.store.blobLocation()).startsWith(url);
      await Promise.all([
        killed(start('ingest', file, '--lexical-only', '--force'), () => rises('accepted'), writerMs / 10),
        killed(start('worker', '--concurrency', '1', ...QUICK), () => rises('indexed'), workerMs),
        killed(start('blobs', 'move', url, ...QUICK), isMoving, FRESH_MS + moveMs),
      ]);
      await expectNothingMissing(collection);
    }

    const last = edition('last');
    for (const { id, text } of last)
      await submit(deployment, 'default', { id, document: { text } }, { lexicalOnly: true });
    await runCommand(['blobs', 'move', places[0].url, '--redis', redis, ...QUICK]);
    const worker = start('worker', '--concurrency', '1', ...QUICK);
    await eventually(async () => expect(await collection.documents.tally()).toMatchObject({ ready: 60, untidy: 0 }));
    await kill(worker);
    expect(await textsOf(collection)).toEqual(Object.fromEntries(last.map(({ id, text }) => [id, text])));
    expect(await indexedVersions(collection)).toEqual(await publishedVersions(collection));

    for (const { id } of last) await remove(deployment, 'default', id);
    expect(await runCommand(['purge', '--redis', redis, ...QUICK])).toMatchObject({ status: 0 });
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + LEASE_MS, shouldAdvanceTime: true });
    try {
      await collectGarbage(collection);
      await collection.collectBlobs();
    } finally {
      vi.useRealTimers();
    }
    for (const place of places) expect(await objectsIn(place)).toEqual([]);
    await deployment.close();
  });

  it('move while documents are read and edited, and leave Redis only records', async () => {
    const [bucket, folder, server] = [await freshBucket(), await freshFolder(), await startRedis()];
    const flags = ['--redis', server.url, ...QUICK];
    background(['worker', '--concurrency', '1', ...flags]);
    await runCommand(['ingest', fileOf(edition(0)), '--lexical-only', '--redis', server.url]);
    const [docqac, deployment] = [await open({ redis: server.url }), await openDeployment({ redis: server.url })];
    let served = 0;
    for (const { url } of [folder, bucket]) {
      const move = background(['blobs', 'move', url, ...flags]);
      for (; move.child.exitCode === null; served++) {
        const n = served % 50;
        expect((await docqac.collection().get(`d${n}`)).text).toContain(`gadget${n} valve`);
        expect(await offered(docqac.collection(), `gadget${n} v`)).toContain(`gadget${n} valve`);
        const edit = { id: `d${50 + (served % 10)}`, document: { text: about(`thing${served}`) } };
        if (served % 7 === 0) await submit(deployment, 'default', edit, { lexicalOnly: true });
        await sleep(20);
      }
      expect(await move.finished).toMatchObject({
        status: 0,
        stdout: expect.stringContaining(`The blobs are in ${url}`),
      });
    }
    expect(served).toBeGreaterThan(2);
    expect(await objectsIn(folder)).toEqual([]);
    const values = await server.call('keys', 'docqac:{default/*}:v:*');
    expect(values.filter((key) => !/:v:record:|\/values}/.test(key))).toEqual([]);
    await Promise.all([docqac.close(), deployment.close()]);
  });
});

describe.each([
  ['a data folder', false],
  ['a folder of blobs', true],
])('deleted text in %s', (_, hasBlobs) => {
  const holders = (folder, word) =>
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(word))
      .map(({ name }) => name);

  it('is in no file once a worker has merged it away and looked for deletes', async () => {
    const folder = scratchFolder();
    const deployment = await openDeployment({
      data: join(folder, 'data'),
      blobs: hasBlobs ? join(folder, 'blobs') : undefined,
    });
    const collection = deployment.store.collection('default');
    const worker = await startWorker(deployment);
    for (const id of ['kept', 'zyxwvut']) {
      await submit(
        deployment,
        'default',
        { id: id.slice(0, 2), document: { text: about(`${id} plan`) } },
        { lexicalOnly: true },
      );
    }
    await eventually(async () => expect(await collection.documents.tally()).toMatchObject({ ready: 2, untidy: 0 }));
    await remove(deployment, 'default', 'zy');
    const purge = vi.spyOn(collection, 'purge');
    await eventually(() => purgeWhenDue(deployment.store).then(() => expect(purge).toHaveBeenCalled()));
    await purgeWhenDue(deployment.store);
    expect(purge).toHaveBeenCalledOnce();
    await worker.stop();
    await deployment.close();
    expect(holders(folder, 'zyxwvut')).toEqual([]);
  });

  it('is in no file after docqac delete', async () => {
    const folder = scratchFolder();
    const flags = ['--data', join(folder, 'data'), ...(hasBlobs ? ['--blobs', join(folder, 'blobs')] : [])];
    const records = [...numbered(30), { id: 'secret', text: about('zyxwvut plan') }];
    await runCommand(['ingest', fileOf(records), '--lexical-only', ...flags]);
    expect(holders(folder, 'zyxwvut')).not.toEqual([]);
    expect(await runCommand(['delete', 'secret', ...flags])).toMatchObject({ status: 0, stderr: '' });
    expect(holders(folder, 'zyxwvut')).toEqual([]);
    expect((await runCommand(['suggest', 'gadget7 v', '--mode', 'instant', ...flags])).stdout).toContain(
      'gadget7 valve',
    );
  });
});
