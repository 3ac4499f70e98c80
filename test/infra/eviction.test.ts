import { Redis } from 'ioredis';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Collection } from '../../src/api/collection.js';
import { Engine } from '../../src/api/engine.js';
import { SILENT } from '../../src/core/progress.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { findLosses } from '../../src/ingest/losses.js';
import { ingestionStatus } from '../../src/ingest/status.js';
import { logRevisionKey, logTrieKey } from '../../src/query-log/log-trie.js';
import { SEARCHES, WHOLE_COLLECTION } from '../../src/query-log/records.js';
import { serve } from '../../src/server/http/server.js';
import { writeSyncState } from '../../src/store/sync-state.js';
import { startWorker } from '../../src/worker/worker.js';
import { runCommand } from '../support/command.js';
import { about, contentsOf, eventually, fileOf, folderWith, jsonl, numbered } from '../support/ingestion.js';
import { mirrorRow } from '../support/mirrored-row.js';
import { describeUnlessMissing } from '../support/needs.js';
import { missingRedis, startCluster, startRedis } from '../support/redis.js';

const LEXICAL = { lexicalOnly: true };
const closers = [];

async function openEngine(redis) {
  const settings = resolveSettings({ redis, concurrency: 1, port: 0, logLevel: 'silent' });
  return Engine.open(settings, SILENT);
}

async function withWorker(redis) {
  const engine = await openEngine(redis);
  const worker = await startWorker({ ...(await engine.writer()), reporter: SILENT });
  closers.push(() => worker.stop().then(() => engine.close()));
  return engine;
}

