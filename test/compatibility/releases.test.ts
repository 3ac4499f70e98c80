import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { open } from '../../src/server/library.js';
import { runCommand } from '../support/command.js';
import { background, eventually, folderWith } from '../support/ingestion.js';
import { offered } from '../support/library.js';
import { describeUnlessMissing } from '../support/needs.js';
import { missingRedis, startRedis } from '../support/redis.js';
import { BLOCKED, PENDING, PUBLISHED, SEARCH } from './contents.js';

const FIXTURES = 'test/compatibility/fixtures';

const unpacked = (release, name) =>
  folderWith({ [name]: gunzipSync(readFileSync(join(FIXTURES, release, `${name}.gz`))) });

async function expectToWork(setting, place) {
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
    expect(await collection.eraseUser('ann')).toBe(1);

    background(['worker', ...flags, '--concurrency', '1']);
    await eventually(async () => expect((await collection.get(PENDING.id)).state).toBe('ready'));
    await collection.delete(document);
    expect(await offered(collection, 'pres')).not.toContain('pressure valve');
  } finally {
    await docqac.close();
  }
}

describe.each(readdirSync(FIXTURES))('what release %s stored', (release) => {
  it('opens as a data folder', () => expectToWork('data', unpacked(release, 'data.mdb')));

  describeUnlessMissing(missingRedis, 'in Redis', () => {
    it('opens from a dump', async () =>
      expectToWork('redis', (await startRedis({}, unpacked(release, 'dump.rdb'))).url));
  });
});
