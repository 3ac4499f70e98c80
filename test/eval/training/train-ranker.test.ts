import { describe, expect, it } from 'vitest';
import { Engine } from '../../../src/api/engine.js';
import { SILENT } from '../../../src/core/progress.js';
import { trainRanker } from '../../../src/eval/training/train-ranker.js';
import { resolveSettings } from '../../../src/infra/settings/settings.js';
import { readSiteRanker, writeSiteRanker } from '../../../src/store/site-ranker.js';
import { writeSource } from '../../../src/store/sync-source.js';
import { collectionWith, openLibrary } from '../../support/library.js';
import { scratchFolder } from '../../support/scratch.js';

const THINGS = 'pump valve boiler hoist lathe kiln press crane mixer drill'.split(' ');
const PARTS = 'seal cover motor cable frame guard panel wheel hose belt'.split(' ');

const DOCUMENTS = THINGS.flatMap((thing) =>
  PARTS.map((part) => ({
    id: `${thing}-${part}`,
    title: `The ${thing} ${part}`,
    text: `Check the ${thing} ${part} weekly. A worn ${part} housing stops the ${thing}. Order a ${part} kit.`,
  })),
);
const read = async (id) => DOCUMENTS.find((document) => document.id === id);
const casesOf = (documents, phrase) =>
  documents.map(({ id }) => ({ document: id, query: phrase(...id.split('-')), weight: 2 }));
const [seen, unseen] = [DOCUMENTS.slice(0, 90), DOCUMENTS.slice(90)];
const reversed = (thing, part) => `${part} ${thing}`;
const train = (tested) =>
  trainRanker({ learned: casesOf(seen, reversed), test: casesOf(unseen, tested), read }, SILENT);

describe('a collection’s own ranker', () => {
  it('is dropped if readers of the held-out documents search otherwise', async () => {
    const { report, ranker } = await train((_, part) => part);
    expect([report.isKept, ranker]).toEqual([false, undefined]);
  });

  it('learns a phrasing for unsearched documents, and ranks only its collection, until that is protected', async () => {
    const { report, ranker } = await train(reversed);
    expect(report.after.earlyMrr).toBeGreaterThan(1.2 * report.before.earlyMrr);
    expect(JSON.stringify(ranker)).not.toMatch(/pump|seal/);

    const data = scratchFolder();
    const docqac = await openLibrary({ data });
    const [own, other] = [await collectionWith(docqac, unseen, 'own'), await collectionWith(docqac, unseen, 'other')];
    const engine = await Engine.open(resolveSettings({ data }), SILENT);
    const stored = engine.store.collection('own');
    await writeSiteRanker(stored, ranker);
    const firstIn = async (collection) =>
      (await collection.suggest({ prefix: 'b', document: 'drill-belt', mode: 'instant' })).suggestions[0].text;
    // The worker may still hold what it read before the write, and then the next run finds the document again.
    await expect.poll(async () => (await own.reindex({ wait: true })).reindexed, { timeout: 60_000 }).toBe(0);
    expect((await other.reindex({ wait: true })).reindexed).toBe(0);
    expect(await firstIn(own)).toBe('belt drill');
    expect(await firstIn(other)).not.toBe('belt drill');

    const dropped = engine.store.collection('other');
    await writeSiteRanker(dropped, ranker);
    await other.drop();
    expect(await readSiteRanker(dropped)).toBeUndefined();

    await writeSource(stored, { isPublic: false });
    expect(await readSiteRanker(stored)).toBeUndefined();
    await engine.close();
  });
});