describeUnlessMissing(missingRedis, 'a Redis that loses keys', () => {
  let url;
  let redis;
  let engine;

  beforeAll(async () => {
    ({ url } = await startRedis());
    redis = new Redis(url);
    engine = await withWorker(url);
  });
  afterAll(async () => {
    for (const close of closers) await close();
    redis.disconnect();
  });

  const keysOf = async (name) => [
    ...(await redis.keys(`docqac:{${name}/*`)),
    ...(await redis.keys('docqac:{_store}*')),
  ];

  async function without(keys, check) {
    const dumps = await Promise.all(keys.map((key) => redis.dumpBuffer(key)));
    await redis.del(keys);
    await check();
    await Promise.all(keys.map((key, n) => redis.restore(key, 0, dumps[n], 'REPLACE')));
  }

  /** Each time from a new server, which remembers nothing. */
  async function expectClosed(name, paths, label) {
    const reader = await openEngine(url);
    const server = await serve(reader, name);
    for (const path of paths) {
      const response = await fetch(`${server.url}/v1/${name}/${path}`);
      expect(await response.text(), `${path} without ${label}`).toMatch(/protected|lost the access rules/);
      expect(response.ok).toBe(false);
    }
    await server.close();
    await reader.close();
  }

  const READS = ['documents/pay', 'documents', 'suggest?q=sal&mode=instant', 'passages?q=salary&document=pay'];
  const mirror = (name) => mirrorRow(engine, name, { index: 'hr', id: 'pay', source: { body: about('salary band') } });

  it('keeps a collection protected, and its terms blocked, whichever key is missing', async () => {
    await mirror('hr');
    const collection = new Collection(engine, 'hr');
    await collection.blocklist({ add: ['owner'] });
    const keys = await keysOf('hr');
    expect(keys).toContain('docqac:{hr/values}:v:sync-source');
    for (const key of keys) {
      await without([key], async () => {
        await expectClosed('hr', READS, key);
        expect(await collection.blocklist(), key).toEqual(['owner']);
      });
    }
    await redis.del('docqac:{hr/values}:v:blocklist');
    expect(await collection.blocklist({ add: ['band'] })).toEqual(['band', 'owner']);
  });

  it('keeps it closed when every copy of its source is missing, and says so', async () => {
    await mirror('old');
    await redis.del(await redis.keys('docqac:{old/values}*'));
    await expectClosed('old', READS, 'any value');
    expect((await ingestionStatus(engine, 'old')).problems).toEqual([expect.stringContaining('docqac sync again')]);
    expect(await runCommand(['export', '--collection', 'old', '--redis', url])).toMatchObject({
      status: 2,
      stdout: '',
    });
    await writeSyncState(engine.store.collection('old'), { finishedMs: 1, scannedMs: 1, scanTookMs: 1, stored: 1 });
    await expectClosed('old', ['documents/no-such-row', 'blocklist'], 'its source');
  });

  it('has status tell, and a new ingest repair, the loss of each key in turn', async () => {
    const folder = folderWith({ 'a.txt': about('pump'), 'b.jsonl': jsonl(numbered(1)) });
    const collection = new Collection(engine, 'plain');
    const stored = engine.store.collection('plain');
    await collection.ingest([folder], LEXICAL);
    const whole = await contentsOf(stored);
    const healthy = { documents: { queued: 0, suggestible: 0, ready: 2, failed: 0 }, problems: undefined };
    const keys = (await keysOf('plain')).filter((key) => !/\/values\}|\/segment-|:format$/.test(key));
    expect(keys.filter((key) => key.includes(':v:record:'))).toHaveLength(2);
    for (const key of keys) {
      await redis.del(key);
      const lost = key.match(/:v:(?:record|content):(.*)/)?.slice(1);
      expect(await ingestionStatus(engine, 'plain'), key).toMatchObject({
        documents: { ready: lost ? 1 : 2 },
        lost,
        problems: expect.arrayContaining([expect.stringContaining('Redis has lost')]),
      });
      // A new engine, since one that has just listed the collection does not do so again at once.
      const writer = await openEngine(url);
      expect(await new Collection(writer, 'plain').ingest([folder], LEXICAL), key).toMatchObject({ failed: 0 });
      await writer.close();
      expect(await ingestionStatus(engine, 'plain'), key).toMatchObject(healthy);
      expect(await stored.documents.counts(), key).toEqual(healthy.documents);
      expect(await contentsOf(stored), key).toEqual(whole);
    }
  });

  it('learns the logged searches again, and says when they are gone', async () => {
    const file = fileOf(numbered(1));
    const collection = new Collection(engine, 'logged');
    await collection.ingest([file], LEXICAL);
    await collection.importQueries([{ query: 'valve zebra', document: 'd0', count: 9 }]);
    const problems = async () => (await ingestionStatus(engine, 'logged')).problems;
    for (const key of ['d0', WHOLE_COLLECTION].flatMap((scope) => [logTrieKey(scope), logRevisionKey(scope)])) {
      const { values } = engine.store.collection('logged');
      const before = await values.get(key);
      await values.delete(key);
      expect(await problems(), key).toEqual([expect.stringContaining('learned from searches')]);
      await collection.ingest([file], LEXICAL);
      expect([await values.get(key), await problems()], key).toEqual([before, undefined]);
    }
    await redis.del(`docqac:{logged/sets}:s:${SEARCHES}`);
    expect(await problems()).toEqual([expect.stringContaining('queries import')]);
  });

  it('is audited unasked up to a count of 10,000 documents', async () => {
    await redis.hset('docqac:{large/0}:c', 'stored', 10_000);
    expect(await findLosses(engine.store, 'large')).toMatchObject({ isMiscounted: true });
    await redis.hset('docqac:{large/0}:c', 'stored', 10_001);
    expect(await findLosses(engine.store, 'large')).toBeUndefined();
    expect(await findLosses(engine.store, 'large', { verify: true })).toMatchObject({ isMiscounted: true });
  });

  it('finds no fault, and miscounts nothing, beside a running ingest', async () => {
    let isRunning = true;
    const ingest = new Collection(engine, 'busy').ingest([fileOf(numbered(200))], LEXICAL).finally(() => {
      isRunning = false;
    });
    while (isRunning) {
      const sound = { lost: [], unindexed: [], isMiscounted: false };
      expect(await findLosses(engine.store, 'busy', { repair: true })).toMatchObject(sound);
    }
    await ingest;
    expect(await engine.store.collection('busy').documents.tally()).toMatchObject({ stored: 200, ready: 200 });
  });

  it('recounts once when two runs repair at the same time, on a cluster', async () => {
    const nodes = await startCluster();
    const clustered = await withWorker(nodes[0].url);
    await new Collection(clustered, 'default').ingest([fileOf(numbered(20))], LEXICAL);
    for (const node of nodes) {
      for (const key of await node.call('keys', 'docqac:{default/*')) {
        if (/\}:(c|s:stored)$/.test(key)) await node.call('del', key);
      }
    }
    await Promise.all([1, 2].map(() => findLosses(clustered.store, 'default', { repair: true })));
    const { documents } = clustered.store.collection('default');
    expect(await documents.tally()).toMatchObject({ stored: 20, ready: 20 });
    expect((await documents.list({ limit: 100 })).entries).toHaveLength(20);
  });

  it('takes no writes while it may evict, and is made whole after real evictions', async () => {
    const server = await startRedis();
    const writer = await withWorker(server.url);
    const file = fileOf(numbered(200));
    const docqac = (...args) => runCommand([...args, '--redis', server.url]);
    await new Collection(writer, 'default').ingest([file], LEXICAL);
    const whole = await contentsOf(writer.store.collection('default'));
    const { values } = writer.store.collection('default');

    await server.call('config', 'set', 'maxmemory-policy', 'allkeys-random');
    await eventually(() => expect(values.delete('k')).rejects.toThrow(/maxmemory-policy to noeviction/));
    const used = Number((await server.call('info', 'memory')).match(/used_memory:(\d+)/)[1]);
    await server.call('config', 'set', 'maxmemory', used - 300_000);
    await server.call('config', 'set', 'maxmemory', 0);
    const refusal = expect.stringMatching(/allkeys-random.*noeviction/);
    expect(await docqac('ingest', file, '--lexical-only')).toMatchObject({ status: 2, stderr: refusal });
    const { stdout } = await docqac('status');
    expect(stdout).toEqual(refusal);
    expect(stdout).toMatch(/lost +\d.*has evicted \d+ keys/s);
    expect((await docqac('export')).status).toBe(1);

    await server.call('config', 'set', 'maxmemory-policy', 'noeviction');
    const repair = await docqac('ingest', file, '--lexical-only');
    expect(repair.status, repair.stdout + repair.stderr).toBe(0);
    const status = JSON.parse((await docqac('status', '--json')).stdout);
    expect([status.documents.ready, status.problems]).toEqual([200, undefined]);
    expect(await contentsOf(writer.store.collection('default'))).toEqual(whole);
  });
});
