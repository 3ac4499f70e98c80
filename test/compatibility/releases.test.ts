import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { SILENT } from '../../src/core/progress.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { open } from '../../src/server/library.js';
import { readCatalog } from '../../src/store/catalog.js';
import { openStore } from '../../src/store/open.js';
import { runCommand } from '../support/command.js';
import { background, eventually, folderWith } from '../support/ingestion.js';
import { offered } from '../support/library.js';
import { describeUnlessMissing } from '../support/needs.js';
import { missingRedis, startRedis } from '../support/redis.js';
import { BLOCKED, DESCRIBED, PENDING, PUBLISHED, RULES, SEARCH } from './contents.js';

const FIXTURES = 'test/compatibility/fixtures';
const FORMAT_1 = '0.1.0';

const unpacked = (release, name) =>
  folderWith({ [name]: gunzipSync(readFileSync(join(FIXTURES, release, `${name}.gz`))) });

/** Reads every blob and segment through the store, since the library would quietly rebuild one that it cannot read. */
async function expectToBeWhole(setting, place, release) {
  const store = await openStore(resolveSettings({ [setting]: place }), SILENT);
  try {
    const collection = store.collection('default');
    const { manifest } = await collection.documents.entry(PUBLISHED.id);
    expect(Object.keys(manifest.blobs)).toEqual(expect.arrayContaining(['content', 'trie', 'vectors']));
    for await (const entries of collection.documents.entries()) {
      for (const { id, manifest } of entries) {
        for (const name of Object.keys(manifest?.blobs ?? {}))
          expect(await collection.documents.blob(id, manifest, name)).toBeInstanceOf(Uint8Array);
      }
    }
    if (release !== FORMAT_1) expect((await readCatalog(collection)).segments).not.toHaveLength(0);
  } finally {
    await store.close();
  }
}

async function expectFormat2(collection) {
  expect(await collection.get(DESCRIBED.id)).toMatchObject({ ...DESCRIBED, state: 'ready' });
  expect(await collection.rules()).toEqual(RULES);
  expect(await collection.search({ query: 'bond', facets: ['team'], rerank: false })).toMatchObject({
    hits: [{ document: DESCRIBED.id, metadata: DESCRIBED.metadata }],
    facets: { team: [{ value: 'legal', count: 1 }] },
  });
  expect((await collection.matches({ query: 'security deposit', document: DESCRIBED.id })).matches).toHaveLength(40);
  expect(await offered(collection, 'sec', DESCRIBED.id)).toContain('security deposit');
}

async function expectToWork(setting, place, release) {
  await expectToBeWhole(setting, place, release);
  const flags = [`--${setting}`, place];
  const exported = (await runCommand(['export', ...flags])).stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(exported.filter(({ query }) => query)).toMatchObject([SEARCH, SEARCH, SEARCH]);

  const docqac = await open({ [setting]: place, concurrency: 1 });
  try {
    const collection = docqac.collection();
    const document = PUBLISHED.id;
    expect(await collection.get(document)).toMatchObject({ ...PUBLISHED, state: 'ready' });
    expect(await collection.get('empty.txt')).toMatchObject({ state: 'failed', error: { code: 'unreadable_file' } });
    expect(await collection.blocklist()).toEqual([BLOCKED]);
    for (const scope of [document, undefined])
      expect(await offered(collection, 'pres', scope)).toContain('pressure valve');
    expect(await collection.suggest({ prefix: 'pres', document })).toMatchObject({
      mode: 'guided',
      suggestions: expect.arrayContaining([expect.objectContaining({ text: 'pressure valve' })]),
    });
    expect(await offered(collection, 'pump f', document)).toContain(SEARCH.query);
    expect((await collection.passages({ query: 'frost', document })).passages[0]).toMatchObject({ page: 2 });
    const { matches, corrected } = await collection.matches({ query: 'presure valves', document });
    expect([corrected, PUBLISHED.text.slice(...matches[0])]).toEqual([
      'pressure valves',
      expect.stringMatching(/^pressure valve$/i),
    ]);
    if (release !== FORMAT_1) await expectFormat2(collection);
    expect(await collection.eraseUser('ann')).toBe(1);

    background(['worker', ...flags, '--concurrency', '1']);
    await eventually(async () => expect((await collection.get(PENDING.id)).state).toBe('ready'));
    await collection.delete(document);
    expect(await offered(collection, 'pres')).not.toContain('pressure valve');
  } finally {
    await docqac.close();
  }
}

describe.each(readdirSync(FIXTURES))('what %s stored', (release) => {
  it('opens as a data folder', () =>
    expectToWork('data', unpacked(release, release === FORMAT_1 ? 'data.mdb' : 'data.sqlite'), release));

  describeUnlessMissing(missingRedis, 'in Redis', () => {
    it('opens from a dump', async () =>
      expectToWork('redis', (await startRedis({}, unpacked(release, 'dump.rdb'))).url, release));
  });
});
